"""Keep a bake with the settings that made it, and bring both back."""

import json
from contextlib import suppress
from typing import Any

import bpy
import numpy as np
from bpy.types import Key, Scene

from ...engine.notes import storage
from ...engine.notes.note import Recording
from ...engine.slices import finish
from ...model.problems import BehaviorError, Origin, suggest
from .. import animation, data_version, stored_json
from ..actors.roster import call_roll
from ..baking import bake
from ..baking.baked_state import baked_objects, take_off
from ..behaviors import parameters, stacks
from ..instances import holders
from ..properties import settings, stack_of, without_reactions
from ..session import prepared
from ..staging import scene_texts
from ..stored_json import NUMBER
from ..units import timing_of

MOST_RECORDED = 500_000  # actors x ticks; a larger take cannot be locked from
_SCENE = ("seed", "tick_rate", "pre_roll")
_LAYER = {"enabled": bool, "influence": NUMBER, "muted": [str], "values": dict}
_SETTINGS = {
    "seed?": int,
    "tick_rate?": NUMBER,
    "pre_roll?": NUMBER,
    str: {"count?": int | None, "layers?": {str: _LAYER}},
}
_FIELDS = ("slot", "paths", "inputs", "stamp", "still")


def named(scene: Scene, name: str) -> Any:
    data_version.refuse_newer_in(scene)
    takes = settings(scene).takes
    if name not in takes:
        mend = suggest(name, takes.keys(), f"It has: {', '.join(takes.keys()) or 'none'}.")
        raise BehaviorError(Origin(scene.name), f"There is no take '{name}'. {mend}")
    return takes[name]


def showing(scene: Scene) -> Any:
    """The take that the scene's bake is, if any."""
    actions = {settings(obj).bake.action for obj in baked_objects(scene)}
    reels = {settings(x).crowd.baked.inputs.split()[0] for x in holders.baked_crowds(scene)}
    for take in settings(scene).takes if actions or reels else ():
        if actions == {x.action for x in take.parts if x.action} and reels <= {take.inputs}:
            return take
    return None


def keep(scene: Scene, name: str = "") -> Any:
    """Make the scene's bake a take. One that is stale keeps its keys, and no settings."""
    data_version.refuse_newer_in(scene)
    if not bake.has_any(scene):
        raise BehaviorError(Origin(scene.name), "There is no bake to keep. Bake first.")
    if (kept := showing(scene)) is not None:
        raise BehaviorError(Origin(scene.name), f"This bake is already kept, as '{kept.name}'.")
    setup, takes = prepared(scene), settings(scene).takes
    is_fresh, timeline = not bake.is_stale(scene, setup), setup.timeline
    if not is_fresh and holders.baked_crowds(scene):
        raise BehaviorError(
            Origin(scene.name), "A stale bake of instances cannot be kept. Bake again."
        )
    count, ticks = timeline.program.cast.count, timeline.timing.ticks_at(timeline.timing.end)
    fits = is_fresh and count * (ticks - timeline.timing.first_tick) <= MOST_RECORDED
    recording = storage.packed(timeline.recording(np.arange(count))) if fits else ""
    stem, number = name or "Take", 1
    while not name or name in takes:
        name, number = f"{stem} {number}", number + 1
    take = takes.add()
    take.name, take.recording = name, recording
    take.has_instances = bool(holders.baked_crowds(scene))
    if is_fresh:
        take.settings, take.inputs, take.seed = (
            json.dumps(_settings_of(scene)),
            setup.digest,
            settings(scene).seed,
        )
    for block in baked_objects(scene):
        part, stored = take.parts.add(), settings(block).bake
        setattr(part, "shape_keys" if isinstance(block, Key) else "object", block)
        part.name, part.action = _label(block), stored.action
        part.fields = json.dumps({x: getattr(stored, x) for x in _FIELDS})
    settings(scene).active_take = len(takes) - 1
    return take


def _label(block: Any) -> str:
    return f"{block.name}{' shapes' if isinstance(block, Key) else ''}"


def _read(take: Any) -> tuple[Any, list[Any]]:
    """Its settings, and the fields of each of its parts."""
    origin, mend = Origin(f"Take '{take.name}'"), "Remove this take."
    kept = stored_json.read(origin, "its settings", take.settings or "{}", _SETTINGS, mend)
    shape = {f"{name}?": str for name in _FIELDS}
    return kept, [stored_json.read(origin, "its bake", x.fields, shape, mend) for x in take.parts]


def switch(scene: Scene, name: str) -> None:
    """A bake that is not yet a take becomes one first. Instances are baked again."""
    if named(scene, name) == showing(scene):
        return
    kept, fields = _read(named(scene, name))
    if bake.has_any(scene) and showing(scene) is None:
        keep(scene)
    baked = baked_objects(scene)
    take_off(baked, unedited=baked)  # their take holds the actions, edits and all
    holders.take_off(holders.baked_crowds(scene))
    take = named(scene, name)
    _restore(scene, kept)
    setup = prepared(scene)
    if take.has_instances and (
        crowds := {x.holder for x in setup.reading.crowds if x.is_instanced}
    ):
        finish(bake.bake(scene, bake.BakeOptions(objects=frozenset(crowds), with_created=False)))
    present = {_label(x): x for x in (*scene.objects, *bpy.data.shape_keys)}
    for part, own in zip(take.parts, fields, strict=True):
        block = next(
            (x for x in (part.object, part.shape_keys) if x and _label(x) in present),
            present.get(part.name),
        )
        if block is not None and part.action is not None:
            stored = settings(block).bake
            stored.action = part.action
            for field, value in own.items():
                if field in _FIELDS:
                    setattr(stored, field, value)
            animation.attach_bake(block)
    with without_reactions():
        settings(scene).show = "BAKED"
    settings(scene).active_take = settings(scene).takes.find(name)
    bake.refresh(scene)


def remove(scene: Scene, name: str) -> None:
    """Its keys go too, unless they are showing."""
    own, actions = settings(scene), {x.action for x in named(scene, name).parts if x.action}
    own.takes.remove(own.takes.find(name))
    own.active_take = min(own.active_take, max(len(own.takes) - 1, 0))
    bpy.data.batch_remove([action for action in actions if action.users == 0])


def motion_of(scene: Scene, name: str, rows: list[int]) -> Recording:
    """What the actors in these rows did in a take."""
    take, cast = named(scene, name), prepared(scene).timeline.program.cast
    origin = Origin(f"Take '{name}'")
    if not take.recording:
        raise BehaviorError(
            origin,
            "It was too large or stale for its motion to be kept. Switch to it, and Lock there.",
        )
    recording = storage.unpacked(take.recording, origin).only(set(cast.identities(rows)))
    if not recording.actors:
        raise BehaviorError(origin, "None of these actors is in it. Select others.")
    return recording


def _settings_of(scene: Scene) -> dict[str, Any]:
    found: dict[str, Any] = {x: getattr(settings(scene), x) for x in _SCENE}
    for block in call_roll(scene).holders(scene):
        is_scene = isinstance(block, Scene)
        found[f"of {'' if is_scene else settings(block).uid}"] = {
            "count": None if is_scene else settings(block).population.count,
            "layers": {x.name: _layer_settings(x) for x in stack_of(block)},
        }
    return found


def _layer_settings(layer: Any) -> dict[str, Any]:
    values = {name: parameters.value_of(layer, name) for name in layer.params.keys()}  # noqa: SIM118
    return {
        "enabled": layer.enabled,
        "influence": layer.influence,
        "muted": stacks.muted(layer),
        "values": values,
    }


def _restore(scene: Scene, found: dict[str, Any]) -> None:
    """What has gone since is passed over, and the bake then shows as stale."""
    for name in (x for x in _SCENE if x in found):
        setattr(settings(scene), name, found[name])
    for block in list(call_roll(scene).holders(scene)):
        own = found.get(f"of {'' if isinstance(block, Scene) else settings(block).uid}", {})
        if own.get("count") and settings(block).population.count != own["count"]:
            settings(block).population.count = own["count"]
        for layer in (x for x in stack_of(block) if x.name in own.get("layers", ())):
            kept = own["layers"][layer.name]
            layer.enabled, layer.influence = kept["enabled"], kept["influence"]
            for thread in layer.threads:
                thread.mute = thread.name in kept["muted"]
            changed = False
            for name, value in kept["values"].items():
                with suppress(BehaviorError, KeyError):
                    if json.dumps(parameters.value_of(layer, name)) != json.dumps(value):
                        parameters.set_value(layer, name, value)
                        changed = True
            if changed and isinstance(block, Scene) and layer.collection is not None:
                scene_texts.build_set(scene, layer, timing_of(scene))
