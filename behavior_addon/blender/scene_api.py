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
from ..engine.slices import finish
from ..language.files import SUFFIX, find_preset
from ..model.problems import BehaviorError, Origin, Problem, suggest
from . import data_version
from .actors import created, roster
from .behaviors import conversion, cues, links, parameters, relating, sources, stacks, texts
from .behaviors.starters import STARTERS
from .characters import stand_ins
from .characters.api import Character, add_character, character, set_up_character
from .files import blend_files
from .notes.api import Note, add_note, hand_over, lock, notes
from .properties import stack_of
from .scripting import nodes
from .scripting.arguments import expect, scene_of
from .scripting.baking import (
    bake,
    bake_size,
    clear,
    export,
    is_stale,
    start_recording,
    stop_recording,
)
from .scripting.populating import Form, fit, form_as_stored, pick, populate, promote, regenerate
from .scripting.settings import LayerSettings, settings
from .session import prepared, session_of
from .staging import scene_texts
from .takes.api import keep_take, lock_from_take, remove_take, report, switch_take, takes
from .units import timing_of

__all__ = [
    "Character",
    "Layer",
    "Note",
    "add",
    "add_character",
    "add_new",
    "add_note",
    "add_relation",
    "add_scene",
    "bake",
    "bake_size",
    "character",
    "check",
    "clear",
    "export",
    "fire_cue",
    "fit",
    "hand_over",
    "is_stale",
    "keep_take",
    "layers",
    "lock",
    "lock_from_take",
    "nodes",
    "notes",
    "pick",
    "populate",
    "problems",
    "promote",
    "regenerate",
    "remove_take",
    "report",
    "save_preset",
    "set_up_character",
    "settings",
    "simulate",
    "start_recording",
    "stop_recording",
    "switch_take",
    "takes",
]

_Setting: TypeAlias = "bool | float | str | tuple[float, float, float] | Object | Collection | None"


class Layer:
    """One behavior on an object or scene. `layer["speed"]` is a parameter or a slot."""

    def __init__(self, stored: Any) -> None:
        # Blender moves its collections in memory as they grow, so the path is kept instead.
        self._block, self._path = stored.id_data, stored.path_from_id()

    @property
    def settings(self) -> LayerSettings:
        """Its Blender properties. Its source is either `text` or `tree`."""
        stored: LayerSettings = self._stored
        return stored

    @property
    def _stored(self) -> Any:
        data_version.refuse_newer(self._block)
        return self._block.path_resolve(self._path)

    def __getitem__(self, name: str) -> Any:
        stored = self._stored
        parameters.sync(stored)
        if name in stored.slots:
            return links.target_of(stored.slots[name])
        return parameters.value_of(stored, self._param(name))

    def _param(self, name: str) -> str:
        document, controls = sources.of(self._stored)
        if name not in (names := [control.name for control in controls]):
            mend = suggest(name, names, f"It has: {', '.join(names) or 'none'}.")
            raise BehaviorError(document.origin, f"There is no parameter '{name}'. {mend}")
        return name

    def __setitem__(self, name: str, value: _Setting) -> None:
        parameters.set_value(self._stored, name, value)

    def key(self, name: str, value: _Setting, frame: float) -> None:
        """Key a parameter, or "influence"."""
        if name == "influence":
            self._stored.influence, path = value, f"{self._path}.influence"
        else:
            self[self._param(name)], path = value, f'{self._path}.params["{name}"]'
        self._block.keyframe_insert(path, frame=frame)

    @property
    def muted(self) -> tuple[str, ...]:
        """The threads, machines and relations that `mute` or the sidebar has switched off."""
        return stacks.muted(self._stored)

    def mute(self, name: str, muted: bool = True) -> None:
        """Switch a thread, script, machine or relation off, or with False, on again."""
        expect("name", name, str, "the name of a thread, script, machine or relation")
        stacks.mute([self._stored], [name], sources.of(self._stored)[0].origin, on=bool(muted))

    def cast(self, class_name: str, character: Character | None) -> None:
        """In a scene text, have a character play a class, at the size of that class's look."""
        expect("character", character, Character | None, "what set_up_character gives")
        stand_ins.cast(self._stored, class_name, character.object if character else None)

    def to_nodes(self) -> NodeTree:
        """Have a node tree take the place of its text, wherever that is used."""
        return conversion.to_nodes(self._stored)

    def to_text(self) -> Text:
        """Have a text take the place of its node tree, wherever that is used."""
        return conversion.to_text(conversion.present_source(self._stored))

    def move(self, to: int) -> None:
        """Give it another place in its stack, counted from 0. What a later one assigns wins."""
        stack = stack_of(self._block)
        if not isinstance(to, int) or not 0 <= to < len(stack):
            message = f"{to!r} is no place in this stack. Give 0 to {len(stack) - 1}."
            raise BehaviorError(Origin(self._block.name), message)
        if self._stored not in stack:
            raise BehaviorError(
                Origin(self._block.name), "This behavior was removed. Add it again."
            )
        steps = to - stack.index(self._stored)
        for _ in range(abs(steps)):
            stacks.move(self._stored, 1 if steps > 0 else -1)

    def rebuild_set(self) -> None:
        """Make a scene text's set again for its parameters. Changes to its objects are lost."""
        if not isinstance(self._block, Scene):
            message = "Only a scene's behavior has a set. Use what add_scene gives."
            raise BehaviorError(Origin(self._block.name), message)
        conversion.present_source(self._stored)
        scene_texts.build_set(self._block, self._stored, timing_of(self._block))

    def remove(self) -> None:
        if isinstance(self._block, Scene):
            scene_texts.remove(self._block, self._stored)
        else:
            stacks.remove(self._stored)
            for scene in self._block.users_scene:
                created.dismiss_orphans(scene)


def add(obj: Object, behavior: Source | Text | NodeTree, /, **values: _Setting) -> Layer:
    """Give an object a behavior: a preset's name, a file, a document, a Text or a node tree.

    Keywords set its parameters, in metres and seconds, and its slots.
    """
    expect("obj", obj, Object, "an object, such as bpy.data.objects['Cube']")
    if isinstance(behavior, str) and not behavior.endswith(SUFFIX) and not Path(behavior).is_file():
        behavior = f"behaviors/{find_preset(behavior, 'behaviors').name}"
    if not isinstance(behavior, Text | NodeTree):
        content, name = source_text(behavior)
        texts.read_content(content, name)
        behavior = texts.shared_text(name, content)
    return _set_up(stacks.add_to_objects(scene_of(obj), [obj], behavior), values)[0]


def add_new(
    obj: Object, kind: Literal["steering", "thread", "script", "machine", "relations"]
) -> Layer:
    """Give an object a new text of its own, which starts as the sidebar's New does."""
    expect("obj", obj, Object, "an object, such as bpy.data.objects['Cube']")
    if (starter := STARTERS.get(str(kind).upper())) is None:
        mend = f"Give one of: {', '.join(STARTERS).lower()}."
        raise BehaviorError(Origin(obj.name), f"{kind!r} is no kind of behavior. {mend}")
    data_version.refuse_newer_in(scene_of(obj))
    return add(obj, texts.new_text(starter.name, starter.content))


def save_preset(behavior: Layer | Text | NodeTree, name: str, *, replace: bool = False) -> Path:
    """Keep a behavior among your own presets, and give its file, which `add` takes."""
    expect("behavior", behavior, Layer | Text | NodeTree, "a layer, a Text or a node tree")
    expect("name", name, str, "a text")
    if isinstance(behavior, Layer):
        return save_preset(conversion.present_source(behavior.settings), name, replace=replace)
    return conversion.save_preset(behavior, name, replace=replace)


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
    expect("responders", responders, Iterable, "a list of objects")
    expect("source", source, Object | Collection, "an object or a collection")
    for each in (objects := list(responders)):
        expect("a responder", each, Object, "an object")
    first = next((x for x in (*objects, source) if isinstance(x, Object)), None)
    scene, preset = scene_of(first) if first else bpy.context.scene, str(relation)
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
    source: Source | Text | NodeTree,
    *,
    params: Mapping[str, Value] | None = None,
    mute: Sequence[str] = (),
    scene: Scene | None = None,
    form: Form = "objects",
) -> Layer:
    """Add a scene preset, file, Text or tree, with its set, and its actors in some `form`."""
    scene, options = scene or bpy.context.scene, options_of(None, None, None, params, mute)
    stored_form = form_as_stored(form)
    layer = Layer(blend_files.add_scene_text(scene, source, options, take_timing=False))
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


def fire_cue(name: str, frame: int | None = None, *, scene: Scene | None = None) -> TimelineMarker:
    """Fire a cue on a frame, by default the current one. Gives its marker, which may be old."""
    expect("name", name, str, "the name of a cue")
    expect("frame", frame, int | None, "a whole number")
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
