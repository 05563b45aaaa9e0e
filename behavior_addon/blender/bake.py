"""Bake a scene's actors to plain keys, and take the bake off again."""

import json
import math
from collections.abc import Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Action, FCurve, Object, Scene

from ..engine.timeline import Poses
from ..model.problems import BehaviorError, Origin
from ..space.arrays import Array
from . import animation, created, home, keys, sampling, versions
from .baked_state import baked_objects, edited_objects, stamp, take_off
from .bodies import Family
from .channels import Take
from .characters.bone_names import bone_of
from .characters.members import model_of
from .keys import KeyMaker, Keys, LimbKeyMaker, Tolerance
from .properties import has_settings, settings, shot_frames, without_reactions
from .roster import call_roll
from .sampling import Work, finish, own_frame_changes
from .session import Setup, session_of

MAX_KEYS = 200_000_000  # about 15 GB
_SIMULATION_SHARE = 0.7


@dataclass(frozen=True)
class BakeOptions:
    objects: frozenset[Object] | None = None  # the actors to bake, or any of their parts
    frames: tuple[int, int] | None = None
    tolerance: float = 0.0  # metres; 0 keeps a key on every frame
    angle_tolerance: float = 0.5  # degrees
    replace_edited: bool = False
    with_created: bool = True  # those that `objects` create, which are hidden and hard to select
    open_ended: bool = False  # more frames will follow, so a limb that has not moved yet may


@dataclass(frozen=True)
class _Draft:
    obj: Object
    action: Action
    slot: str
    paths: dict[str, object]
    checksums: list[int] | None  # of every curve, unless some are the user's
    layout: object  # equal for drafts that differ only in where their keys are; None as above
    still: dict[str, object]


_Makers = list[tuple[KeyMaker | LimbKeyMaker, int]]


def bake(scene: Scene, options: BakeOptions) -> Generator[float, None, int]:
    """Yields the share done, and returns how many actors were baked.

    The new actions go on only at the very end, so closing this early changes nothing.
    """
    for _ in session_of(scene).prepare(scene):
        yield 0.0
    return (yield from bake_as_read(scene, session_of(scene).outcome(), options))


def bake_as_read(scene: Scene, setup: Setup, options: BakeOptions) -> Generator[float, None, int]:
    frames = _frames(scene, options)
    chosen = chosen_objects(scene, setup, options)
    _refuse_unbakeable(scene, setup, chosen, frames, options)
    poses = yield from _simulate(scene, setup, frames)
    take = setup.channels.take(setup.timeline, frames, setup.channels.starts(), poses)
    makers = key_makers(setup, take, _tolerance(setup, options))
    drafts: list[_Draft] = []
    try:
        for obj in chosen:
            blended = finish(_blended_tracks(scene, obj, frames))
            drafts.append(_draft(obj, makers[obj], blended, frames, drafts[-4:], options))
            yield _SIMULATION_SHARE + (1 - _SIMULATION_SHARE) * len(drafts) / len(chosen)
    except BaseException:
        bpy.data.batch_remove([draft.action for draft in drafts])
        raise
    _install(scene, setup, drafts, options)
    return len(set(chosen) & set(setup.reading.objects))


def _simulate(
    scene: Scene, setup: Setup, frames: range
) -> Generator[float, None, dict[int, Poses]]:
    start, poses = shot_frames(scene).start, {}
    try:
        for frame in setup.channels.frames_needed(frames):
            for reached in setup.timeline.steps_to(frame):
                yield _SIMULATION_SHARE * (reached - start) / (frames.stop - start)
            poses[frame] = setup.timeline.poses(frame)
    except BehaviorError as error:
        session_of(scene).run_error = error
        raise
    return poses


def chosen_objects(scene: Scene, setup: Setup, options: BakeOptions) -> list[Object]:
    """The objects to key: each chosen actor, and those of its parts that get keys."""
    keyed, family, selection = setup.channels.paths(), setup.reading.family, options.objects
    if selection is not None and options.with_created:
        selection = selection.union(created.belonging_to(call_roll(scene), selection))
    wholes = ([actor, *family.below(actor)] for actor in setup.reading.objects)
    wanted = (whole for whole in wholes if selection is None or not selection.isdisjoint(whole))
    return [x for whole in wanted for x in animation.with_shape_keys(whole) if x in keyed]


def key_makers(setup: Setup, take: Take, tolerance: Tolerance | None) -> dict[Object, _Makers]:
    makers: dict[Object, _Makers] = {}
    for channel, values in zip(setup.channels.channels, take.values, strict=True):
        maker = KeyMaker(channel, values, take, setup.channels.cut, tolerance)
        for at, obj in enumerate(channel.objects):
            makers.setdefault(obj, []).append((maker, at))
    for sheet, own in zip(setup.channels.limbs.sheets, take.limbs, strict=True):
        limbs = LimbKeyMaker(sheet, own, take, tolerance)
        for at, block in enumerate(sheet.blocks):
            makers.setdefault(block, []).append((limbs, at))
    return makers


def _frames(scene: Scene, options: BakeOptions) -> range:
    shot = shot_frames(scene)
    first, last = options.frames or (shot[0], shot[-1])
    if not shot[0] <= first <= last <= shot[-1]:
        raise BehaviorError(
            Origin(scene.name),
            f"Frames {first} to {last} are not within the simulated {shot[0]} to {shot[-1]}. "
            "Change them, or set Own Frame Range under Simulation.",
        )
    return range(first, last + 1)


def _refuse_unbakeable(
    scene: Scene, setup: Setup, chosen: list[Object], frames: range, options: BakeOptions
) -> None:
    if not options.tolerance >= 0:
        raise BehaviorError(
            Origin(), f"{options.tolerance} is no tolerance. Give 0 or more metres."
        )
    if not chosen:
        mend = (
            "Select some actors."
            if setup.reading.objects
            else "Give an object a behavior, or raise a count."
        )
        raise BehaviorError(Origin(scene.name), f"There are no actors to bake. {mend}")
    joints = sum(len(x.blocks) * len(x.bones) for x in setup.channels.limbs.sheets)
    if (count := (6 * len(setup.reading.objects) + 4 * joints) * len(frames)) > MAX_KEYS:
        message = f"This bake needs {count:,} keys, over the limit of {MAX_KEYS:,}. Shorten it."
        raise BehaviorError(Origin(scene.name), message)
    for obj in chosen:
        if obj.animation_data and obj.animation_data.use_tweak_mode:
            raise BehaviorError(Origin(obj.name), "An NLA strip is being edited. Leave tweak mode.")
        if obj.library:
            raise BehaviorError(Origin(obj.name), "A linked object cannot be keyed. Make it local.")
    if not options.replace_edited and (edited := edited_objects(chosen)):
        raise BehaviorError(
            Origin(edited[0].name),
            f"The baked keys of {len(edited)} object(s) were edited by hand. To bake over them, "
            "choose to replace edited keys; they stay in the file as spare actions.",
        )


def _tolerance(setup: Setup, options: BakeOptions) -> Tolerance | None:
    if options.tolerance <= 0 or setup.reading.mounts is None:
        return None
    stretch = np.linalg.norm(setup.reading.mounts.parent[..., :3, :3], 2, axis=(2, 3)).max(axis=0)
    return Tolerance(
        options.tolerance / np.maximum(stretch, 1e-12), math.radians(options.angle_tolerance)
    )


def _blended_tracks(scene: Scene, obj: Object, frames: range) -> Work[dict[str, Array]]:
    """What the user's keys come to once mixed into the NLA. Our action replaces; it cannot mix."""
    values = {}
    for curve in animation.blended_curves(obj):
        with suppress(ValueError):  # a path that leads nowhere, or to something that is no number
            values[curve.data_path] = np.array(obj.path_resolve(curve.data_path), float)
    return (yield from sampling.properties(scene, frames, obj, values)) if values else {}


def _draft(
    obj: Object,
    makers: _Makers,
    blended: dict[str, Array],
    frames: range,
    recent: list[_Draft],
    options: BakeOptions,
) -> _Draft:
    own, own_slot = animation.own_action(obj)
    paths: dict[str, object] = {}
    still: dict[str, object] = {}
    made: list[Keys] = []
    ours: set[str] = set()
    for maker, at in makers:
        if isinstance(maker, LimbKeyMaker):
            # A strip that plays would win a channel that has no key.
            made += maker.keys(at, every=options.open_ended, single=bool(animation.strips_of(obj)))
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
        is_pose = home.POSE in still and bone_of(path) and path.endswith(home.TRANSFORM_PATHS)
        return path in ours or path in blended or bool(is_pose)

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
    return _Draft(obj, action, slot, paths, checksums, layout, still)


def _install(scene: Scene, setup: Setup, drafts: list[_Draft], options: BakeOptions) -> None:
    replaced = [draft.obj for draft in drafts]
    checked = () if options.replace_edited else replaced
    take_off(baked_objects(scene) if options.objects is None else replaced, unedited=checked)
    roll = call_roll(scene)
    spare = set(created.left_over(roll, setup.reading.objects))
    if options.objects is not None:
        spare.intersection_update(created.belonging_to(roll, replaced))
    created.delete(scene, list(spare))
    for draft in drafts:
        stored = settings(draft.obj).bake
        stored.action, stored.slot, stored.paths = draft.action, draft.slot, json.dumps(draft.paths)
        stored.inputs = inputs_of(setup, draft.obj)
        if draft.still:
            stored.still = json.dumps(draft.still)
        if draft.action.name != (name := f"{draft.obj.name} Behavior"):
            draft.action.name = name
        stamp(draft.obj, draft.checksums)
    with without_reactions():
        settings(scene).show = "BAKED"
    # No frame change here: Blender evaluates a newly assigned action on its next update.
    for obj in baked_objects(scene):
        animation.attach_bake(obj)
    session_of(scene).changed = True


def inputs_of(setup: Setup, obj: Object) -> str:
    """The shot, and the user's own curves, since a bake holds a copy of them."""
    mode = getattr(obj, "rotation_mode", "")
    return f"{setup.digest} {mode} {animation.digest_of(animation.own_curves(obj))}"


def is_stale(scene: Scene, setup: Setup) -> bool:
    """Whether any bake was made from other inputs than the scene has now."""
    return any(settings(obj).bake.inputs != inputs_of(setup, obj) for obj in baked_objects(scene))


def clear(scene: Scene, objects: Iterable[Object] | None = None) -> None:
    """Take off the bakes of some objects, or of all, and give them back the user's animation."""
    baked = baked_objects(scene)
    if objects is not None:
        chosen, family = set(objects), Family(scene.objects)
        for actor in created.belonging_to(call_roll(scene), chosen):
            chosen |= {actor, *family.below(actor)}
        for actor in [x for x in chosen if model_of(x) or (has_settings(x) and settings(x).puppet)]:
            chosen |= set(animation.with_shape_keys([actor, *family.below(actor)]))
        baked = [obj for obj in baked if obj in chosen]
    take_off(baked)
    created.dismiss_orphans(scene)
    if not baked_objects(scene):
        settings(scene).show = "LIVE"
    refresh(scene)


def switch(scene: Scene) -> None:
    """Put the bakes on or set them aside, as the scene's Live/Baked switch says."""
    for obj in baked_objects(scene):
        if settings(scene).show == "BAKED":
            animation.attach_bake(obj)
        else:
            animation.detach_bake(obj)
    refresh(scene)


def refresh(scene: Scene) -> None:
    """Evaluate the present frame again, after animation was swapped."""
    session_of(scene).changed = True
    with own_frame_changes():
        scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)
