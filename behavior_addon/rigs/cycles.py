"""Loops and root motion: finding them in a recording, and taking the travel out of it."""

from dataclasses import replace

import numpy as np

from ..space import rotations
from ..space import vectors as v
from ..space.arrays import Floats, Vectors
from .legs import Leg
from .skeleton import LOCATION, ROTATION, Recording, Rig, points_of, unflipped

_CLOSED = 0.035  # of the body's span: how near to its first pose a loop's last one comes
_SMOOTHING = 0.12  # seconds


def centre_of(rig: Rig, legs: list[Leg], placed: Floats) -> Vectors:
    """Between the hips; without legs, amid the joints."""
    joints = [leg.upper for leg in legs] or np.flatnonzero(rig.bearing)
    result: Vectors = placed[..., :3, 3][..., joints, :].mean(axis=-2)
    return result


def facing_of(legs: list[Leg], placed: Floats, stance: Floats) -> Floats:
    """How far the hips are turned from those of a stance, in radians."""
    if not legs:
        return np.zeros(len(placed))
    hips = [leg.upper for leg in legs]
    now, then = (x[..., hips, 0, 3] + 1j * x[..., hips, 1, 3] for x in (placed, stance))
    return np.unwrap(np.angle((now * np.conj(then - then.mean())).sum(axis=-1)))


def shapes_of(rig: Rig, legs: list[Leg], placed: Floats) -> Floats:
    """Each pose as a point, so that a distance is the joints' usual one, by the body's span."""
    points = points_of(placed, rig.skeleton.tips)[:, rig.bearing]
    points = points - (centre_of(rig, legs, placed) * (1, 1, 0))[:, None]
    span = max(np.ptp(rig.outline(placed[-1]), axis=0).max(), 1e-12)
    result: Floats = points.reshape(len(points), -1) / (span * np.sqrt(points.shape[1]))
    return result


def closes(shapes: Floats) -> bool:
    return bool(np.linalg.norm(shapes[-1] - shapes[0]) < _CLOSED)


def true_start(shapes: Floats) -> int:
    """Motion capture often opens with one frame of the rest pose."""
    steps = np.linalg.norm(np.diff(shapes, axis=0), axis=1)
    is_jump = len(steps) > 8 and steps[:2].max() > max(4 * steps[2:].max(), _CLOSED)
    return 2 if is_jump else 0


def best_cycle(shapes: Floats, step: float) -> tuple[int, int]:
    """The first and last sample of the stretch that repeats best. All of it, if it closes."""
    first, whole = true_start(shapes), (0, len(shapes) - 1)
    shapes = shapes[first : first + round(10 / step)]
    if len(shapes) < 6:
        return whole
    moving = np.hstack([shapes, np.gradient(shapes, step, axis=0) * 0.1])
    squares = (moving**2).sum(axis=1)
    apart = np.sqrt(np.maximum(squares[:, None] + squares - 2 * moving @ moving.T, 0))
    # A cycle goes far from its first pose before it comes back.
    gone = np.maximum.accumulate(np.triu(apart), axis=1)
    score = np.where(gone > 0.6 * apart.max(), apart, np.inf)
    start, end = divmod(int(score.argmin()), len(score))
    seam = np.linalg.norm(shapes[-1] - shapes[0])
    is_whole = not first and (seam < _CLOSED / 2 or end - start > 0.8 * len(shapes))
    return (
        whole if is_whole or score[start, end] > 0.4 * apart.max() else (first + start, first + end)
    )


def smoothed(track: Floats, step: float) -> Floats:
    """A (samples, n) track without its sway, and with both ends where they were."""
    reach = min(round(2 * _SMOOTHING / step), len(track) - 1)
    bell = np.exp(-((np.arange(-reach, reach + 1) * step / _SMOOTHING) ** 2) / 2)
    padded = np.pad(track, ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
    return np.array([np.convolve(each, bell / bell.sum(), "valid") for each in padded.T]).T


def level_matrices(path: Floats) -> Floats:
    """For (samples, 3) of x, y and the turn about Z."""
    result = np.tile(np.eye(4), (len(path), 1, 1))
    result[:, :3, :3] = rotations.to_matrix(rotations.about(v.UP, path[:, 2]))
    result[:, :2, 3] = path[:, :2]
    return result


def carried(rig: Rig, recording: Recording, by: Floats) -> Recording:
    """Moved through a rigid matrix for each sample, at the joints that it travels by."""
    skeleton, locations = rig.skeleton, recording.poses[..., LOCATION]
    placed = skeleton.placed(recording.poses[:1])[0]
    scales = np.array([np.linalg.norm(skeleton.seat(placed, x)[:3, 0]) for x in range(len(placed))])
    strays = v.length(locations - skeleton.neutral[:, LOCATION]).max(axis=0) * scales
    joints = skeleton.topmost(strays > max(0.2 * np.abs(by[:, :2, 3]).max(), 1e-9))
    if not skeleton.within[joints][:, rig.bearing & rig.plain].any(axis=0).all() or not joints:
        joints = skeleton.topmost(skeleton.parents < 0)
    poses = skeleton.moved(recording.poses, by, joints)
    evaluated = None if recording.evaluated is None else by[:, None] @ recording.evaluated
    return replace(recording, poses=poses, evaluated=evaluated)


def closed(recording: Recording) -> Recording:
    """With the gap between its ends spread over its whole length."""
    poses, share = unflipped(recording.poses), np.linspace(0, 1, len(recording.poses))
    first, last = poses[0], poses[-1]
    gap = rotations.multiply(first[:, ROTATION], rotations.inverse(last[:, ROTATION]))
    mend = rotations.blend(rotations.IDENTITY, gap[None], share[:, None])
    result = poses + (first - last) * share[:, None, None]
    result[..., ROTATION] = rotations.multiply(mend, poses[..., ROTATION])
    dials = recording.dials
    if dials is not None:
        dials = dials + (dials[0] - dials[-1]) * share[:, None]
    return replace(recording, poses=result, dials=dials)
