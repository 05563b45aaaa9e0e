"""Go to a mark, and be there when due."""

import numpy as np

from ...space import vectors as v
from ...space.arrays import Floats, Mask, Vectors
from ...vocabulary import aspects
from ...vocabulary.context import Terms
from ...vocabulary.steering import approach_speed, to_velocity
from .. import body, resolver
from ..selection import Selection
from ..shot import sample
from . import vehicles
from .directions import BoundNote
from .overruling import propose, take_over
from .reserving import reserve

_LANDING = 1.2  # seconds before it is due in which an actor slows to a stop
_LEVELLING = 0.1  # seconds in which a landing flyer comes most of the way round
_FLARING = 0.7  # seconds from its mark, at the speed that it has, in which a flyer flares
FLARE = "Flare"  # the clip for that


def mark_of(bound: BoundNote, index: float) -> Floats:
    result: Floats = sample(bound.places[0].prop.matrices, index)[:3, 3]
    return result


def go(me: Selection, bound: BoundNote, place: int) -> None:
    view, due = me.moment.view, bound.note.due
    fps = view.cast.shot.timing.fps
    left = 0.0 if due is None else (due - me.frame) / fps
    mark = mark_of(bound, view.index + max(left, 0) * fps)
    reserve(me, bound, place, mark_of(bound, view.index))
    _take_limits(me)
    drives = vehicles.are_driven(me)
    if drives.any():
        cars = me.only(drives)
        controls = vehicles.towards(cars, *_way_to(cars, mark), left)
        take_over(cars)
        propose(cars, bound, place, aspects.WHEELS, controls)
    if not drives.all():
        _steer(me.only(~drives), bound, place, mark, left)


def are_flaring(me: Selection, bound: BoundNote) -> Mask:
    """The flyers that are about to touch down, and have a clip for it."""
    view, due = me.moment.view, bound.note.due
    ensemble, gap = view.cast.ensemble, v.length(mark_of(bound, view.index) - me.position)
    can = np.array([bool(x.character.matching(FLARE)) for x in ensemble.groups] + [False])
    is_near = gap < _FLARING * me.speed + me["radius"]
    if due is not None and me.frame < due:
        is_near &= due - me.frame <= _LANDING * view.cast.shot.timing.fps
    result: Mask = can[ensemble.group_of[me.ids]] & ~me.planar & is_near & (gap > me["radius"] / 10)
    return result


def _take_limits(me: Selection) -> None:
    """It may hurry as its body or its behavior's `limit` allows, whichever is more."""
    moment = me.moment
    own = v.stack(*(moment.columns[name] for name in aspects.LIMIT_NAMES))
    given = body.overridden(own, resolver.blend(moment.proposals[aspects.LIMITS], moment.count))
    me.task.limits |= zip(aspects.LIMIT_NAMES, np.maximum(own, given).T, strict=True)


def _way_to(me: Selection, mark: Floats) -> tuple[Vectors, Floats]:
    """Round the walls that its behaviors keep it out of."""
    moment = me.moment
    nobody = moment.view.group(moment.view.cast.nobody)
    heeded = (x.walls for x in moment.hard_rules if x.walls and np.isin(me.ids, x.rows).any())
    return me.way_to(me.full(mark[None]), Terms(next(heeded, nobody), nobody, nobody, np.ones(1)))


def _steer(me: Selection, bound: BoundNote, place: int, mark: Floats, left: float) -> None:
    way, length = _way_to(me, mark)
    top, slowest, *agility = (me[name] for name in aspects.LIMIT_NAMES)
    speed, lands = approach_speed(me, length), length < 0.5 * _LANDING * top
    if left > 0:
        # A steady pace, and then the gentlest stop that ends on the mark when it is due.
        speed = np.minimum(length / max(left - _LANDING / 2, 1e-9), top)
        lands = (length < top * max(left, 1e-9) + me["radius"]) & (left <= _LANDING)
    force = to_velocity(me, v.scaled(way, speed))
    if left > 0 and lands.any():
        time, dt = np.maximum(left, me.dt), me.dt
        pull = v.scaled(way, 6 * length) - v.scaled(me.velocity, 4 * time - 2 * dt)
        force = v.where(lands, v.scaled(pull, 1 / (time * (time + dt))), force)
    take_over(me)
    propose(me, bound, place, aspects.FORCE, force)
    # One that cannot hover turns at speed, and slows only to land or to be on time.
    slowest = np.minimum(slowest, 0.8 * speed) * ~lands
    propose(me, bound, place, aspects.LIMITS, v.stack(top, slowest, *agility))
    if (flares := lands & ~me.planar).any():
        _level_out(me.only(flares), bound, place)


def _level_out(me: Selection, bound: BoundNote, place: int) -> None:
    """A flyer faces along its course while it has speed, and is level at rest."""
    flat = np.ones(me.count, bool)
    ahead = v.unit(v.flattened(me.heading, flat), v.left_of(v.left_of(me.heading)))
    aim = v.unit(me.velocity + v.scaled(ahead, 0.3 * me["max_speed"]), ahead)
    share = -np.expm1(-me.dt / _LEVELLING)
    eased = v.unit(me.heading + v.scaled(aim - me.heading, share), aim)
    propose(me, bound, place, aspects.FACING, eased)
