"""A leg's joints and measures, and when its foot is on the ground."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..space import rotations
from ..space import vectors as v
from ..space.arrays import Floats, Indices, Mask, Vectors
from .plan import LegPlan, Spans
from .skeleton import Rig, points_of, rotation_of

MOST_POINTS = 3
_NEAR = 0.05  # of a leg's length: a foot that is higher is in the air


@dataclass(frozen=True, eq=False)
class Leg:
    upper: int
    lower: int  # -1 for a leg with no knee
    foot: int  # -1 for one that ends at the tip of its last joint
    length: float  # from the hip to the floor, if it were straight
    reach: float  # from the hip to the ankle
    end: int  # the joint that bears the ankle
    ankle: Floats  # in that joint's space
    bearers: Indices  # of the points that the foot rolls on
    points: Vectors
    standing: Floats  # their heights on the ground
    hinge: Floats  # the knee's axis, in the space of `upper`
    bends: bool  # whether we can turn its hip and knee
    is_loose: bool  # whether its foot has to be put in place by its own location

    @property
    def locks(self) -> bool:
        return self.bends or self.is_loose

    @property
    def is_hocked(self) -> bool:
        """Whether its ankle is so high that the foot is a third long bone."""
        return bool(self.bearers[0] != self.end)

    @property
    def padding(self) -> Indices:
        return np.arange(MOST_POINTS).clip(max=len(self.bearers) - 1)

    def ankles(self, placed: Floats) -> Vectors:
        return points_of(placed[..., self.end, :, :], self.ankle)

    def pivot(self, placed: Floats, step: float) -> tuple[Floats, Vectors]:
        """The foot's height on each sample, and its lowest part's velocity until the next."""
        points = points_of(placed[:, self.bearers], self.points)
        heights = points[..., 2] - self.standing
        between = (heights[1:] + heights[:-1]) / 2
        share = np.exp((between.min(axis=1, keepdims=True) - between) / (0.002 * self.length))
        moves = (np.diff(points, axis=0) * share[..., None]).sum(axis=1)
        return heights.min(axis=1), moves / (step * share.sum(axis=1, keepdims=True))


def leg_of(rig: Rig, plan: LegPlan, placed: Floats) -> Leg:
    """Measured in a clip in which it walks, or at least stands."""
    skeleton = rig.skeleton
    upper, lower, foot = (
        skeleton.names.index(name) if name else -1 for name in (plan.upper, plan.lower, plan.foot)
    )
    end = foot if foot >= 0 else max(lower, upper)
    ankle = np.zeros(3) if foot >= 0 else skeleton.tips[end]
    hip, knee = placed[:, upper, :3, 3], placed[:, upper if lower < 0 else lower, :3, 3]
    ankles = points_of(placed[:, end], ankle)
    reach = float((v.length(knee - hip) + v.length(ankles - knee)).max())
    bearers, points, standing = _soles(rig, placed, end, ankle, reach)
    ankle_height = float(np.sort(ankles[:, 2])[len(ankles) // 8] - standing.min())
    bend = np.cross(knee - hip, ankles - knee)
    most = int(v.length(bend).argmax())
    axis = v.unit(bend[most : most + 1] + np.array([0, 1e-3 * reach**2, 0]))
    hinge = rotations.rotate(rotations.inverse(rotation_of(placed[most : most + 1, upper])), axis)
    is_jointed = lower >= 0 and skeleton.within[upper, lower]
    return Leg(
        upper,
        lower,
        foot,
        reach + ankle_height,
        reach,
        end,
        ankle,
        bearers,
        points,
        standing,
        hinge[0],
        bends=bool(is_jointed and rig.plain[[upper, lower, end]].all()),
        is_loose=bool(
            is_jointed and foot >= 0 and rig.plain[foot] and not skeleton.within[lower, foot]
        ),
    )


def _soles(
    rig: Rig, placed: Floats, end: int, ankle: Vectors, reach: float
) -> tuple[Indices, Vectors, Floats]:
    """The points that a foot rolls on: the joints near the floor, or a tip that is well under them.

    An importer has to guess a last bone's tip, so that counts only as far as its flesh goes.
    """
    skeleton = rig.skeleton
    below = np.flatnonzero(skeleton.within[end] & rig.bearing & (not ankle.any()))
    bearers = np.array([end, *below[below != end], *below[-1:]])
    points = np.zeros((len(bearers), 3))
    tip, flesh = skeleton.tips[bearers[-1]], rig.flesh[rig.bearers == bearers[-1]]
    covered = (flesh @ tip).max() / max(tip @ tip, 1e-30) if len(flesh) else 1
    points[-1], points[0] = tip * np.clip(covered, 0, 1), ankle
    tracks = points_of(placed[:, bearers], points)[..., 2]
    standing = np.sort(tracks, axis=0)[len(tracks) // 8]
    lowest = standing[: max(len(standing) - 1, 1)].min()
    kept = standing < lowest + 0.15 * reach
    ball = points_of(placed[:, bearers], points)[:, standing.argmin()] - placed[:, end, :3, 3]
    flat = ball[tracks[:, 0].argmin()]
    kept[0] |= -flat[2] < 1.3 * np.hypot(flat[0], flat[1])  # it stands on its heel too
    if len(below) == 1:
        kept[-1] = abs(standing[-1] - lowest + 0.07 * reach) < 0.12 * reach
    elif len(below):
        is_hoof = not kept[0] and 0.05 * reach < lowest - standing[-1] < 0.3 * reach
        kept &= not is_hoof
        kept[-1] = is_hoof
    chosen = np.flatnonzero(kept)
    chosen = np.unique(chosen[[0, len(chosen) // 2, -1]])
    return bearers[chosen], points[chosen], standing[chosen]


def _lowness(heights: Floats, leg: Leg) -> Floats:
    """For each step of a cycle: 0 where the foot is lowest, and 1 where it has left the ground."""
    clear = np.clip(np.ptp(heights) / 4, 0.03 * leg.length, 0.12 * leg.length)
    result: Floats = ((heights[1:] + heights[:-1]) / 2 - heights.min()) / clear
    return result


def course_of(legs: Sequence[Leg], placed: Floats, step: float) -> Floats:
    """Which way a cycle on the spot goes: feet go there while high, and back while low.

    It is shorter than 1 by as much as that is in doubt.
    """
    tracks = [leg.pivot(placed, step) for leg in legs]
    high = np.concatenate([(x[1:] + x[:-1]) / 2 - x.mean() for x, _ in tracks])
    velocity = np.concatenate([each[:, :2] for _, each in tracks])
    most = max(float(np.linalg.norm(high) * np.linalg.norm(velocity)), 1e-30)
    return np.asarray(high @ velocity / most)


def treadmill(legs: Sequence[Leg], placed: Floats, step: float, course: Floats) -> float:
    """The speed of the ground under a cycle on the spot. Only feet that bear weight tell it."""
    tracks = [leg.pivot(placed, step) for leg in legs]
    low = np.concatenate([_lowness(x, leg) for (x, _), leg in zip(tracks, legs, strict=True)])
    speeds = -np.concatenate([each[:, :2] for _, each in tracks]) @ course
    order = speeds.argsort()
    weights = (np.exp(-6 * low**2) * (speeds > 0))[order].cumsum()
    return float(speeds[order[weights.searchsorted(weights[-1] / 2)]]) if weights[-1] else 0.0


def footfalls(leg: Leg, placed: Floats, step: float, ground: Floats, way: Floats) -> Mask:
    """For each step from a sample to the next: whether the foot is low and keeps to the ground.

    `way` is the velocity of a gait over that ground, and 0 for any other clip.
    """
    heights, velocity = leg.pivot(placed, step)
    slip = velocity[:, :2] - ground
    if not way.any():
        low = np.maximum(heights[1:], heights[:-1]) < _NEAR * leg.length
        down = ~_without_blips(~(low & (np.hypot(*slip.T) < 0.2 * leg.length)), 0.07 / step)
        return _without_blips(down, 0.05 / step, loops=False)
    # Animators let feet slide, so in a gait it is enough that a low foot is not going ahead.
    doubt = np.maximum(_lowness(heights, leg), slip @ way / (way @ way) / 0.7)
    down = ~_without_blips(doubt > max(doubt.min() * 1.2, 1), 0.07 / step)
    down = _without_blips(down, max(end - start for start, end in runs_of(down, loops=True)) / 2)
    for start, end in runs_of(down, loops=True) if leg.locks else ():
        own = np.arange(start, end + 1) % len(down)
        kept = _within_reach(leg, placed[own], heights[own], slip[own[:-1]] * step)
        down[own[:-1]], down[own[kept]] = False, True
    return down


def _within_reach(leg: Leg, placed: Floats, heights: Floats, slips: Floats) -> slice:
    """The steps of a contact in which the leg would reach its foot, if that were held down."""
    hips, ankles = placed[:, leg.upper, :3, 3], leg.ankles(placed)
    slid = np.vstack([np.zeros(2), slips.cumsum(axis=0)])
    most = np.maximum(leg.reach, v.length(hips - ankles)) + 0.02 * leg.length
    first, last = 0, len(slips)
    while last - first > 3:
        held = ankles - np.column_stack([slid - slid[first : last + 1].mean(axis=0), heights])
        short = v.length(hips - held) - most
        if max(short[first], short[last]) <= 0:
            break
        first, last = (first + 1, last) if short[first] > short[last] else (first, last - 1)
    return slice(first, last)


def runs_of(mask: Mask, *, loops: bool = False) -> list[tuple[int, int]]:
    """Where each run of true values starts and ends. One across a loop's seam starts below 0."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    runs = list(zip(edges[::2], edges[1::2], strict=True))
    if loops and len(runs) > 1 and mask[0] and mask[-1]:
        return [(runs[-1][0] - len(mask), runs[0][1]), *runs[1:-1]]
    return runs


def _without_blips(mask: Mask, shortest: float, *, loops: bool = True) -> Mask:
    result = mask.copy()
    for start, end in runs_of(mask, loops=loops):
        if end - start < min(shortest, len(mask)):
            result[np.arange(start, end)] = False
    return result


def as_spans(down: Mask, start: float, step: float) -> Spans:
    return tuple((start + a * step, start + b * step) for a, b in runs_of(down))


def as_mask(spans: Spans, start: float, step: float, count: int) -> Mask:
    middles = start + (np.arange(count) + 0.5) * step
    down = np.zeros(count, bool)
    for first, last in spans:
        down |= (first <= middles) & (middles <= last)
    return down
