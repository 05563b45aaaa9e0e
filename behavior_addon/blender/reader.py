"""Read a Blender scene into a shot."""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ..engine.names import scene_names
from ..engine.shot import Layer, Population, Prop, Shot, Things, Timing
from ..model.document import Slot
from ..model.problems import BehaviorError, Origin, Problem, suggest
from ..space import chance
from ..space.arrays import Array
from ..stage.production import troupes
from ..vocabulary.parameters import Kind
from . import animation, bodies, home, roster, scene_texts, stacks, texts
from .dependencies import is_simulated
from .inputs import Inputs, Samples, link_names
from .mounts import Mounts, own_paths
from .properties import metres_per_unit, settings, shot_frames, stack_of
from .sampling import Work


@dataclass(frozen=True)
class Reading:
    """A shot, and the objects that play it. Lists have one entry for each of the shot's actors."""

    shot: Shot
    objects: list[Object]
    mounts: Mounts | None
    family: bodies.Family
    warnings: list[Problem]


def timing_of(scene: Scene) -> Timing:
    own, fps = settings(scene), scene.render.fps / float(f"{scene.render.fps_base:.7g}")
    frames = shot_frames(scene)
    return Timing(frames[0], frames[-1], fps, own.tick_rate, own.seed)


def running_layers(block: Object | Scene) -> list[Any]:
    return [layer for layer in stack_of(block) if layer.enabled and layer.text is not None]


def read_scene(scene: Scene, samples: Samples) -> Work[Reading]:
    """Raises `BehaviorError` for the first fault. The user's objects are left as they are."""
    samples.begin()
    reading = yield from _Reader(scene, samples).read()
    samples.end()
    return reading


def tidy(scene: Scene) -> None:
    """Bring our own stored settings in line with the texts, before the scene is surveyed."""
    roll = roster.call_roll(scene)
    roster.refuse_newer_data(scene)
    for obj in roll.marked:
        roster.refuse_newer_data(obj)
    roster.tell_duplicates_apart(roll)
    for block in roll.holders(scene):
        for layer in running_layers(block) if not block.library else ():
            stacks.sync(layer)
            link_names(scene, layer, texts.read(layer.text)[0])


class _Reader:
    def __init__(self, scene: Scene, samples: Samples) -> None:
        self._scene, self._timing = scene, timing_of(scene)
        self._roll = roster.call_roll(scene)
        self._owners = [owner for owner in self._roll.populations if running_layers(owner)]
        actors = {actor for owner in self._owners for actor in self._roll.populations[owner]}
        self._inputs = Inputs(
            scene, actors | {x for each in self._roll.troupes.values() for x in each}, samples
        )
        self._pointed: dict[object, list[Object]] = {}  # by link
        self._named: dict[str, list[Object]] = {}
        self._populations: list[Population] = []
        self._objects: list[Object] = []
        self._mounts: list[Mounts] = []

    def read(self) -> Work[Reading]:
        scene = self._scene
        for block in self._roll.holders(scene):
            self._follow_links(block)
        props = yield from self._inputs.props()
        sources: list[Any] = []
        for layer in running_layers(scene):
            sources += yield from self._read_scene_text(layer, props)
        for owner in self._owners:
            yield from self._read_population(owner)
            sources.append(owner)
            yield

        rows = self._rows(sources)
        populations = [
            self._with_links(x, source, rows)
            for x, source in zip(self._populations, sources, strict=True)
        ]
        names = {name: self._inputs.things(objects, rows) for name, objects in self._named.items()}
        others = (
            *scene.objects.keys(),
            *(each.name for each in scene.collection.children_recursive),
        )
        shot = Shot(self._timing, tuple(populations), tuple(props.values()), names, others)
        mounts = Mounts.joined(self._mounts) if self._mounts else None
        warnings = list(dict.fromkeys(self._inputs.warnings))
        return Reading(shot, self._objects, mounts, self._inputs.family, warnings)

    def _follow_links(self, block: Object | Scene) -> None:
        inputs, here = self._inputs, Origin(block.name)
        for layer in stack_of(block):
            if layer.enabled and layer.text is None:
                message = (
                    f"The text of '{layer.name}' is gone. Pick another, or remove the behavior."
                )
                inputs.warnings.append(Problem(here, message, "warning"))
        for layer in running_layers(block):
            document = texts.read(layer.text)[0]
            if document.is_scene and isinstance(block, Object):
                message = f"'{block.name}' cannot take a text with 'populate' or 'set'."
                raise BehaviorError(document.origin, f"{message} Remove those lines.")
            for slot in document.all(Slot):
                link, what = layer.slots[slot.name], f"The slot '{slot.name}' of {layer.name}"
                self._pointed[link] = objects = inputs.objects_of(link, here, what)
                if slot.kind == "curve" and objects and all(x.type != "CURVE" for x in objects):
                    raise BehaviorError(here, f"{what} holds no curve. Pick a curve object.")
            for origin, name in scene_names(document):
                if name in layer.links and name not in self._named:
                    self._named[name] = inputs.objects_of(layer.links[name], origin, f"'{name}'")
        if isinstance(block, Object):
            ground = settings(block).ground
            self._pointed[ground] = inputs.objects_of(ground, here, "The ground")

    def _layer(self, layer: Any) -> Work[Layer]:
        document, controls = texts.read(layer.text)
        prefix = layer.path_from_id()
        paths = {control.name: f'{prefix}.params["{control.name}"]' for control in controls}
        now = {path: stacks.plain(layer.params[name]) for name, path in paths.items()}
        now[f"{prefix}.influence"] = layer.influence
        tracks = yield from self._inputs.properties(layer.id_data, now)
        values = {}
        for control in controls:
            track, kind = tracks[paths[control.name]], control.type.kind
            if not np.isfinite(track).all():
                message = (
                    f"'{control.name}' is not a number on '{layer.id_data.name}'. Type it again."
                )
                raise BehaviorError(control.param.origin, message)
            track = track if kind is Kind.VECTOR else track[:, 0]
            values[control.name] = track >= 0.5 if kind is Kind.TRUTH else track
        influence = tracks[f"{prefix}.influence"][:, 0].clip(0, 1)
        return Layer(document, values, {}, influence, self._in_range(layer))

    def _in_range(self, layer: Any) -> Array:
        if not layer.use_range:
            return np.ones(1)
        frames, first, last = np.array(self._timing.frames), layer.frame_start, layer.frame_end
        # There is nothing to fade from at the ends of the shot.
        rising = frames - first + 1 if first > frames[0] else np.inf
        falling = last - frames + 1 if last < frames[-1] else np.inf
        share = np.clip(np.minimum(rising, falling) / (layer.blend + 1), 0, 1)
        result: Array = share * share * (3 - 2 * share) * ((frames >= first) & (frames <= last))
        return result

    def _mount(self, members: list[Object]) -> Work[Mounts]:
        for actor in members:
            self._inputs.warnings += _overrides(actor, self._scene)
            if actor.parent is not None:
                reading = f"Its parent is '{actor.parent.name}'"
                self._inputs.refuse_cycle(actor.parent, Origin(actor.name), reading)
        children = [actor for actor in members if actor.parent is not None]
        spaces = yield from self._inputs.tracks([(actor.parent, actor) for actor in children])
        parents, metres = dict(zip(children, spaces, strict=True)), metres_per_unit(self._scene)
        parts = []
        for shared, run in groupby(members, _likeness):
            actors = list(run)
            rows = [home.values(actor, own_paths(actor)) for actor in actors]
            if isinstance(shared, Object):
                tracks = yield from self._inputs.properties(shared, rows[0])
                own = {path: track[:, None] for path, track in tracks.items()}
            else:
                own = {path: np.array([[row[path] for row in rows]]) for path in rows[0]}
            for path, track in own.items():
                if len(faulty := np.flatnonzero(~np.isfinite(track).all(axis=(0, 2)))):
                    message = f"Its {path} is not a number. Type it again, or mend its animation."
                    raise BehaviorError(Origin(actors[faulty[0]].name), message)
            parts.append(Mounts.of(actors[0].rotation_mode, own, parents.get(actors[0]), metres))
        self._objects += members
        self._mounts.append(Mounts.joined(parts))
        return self._mounts[-1]

    def _read_population(self, owner: Object) -> Work[None]:
        members, own = self._roll.populations[owner], settings(owner)
        stack = []
        for layer in running_layers(owner):
            stack.append((yield from self._layer(layer)))
        mounts = yield from self._mount(members)
        position, rotation = mounts.own_pose()
        scale, bounds = mounts.world_scale[0], np.array([settings(x).bounds[:] for x in members])
        forward, up = bodies.axes(members, own.forward, rotation[0])
        self._populations.append(
            Population(
                owner.name,
                chance.key_of(own.uid),
                np.array([settings(actor).serial for actor in members]),
                tuple(actor.name for actor in members),
                position,
                rotation,
                forward * np.where(scale < 0, -1, 1),
                up,
                *bodies.dimensions(bounds, scale, up),
                color=np.array([_own_color(actor) for actor in members]),
                stack=tuple(stack),
                planar={"FREE": False, "PLANE": True}.get(own.movement),
                lone=members == [owner],
            )
        )

    def _read_scene_text(self, layer: Any, props: dict[Object, Prop]) -> Work[list[Any]]:
        def props_named(origin: Origin, name: str) -> list[Prop]:
            objects = (
                self._pointed[layer.slots[name]] if name in layer.slots else self._named.get(name)
            )
            if objects is None:
                mend = suggest(name, self._scene.objects.keys(), "Add it, or rebuild the set.")
                raise BehaviorError(origin, f"There is no object named '{name}'. {mend}")
            return [props[obj] for obj in objects if obj in props]

        settled = yield from self._layer(layer)
        stage = scene_texts.stage_of(settled.document, settled.values, self._timing)
        made = troupes(settled, stage, props_named)
        casts = scene_texts.cast(self._scene, layer, made, self._roll)
        for troupe, members in zip(made, casts, strict=True):
            population = replace(troupe.population, names=tuple(actor.name for actor in members))
            if members:
                position, rotation = (yield from self._mount(members)).own_pose()
                # An actor that nobody has moved keeps its exact start, which Blender would round.
                exact = np.array([[[scene_texts.is_unmoved(actor)] for actor in members]])
                position = np.where(exact, population.position, position)
                rotation = np.where(exact, population.rotation, rotation)
                population = replace(population, position=position, rotation=rotation)
            self._populations.append(population)
        return [layer] * len(made)

    def _rows(self, sources: list[Any]) -> dict[Object, Things]:
        """What pointing at each actor means. An original stands for its whole population."""
        rows, objects = {}, iter(self._objects)
        for index, (population, source) in enumerate(zip(self._populations, sources, strict=True)):
            for at in range(len(population.serials)):
                rows[next(objects)] = Things(actors=((index, at),))
            if isinstance(source, Object):
                rows[source] = Things(populations=(index,))
        return rows

    def _with_links(
        self, population: Population, source: Any, rows: dict[Object, Things]
    ) -> Population:
        def things(link: Any) -> Things:
            return self._inputs.things(self._pointed[link], rows)

        is_object = isinstance(source, Object)
        stack = tuple(
            replace(
                layer,
                slots={x.name: things(stored.slots[x.name]) for x in layer.document.all(Slot)},
            )
            for layer, stored in zip(
                population.stack, running_layers(source) if is_object else [source], strict=True
            )
        )
        ground = things(settings(source).ground) if is_object else Things()
        return replace(population, stack=stack, ground=None if ground == Things() else ground)


def _likeness(actor: Object) -> Object | str:
    """Equal for actors that can be read together: those that only we move, in one rotation mode."""
    return actor if actor.parent or animation.is_animated(actor) else actor.rotation_mode


def _own_color(actor: Object) -> list[float]:
    color: list[float] = home.values(actor, ["color"])["color"][:3]
    if actor.animation_data is not None:
        for curve in animation.own_curves(actor):
            if curve.data_path == "color" and curve.array_index < 3 and curve.keyframe_points:
                color[curve.array_index] = curve.keyframe_points[0].co[1]
    return color


def _overrides(actor: Object, scene: Scene) -> list[Problem]:
    """Warnings for whatever Blender applies on top of the channels that we write."""
    culprits = [
        f"The constraint '{x.name}'" for x in actor.constraints if x.enabled and x.influence
    ]
    drivers = actor.animation_data.drivers if actor.animation_data else ()
    culprits += [
        f"The driver on {x.data_path}"
        for x in drivers
        if x.data_path in home.TRANSFORM_PATHS and not x.mute
    ]
    if is_simulated(actor, scene) and not actor.rigid_body.kinematic:
        culprits.append("Rigid-body physics")
    mend = "overrides the behavior's motion. Disable it, unless that is what you want."
    return [Problem(Origin(actor.name), f"{culprit} {mend}", "warning") for culprit in culprits]
