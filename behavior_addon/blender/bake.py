"""Bake a scene's actors to plain keys, and take the bake off again."""

import json
import math
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Object, Scene

from ..engine.timeline import Poses
from ..model.problems import BehaviorError, Origin
from . import animation, created
from .baked_state import baked_objects, edited_objects, stamp, take_off
from .bodies import Family
from .channels import Take
from .characters.members import model_of
from .drafts import Draft, Makers, draft_of
from .key_making import KeyMaker, LimbKeyMaker, Tolerance
from .properties import has_settings, settings, shot_frames, without_reactions
from .roster import call_roll
from .sampling import own_frame_changes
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
    drafts: list[Draft] = []
    try:
        for obj in chosen:
            recent = drafts[-4:]
            drafts.append(
                draft_of(scene, obj, makers[obj], frames, recent, every=options.open_ended)
            )
            yield _SIMULATION_SHARE + (1 - _SIMULATION_SHARE) * len(drafts) / len(chosen)
    except BaseException:
        bpy.data.batch_remove([draft.action for draft in drafts])
        raise
    _install(scene, setup, drafts, options)
    return len(set(chosen) & set(setup.reading.objects))


def _simulate(
    scene: Scene, setup: Setup, frames: range
) -> Generator[float, None, dict[int, Poses]]:
    start, poses = setup.timeline.timing.earliest, {}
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


def key_makers(setup: Setup, take: Take, tolerance: Tolerance | None) -> dict[Object, Makers]:
    makers: dict[Object, Makers] = {}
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


def _install(scene: Scene, setup: Setup, drafts: list[Draft], options: BakeOptions) -> None:
    replaced = [draft.obj for draft in drafts]
    checked = () if options.replace_edited else replaced
    take_off(baked_objects(scene) if options.objects is None else replaced, unedited=checked)
    roll = call_roll(scene)
    spare = set(created.left_over(roll, setup.reading.objects))
    if options.objects is not None:
        spare.intersection_update(created.belonging_to(roll, replaced))
    created.delete(scene, list(spare))
    inputs = dict(inputs_of(setup, replaced))
    for draft in drafts:
        stored = settings(draft.obj).bake
        stored.action, stored.slot, stored.paths = draft.action, draft.slot, json.dumps(draft.paths)
        stored.inputs = inputs[draft.obj]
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


def inputs_of(setup: Setup, objects: Iterable[Object]) -> Iterator[tuple[Object, str]]:
    """For each: the shot, and the user's own curves, since a bake holds a copy of them."""
    digests: dict[object, str] = {}  # copies share an action
    for obj in objects:
        if (own := animation.own_action(obj)) not in digests:
            digests[own] = animation.digest_of(animation.own_curves(obj))
        yield obj, f"{setup.digest} {getattr(obj, 'rotation_mode', '')} {digests[own]}"


def is_stale(scene: Scene, setup: Setup) -> bool:
    """Whether any bake was made from other inputs than the scene has now."""
    return any(settings(obj).bake.inputs != x for obj, x in inputs_of(setup, baked_objects(scene)))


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
