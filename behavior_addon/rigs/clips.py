"""Make a recording ready to play: on the spot, facing +X, closed, with its feet's tracks."""

from dataclasses import dataclass, replace

import numpy as np

from ..space import rotations
from ..space.arrays import Floats
from . import cycles
from .legs import as_mask, footfalls, runs_of
from .plan import ON_FOOT, ClipPlan, Plan
from .skeleton import ROTATION, Recording, unflipped
from .study import AHEAD, Body, treading
from .tracks import AIR, ANKLE, COLUMNS, HEIGHT, HIP, LEFT, LONGEST, POINTS, TURN, track_of, true_up


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    role: str
    loops: bool
    seconds: float
    speed: float
    poses: Floats  # (samples, joints, 10)
    dials: Floats
    feet: Floats  # (samples, legs, COLUMNS), as in `tracks`
    path: Floats  # (samples, 3): the travel that was taken out, as x, y and a turn
    cycles: int = 1  # of a gait
    offset: float = 0.0  # the share of it at which the first leg is halfway through a contact


def clip_of(body: Body, whole: Plan, plan: ClipPlan, recording: Recording) -> Clip:
    rig, legs = body.rig, body.legs
    recording = recording.between(plan.start, plan.end).seen_from(body.space)
    count, step = len(recording.poses), recording.step
    placed = recording.placed(rig.skeleton)
    is_gait = plan.role in ON_FOOT and bool(legs)
    way: Floats = np.zeros(2)
    if plan.speed and not plan.root_motion:
        way = treading(legs, placed, step, is_gait=is_gait) if legs else way
        way = way if way.any() else AHEAD * plan.speed
    if len(plan.contacts) == len(legs):
        down = [as_mask(each, plan.start, step, count - 1) for each in plan.contacts]
    else:
        down = [footfalls(leg, placed, step, -way, way) for leg in legs]
    removed, path = _travel(body, whole, plan, recording, way)
    if np.abs(removed - np.eye(4)).max() > 1e-9:
        recording = cycles.carried(rig, recording, np.linalg.inv(removed))
    if plan.loops:
        recording = cycles.closed(recording)
    placed = recording.placed(rig.skeleton)
    feet = np.zeros((count, len(legs), COLUMNS))
    for at, leg in enumerate(legs):
        feet[:, at] = track_of(leg, placed, down[at], step, loops=plan.loops)
        if plan.loops and plan.speed and (is_gait or way.any()) and not down[at].all():
            true_up(feet[:, at], leg, placed, down[at], -path[-1, :2] / (count - 1))
    feet[..., [HEIGHT, HIP.stop - 1]] -= whole.floor
    dials = recording.dials
    if dials is None:
        dials = np.tile(rig.skeleton.dials, (count, 1))
    clip = Clip(
        *(plan.name, plan.role, plan.loops, max(recording.seconds, 1e-3), plan.speed),
        *(unflipped(recording.poses), dials, feet, path),
    )
    if is_gait and (runs := runs_of(down[0], loops=True)):
        rounds = min(len(runs_of(each, loops=True)) for each in down)
        return replace(clip, cycles=max(rounds, 1), offset=sum(runs[0]) / 2 / (count - 1))
    return clip


def _travel(
    body: Body, whole: Plan, plan: ClipPlan, recording: Recording, on_the_spot: Floats
) -> tuple[Floats, Floats]:
    """The matrices to take out of a recording, and the path that its actor goes instead.

    Of a gait only the mean speed is taken, so that a limp keeps its rhythm.
    """
    rig, legs, times = body.rig, body.legs, recording.times
    placed, rest = recording.placed(rig.skeleton), rig.skeleton.placed(rig.skeleton.neutral)
    centre, home = cycles.centre_of(rig, legs, placed)[:, :2], cycles.centre_of(rig, legs, rest)[:2]
    home *= np.hypot(*home) < whole.height / 2  # or it would swing wide on every turn
    facing = cycles.facing_of(legs, placed, body.placed[0])
    moved = np.zeros((len(times), 3))
    if plan.root_motion and plan.role:
        moved[:, :2] = np.outer(times / times[-1], centre[-1] - centre[0])
    elif plan.root_motion:
        moved[:, :2] = cycles.smoothed(centre - centre[0], recording.step)
        if abs(facing[-1] - facing[0]) > 0.6:
            moved[:, 2:] = cycles.smoothed((facing - facing[0])[:, None], recording.step)
    way = moved[-1, :2] if plan.root_motion else on_the_spot
    start = (centre - moved[:, :2]).mean(axis=0) if plan.role else centre[0]
    is_astray = np.hypot(*(start - home)) > (0.2 if plan.root_motion else 0.5) * whole.height
    angle = float(facing[0]) if is_astray and abs(facing[0]) > 0.5 else 0.0
    if plan.role in ON_FOOT:
        angle = float(np.arctan2(way[1], way[0]))
    about = start if is_astray or moved[:, 2].any() else home
    to = home if is_astray else about
    removed = cycles.level_matrices(moved + np.array([*about, angle]))
    removed = removed @ cycles.level_matrices(np.array([[*-to, 0]]))
    if plan.root_motion:
        own = np.linalg.inv(removed[0]) @ removed
        path = np.column_stack([own[:, :2, 3], moved[:, 2]])
        natural = np.hypot(*way) / times[-1]
        path[:, :2] *= plan.speed / natural if natural > 0.01 * whole.height else 1
        return removed, path
    aim = float(np.arctan2(way[1], way[0])) - angle
    return removed, np.outer(times * plan.speed, [np.cos(aim), np.sin(aim), 0])


def stilled(clip: Clip, role: str) -> Clip:
    """The mean of a cycle, with each foot as it is halfway through a contact."""
    pose, feet = clip.poses[:-1].mean(axis=0), clip.feet[:-1].mean(axis=0)
    pose[:, ROTATION] = rotations.normalized(pose[:, ROTATION])
    for leg, track in enumerate(clip.feet.transpose(1, 0, 2)):
        flat = track[(track[:, HEIGHT] + 10 * np.ptp(track[:, HEIGHT]) * track[:, AIR]).argmin()]
        for columns in (ANKLE, TURN, POINTS):
            feet[leg, columns] = flat[columns]
    feet[:, AIR], feet[:, LEFT] = -LONGEST, 0
    poses, dials, feet, path = (
        np.stack([each] * 2) for each in (pose, clip.dials.mean(axis=0), feet, np.zeros(3))
    )
    return Clip("", role, True, 1.0, 0.0, poses, dials, feet, path)
