"""Turn a scene document into populations and, with its set as the scene, into a whole shot."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType

import numpy as np

from ..engine import scatter
from ..engine.census import counted
from ..engine.characters.ensemble import with_casting
from ..engine.classes import ancestries
from ..engine.creation import created_classes
from ..engine.expressions import compile_as, fixed_value
from ..engine.names import OBJECT, Scope, scene_names
from ..engine.notes.note import Identity, Kept, kept_of
from ..engine.params import first_values
from ..engine.props import PropShape
from ..engine.shot import MAX_ACTORS, Layer, Population, Prop, Shot, Things, Timing
from ..model.document import ActorClass, Document, Populate, Set
from ..model.expressions import Call, Expression, Name, Number, Text
from ..model.problems import BehaviorError, Origin, suggest
from ..model.rules import Rule
from ..rigs.character import Casting, Character
from ..space import chance, rotations
from ..space import vectors as v
from ..space.arrays import Array, Floats, Quaternions, Vectors
from ..vocabulary import parameters as p
from ..vocabulary.parameters import Parameter
from .casting import character_of
from .looks import body_of, vertices_of
from .pieces import Look, Stage
from .sets import build_stage

FORWARD = np.array([0.0, -1.0, 0.0])
_CAMERA_AXES = np.array([(0.0, 0.0, -1.0), (0.0, 1.0, 0.0)])  # its forward and up
_COUNT = p.number("", low=0, high=MAX_ACTORS)


@dataclass(frozen=True)
class Troupe:
    """A population that a text made, and how it is drawn."""

    population: Population
    look: Look


def troupes(
    layer: Layer,
    stage: Stage,
    props_named: Callable[[Origin, str], list[Prop]],
    stand_ins: Mapping[str, Character] = MappingProxyType({}),
    locked: Mapping[Identity, Kept] = MappingProxyType({}),
) -> list[Troupe]:
    """The populations of a scene document. One that makes none gets a single actor to show.

    Those that it creates as it runs come last, as patterns for `census`. One of `stand_ins`
    takes the place of its class's look, at that look's size. An actor that was `locked` under
    another seed keeps its size and heading, and the rest leave it room.
    """
    document = layer.document
    lines = document.all(Populate)
    created = created_classes(document)
    needs_actor = any((document.conduct, document.all(Rule)))
    if not lines and needs_actor and not (created and document.is_scene):
        first = next((actor.name for actor in document.all(ActorClass)), "")
        lines = (Populate(Number(1), first, name=first or "Actor", origin=document.origin),)
    families, known = ancestries(document), first_values(document, layer.values)
    made: dict[str, Troupe] = {}
    _refuse_missing_camera(document, stage, lines)
    taken: dict[Expression | None, Vectors] = {}  # populations along one curve keep their spacing

    def look_of(name: str) -> Look:
        if stage.camera is not None and stage.camera.actor == name != "":
            return Look("box", view=(stage.camera, stage.sky))
        looks = [stage.looks[x] for x in families.get(name, ()) if x in stage.looks]
        return looks[-1] if looks else Look()

    total = 0
    for line in lines:
        total += round(
            float(_fixed(Scope(line.origin, fixed=known), "The count", _COUNT, line.count))
        )
        stage.timing.refuse_too_many(total, line.origin)
    for line in lines:
        scope, name = Scope(line.origin, fixed=known), line.name or line.class_name
        if name in made:
            raise scope.fail(f"Two populations are called '{name}'. End one with: , named Others")
        look = look_of(line.class_name)
        seed = stage.timing.seed
        kept = {actor: x for actor, x in locked.items() if x.seed != seed}
        occupied = np.vstack([taken.get(line.place, v.zeros(0)), *(x.start for x in kept.values())])
        starts = _starts(scope, line, look, seed, props_named, occupied)
        starts = _with_kept(scope, line, starts, kept)
        if line.placement == "along":
            taken[line.place] = np.concatenate([taken.get(line.place, v.zeros(0)), starts.position])
        population = _population(line, starts, look, layer, stand_ins.get(line.class_name))
        made[name] = Troupe(population, look)
    for class_name in created:
        name, look = f"New {class_name}" if class_name in made else class_name, look_of(class_name)
        pattern = scatter.Starts(v.zeros(1), FORWARD[None], np.ones(1))
        line = Populate(Number(1), class_name, name=name)
        population = _population(line, pattern, look, layer, stand_ins.get(class_name))
        made[name] = Troupe(replace(population, created=True), look)
    return list(made.values())


def _refuse_missing_camera(document: Document, stage: Stage, lines: Sequence[Populate]) -> None:
    name = stage.camera.actor if stage.camera else ""
    own = [line for line in lines if line.class_name == name]
    if name and [line.count for line in own] != [Number(1)]:
        origin = (*own, *document.all(Set))[0].origin
        raise BehaviorError(origin, f"The camera is one actor. Write once: populate 1 {name}")


Directing = Callable[[Shot, Callable[[Origin, str], list[Prop]], list[tuple[int, str]]], Shot]


def scene_shot(
    document: Document,
    values: Mapping[str, Array],
    timing: Timing,
    muted: tuple[str, ...] = (),
    direct: Directing | None = None,
) -> Shot:
    """The shot of a document whose only scene is its own set. `direct` adds its notes."""
    stage = build_stage(document, values, timing)

    def props_named(origin: Origin, name: str) -> list[Prop]:
        if name not in stage.named:
            mend = suggest(name, stage.named, "Add it to the 'set'.")
            raise BehaviorError(origin, f"There is no object named '{name}'. {mend}")
        return [piece.prop() for piece in stage.named[name]]

    cast = troupes(Layer(document, values, muted=muted), stage, props_named)
    used = list(dict.fromkeys(name for _, name in scene_names(document) if name in stage.named))
    pieces = list(dict.fromkeys(piece for name in used for piece in stage.named[name]))
    shot = Shot(
        timing,
        tuple(troupe.population for troupe in cast),
        tuple(piece.prop() for piece in pieces),
        {name: Things(props=tuple(map(pieces.index, stage.named[name]))) for name in used},
        tuple(stage.named),
        tuple(cue for cue in sorted(stage.cues) if cue[1] in document.cues()),
    )
    if direct is None:
        return counted(shot)
    # Notes name actors that the census has to find first, and may change how many there are.
    notes = direct(counted(shot), props_named, sorted(stage.cues)).notes
    if locked := kept_of(note.recording for note in notes or ()):
        cast = troupes(Layer(document, values, muted=muted), stage, props_named, locked=locked)
    return counted(replace(shot, populations=tuple(x.population for x in cast), notes=notes))


def sampler_for(placement: str, props: list[Prop], origin: Origin) -> scatter.Sampler:
    """Starts inside, on or along some props, as they are on the first frame."""
    shapes = [PropShape(prop) for prop in props]
    if placement == "inside" and shapes:
        return scatter.inside([shape.region(0) for shape in shapes])
    if placement == "on" and any(shape.has_faces for shape in shapes):
        return scatter.on(np.concatenate([shape.corners(0) for shape in shapes]))
    if placement == "along" and (curves := [x for x in shapes if x.prop.line is not None]):
        return scatter.along([path for curve in curves for path in curve.paths()])
    wanted = {"inside": "a mesh or an empty", "on": "a mesh with faces", "along": "a curve"}
    raise BehaviorError(
        origin, f"There is nothing to scatter {placement}. Give {wanted[placement]}."
    )


def _at_each(props: list[Prop]) -> scatter.Sampler:
    """At each curve's start, facing along it, or at any other object's origin, facing its -Y."""
    position, heading = v.zeros(len(props)), v.zeros(len(props))
    for at, prop in enumerate(props):
        position[at], heading[at] = prop.matrices[0, :3, 3], -prop.matrices[0, :3, 1]
        if prop.line is not None:
            position[at], heading[at] = PropShape(prop).path(0).at(np.zeros(1))
    return lambda _, serials: (position[serials], heading[serials], np.ones(len(serials), bool))


def facing(heading: Vectors, forward: Floats = FORWARD, up: Floats = v.UP) -> Quaternions:
    """Upright rotations that point an object's own `forward` along each heading."""
    body = rotations.from_facing(heading, v.cross(heading, v.left_of(heading)))
    return rotations.multiply(body, rotations.inverse(rotations.from_facing(forward, up)))


def _fixed(scope: Scope, what: str, parameter: Parameter, written: Expression) -> Array:
    value: Array = fixed_value(scope.origin, compile_as(scope, what, parameter, written))[0]
    return value


def _variation(scope: Scope, line: Populate) -> float:
    share = p.number("", low=0, high=0.99)
    return float(_fixed(scope, "The variation", share, line.variation or Number(0)))


def _with_kept(
    scope: Scope, line: Populate, starts: scatter.Starts, kept: Mapping[Identity, Kept]
) -> scatter.Starts:
    name, scale = line.name or line.class_name, starts.scale.copy()
    key = chance.key_of(name)
    own = {at: each.seed for (x, at), each in kept.items() if x == key and at < len(scale)}
    for seed in set(own.values()):
        serials = np.array([at for at, each in own.items() if each == seed])
        scale[serials] = scatter.scales(chance.key_of(name, seed), serials, _variation(scope, line))
    heading = starts.heading.copy()
    for at in own:
        heading[at] = kept[key, at].heading
    return scatter.Starts(starts.position, heading, scale)


def _starts(
    scope: Scope,
    line: Populate,
    look: Look,
    seed: int,
    props_named: Callable[[Origin, str], list[Prop]],
    taken: Vectors,
) -> scatter.Starts:
    count = round(float(_fixed(scope, "The count", _COUNT, line.count)))
    spacing = float(_fixed(scope, "The spacing", p.metres(""), line.spacing or Number(0)))
    variation = _variation(scope, line)
    match line.placement, line.place:
        case "inside" | "on" | "along", Name(name):
            sampler = sampler_for(line.placement, props_named(line.origin, name), line.origin)
        case "inside" | "on" | "along", Call(name=word, arguments=(Text(name),)) if word == OBJECT:
            sampler = sampler_for(line.placement, props_named(line.origin, name), line.origin)
        case "at", Name(name) if name not in scope.fixed:
            if count != 1:
                raise scope.fail("'at' a group puts one actor at each member. Make the count 1.")
            props = props_named(line.origin, name)
            count, sampler = len(props), _at_each(props)
        case "at", place if place is not None:
            point = _fixed(scope, "The place", p.vector(""), place)
            sampler = scatter.around(point, spacing, flat=True)
        case _, None if look.view:
            at, aim = look.view[0].position, look.view[0].toward - look.view[0].position
            return scatter.Starts(at[None], v.unit(aim)[None], np.ones(1))
        case _, None:
            sampler = scatter.around(np.zeros(3), max(spacing, look.size), flat=True)
        case _:
            raise scope.fail(f"'{line.placement}' takes an object's name. For a point, use 'at'.")
    key = chance.key_of(line.name or line.class_name, seed)
    serials, here = np.arange(count), line.origin
    starts = scatter.scatter(
        sampler, key, serials, spacing=spacing, variation=variation, origin=here, taken=taken
    )
    if line.facing is None:
        return starts
    aim = _fixed(scope, "The facing", p.vector(""), line.facing)
    return scatter.Starts(starts.position, v.unit(0 * starts.heading + aim, FORWARD), starts.scale)


def _population(
    line: Populate, starts: scatter.Starts, look: Look, layer: Layer, character: Character | None
) -> Population:
    character = character or (character_of(look.puppet) if look.puppet else None)
    if look.view:
        ahead, up = _CAMERA_AXES
        population, rotation = (
            _unrigged(line, starts, look, layer),
            facing(starts.heading, ahead, up),
        )
        return replace(population, forward=ahead[None], up=up[None], rotation=rotation[None])
    if character is None:
        return _unrigged(line, starts, look, layer)
    metres = look.size * starts.scale / np.ptp(character.bounds, axis=0).max()
    casting = Casting((character,), np.zeros(len(metres), np.intp), np.outer(metres, np.ones(3)))
    population = with_casting(_unrigged(line, starts, Look(color=look.color), layer), casting)
    position = starts.position + v.scaled(v.UP, population.foot * (line.placement == "on"))
    rotation = facing(starts.heading, *character.space[::2])
    return replace(population, position=position[None], rotation=rotation[None])


def _unrigged(line: Populate, starts: scatter.Starts, look: Look, layer: Layer) -> Population:
    name, count = line.name or line.class_name, len(starts.scale)
    body = body_of(look)
    vertices = vertices_of(body)
    ahead = [-part.at[1] for part in body.parts if part.name.startswith("Wheel")]
    size, sides = look.size * starts.scale, np.sort(np.ptp(vertices, axis=0))
    foot = -vertices[:, 2].min() * size
    position = starts.position + v.scaled(v.UP, foot * (line.placement == "on"))
    return Population(
        name=name,
        key=chance.key_of(name),
        serials=np.arange(count),
        names=(name,)
        if line.count == Number(1) and count == 1
        else tuple(f"{name}.{n:03d}" for n in range(count)),
        position=position[None],
        rotation=facing(starts.heading)[None],
        forward=np.tile(FORWARD, (count, 1)),
        up=np.tile(v.UP, (count, 1)),
        size=size,
        radius=np.sqrt(sides[1] * sides[2]) / 2 * size,
        foot=foot,
        color=np.tile(look.color, (count, 1)),
        stack=(replace(layer, class_name=line.class_name),),
        bounds=size[:, None, None] * np.outer([-0.5, 0.5], np.ptp(vertices, axis=0)),
        axles=np.outer(size, [max(ahead), min(ahead)]) if ahead else None,
    )
