"""The Python API for Blender scenes. Everything here raises `BehaviorError` for bad input."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, Literal, TypeAlias

import bpy
from bpy.types import Collection, NodeTree, Object, Scene, Text, TimelineMarker

from ..api.checking import CheckReport, report_on
from ..api.simulation import Simulation, options_of
from ..api.sources import Source, source_text
from ..api.terms import Value
from ..engine.checks.exploring import DEFAULT_BUDGET
from ..language.files import SUFFIX, find_preset
from ..model.problems import BehaviorError, Origin, Problem, suggest
from . import bake as baking
from . import (
    bodies,
    conversion,
    created,
    cues,
    data_version,
    documents,
    exporting,
    populations,
    relating,
    roster,
    scene_texts,
    sources,
    stacks,
    texts,
)
from .characters import stand_ins
from .characters.api import Character, add_character, character, set_up_character
from .instances import promoting
from .instances.stored import MOST_OBJECTS, OBJECTS
from .notes.api import Note, add_note, hand_over, lock, notes
from .properties import MAX_COPIES, metres_per_unit, settings, stack_of
from .sampling import finish
from .session import prepared, session_of
from .takes.api import keep_take, lock_from_take, remove_take, report, switch_take, takes
from .ui.selection import select_only

__all__ = [
    "Character",
    "Layer",
    "Note",
    "add",
    "add_character",
    "add_note",
    "add_relation",
    "add_scene",
    "bake",
    "bake_size",
    "character",
    "clear",
    "export",
    "fire_cue",
    "hand_over",
    "is_stale",
    "keep_take",
    "layers",
    "lock",
    "lock_from_take",
    "notes",
    "pick",
    "populate",
    "problems",
    "promote",
    "remove_take",
    "report",
    "set_up_character",
    "simulate",
    "switch_take",
    "takes",
]

_Setting: TypeAlias = "bool | float | str | tuple[float, float, float] | Object | Collection | None"

_Form: TypeAlias = Literal["auto", "objects", "instances"]


class Layer:
    """One behavior on an object or scene. `layer["speed"]` is a parameter or a slot."""

    def __init__(self, stored: Any) -> None:
        # Blender moves its collections in memory as they grow, so the path is kept instead.
        self._block, self._path = stored.id_data, stored.path_from_id()

    @property
    def settings(self) -> Any:
        """Its Blender properties.

        These are `enabled`, `influence`, `use_range`, `frame_start`, `frame_end`, `blend`,
        and its source, which is either `text` or `tree`.
        """
        data_version.refuse_newer(self._block)
        return self._block.path_resolve(self._path)

    def __getitem__(self, name: str) -> Any:
        stored = self.settings
        stacks.sync(stored)
        if name in stored.slots:
            return stacks.target_of(stored.slots[name])
        return stacks.value_of(stored, self._param(name))

    def _param(self, name: str) -> str:
        document, controls = sources.of(self.settings)
        if name not in (names := [control.name for control in controls]):
            mend = suggest(name, names, f"It has: {', '.join(names) or 'none'}.")
            raise BehaviorError(document.origin, f"There is no parameter '{name}'. {mend}")
        return name

    def __setitem__(self, name: str, value: _Setting) -> None:
        stacks.set_value(self.settings, name, value)

    def key(self, name: str, value: _Setting, frame: float) -> None:
        """Key a parameter, or "influence"."""
        if name == "influence":
            self.settings.influence, path = value, f"{self._path}.influence"
        else:
            self[self._param(name)], path = value, f'{self._path}.params["{name}"]'
        self._block.keyframe_insert(path, frame=frame)

    @property
    def muted(self) -> tuple[str, ...]:
        """The threads, machines and relations that `mute` or the sidebar has switched off."""
        return stacks.muted(self.settings)

    def mute(self, name: str, muted: bool = True) -> None:
        """Switch a thread, script, machine or relation off, or with False, on again."""
        _expect("name", name, str, "the name of a thread, script, machine or relation")
        stacks.mute([self.settings], [name], sources.of(self.settings)[0].origin, on=bool(muted))

    def cast(self, class_name: str, character: Character | None) -> None:
        """In a scene text, have a character play a class, at the size of that class's look."""
        _expect("character", character, Character | None, "what set_up_character gives")
        stand_ins.cast(self.settings, class_name, character.object if character else None)

    def to_nodes(self) -> NodeTree:
        """Have a node tree take the place of its text, wherever that is used."""
        return conversion.to_nodes(self.settings)

    def to_text(self) -> Text:
        """Have a text take the place of its node tree, wherever that is used."""
        return conversion.to_text(conversion.present_source(self.settings))

    def remove(self) -> None:
        if isinstance(self._block, Scene):
            scene_texts.remove(self._block, self.settings)
        else:
            stacks.remove(self.settings)
            for scene in self._block.users_scene:
                created.dismiss_orphans(scene)


def add(obj: Object, behavior: Source | Text | NodeTree, /, **values: _Setting) -> Layer:
    """Give an object a behavior: a preset's name, a file, a document, a Text or a node tree.

    Keywords set its parameters, in metres and seconds, and its slots.
    """
    _expect("obj", obj, Object, "an object, such as bpy.data.objects['Cube']")
    if isinstance(behavior, str) and not behavior.endswith(SUFFIX) and not Path(behavior).is_file():
        behavior = f"behaviors/{find_preset(behavior, 'behaviors').name}"
    if not isinstance(behavior, Text | NodeTree):
        content, name = source_text(behavior)
        texts.read_content(content, name)
        behavior = texts.shared_text(name, content)
    return _set_up(stacks.add_to_objects(_scene_of(obj), [obj], behavior), values)[0]


def add_relation(
    responders: Iterable[Object],
    relation: Literal["avoids", "seeks", "follows", "watches", "fears"],
    source: Object | Collection,
    /,
    **values: _Setting,
) -> list[Layer]:
    """Give objects a ready-made relation to a source. Keywords set its parameters.

    With no responders, the source holds the relation, and all the scene's actors respond.
    """
    _expect("responders", responders, Iterable, "a list of objects")
    _expect("source", source, Object | Collection, "an object or a collection")
    for each in (objects := list(responders)):
        _expect("a responder", each, Object, "an object")
    first = next((x for x in (*objects, source) if isinstance(x, Object)), None)
    scene, preset = _scene_of(first) if first else bpy.context.scene, str(relation)
    added = relating.add_relation(scene, find_preset(preset, "relations"), source, objects)
    return _set_up(added, values)


def _set_up(stored: list[Any], values: Mapping[str, _Setting]) -> list[Layer]:
    added = list(map(Layer, stored))
    try:
        for layer, (name, value) in product(added, values.items()):
            layer[name] = value
    except BehaviorError:
        for layer in added:
            layer.remove()
        raise
    return added


def add_scene(
    source: Source,
    *,
    params: Mapping[str, Value] | None = None,
    mute: Sequence[str] = (),
    scene: Scene | None = None,
    form: _Form = "objects",
) -> Layer:
    """Add a scene preset or file, with its actors and set. `form` says what stands for them."""
    scene, options = scene or bpy.context.scene, options_of(None, None, None, params, mute)
    stored_form = _stored(form)
    layer = Layer(documents.add_scene_text(scene, source, options, take_timing=False))
    layer.settings.form = stored_form
    try:
        prepared(scene)
    except BehaviorError:
        layer.remove()
        raise
    return layer


def layers(holder: Object | Scene) -> list[Layer]:
    """The behaviors on an object, or its population's, or on a scene, from the top down."""
    return [
        Layer(x)
        for x in stack_of(roster.owner_of(holder) if isinstance(holder, Object) else holder)
    ]


def populate(
    source: Object | Collection,
    count: int,
    *,
    inside: Object | None = None,
    on: Object | None = None,
    along: Object | None = None,
    vertex_group: str | None = None,
    spacing: float | None = None,
    variation: float | None = None,
    form: _Form | None = None,
) -> list[Object]:
    """Make or resize a population, and return its objects. What is not given stays as it was.

    `spacing` is in metres. A behavior added to any of the actors goes to all of them. However
    many they are, they become instances only if `form` says so.
    """
    stored_form = None if form is None else _stored(form)
    _expect("source", source, Object | Collection, "an object or a collection")
    _expect("count", count, int, "a whole number")
    for place in (inside, on, along):
        _expect("the place", place, Object | None, "one object")
    places = {"INSIDE": inside, "ON": on, "ALONG": along}
    given = [{"placement": word, "place": x} for word, x in places.items() if x is not None]
    if len(given) > 1 or not 1 <= count <= MAX_COPIES:
        message = f"Give a count from 1 to {MAX_COPIES:,}, and only one of inside, on and along."
        raise BehaviorError(Origin(source.name), message)
    scene = _scene_of(source) if isinstance(source, Object) else bpy.context.scene
    data_version.refuse_newer_in(scene)
    known: Object | None
    if isinstance(source, Object):
        owner = known = roster.owner_of(bodies.character_of(source))
    else:
        known = populations.holder_of(scene, source)
        owner = known or populations.new_holder(scene, source)
    choices: dict[str, Any] = {"count": count, "vertex_group": vertex_group, "variation": variation}
    choices |= {
        "spacing": spacing and spacing / metres_per_unit(scene),
        **(given[0] if given else {}),
    }
    plan = settings(owner).population
    if not (stored_form or plan.is_property_set("form") or plan.starts) and count > MOST_OBJECTS:
        stored_form = OBJECTS
    choices["form"] = stored_form
    try:
        populations.configure(scene, owner, **{k: x for k, x in choices.items() if x is not None})
    except BehaviorError:
        if known is None:
            bpy.data.objects.remove(owner)
        raise
    copies = [copy for _, copy in sorted(populations.copies_of(owner).items())]
    return copies if settings(owner).population.looks else [owner, *copies]


def _stored(form: object) -> str:
    if form not in ("auto", "objects", "instances"):
        raise BehaviorError(
            Origin(), f"{form!r} is no form. Give 'auto', 'objects' or 'instances'."
        )
    return str(form).upper()


def pick(actor: str, *, scene: Scene | None = None) -> Object:
    """Have the sidebar and the editors follow the instance of this name. Gives its crowd."""
    _expect("actor", actor, str, "an actor's name, such as 'Bird.012'")
    scene = scene or bpy.context.scene
    crowd, serial = promoting.find(prepared(scene), actor)
    assert crowd.holder is not None
    settings(crowd.holder).crowd.picked = serial
    is_showing = scene == bpy.context.scene
    select_only(bpy.context.view_layer if is_showing else scene.view_layers[0], crowd.holder)
    return crowd.holder


def promote(actor: str, *, scene: Scene | None = None) -> Object:
    """Make the instance of this name an object, with keys if its crowd is baked."""
    _expect("actor", actor, str, "an actor's name, such as 'Bird.012'")
    return promoting.promote(scene or bpy.context.scene, actor)


def fire_cue(name: str, frame: int | None = None, *, scene: Scene | None = None) -> TimelineMarker:
    """Fire a cue on a frame, by default the current one. Gives its marker, which may be old."""
    _expect("name", name, str, "the name of a cue")
    _expect("frame", frame, int | None, "a whole number")
    scene = scene or bpy.context.scene
    return cues.fire(scene, name, scene.frame_current if frame is None else frame)


def simulate(scene: Scene | None = None) -> Simulation:
    """The scene's motion as it is set up now, in world space. Nothing is moved or keyed."""
    return Simulation(prepared(scene or bpy.context.scene).timeline)


def check(scene: Scene | None = None, *, budget: int = DEFAULT_BUDGET) -> CheckReport:
    """Explore the scene's logic, and simulate the whole shot if it has rules. Nothing is moved."""
    return report_on(prepared(scene or bpy.context.scene).timeline, budget)


def problems(scene: Scene | None = None) -> list[Problem]:
    """What the sidebar would show: errors, which for a text stop at the first, and warnings."""
    scene = scene or bpy.context.scene
    session = session_of(scene)
    session.look(scene)
    finish(session.read())
    return session.problems


def bake(
    scene: Scene | None = None,
    *,
    objects: Iterable[Object] | None = None,
    frames: tuple[int, int] | None = None,
    tolerance: float = 0.0,
    angle_tolerance: float = 1.0,
    replace_edited: bool = False,
    form: Literal["keys", "instances"] | None = None,
) -> int:
    """Bake, and return how many actors were baked.

    Objects get keys and instances stay instances, unless a `form` makes all populations one kind.
    With a `tolerance` in metres, keys are reduced within it and the `angle_tolerance` in degrees.
    """
    _expect("objects", objects, Iterable | None, "a list of objects")
    _expect("frames", frames, tuple | list | None, "the first and last, such as (1, 250)")
    chosen = None if objects is None else frozenset(objects)
    reduction = tolerance, angle_tolerance
    options = baking.BakeOptions(chosen, frames, *reduction, replace_edited, form=form)
    return finish(baking.bake(scene or bpy.context.scene, options))


def bake_size(
    scene: Scene | None = None,
    *,
    frames: tuple[int, int] | None = None,
    form: Literal["keys", "instances"] | None = None,
) -> int:
    """About how many bytes of memory that bake would take, before any reduction of its keys."""
    _expect("frames", frames, tuple | list | None, "the first and last, such as (1, 250)")
    scene = scene or bpy.context.scene
    return baking.size_of(scene, prepared(scene), baking.BakeOptions(None, frames, form=form)).bytes


def export(path: str | Path) -> list[Problem]:
    """Write the current scene to a .glb, .gltf, .fbx, .abc, .usdc or .usda, and give warnings.

    Actors that have no bake are baked for the export only.
    """
    _expect("path", path, str | Path, "a file's name, such as 'shot.glb'")
    return exporting.export(bpy.context.scene, Path(bpy.path.abspath(str(path))))


def is_stale(scene: Scene | None = None) -> bool:
    """Whether the bake's inputs have changed since it was made."""
    scene = scene or bpy.context.scene
    return baking.is_stale(scene, prepared(scene))


def clear(scene: Scene | None = None, *, objects: Iterable[Object] | None = None) -> None:
    """Remove the bake, and give the objects back their own animation."""
    baking.clear(scene or bpy.context.scene, objects)


def _expect(name: str, value: object, kinds: Any, wanted: str) -> None:
    if not isinstance(value, kinds):
        raise BehaviorError(Origin(), f"{value!r} will not do as {name}. Give {wanted}.")


def _scene_of(obj: Object) -> Scene:
    scenes = obj.users_scene
    if not scenes:
        raise BehaviorError(Origin(obj.name), "This object is in no scene. Link it to one.")
    return bpy.context.scene if bpy.context.scene in scenes else scenes[0]
