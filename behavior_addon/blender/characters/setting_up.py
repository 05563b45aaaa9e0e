"""Set Up Character, and the changes to a character that need its clips measured."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Action, Object, Scene

from ...model.problems import BehaviorError, Origin
from ...rigs import study
from ...rigs.plan import Axis
from ...rigs.skeleton import LOCATION, REST, ROTATION, SCALE, Rig, rotation_of
from ...space import rotations
from ...space.arrays import Floats
from .. import data_paths, data_version, overrides, versions
from ..actors import bodies, roster
from ..behaviors import stacks
from ..properties import has_settings, is_character, settings, stack_of
from ..units import fps_of
from . import clip_files, finding, importing, joints, plans, recordings
from .figures import Figure
from .finding import Source
from .flesh import flesh_of
from .joints import Layout
from .members import ROOT, STILL, loose_skins, members_of, model_of, root_for


def set_up(scene: Scene, obj: Object) -> Object:
    """Study the character that an object is part of, afresh. Gives its top object."""
    family = bodies.Family()
    root = root_for(obj, family)
    for each in (obj, *bodies.ancestors(obj)):
        if has_settings(each) and (own := settings(each)).troupe:
            message = "A scene text made this actor, and it needs no setting up. Pick your own rig."
            raise BehaviorError(Origin(each.name), message)
        if has_settings(each) and (own := settings(each)).owner:
            root = model_of(each) or own.model or own.owner
    data_version.refuse_newer_in(scene)
    if root.library:
        raise BehaviorError(Origin(root.name), "A linked rig cannot be posed. Override it first.")
    overrides.make_editable([root, *family.below(root)])
    scene.view_layers[0].update()
    members = members_of(root, family)
    clips = finding.find_clips(members)
    if is_character(root):  # those that were added by hand may be nobody's
        known = {x.action for sources in clips.values() for x in sources}
        kept = {x.name: plans.sources_of(x) for x in settings(root).character.clips}
        clips |= {
            name: sources
            for name, sources in kept.items()
            if sources and all(x.action not in known and x.member in members for x in sources)
        }
    fps = settings(root).character.fps if is_character(root) else fps_of(scene)
    body = _body(root, members, clips, fps)
    own = settings(root).character
    own.fps, own.body = fps, body
    own.clips.clear()
    for name, sources in clips.items():
        _new_clip(own, name, sources)
    figure = Figure(scene, root, family)
    forward, up = _assumed_axes(root)
    found = [figure.recording(name, sources) for name, sources in clips.items()]
    plan = study.study(figure.rig, found, up, forward)
    plans.store_body(root, plan)
    for clip, measured in zip(own.clips, plan.clips, strict=True):
        plans.store_clip(clip, measured)
    own.active_clip = next((at for at, x in enumerate(plan.clips) if x.role), 0)
    _take_measures(figure)
    return root


def _assumed_axes(root: Object) -> tuple[Axis, Axis]:
    """Forward and up. An import may stand on any side of its object, even the usual front."""
    turn = rotation_of(np.array(root.matrix_world)[None])
    is_front_up = rotations.to_matrix(turn)[0, 2, 1] < -0.95
    forward, up = bodies.axes([root], "-Z" if is_front_up else "AUTO", turn)
    return tuple(forward[0].tolist()), tuple(up[0].tolist())


def _body(
    root: Object, members: Mapping[str, Any], clips: Mapping[str, list[Source]], fps: float
) -> str:
    every = [source for sources in clips.values() for source in sources]
    moving = {
        x.member
        for x in every
        if x.member != ROOT
        and any(
            curve.data_path in data_paths.TRANSFORM_PATHS for curve in versions.curves_of(*x[1:])
        )
    }
    layout = joints.layout_of(members, moving)
    dials = recordings.dials_of(layout, members, every)
    if all(joint.member == STILL for joint in layout.joints) and not dials:
        message = "It has no armature, and no keyed parts or shape keys. Select a rigged character."
        raise BehaviorError(Origin(root.name), message)
    points, bearers = flesh_of(layout, members, loose_skins(members))
    names = layout.skeleton.names
    flesh = {names[at]: points[bearers == at] for at in np.unique(bearers).tolist()}
    neutral = _neutral(layout, joints.own_pose(layout, members), list(clips.values()), fps)
    rigs = dict.fromkeys(joint.member for joint in layout.joints if joint.bone)
    tips = {
        name: _far_end(own)
        for name, own in flesh.items()
        if not layout.joints[names.index(name)].bone
    }
    return json.dumps(
        {
            "joints": names,
            "armatures": list(rigs),
            "moving": sorted(moving),
            "neutral": {
                x: pose.tolist()
                for x, pose in zip(names, neutral, strict=True)
                if (pose != REST).any()
            },
            "dials": [[*dial, value] for dial, value in dials.items()],
            "flesh": {
                name: [[float(f"{x:.5g}") for x in point] for point in own]
                for name, own in flesh.items()
            },
            "tips": {name: tip.tolist() for name, tip in tips.items()},
        }
    )


def _far_end(points: Floats) -> Floats:
    """An object has no tail, so it ends at the side of its box that is furthest from its origin."""
    low, high = points.min(axis=0), points.max(axis=0)
    end: Floats = (low + high) / 2
    axis = int(np.abs(end).argmax())
    end[axis] = high[axis] if end[axis] > 0 else low[axis]
    return end


def _neutral(layout: Layout, present: Floats, clips: Sequence[list[Source]], fps: float) -> Floats:
    """Where one clip keys a channel and another does not, the present pose may be left over from
    the first. So it is the rest pose there, unless the keys keep nearer to the present one.
    """
    rig = Rig(
        replace(layout.skeleton, neutral=present),
        np.zeros((0, 3)),
        np.zeros(0, np.intp),
        layout.plain,
    )
    votes, result = np.zeros((len(present), 3)), present.copy()
    for sources in clips:
        recording, keyed = recordings.sampled("", layout, rig, (), sources, fps, most=3)
        for at, channel in enumerate((LOCATION, ROTATION, SCALE)):
            keys = recording.poses[..., channel]
            to_rest, to_present = (
                np.minimum(
                    *(
                        np.linalg.norm(keys * sign - pose[..., channel], axis=2)
                        for sign in (1, -1 if channel == ROTATION else 1)
                    )
                ).min(axis=0)
                for pose in (REST, present)
            )
            votes[:, at] += keyed[:, at] * np.where(to_rest <= 2 * to_present + 1e-4, 1, -1)
    for at, channel in enumerate((LOCATION, ROTATION, SCALE)):
        result[votes[:, at] > 0, channel] = REST[channel]
    return result


def _new_clip(own: Any, name: str, sources: Sequence[Source]) -> Any:
    while name in own.clips:
        name += "'"
    clip = own.clips.add()
    clip.name = name
    for member, action, slot in sources:
        source = clip.sources.add()
        source.name, source.action, source.slot = member, action, slot
    return clip


def _take_measures(figure: Figure) -> None:
    character, model = figure.part().character, figure.model
    figure.own.bounds = np.sort(character.bounds @ character.space, axis=0).ravel()
    if stack_of(model):
        copies = roster.call_roll(figure.scene).populations.get(model, [])
        stacks.refit(figure.scene, model, copies)
    elif settings(model).uid:
        stacks.measure(figure.scene, [model])
    model.update_tag()


def remove_clip(model: Object, at: int) -> None:
    """Its action stays in the file."""
    own = settings(model).character
    for source in own.clips[at].sources:
        if source.action and source.action.users == 1:
            source.action.use_fake_user = True
    own.clips.remove(at)
    own.active_clip = max(own.active_clip - (at <= own.active_clip), 0)


def remove_leg(model: Object, at: int) -> None:
    own = settings(model).character
    if not isinstance(at, int) or not 0 <= at < len(own.legs):
        message = f"It has no leg {at!r}. Its {len(own.legs)} legs are counted from 0."
        raise BehaviorError(Origin(model.name), message)
    for clip in (x for x in own.clips if len(x.contacts) == len(own.legs)):
        clip.contacts.remove(at)
    own.legs.remove(at)


def measure_again(
    scene: Scene, model: Object, names: Sequence[str] | None = None, *, guess: bool = False
) -> None:
    """Find the loops, speeds and contacts of some clips or all, on the legs as they are set."""
    figure = Figure(scene, model, bodies.Family())
    clips = [x for x in figure.own.clips if plans.sources_of(x)]
    clips = [x for x in clips if names is None or x.name in names or plans.role_of(x)]
    plan = plans.body_plan(model, figure.rig.skeleton.names)
    found = [figure.recording(clip.name, plans.sources_of(clip)) for clip in clips]
    role_of = {clip.name: role for clip in clips if (role := plans.role_of(clip))}
    if guess:
        role_of = study.guessed_roles(figure.rig, plan, found, role_of, names or ())
    measured = study.measured(figure.rig, plan, found, role_of, guess=guess)
    for clip, each in zip(clips, measured.clips, strict=True):
        if names is None or clip.name in names:
            plans.store_clip(clip, each)
    _take_measures(figure)


def add_actions(scene: Scene, model: Object, actions: Sequence[Action]) -> list[str]:
    """Make clips of actions that are in the file. Gives their names."""
    own, members = settings(model).character, members_of(model, bodies.Family())
    found = {action: list(finding.sources_in(action, members)) for action in actions}
    for action in (action for action, sources in found.items() if not sources):
        rigs = [x for x in members.values() if getattr(x, "pose", None)]
        missing = [
            x
            for rig in rigs
            for slot in versions.slots_of(action)
            for x in finding.missing_bones(rig, action, slot)[0]
        ]
        reason = f"has no bone '{missing[0]}'" if missing else "has nothing that it moves"
        message = f"This clip is for another skeleton: '{model.name}' {reason}. Pick another."
        raise BehaviorError(Origin(action.name), message)
    had_gaits = any(plans.role_of(clip) not in ("", "idle") for clip in own.clips)
    stems = {block.name for block in members.values()}
    names = [
        _new_clip(own, finding.title_of(x, stems), sources).name for x, sources in found.items()
    ]
    if had_gaits:
        measure_again(scene, model, names, guess=True)
    else:  # its legs and its front are best seen in a walk
        set_up(scene, model)
    own.active_clip = len(own.clips) - 1
    return names


def add_file(scene: Scene, model: Object, path: Path) -> list[str]:
    rigs = [x for x in members_of(model, bodies.Family()).values() if getattr(x, "pose", None)]
    actions = clip_files.clips_from_file(next(iter(rigs), model), path)
    if abs((factor := settings(model).character.fps / fps_of(scene)) - 1) > 1e-6:
        importing.retime([], actions, factor)
    return add_actions(scene, model, actions)
