"""Keep out of a volume, which may move."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...space import vectors as v
from ...space.arrays import Mask, Vectors
from ...space.regions import Region
from ...vocabulary import aspects
from ...vocabulary.context import Motion
from ...vocabulary.steering import along, course_of, to_velocity
from ..moment import HardRule
from ..selection import Selection
from . import vehicles
from .directions import BoundNote
from .note import KEEP_OUT
from .overruling import propose, take_over

_AROUND = np.exp(2j * np.pi * np.arange(16) / 16)
_WAYS = np.array([*((x.real, x.imag, 0) for x in _AROUND), (0, 0, 1), (0, 0, -1)])


def keep_out(me: Selection, bound: BoundNote, place: int) -> None:
    """Those who would enter turn along its side, and those it has come over hurry out."""
    view = me.moment.view
    timing = view.cast.shot.timing
    before, now, soon = (
        [x.region(view.index + ahead) for x in bound.places]
        for ahead in (0, timing.frames_per_tick, 0.7 * timing.fps)
    )
    is_in = _touches(before, me, me.position, 0.99)
    drives = vehicles.are_driven(me)
    if (cars := drives & ~is_in).any():
        _stop_short(me.only(cars), bound, place, now + soon)
    if drives.all():
        return
    me, is_in = me.only(~drives), is_in[~drives]
    future = me.position + v.scaled(me.velocity, 0.7)
    if (near := is_in | _touches(soon, me, future, 2.0)).any():
        some, is_inside = me.only(near), is_in[near]
        out = _way_out(soon, some, v.where(is_inside, some.position, future[near]), 2.0)
        out = v.unit(out, -some.heading)
        onward = v.unit(v.across(course_of(some), out) + 0.01 * v.left_of(out))
        aim = v.where(is_inside, out, onward + 0.4 * out)
        if is_inside.any():
            take_over(some.only(is_inside))
        pace = np.where(is_inside, some["max_speed"], some.speed)
        force = (
            along(some, aim) if is_inside.all() else to_velocity(some, v.scaled(v.unit(aim), pace))
        )
        propose(some, bound, place, aspects.FORCE, force)
    if not is_in.all():
        outside = me.only(~is_in)
        me.moment.hard_rules.insert(
            0, HardRule(KEEP_OUT, outside.ids, partial(_barred, now, outside))
        )


def _stop_short(me: Selection, bound: BoundNote, place: int, regions: list[Region]) -> None:
    """A vehicle cannot step aside. It waits before a volume, and drives on out of one."""
    steps = np.linspace(0, 1, 9)[1:]
    ahead = v.scaled(me.heading, vehicles.stopping_way(me))[:, None] * steps[:, None]
    touched = _touches(regions, me, (me.position[:, None] + ahead).reshape(-1, 3), 1.0)
    bars: Mask = np.asarray(touched.reshape(me.count, -1).any(axis=1))
    if bars.any():
        some = me.only(bars)
        propose(some, bound, place, aspects.WHEELS, vehicles.braking(some))


def _barred(regions: list[Region], me: Selection, motion: Motion) -> Motion:
    if not (enters := _touches(regions, me, motion.position, 1.0)).any():
        return motion
    position = motion.position.copy(order="F")
    some = me.only(enters)
    push = _way_out(regions, some, position[enters], 1.0)
    # A volume pushes actors along. One that jumps, as on a camera's cut, leaves them to walk out.
    most = (2 * some["max_speed"] + some.speed) * some.dt
    position[enters] += v.scaled(push, np.minimum(most / np.maximum(v.length(push), v.TINY), 1))
    return replace(motion, position=position)


def _touches(regions: list[Region], me: Selection, points: Vectors, radii: float) -> Mask:
    """Whether a body there, so many radii wide, has any part in a region."""
    repeats = len(points) // me.count
    radius = (radii * me["radius"]).repeat(repeats)
    lift = ((me["radius"] - me[".foot"]).clip(0) * me.planar).repeat(repeats)
    probes = (points + v.scaled(v.UP, lift))[:, None] + radius[:, None, None] * _WAYS[:16:2]
    found = np.any([x.holds(probes.reshape(-1, 3)) for x in regions], axis=0)
    result: Mask = found.reshape(len(points), -1).any(axis=1)
    return result


def _way_out(regions: list[Region], me: Selection, points: Vectors, radii: float) -> Vectors:
    """The shortest of some straight steps that ends clear of the regions, found by halving."""
    far = 2 * max(float(v.length(x.half)) for x in regions) + 4 * float(me["radius"].max())
    ways = np.tile(_WAYS, (me.count, 1))
    starts = points.repeat(len(_WAYS), axis=0)
    low, high = np.zeros(len(ways)), np.full(len(ways), far)
    for _ in range(14):
        middle = (low + high) / 2
        inside = _touches(regions, me, starts + v.scaled(ways, middle), radii)
        low, high = np.where(inside, middle, low), np.where(inside, high, middle)
    high[(ways[:, 2] != 0) & me.planar.repeat(len(_WAYS))] = np.inf
    best = np.arange(me.count) * len(_WAYS) + high.reshape(me.count, -1).argmin(axis=1)
    return v.scaled(ways[best], high[best])
