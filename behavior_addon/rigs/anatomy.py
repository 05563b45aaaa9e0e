"""Find legs, a head and the other body parts, from where joints are and how they move.

`placed` is (samples, joints, 4, 4) in a space with Z up, for a clip in which the body is upright.
"""

from itertools import pairwise

import numpy as np

from ..space import vectors as v
from ..space.arrays import Floats, Indices
from .plan import LegPlan
from .roles import words_of
from .skeleton import LOCATION, Rig, Skeleton, points_of

PARTS = ("legs", "torso", "left arm", "right arm", "head", "tail", "face")
LEGS, TORSO, LEFT_ARM, RIGHT_ARM, HEAD, TAIL, FACE = range(len(PARTS))
_LOW = 0.07  # of the height: whatever comes this near the floor may be a foot
_NO_FOOT = {"tail", "fin", "wing", "sword", "weapon", "shield", "cape", "skirt"}
_FOLLOWS = 0.12  # of a leg's length: how closely a loose foot keeps to its leg's end


def find_legs(rig: Rig, placed: Floats, poses: Floats) -> tuple[LegPlan, ...]:
    """The limbs that reach the floor. Fewer than two are no legs."""
    skeleton, heads = rig.skeleton, placed[:, :, :3, 3]
    lowest = np.minimum(heads, points_of(placed, skeleton.tips))[..., 2]
    if len(rig.bearers):
        lowest = np.full(heads.shape[:2], np.inf)
        heights = points_of(placed[:, rig.bearers], rig.flesh)[..., 2]
        np.minimum.at(lowest.T, rig.bearers, heights.T)
    lowest = np.sort(lowest, axis=0)[len(lowest) // 5]
    barred = np.array([not _NO_FOOT.isdisjoint(words_of(name)) for name in skeleton.names])
    lowest[skeleton.within[barred].any(axis=0)] = np.inf
    height, floor = float(np.ptp(rig.outline(placed[0])[:, 2])), lowest.min()
    low = lowest < floor + _LOW * height
    ends = [int(x) for x in np.flatnonzero(low & (skeleton.within[:, low].sum(axis=1) == 1))]
    rise = heads[..., 2].mean(axis=0) - floor
    feet: list[int] = []
    for end in _without_hands(
        skeleton, heads.mean(axis=0) - (0, 0, floor), ends, height
    ):  # toes that part near the floor, and near each other, are one foot
        for at, other in enumerate(feet):
            fork = skeleton.above((end, other))
            if (
                fork >= 0
                and low[fork]
                and rise[fork] < 0.2 * height
                and skeleton.parents[fork] >= 0
            ):
                feet[at] = fork
                break
        else:
            feet.append(end)
    if len(feet) < 2:
        return ()
    legs = []
    for foot in feet:
        line = [x for x in skeleton.line_to(foot) if skeleton.within[x, feet].sum() == 1]
        chain = _hinges(placed, [x for x in line if rig.bearing[x] or x == foot] or [foot])
        if rise[chain[0]] < 0.12 * height:
            chain = _leg_over(rig, placed, chain[0], height)
        if len(chain) == 3 and not rig.plain[chain].all():
            chain[2] = _handle_of(rig, placed, poses, chain)
        legs += [LegPlan(*(skeleton.names[joint] for joint in chain))] if chain else []
    by_hip = {leg.upper: leg for leg in sorted(legs, key=lambda each: bool(each.foot))}
    return tuple(by_hip.values()) if len(by_hip) > 1 else ()


def _without_hands(skeleton: Skeleton, places: Floats, ends: list[int], height: float) -> list[int]:
    """A long arm or a sword may reach the floor too, but hangs from high above the hips."""
    lines = (places[skeleton.line_to(end)] for end in ends)
    peaks = np.array([line[line[:, 2].argmax()] for line in lines])
    apart = peaks[:, None] - peaks[peaks[:, 2] > 0.12 * height]
    above = apart[..., 2] > np.maximum(0.08 * height, 0.8 * np.hypot(apart[..., 0], apart[..., 1]))
    return [end for end, is_hand in zip(ends, above.any(axis=1), strict=True) if not is_hand]


def _hinges(placed: Floats, line: list[int]) -> list[int]:
    """Hip, knee and ankle: round the longest two bones, the upper ones for choice."""
    places = {joint: placed[:, joint, :3, 3] for joint in line}
    kept = line[:1]
    for joint, after in pairwise(line[1:]):
        upper, lower = v.unit(places[joint] - places[kept[-1]]), places[after] - places[joint]
        is_twist = len(placed) > 2 and v.dot(upper, v.unit(lower)).min() > np.cos(np.radians(6))
        kept += [] if is_twist else [joint]
    kept += line[1:][-1:]
    lengths = [float(v.length(places[b] - places[a]).mean()) for a, b in pairwise(kept)]
    pairs = [a * b * 0.8**at for at, (a, b) in enumerate(pairwise(lengths))]
    return kept[int(np.argmax(pairs or [0])) :][:3]


def _leg_over(rig: Rig, placed: Floats, foot: int, height: float) -> list[int]:
    """For a foot that hangs from no leg: the two joints that reach down to it, and the foot."""
    skeleton, ankle = rig.skeleton, placed[:, foot, :3, 3]
    best, least = [], np.inf
    for lower in np.flatnonzero(rig.bearing & ~skeleton.within[foot] & (skeleton.parents >= 0)):
        knee, upper = placed[:, lower], int(skeleton.parents[lower])
        if skeleton.within[upper, foot] or (knee[:, 2, 3] - ankle[:, 2]).mean() < 0.04 * height:
            continue
        own = points_of(np.linalg.pinv(knee), ankle).mean(axis=0)
        stray = v.length(points_of(knee, own) - ankle).mean()
        shin = v.length(knee[:, :3, 3] - ankle).mean()
        if stray < 2 * _FOLLOWS * shin and stray + 0.1 * shin < least:
            best, least = [upper, int(lower), foot], stray + 0.1 * shin
    return best


def _handle_of(rig: Rig, placed: Floats, poses: Floats, chain: list[int]) -> int:
    """The control that a constrained leg's foot follows; failing that, the foot."""
    hip, ankle = placed[:, chain[0], :3, 3], placed[:, chain[2], :3, 3]
    length = v.length(hip - ankle).mean()
    slides = np.ptp(poses[..., LOCATION], axis=0).any(axis=1)
    apart = placed[:, :, :3, 3] - ankle[:, None]
    stray = v.length(apart - apart.mean(axis=0)).max(axis=0) + 0.2 * v.length(apart).mean(axis=0)
    stray[~(rig.plain & slides)] = np.inf
    return int(stray.argmin()) if stray.min() < 2 * _FOLLOWS * length else chain[2]


def find_head(rig: Rig, pose: Floats, *, upright: bool) -> str:
    """By its name; failing that, the joint on the midline that is furthest up, or ahead and up."""
    skeleton, places = rig.skeleton, pose[:, :3, 3]
    named = np.array([("head" in words_of(name)) for name in skeleton.names])
    only = np.array([words_of(name) == ["head"] for name in skeleton.names])  # a rig's control
    for among in (named & rig.plain & rig.bearing, named & rig.plain, only, named):
        if found := skeleton.topmost(among):
            return skeleton.names[found[0]]
    span = np.ptp(rig.outline(pose), axis=0).max()
    middle = rig.bearing & (np.abs(places[:, 1] - np.median(places[:, 1])) < 0.02 * span)
    for joint in np.unique(rig.bearers):  # no antenna
        middle[joint] &= (
            np.median(np.ptp(rig.outline(pose)[rig.bearers == joint], axis=0)) > 0.1 * span
        )
    score = np.where(
        middle & (skeleton.parents >= 0), places[:, 2] + places[:, 0] * (not upright), -np.inf
    )
    return skeleton.names[score.argmax()] if np.isfinite(score.max()) else ""


def parts_of(skeleton: Skeleton, pose: Floats, legs: list[int], head: int) -> Indices:
    """Each joint's body part, given a pose in body space and the tops of the legs."""
    places, within = pose[:, :3, 3], skeleton.within
    reach = np.concatenate([places[None], points_of(pose, skeleton.tips)[None]])
    span = np.ptp(reach, axis=(0, 1)).max()
    middle = places[legs, 1].mean() if legs else places[max(head, 0), 1]
    hind = sorted(legs, key=lambda leg: places[leg, 0])[:2]
    spine = skeleton.line_to(head) if head >= 0 else skeleton.topmost(skeleton.parents < 0)[:1]
    hips = max([x for x in spine if hind and within[x, hind].all()], default=spine[0])
    parts = np.full(len(places), LEGS)
    parts[[x for x in spine if x > hips]] = TORSO
    in_leg, shoulders = np.asarray(within[legs].any(axis=0)), hips
    for limb in np.flatnonzero(np.isin(skeleton.parents, [-1, *spine])):
        if limb in spine or (head >= 0 and within[head, limb]):
            continue
        own, seat = reach[:, within[limb]].reshape(-1, 3), int(skeleton.parents[limb])
        aside, words = own[:, 1].mean() - middle, words_of(skeleton.names[limb])
        if in_leg[within[limb]].any():
            parts[within[limb]], shoulders = LEGS, max(shoulders, seat)
        elif "tail" in words or (
            abs(aside) < 0.03 * span and own[:, 0].min() < places[hips, 0] - 0.1 * span
        ):
            parts[within[limb]] = TAIL
        elif legs and own[:, 2].mean() < 0.8 * places[legs, 2].mean() and seat <= hips:
            parts[within[limb]] = LEGS  # the controls of a leg
        elif abs(aside) > 0.03 * span:
            parts[within[limb]] = LEFT_ARM if aside > 0 else RIGHT_ARM
            shoulders = max(shoulders, seat)
        else:
            parts[within[limb]] = TORSO
    if head >= 0:
        neck = [x for x in spine if x > shoulders] if shoulders > hips else []
        parts[[*neck, *np.flatnonzero(within[head])]] = HEAD
    return parts
