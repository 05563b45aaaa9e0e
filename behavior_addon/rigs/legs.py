"""A leg's joints and measures, and when its foot is on the ground."""

from dataclasses import dataclass

import numpy as np

from ..space import rotations
from ..space import vectors as v
from ..space.arrays import Floats, Indices, Mask, Vectors
from .plan import LegPlan, Spans
from .skeleton import Rig, points_of, rotation_of

_NEAR = 0.05  # of a leg's length: a foot that is higher is in the air


@dataclass(frozen=True, eq=False)
class Leg:
    upper: int
    lower: int  # -1 for a leg with no knee
    foot: int  # -1 for one that ends at the tip of its last joint
    length: float  # from the hip to the floor, if it were straight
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
    below = np.flatnonzero(skeleton.within[end] & rig.bearing) if foot >= 0 else np.zeros(0, int)
    bearers = np.array([end, *below[below != end], *below[-1:]])
    points = np.zeros((len(bearers), 3))
    points[-1], points[0] = skeleton.tips[bearers[-1]], ankle
    tracks = points_of(placed[:, bearers], points)[..., 2]
    standing = np.sort(tracks, axis=0)[len(tracks) // 8]
    joints = standing[: max(len(standing) - 1, 1)].min()
    kept = standing < joints + 0.15 * reach
    kept[1:] &= ~points[1:].any(axis=1) | (np.abs(standing[1:] - joints) < 0.1 * reach) & (len(below) == 1)
    bend = np.cross(knee - hip, ankles - knee)
    most = int(v.length(bend).argmax())
    axis = v.unit(bend[most : most + 1] + (0, 1e-3 * reach**2, 0))
    hinge = rotations.rotate(rotations.inverse(rotation_of(placed[most : most + 1, upper])), axis)
    is_jointed = lower >= 0 and skeleton.within[upper, lower]
    return Leg(
        upper,
        lower,
        foot,
        reach + float(standing[0] - joints),
        end,
        ankle,
        bearers[kept],
        points[kept],
        standing[kept],
        hinge[0],
        bends=bool(is_jointed and rig.plain[[upper, lower, end]].all()),
        is_loose=bool(is_jointed and foot >= 0 and rig.plain[foot] and not skeleton.within[lower, foot]),
    )


def treadmill(legs: list[Leg], placed: Floats, step: float) -> Floats:
    """The level velocity of the ground under a cycle. Only feet that bear weight tell it."""
    lows, velocities = [], []
    for leg in legs:
        heights, velocity = leg.pivot(placed, step)
        lows.append(((heights[1:] + heights[:-1]) / 2 - heights.min()) / leg.length)
        velocities.append(velocity[:, :2])
    low, velocity = np.concatenate(lows), np.concatenate(velocities)
    # A foot goes back while it is low, and ahead while it is high.
    back = -((low - low.mean())[:, None] * velocity).sum(axis=0)
    speeds = velocity @ (back / max(np.hypot(*back), 1e-30))
    weights = np.exp(-((low / (_NEAR / 2)) ** 2)) * (speeds > 0)
    if weights.sum() < 1e-3:
        return np.zeros(2)
    order = speeds.argsort()
    usual = speeds[order[np.searchsorted(weights[order].cumsum(), weights.sum() / 2)]]
    way = (weights * (np.abs(speeds - usual) < usual / 2)) @ velocity
    result: Floats = way * usual / np.hypot(*way)
    return result


def footfalls(leg: Leg, placed: Floats, step: float, ground: Floats, *, cycle: bool) -> Mask:
    """For each step from a sample to the next: whether the foot is low and keeps to the ground."""
    heights, velocity = leg.pivot(placed, step)
    low = np.maximum(heights[1:], heights[:-1]) - (heights.min() if cycle else 0)
    slip, speed = np.hypot(*(velocity[:, :2] - ground).T), float(np.hypot(*ground))
    down = (low < _NEAR * leg.length) & (slip < max(0.6 * speed, (0.5 if cycle else 0.2) * leg.length))
    if cycle and not down.any():
        down[(low / leg.length + 0.05 * slip / max(speed, 1e-9)).argmin()] = True
    down = ~_without_blips(~down, 0.07 / step)
    runs = [end - start for start, end in runs_of(down, loops=cycle)]
    return _without_blips(down, max(runs) / 2.5 if cycle else 0.05 / step, loops=cycle)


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
