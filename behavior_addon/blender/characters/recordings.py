"""Sample a clip's actions into arrays. The rig itself is never posed for it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from bpy.types import FCurve

from ...rigs.skeleton import Recording, Rig, matrices_of, unflipped
from ...space.arrays import Floats, Mask
from .. import data_paths, home, versions
from ..keys import LINEAR
from .bone_names import bare, bone_of, path_of
from .finding import Source
from .joints import Joint, Layout
from .members import ROOT

_RATE = 48  # samples a second, at least
_MOST_SAMPLES = 20_000
_CHANNEL = {"location": 0, "scale": 2} | dict.fromkeys(data_paths.TRANSFORM_PATHS[1:-1], 1)


class Dial(NamedTuple):
    """A number that clips key besides the joints: a shape key, or a bone's own property."""

    member: str
    path: str


def frames_of(sources: Sequence[Source]) -> tuple[float, float]:
    """The first and last frame. A clip of one pose lasts for a frame."""
    spans = [
        x.action.frame_range[:] if x.action.use_frame_range else curve.range()[:]
        for x in sources
        for curve in versions.curves_of(x.action, x.slot)
        if curve.keyframe_points
    ]
    first, last = (min(x[0] for x in spans), max(x[1] for x in spans)) if spans else (0, 0)
    return first, last if last - first > 0.01 else first + 1


def curves_of(layout: Layout, sources: Sequence[Source]) -> Iterator[tuple[str, int, str, FCurve]]:
    """Each curve's member, joint or -1, and path. A bone matches whatever its namespace."""
    by_stem = {(x.member, bare(x.bone)): at for at, x in enumerate(layout.joints) if x.bone}
    for member, action, slot in sources:
        for curve in (x for x in versions.curves_of(action, slot) if not x.mute):
            path, bone = curve.data_path, bone_of(curve.data_path)
            joint = layout.index_of(member, bone)
            if (
                bone
                and (joint := joint if joint >= 0 else by_stem.get((member, bare(bone)), -1)) >= 0
            ):
                theirs, own = (path_of(x, "")[:-1] for x in (bone, layout.joints[joint].bone))
                path = own + path.removeprefix(theirs)
            if joint >= 0 or not bone:
                yield member, joint, path, curve


def dials_of(
    layout: Layout, members: Mapping[str, Any], sources: Sequence[Source]
) -> dict[Dial, float]:
    """With the user's own values."""
    found = {}
    for member, _, path, _ in curves_of(layout, sources):
        is_dial = path.startswith(("pose.bones", "key_blocks")) and _channel_of(path) is None
        if is_dial and isinstance(value := home.values(members[member], [path])[path], float):
            found[Dial(member, path)] = value
    return found


def _channel_of(path: str) -> int | None:
    prefix, _, name = path.rpartition(".")
    is_own = not prefix or path == path_of(bone_of(path), name)
    return _CHANNEL.get(name) if is_own else None


def _values(curve: FCurve, frames: Floats) -> Floats:
    stored = curve.keyframe_points
    codes, points = np.empty(len(stored), np.int32), np.empty((len(stored), 2), np.float32)
    stored.foreach_get("interpolation", codes)
    stored.foreach_get("co", points.ravel())
    if len(stored) and (codes[:-1] == LINEAR).all() and not curve.modifiers:
        return np.interp(frames, *points.T)
    return np.array([curve.evaluate(frame) for frame in frames.tolist()])


def sampled(
    name: str,
    layout: Layout,
    rig: Rig,
    dials: Sequence[Dial],
    sources: Sequence[Source],
    fps: float,
    most: int = _MOST_SAMPLES,
) -> tuple[Recording, Mask]:
    """Also gives which of each joint's three channels the clip keys."""
    (first, last), skeleton = frames_of(sources), rig.skeleton
    count = min(math.ceil((last - first) * math.ceil(_RATE / fps) - 1e-3), most) + 1
    frames = np.linspace(first, last, count)
    numbers, keyed = np.tile(skeleton.dials, (count, 1)), np.zeros((len(layout.joints), 3), bool)
    found: dict[int, dict[str, dict[int, Floats]]] = {}
    for member, joint, path, curve in curves_of(layout, sources):
        if (member, path) in dials:
            numbers[:, dials.index(Dial(member, path))] = _values(curve, frames)
        elif _channel_of(path) is not None and (joint >= 0 or member == ROOT):
            channels = found.setdefault(joint, {})
            channels.setdefault(path.rpartition(".")[2], {})[curve.array_index] = _values(
                curve, frames
            )
    poses = np.tile(skeleton.neutral, (count, 1, 1))
    for at, channels in ((at, x) for at, x in found.items() if at >= 0):
        poses[:, at] = _pose(layout.joints[at], skeleton.neutral[at], channels, count)
        keyed[at, [_CHANNEL[path] for path in channels]] = True
    if -1 in found:  # it moves the character's own object, which is the actor's to move
        rest = np.array([0.0, 0, 0, 1, 0, 0, 0, 1, 1, 1])
        own = matrices_of(_pose(Joint(ROOT, "", "XYZ"), rest, found[-1], count))
        if np.abs((moved := np.linalg.pinv(own[0]) @ own) - np.eye(4)).max() > 1e-4:
            poses = skeleton.moved(poses, moved, skeleton.topmost(skeleton.parents < 0))
    return Recording(name, (last - first) / fps, unflipped(poses), numbers), keyed


def _pose(
    joint: Joint, neutral: Floats, channels: dict[str, dict[int, Floats]], count: int
) -> Floats:
    """A clip that was keyed in another rotation mode than the joint's is read in its own."""
    own = joint.paths[1].rpartition(".")[2]
    turn = next((x for x in (own, *channels) if x in channels and _CHANNEL[x] == 1), own)
    if turn != own:
        modes = {path: mode for mode, path in data_paths.ROTATION_PATHS.items()}
        joint = Joint(joint.member, joint.bone, modes.get(turn, "XYZ"), joint.is_fixed, joint.axes)
    tracks = [np.tile(each, (count, 1)) for each in joint.to_channels(neutral)]
    for track, path in zip(tracks, ("location", turn, "scale"), strict=True):
        for index, values in channels.get(path, {}).items():
            track[:, min(index, track.shape[1] - 1)] = values
    return joint.to_pose(*tracks)
