"""Read a Blender scene into a shot."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...engine.classes import ancestries
from ...engine.names import curve_slots, scene_names
from ...engine.shot import Layer, Population, Prop, Shot, Things
from ...model.document import PROP, Populate, Set, Slot
from ...model.problems import BehaviorError, Origin, Problem, suggest
from ...space import chance
from ...space.arrays import Array
from ...stage.production import Troupe, troupes
from ...vocabulary.parameters import Kind
from .. import animation, data_version
from ..actors import bodies, created, populations, roster
from ..actors.created import Nursery
from ..baking import baked_state
from ..behaviors import cues, parameters, sources, stacks
from ..characters.casting import Caster
from ..instances import gathering
from ..instances.crowd import Crowd
from ..notes.reader import NoteReader, clips_named, follow_renames, locked_actors
from ..posing import fittings
from ..posing.mounts import Mounts
from ..properties import own_layers, running_layers, settings, source_of, stack_of
from ..staging import scene_texts
from ..units import timing_of
from . import prop_attributes
from .faults import Faults
from .guests import Guest, with_guests
from .headcount import Headcount
from .inputs import Inputs, Samples, link_names
from .mounting import mounts_of
from .patterns import Patterns, pattern_slots
from .result import Reading
from .sampling import Work


@dataclass
class _Entry:
    """One population, and what it was read from."""

    population: Population
    layers: list[Any]  # as stored, one for each of its stack
    objects: list[Object] = field(default_factory=list)
    mounts: Mounts | None = None
    owner: Object | None = None  # whose choices under Body hold for it
    nursery: Nursery | None = None
    crowd: Crowd | None = None

    @property
    def places(self) -> list[int]:
        """Those of its objects, among all its actors."""
        instanced = self.population.instanced
        return (
            [*range(len(self.objects))]
            if instanced is None
            else np.flatnonzero(~instanced).tolist()
        )


def read_scene(
    scene: Scene, samples: Samples, headcount: Headcount, faults: Faults
) -> Work[Reading]:
    """Raises `BehaviorError` for the first fault. The user's objects are left as they are."""
    samples.begin()
    reading = yield from _Reader(scene, samples, faults).read(headcount)
    samples.end()
    return reading


def tidy(scene: Scene) -> None:
    """Bring our own stored settings in line with the texts, before the scene is surveyed."""
    data_version.refuse_newer_in(scene)
    roll = roster.call_roll(scene)
    roster.tell_duplicates_apart(roll)
    populations.keep_first_actors(scene, roll)
    follow_renames(scene, roll)
    for block in roll.holders(scene):
        for layer in running_layers(block) if not block.library else ():
            parameters.sync(layer)
            link_names(scene, layer, sources.of(layer)[0])


class _Reader:
    def __init__(self, scene: Scene, samples: Samples, faults: Faults) -> None:
        self._scene, self._timing = scene, timing_of(scene)
        self._roll, self._faults = roster.call_roll(scene), faults
        self._owners = [owner for owner in self._roll.populations if own_layers(owner)]
        actors = {actor for owner in self._owners for actor in self._roll.populations[owner]}
        made = (*self._roll.troupes.values(), *self._roll.created.values())
        actors |= set(self._roll.crowds.values())
        self._inputs = Inputs(scene, actors | {x for each in made for x in each}, samples)
        self._pointed: dict[object, list[Object]] = {}  # by link
        self._named: dict[str, list[Object]] = {}
        self._entries: list[_Entry] = []

    def read(self, headcount: Headcount) -> Work[Reading]:
        scene, entries = self._scene, self._entries
        for block in self._roll.holders(scene):
            self._follow_links(block)
        layers = (x for block in self._roll.holders(scene) for x in running_layers(block))
        documents = [sources.read(x)[0] for x in set(map(source_of, layers))]
        wanted = prop_attributes.wanted_by(documents)
        self._caster = Caster(scene, self._inputs.family, documents, clips_named(scene))
        props = yield from self._inputs.props(wanted)
        for layer in running_layers(scene):
            yield from self._read_scene_text(layer, props, family=len(entries))
        for owner in self._owners:
            yield from self._read_population(owner, family=len(entries))
            yield

        rows = self._rows()
        linked = tuple(self._with_links(entry, rows) for entry in entries)
        linked = with_guests(linked, (yield from self._guests(rows)))
        names = {name: self._inputs.things(objects, rows) for name, objects in self._named.items()}
        others = (
            *scene.objects.keys(),
            *(each.name for each in scene.collection.children_recursive),
        )
        markers = cues.placed(scene, self._roll)
        directing = NoteReader(self._inputs.apart(), linked, rows)
        notes = yield from directing.read(scene)
        self._inputs.warnings += directing.warnings + baked_state.damage_in(scene)
        shot = Shot(self._timing, linked, tuple(props.values()), names, others, markers, notes)
        shot = yield from self._with_created((yield from headcount.sized(shot)))

        mounts = [entry.mounts for entry in entries if entry.mounts is not None]
        actors, family = (
            [x for entry in entries for x in entry.objects],
            bodies.Family(scene.objects),
        )
        parts = self._caster.parts_of(actors, family)
        return Reading(
            shot,
            actors,
            Mounts.joined(mounts) if mounts else None,
            family,
            list(dict.fromkeys((*self._inputs.warnings, *self._caster.warnings))),
            tuple(entry.nursery.likeness for entry in entries if entry.nursery),
            parts,
            self._crowds(shot),
        )

    def _crowds(self, shot: Shot) -> list[Crowd]:
        found, first = gathering.idle_crowds(self._scene, self._roll, self._owners, self._caster), 0
        for entry, population in zip(self._entries, shot.populations, strict=True):
            if entry.crowd is not None and len(population.serials) > 1:
                found.append(
                    gathering.settled(entry.crowd, population, first, entry.objects, self._roll)
                )
            first += len(population.serials)
        return found

    def _with_created(self, shot: Shot) -> Work[Shot]:
        """Give each created actor an object, and its name."""
        scene, born = self._scene, [entry for entry in self._entries if entry.nursery]
        sized = list(shot.populations)
        for at, entry in enumerate(self._entries):
            if entry.nursery is not None and entry.crowd is not None:
                count, members = (
                    len(sized[at].serials),
                    self._roll.created.get(entry.nursery.key, []),
                )
                serials, members = gathering.wanted_objects(entry.crowd, count, members, self._roll)
                wanted = range(count) if serials is None else serials
                entry.objects = created.cast(scene, entry.nursery, wanted, members)
                sized[at] = gathering.with_objects(sized[at], serials, entry.objects)
        if self._roll.created:
            in_use = (actor for entry in born for actor in entry.objects)
            created.dismiss(scene, created.left_over(roster.call_roll(scene), in_use))
        for entry in (entry for entry in born if entry.objects):
            entry.mounts = yield from mounts_of(
                self._scene, self._inputs, entry.objects, all_alike=True
            )
        return replace(shot, populations=tuple(sized))

    def _follow_links(self, block: Object | Scene) -> None:
        inputs, here = self._inputs, Origin(block.name)
        for layer in stack_of(block):
            if layer.enabled and source_of(layer) is None:
                message = f"The text or tree of '{layer.name}' is gone. Pick another, or remove it."
                inputs.warnings.append(Problem(here, message, "warning"))
        for layer in running_layers(block):
            document = self._faults.sound(layer)[0]
            if document.is_scene and isinstance(block, Object):
                message = f"'{block.name}' cannot take a behavior with 'populate' or 'set'."
                first = (*document.all(Populate), *document.all(Set))[0]
                raise BehaviorError(first.origin, f"{message} Remove this, or add it to the scene.")
            unread, curves = pattern_slots(document), curve_slots(document)
            for slot in (slot for slot in document.all(Slot) if slot.name not in unread):
                link, what = layer.slots[slot.name], f"The slot '{slot.name}' of {layer.name}"
                if slot.kind == PROP and isinstance(block, Object):
                    self._pointed[link] = inputs.noted(self._roll.props[block], here, what)
                    continue
                self._pointed[link] = objects = inputs.objects_of(link, here, what)
                if slot.name in curves and objects and all(x.type != "CURVE" for x in objects):
                    raise BehaviorError(here, f"{what} holds no curve. Pick a curve object.")
            for origin, name in scene_names(document):
                if name in layer.links and name not in self._named:
                    self._named[name] = inputs.objects_of(layer.links[name], origin, f"'{name}'")
        if isinstance(block, Object):
            ground = settings(block).ground
            self._pointed[ground] = inputs.objects_of(ground, here, "The ground")

    def _layer(self, layer: Any) -> Work[Layer]:
        document, controls = self._faults.sound(layer)
        prefix = layer.path_from_id()
        paths = {control.name: f'{prefix}.params["{control.name}"]' for control in controls}
        now = {path: parameters.plain(layer.params[name]) for name, path in paths.items()}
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
        return Layer(
            document, values, {}, influence, self._in_range(layer), muted=stacks.muted(layer)
        )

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

    def _read_population(self, owner: Object, family: int) -> Work[None]:
        members, own, stored = self._roll.populations[owner], settings(owner), own_layers(owner)
        stack = []
        for layer in stored:
            stack.append((yield from self._layer(layer)))
        mounts = yield from mounts_of(self._scene, self._inputs, members)
        pose, bounds = mounts.own_pose(), np.array([settings(x).bounds[:] for x in members])
        population = replace(
            bodies.population_of(members, pose, mounts.world_scale[0], bounds, own.forward),
            name=owner.name,
            key=chance.key_of(own.uid),
            serials=np.array([settings(actor).serial for actor in members]),
            stack=tuple(stack),
            lone=members == [owner],
            family=family,
        )
        population, likes, scale = gathering.with_instances(
            self._scene, owner, population, members, mounts.world_scale[0]
        )
        population = self._caster.cast(population, likes, scale)
        population = fittings.with_axles(population, likes, self._inputs.family, scale)
        crowd = gathering.of_owner(self._scene, owner, population, scale, self._caster)
        self._entries.append(_Entry(population, stored, members, mounts, owner, crowd=crowd))
        patterns, seen = (
            Patterns(self._scene, self._inputs, self._caster, members[0], family),
            set(),
        )
        for source, layer in zip(stored, stack, strict=True):
            if id(layer.document) in seen:  # a family has one population for each class of a text
                continue
            seen.add(id(layer.document))
            for pattern, nursery in (yield from patterns.of(source, layer)):
                # Only more of the owner's own class keep to its plane or ground.
                is_kin = pattern.stack[0].class_name == next(iter(ancestries(layer.document)))
                elder = owner if is_kin else None
                crowd = gathering.of_nursery(owner, pattern, nursery, self._caster)
                self._entries.append(_Entry(pattern, [source], [], None, elder, nursery, crowd))

    def _read_scene_text(self, layer: Any, props: dict[Object, Prop], family: int) -> Work[None]:
        def props_named(origin: Origin, name: str) -> list[Prop]:
            objects = (
                self._pointed.get(layer.slots[name], [])
                if name in layer.slots
                else self._named.get(name)
            )
            if objects is None:
                mend = suggest(name, self._scene.objects.keys(), "Add it, or rebuild the set.")
                raise BehaviorError(origin, f"There is no object named '{name}'. {mend}")
            return [props[obj] for obj in objects if obj in props]

        settled = yield from self._layer(layer)
        stage = scene_texts.stage_of(settled.document, settled.values, self._timing)
        stand_ins = scene_texts.stand_ins(layer, settled.document)
        parts = {name: self._caster.part_of(model) for name, model in stand_ins.items()}
        characters = {name: x.character for name, x in parts.items() if x}
        made = troupes(settled, stage, props_named, characters, locked_actors(self._scene))
        present = [troupe for troupe in made if not troupe.population.created]
        known = scene_texts.members_of(layer, present, self._roll)
        for troupe, members in zip(present, known, strict=True):
            yield from self._read_troupe(layer, troupe, members, family)
        for troupe in (troupe for troupe in made if troupe.population.created):
            pattern = replace(troupe.population, family=family)
            nursery = scene_texts.nursery(self._scene, layer, troupe)
            crowd = scene_texts.crowd_of(self._scene, layer, troupe, self._caster)
            self._entries.append(_Entry(pattern, [layer], nursery=nursery, crowd=crowd))

    def _read_troupe(
        self, layer: Any, troupe: Troupe, members: list[Object], family: int
    ) -> Work[None]:
        crowd = scene_texts.crowd_of(self._scene, layer, troupe, self._caster)
        serials, members = gathering.wanted_objects(
            crowd, crowd.count, members, self._roll, lambda x: not scene_texts.is_unmoved(x)
        )
        members = scene_texts.cast(self._scene, layer, troupe, members, serials)
        population = gathering.with_objects(
            replace(troupe.population, family=family), serials, members
        )
        entry = _Entry(population, [layer], members, crowd=crowd)
        if members:
            entry.mounts = yield from mounts_of(self._scene, self._inputs, members)
            # An actor that nobody has moved keeps its exact start, which Blender would round.
            moved = np.array(
                [animation.is_handed_over(x) or not scene_texts.is_unmoved(x) for x in members]
            )
            places, tracks = np.array(entry.places)[moved], []
            starts = population.position, population.rotation
            for start, own in zip(starts, entry.mounts.own_pose(), strict=True):
                tracks.append(start.repeat(len(own), axis=0))
                tracks[-1][:, places] = own[:, moved]
            entry.population = replace(population, position=tracks[0], rotation=tracks[1])
        self._entries.append(entry)

    def _rows(self) -> dict[Object, Things]:
        """What pointing at each actor means. An original or a created one stands for them all."""
        rows: dict[Object, Things] = {}
        for index, entry in enumerate(self._entries):
            places = zip(entry.objects, entry.places, strict=True)
            rows |= {obj: Things(actors=((index, at),)) for obj, at in places}
            if entry.crowd is not None and entry.crowd.key in self._roll.crowds:
                rows[self._roll.crowds[entry.crowd.key]] = Things(populations=(index,))
            if entry.nursery is not None:
                members = self._roll.created.get(entry.nursery.key, [])
                rows |= dict.fromkeys(members, Things(populations=(index,)))
            elif entry.owner is not None:
                rows[entry.owner] = Things(populations=(index,))
        return rows

    def _things(self, link: Any, rows: dict[Object, Things]) -> Things:
        return self._inputs.things(self._pointed.get(link, []), rows)

    def _linked(self, layer: Layer, stored: Any, rows: dict[Object, Things]) -> Layer:
        names = [slot.name for slot in layer.document.all(Slot)]
        return replace(layer, slots={x: self._things(stored.slots[x], rows) for x in names})

    def _guests(self, rows: dict[Object, Things]) -> Work[list[Guest]]:
        guests = []
        for owner in self._roll.props:
            hosts = frozenset(rows[owner].populations if owner in rows else ())
            for stored in (layer for layer in running_layers(owner) if layer.for_others):
                layer = yield from self._layer(stored)
                guests.append(Guest(self._linked(layer, stored, rows), hosts))
        return guests

    def _with_links(self, entry: _Entry, rows: dict[Object, Things]) -> Population:
        stack = tuple(
            self._linked(layer, stored, rows)
            for layer, stored in zip(entry.population.stack, entry.layers, strict=True)
        )
        if entry.owner is None:
            return replace(entry.population, stack=stack)
        own = settings(entry.owner)
        return replace(
            entry.population,
            stack=stack,
            planar={"FREE": False, "PLANE": True}.get(own.movement),
            ground=None if (ground := self._things(own.ground, rows)) == Things() else ground,
        )
