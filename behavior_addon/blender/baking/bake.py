"""Bake a scene's actors to plain keys or instances, and take the bake off again."""

import json
import math
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...api.outputs import uninterrupted
from ...engine.poses import Poses
from ...model.problems import BehaviorError, Origin
from .. import animation, data_version
from ..actors import created
from ..actors.bodies import Family
from ..actors.roster import call_roll
from ..characters.members import model_of
from ..instances import baking, converting, holders, sizes
from ..instances.crowd import Crowd
from ..instances.reels import ReelDraft
from ..instances.sizes import Size
from ..posing.channels import Passage
from ..properties import has_settings, settings, without_reactions
from ..reading.sampling import own_frame_changes
from ..session import Setup, session_of
from ..units import shot_frames
from .baked_state import baked_objects, edited_objects, keeps_linked_bake, stamp, take_off
from .drafts import Draft, Makers, draft_of
from .key_making import KeyMaker, LimbKeyMaker, Tolerance

FORMS = ("keys", "instances")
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
    form: str | None = None  # one of `FORMS`, which populations then take on; None keeps theirs


def bake(scene: Scene, options: BakeOptions) -> Generator[float, None, int]:
    """Yields the share done, and returns how many actors were baked.

    The new actions go on only at the very end, so closing this early changes nothing.
    """
    for _ in session_of(scene).prepare(scene):
        yield 0.0
    setup = session_of(scene).outcome()
    _refuse_too_large(scene, setup, options)
    crowds = baking.chosen_crowds(setup, options.objects, None) if options.form == "keys" else []
    if not crowds:
        return (yield from bake_as_read(scene, setup, options))
    with converting.as_objects(scene, crowds) as undo:
        for _ in session_of(scene).prepare(scene):
            yield 0.0
        setup, keys = session_of(scene).outcome(), {crowd.key for crowd in crowds}
        if options.objects is not None:
            made = (obj for x in setup.reading.crowds if x.key in keys for obj in x.objects)
            options = replace(options, objects=options.objects.union(made))
        count = yield from bake_as_read(scene, setup, options)
        undo.pop_all()
    holders.take_off(crowd.holder for crowd in crowds if crowd.holder)
    holders.delete(x.holder for x in crowds if x.holder and holders.is_spare(x.holder))
    return count


def size_of(scene: Scene, setup: Setup, options: BakeOptions) -> Size:
    """What a bake would come to."""
    if options.form not in (None, *FORMS):
        raise BehaviorError(Origin(), f"{options.form!r} is no form. Give 'keys' or 'instances'.")
    crowds, chosen = baking.chosen_crowds(setup, options.objects, options.form), None
    if options.objects is not None:
        rows, chosen = setup.reading.rows, np.zeros(len(setup.reading.instanced), bool)
        chosen[[rows[x] for x in chosen_objects(scene, setup, options) if x in rows]] = True
        for crowd in crowds:
            chosen[crowd.rows] |= crowd.drawn
    instanced = [] if options.form == "keys" else crowds
    return sizes.size_of(setup, len(_frames(scene, options)), instanced, chosen)


def _refuse_too_large(scene: Scene, setup: Setup, options: BakeOptions) -> None:
    size = size_of(scene, setup, options)
    if size.keys > sizes.MAX_KEYS:
        mend = "Shorten it, or bake it as instances." if setup.reading.crowds else "Shorten it."
        message = f"This bake needs {size.keys:,} keys, over the limit of {sizes.MAX_KEYS:,}."
        raise BehaviorError(Origin(scene.name), f"{message} {mend}")
    if size.instance_bytes > sizes.MAX_BYTES:
        message = f"This bake needs {size}, over the limit of {sizes.MAX_BYTES / 1e9:g} GB."
        raise BehaviorError(Origin(scene.name), f"{message} Shorten it, or lower the count.")


def bake_as_read(scene: Scene, setup: Setup, options: BakeOptions) -> Generator[float, None, int]:
    frames = _frames(scene, options)
    chosen = chosen_objects(scene, setup, options)
    crowds = baking.chosen_crowds(setup, options.objects, options.form)
    _refuse_unbakeable(scene, setup, chosen, crowds, options)
    crowds = [] if options.open_ended else crowds  # a reel cannot be added to
    leaving = {x for crowd in crowds if not crowd.is_instanced for x in converting.leaving(crowd)}
    parts = (part for actor in leaving for part in (actor, *setup.reading.family.below(actor)))
    gone = set(animation.with_shape_keys(parts))
    chosen = [obj for obj in chosen if obj not in gone]
    count = len(set(chosen) & set(setup.reading.objects)) + len(leaving)
    drafts: list[Draft] = []
    reels = baking.drafts_of(scene, setup, crowds, frames)
    try:
        poses = yield from _simulate(scene, setup, frames, reels)
        if chosen:
            passage = setup.channels.passage(setup.timeline, frames, setup.channels.starts(), poses)
            makers = key_makers(setup, passage, _tolerance(setup, options))
        for obj in chosen:
            recent = drafts[-4:]
            drafts.append(
                draft_of(scene, obj, makers[obj], frames, recent, every=options.open_ended)
            )
            yield _SIMULATION_SHARE + (1 - _SIMULATION_SHARE) * len(drafts) / len(chosen)
    except BaseException:
        bpy.data.batch_remove([draft.action for draft in drafts])
        for reel in reels:
            reel.abandon()
        raise
    with uninterrupted():
        _install(scene, setup, drafts, options)
        baking.install(scene, setup, reels, alone=options.objects is None)
        session_of(scene).changed, session_of(scene).stale = True, None
    return count + sum(int(crowd.drawn.sum()) for crowd in crowds)


def _simulate(
    scene: Scene, setup: Setup, frames: range, reels: list[ReelDraft]
) -> Generator[float, None, dict[int, Poses]]:
    start, poses = setup.timeline.timing.earliest, {}
    try:
        for frame in setup.channels.frames_needed(frames):
            for reached in setup.timeline.steps_to(frame):
                yield _SIMULATION_SHARE * (reached - start) / (frames.stop - start)
            poses[frame] = setup.channels.own(setup.timeline.poses(frame))
            for reel in reels if frame in frames else ():
                reel.add(frame)
                yield _SIMULATION_SHARE * (frame - start) / (frames.stop - start)
    except BehaviorError as error:
        session_of(scene).run_error = error
        raise
    return poses


def chosen_objects(scene: Scene, setup: Setup, options: BakeOptions) -> list[Object]:
    """The objects to key: each chosen actor, and those of its parts that get keys."""
    keyed, family, selection = setup.channels.paths(), setup.reading.family, options.objects
    if selection is not None and options.with_created:
        selection = selection.union(created.belonging_to(call_roll(scene), selection))
    actors = (x for x in setup.reading.objects if not keeps_linked_bake(x))
    wholes = ([actor, *family.below(actor)] for actor in actors)
    wanted = (whole for whole in wholes if selection is None or not selection.isdisjoint(whole))
    return [x for whole in wanted for x in animation.with_shape_keys(whole) if x in keyed]


def key_makers(setup: Setup, passage: Passage, tolerance: Tolerance | None) -> dict[Object, Makers]:
    makers: dict[Object, Makers] = {}
    for channel, values in zip(setup.channels.channels, passage.values, strict=True):
        maker = KeyMaker(channel, values, passage, setup.channels.cut, tolerance)
        for at, obj in enumerate(channel.objects):
            makers.setdefault(obj, []).append((maker, at))
    for sheet, own in zip(setup.channels.limbs.sheets, passage.limbs, strict=True):
        limbs = LimbKeyMaker(sheet, own, passage, tolerance)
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
    scene: Scene, setup: Setup, chosen: list[Object], crowds: list[Crowd], options: BakeOptions
) -> None:
    if not options.tolerance >= 0:
        raise BehaviorError(
            Origin(), f"{options.tolerance} is no tolerance. Give 0 or more metres."
        )
    if not (chosen or crowds):
        mend = (
            "Select some actors."
            if setup.reading.instanced.size
            else "Give an object a behavior, or raise a count."
        )
        raise BehaviorError(Origin(scene.name), f"There are no actors to bake. {mend}")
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


def inputs_of(setup: Setup, objects: Iterable[Object]) -> Iterator[tuple[Object, str]]:
    """For each: the shot, and the user's own curves, since a bake holds a copy of them."""
    digests: dict[object, str] = {}  # copies share an action
    for obj in objects:
        if (own := animation.own_action(obj)) not in digests:
            digests[own] = animation.digest_of(animation.own_curves(obj))
        yield obj, f"{setup.digest} {getattr(obj, 'rotation_mode', '')} {digests[own]}"


def is_stale(scene: Scene, setup: Setup) -> bool:
    """Whether any bake was made from other inputs than the scene has now."""
    made = inputs_of(setup, baked_objects(scene))
    return any(settings(obj).bake.inputs != x for obj, x in made) or baking.is_stale(scene, setup)


def has_any(scene: Scene) -> bool:
    has_keys = any(animation.has_bake(obj) and not obj.library for obj in scene.objects)
    return has_keys or bool(holders.baked_crowds(scene))


def clear(scene: Scene, objects: Iterable[Object] | None = None) -> None:
    """Take off the bakes of some objects, or of all, and give them back the user's animation."""
    data_version.refuse_newer_in(scene)
    baked, crowds = baked_objects(scene), holders.baked_crowds(scene)
    if objects is not None:
        chosen, family = set(objects), Family(scene.objects)
        for actor in created.belonging_to(call_roll(scene), chosen):
            chosen |= {actor, *family.below(actor)}
        for actor in [x for x in chosen if model_of(x) or (has_settings(x) and settings(x).puppet)]:
            chosen |= set(animation.with_shape_keys([actor, *family.below(actor)]))
        baked, crowds = ([obj for obj in each if obj in chosen] for each in (baked, crowds))
    take_off(baked)
    holders.take_off(crowds)
    created.dismiss_orphans(scene)
    if not has_any(scene):
        settings(scene).show, settings(scene).report = "LIVE", ""
    refresh(scene)


def switch(scene: Scene) -> None:
    """Put the bakes on or set them aside, as the scene's Live/Baked switch says."""
    for obj in baked_objects(scene):
        if settings(scene).show == "BAKED":
            animation.attach_bake(obj)
        else:
            animation.detach_bake(obj)
    baking.switch(scene, baked=settings(scene).show == "BAKED")
    refresh(scene)


def refresh(scene: Scene) -> None:
    """Evaluate the present frame again, after animation was swapped."""
    session_of(scene).changed, session_of(scene).stale = True, None
    with own_frame_changes():
        scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)
