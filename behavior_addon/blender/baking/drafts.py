"""Make the action of one object's bake, which nothing plays yet."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from bpy.types import Action, FCurve, Object, Scene

from ...engine.slices import finish
from ...space.arrays import Array
from .. import animation, data_paths, keys, versions
from ..characters.bone_names import bone_of
from ..keys import Keys
from ..reading import sampling
from ..reading.sampling import Work
from .key_making import KeyMaker, LimbKeyMaker


@dataclass(frozen=True)
class Draft:
    obj: Object
    action: Action
    slot: str
    paths: dict[str, object]
    checksums: list[int] | None  # of every curve, unless some are the user's
    layout: object  # equal for drafts that differ only in where their keys are; None as above
    still: dict[str, object]


Makers = list[tuple[KeyMaker | LimbKeyMaker, int]]


def _blended_tracks(scene: Scene, obj: Object, frames: range) -> Work[dict[str, Array]]:
    """What the user's keys come to once mixed into the NLA. Our action replaces; it cannot mix."""
    values = {}
    for curve in animation.blended_curves(obj):
        with suppress(ValueError):  # a path that leads nowhere, or to something that is no number
            values[curve.data_path] = np.array(obj.path_resolve(curve.data_path), float)
    return (yield from sampling.properties(scene, frames, obj, values)) if values else {}


def draft_of(
    scene: Scene, obj: Object, makers: Makers, frames: range, recent: list[Draft], *, every: bool
) -> Draft:
    """With `every`, a limb's unchanging channels are keyed too."""
    blended = finish(_blended_tracks(scene, obj, frames))
    own, own_slot = animation.own_action(obj)
    paths: dict[str, object] = {}
    still: dict[str, object] = {}
    made: list[Keys] = []
    ours: set[str] = set()
    for maker, at in makers:
        if isinstance(maker, LimbKeyMaker):
            # A strip that plays would win a channel that has no key.
            made += maker.keys(at, every=every, single=bool(animation.strips_of(obj)))
            still |= maker.still(at)
            ours |= maker.sheet.columns.keys()
            continue
        made += (new := list(maker.keys(at)))
        paths[new[0].path] = [0.0] * len(new) if len(new) > 1 else (False if maker.stepped else 0.0)
    paths |= dict.fromkeys(still)
    ours |= paths.keys()
    for path in (path for path in blended if path not in ours):
        made += keys.of_track(path, blended[path], frames)

    def is_replaced(curve: FCurve) -> bool:
        path = curve.data_path
        if path in ours or path in blended:
            return True
        is_transform = path.endswith(data_paths.TRANSFORM_PATHS)
        return data_paths.POSE in still and is_transform and bool(bone_of(path))

    if still and all(map(is_replaced, versions.curves_of(own, own_slot))):
        own = None
    name = f"{obj.name} Behavior"
    layout = None if own else [(x.path, x.index, x.interpolation.tobytes()) for x in made]
    if last := next((x for x in recent if layout and x.layout == layout), None):
        # Copying an action with the right curves and keys is faster than making them.
        action, slot, curves = versions.new_action(name, last.action, last.slot)
        for curve, each in zip(curves, made, strict=True):
            keys.overwrite(curve, each)
    else:
        action, slot, curves = versions.new_action(name, own, own_slot, obj.id_type)
        for theirs in list(filter(is_replaced, curves)):
            curves.remove(theirs)
        for each in made:
            keys.write(curves.new(each.path, index=each.index), each)
    checksums = None if own else [x.checksum for x in made]
    return Draft(obj, action, slot, paths, checksums, layout, still)
