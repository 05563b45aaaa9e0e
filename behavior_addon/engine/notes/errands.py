"""The notes that have actors do something: go to a mark, keep out, play a clip, look."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...model.expressions import Call, Number, Text, Truth
from ...model.statements import Do
from ...rigs.anatomy import LEGS
from ...space import vectors as v
from ...space.arrays import Array, Floats, Mask, Vectors
from ...space.regions import Region
from ...vocabulary import aspects
from ...vocabulary.context import Motion, Terms
from ...vocabulary.steering import along, approach_speed, course_of, to_velocity
from ..blocks import compile_block
from ..characters.parts import LOOKS, PLAYS, no_plays
from ..moment import Moment, Rule
from ..names import Scope
from ..resolver import Proposal
from ..selection import Selection
from ..shot import sample
from ..tasks import Task
from ..values import Step
from .directions import BoundNote
from .note import GO_TO, KEEP_OUT, LOOK_AT, PLAY

_RANK = 1e6  # the priority of the first note
_LANDING = 1.2  # seconds before it is due in which an actor slows to a stop
_MOVING = (
    *(aspects.FORCE, aspects.VELOCITY, aspects.POSITION, aspects.DRIFT, aspects.DIRECTION),
    *(aspects.ACCELERATION, aspects.FACING, aspects.LIMITS, aspects.REST, aspects.WHEELS),
)
_AROUND = np.exp(2j * np.pi * np.arange(16) / 16)
_WAYS = np.array([*((x.real, x.imag, 0) for x in _AROUND), (0, 0, 1), (0, 0, -1)])


def compile_play(scope: Scope, bound: BoundNote, place: int) -> Step:
    note = bound.note
    settings = ("loop", Truth(note.loop)), ("priority", Number(_RANK + place))
    call = Call("play_clip", (Text(note.word), Text(note.part)), settings)
    return compile_block(
        scope.within("note", note.word, note.start), (Do(call, origin=note.origin),)
    )


def run_errands(moment: Moment, plays: dict[BoundNote, Step]) -> None:
    """After the behaviors, whose proposals for the same things they void or outrank."""
    count, columns = moment.count, moment.columns
    for place, (bound, mask) in enumerate(moment.directions.active):
        kind, rows = bound.note.kind, np.flatnonzero(mask & columns[".present"])
        if not len(rows):
            continue
        me = Selection(moment, Task({}, np.ones(1), count), rows)
        if kind == GO_TO:
            _go(me, bound, place)
        elif kind == KEEP_OUT:
            _keep_out(me, bound, place)
        elif kind == PLAY:
            columns.setdefault(PLAYS, no_plays(count))
            plays[bound](me)
        elif kind == LOOK_AT:
            _look(me, bound, place)


def _propose(
    me: Selection, bound: BoundNote, place: int, aspect: aspects.Aspect, value: Array
) -> None:
    rank, note = np.array([_RANK + place]), bound.note
    proposal = Proposal(aspect, me.ids, value, np.ones(me.count), rank, note.origin, note.kind)
    me.moment.proposals[aspect].append(proposal)


def _take_over(me: Selection) -> None:
    """Void whatever else would move these actors. They still give way, and walls still hold."""
    moment, free = me.moment, np.ones(me.moment.count, bool)
    free[me.ids] = False
    moment.directed = moment.directed | ~free
    for aspect in _MOVING:
        moment.proposals[aspect][:] = [
            replace(x, weight=x.weight * free[x.rows]) for x in moment.proposals[aspect]
        ]
    moment.proposals[aspects.CLIP][:] = [
        replace(
            x,
            weight=x.weight
            * (
                free[x.rows] | (x.priority >= _RANK) | (x.value[:, -1].astype(int) >> LEGS & 1 == 0)
            ),
        )
        for x in moment.proposals[aspects.CLIP]
    ]


def mark_of(bound: BoundNote, index: float) -> Floats:
    result: Floats = sample(bound.places[0].prop.matrices, index)[:3, 3]
    return result


def _go(me: Selection, bound: BoundNote, place: int) -> None:
    moment, due = me.moment, bound.note.due
    view, fps = moment.view, moment.view.cast.shot.timing.fps
    left = 0.0 if due is None else (due - me.frame) / fps
    mark = me.full(mark_of(bound, view.index + max(left, 0) * fps)[None])
    nobody = view.group(view.cast.nobody)
    heeded = (x.walls for x in moment.rules if x.walls and np.isin(me.ids, x.rows).any())
    way, length = me.way_to(mark, Terms(next(heeded, nobody), nobody, nobody, np.ones(1)))
    speed = approach_speed(me, length)
    if left > 0:
        # A steady pace, and then the gentlest stop that ends on the mark when it is due.
        speed = np.minimum(length / max(left - _LANDING / 2, 1e-9), me["max_speed"])
    force = to_velocity(me, v.scaled(way, speed))
    if 0 < left <= _LANDING:
        time, dt = np.maximum(left, me.dt), me.dt
        pull = v.scaled(way, 6 * length) - v.scaled(me.velocity, 4 * time - 2 * dt)
        landing = v.scaled(pull, 1 / (time * (time + dt)))
        force = v.where(length < me["max_speed"] * time, landing, force)
    _take_over(me)
    _propose(me, bound, place, aspects.FORCE, force)
    limits = [me[name] for name in aspects.LIMIT_NAMES]
    _propose(me, bound, place, aspects.LIMITS, v.stack(limits[0], 0 * limits[1], *limits[2:]))


def _look(me: Selection, bound: BoundNote, place: int) -> None:
    """One with no head turns its whole body."""
    view, ensemble = me.moment.view, me.moment.view.cast.ensemble
    if bound.whom >= 0:
        tall = view.cast.bounds[bound.whom, 1, 2] * (ensemble.legs[bound.whom] == 2)
        point = view.things("position")[bound.whom] + 0.9 * tall * v.UP
    else:
        point = sample(bound.places[0].motion(view.cast.shot.timing.fps)[".centre"], view.index)
    has_head = np.array([x.character.head >= 0 for x in ensemble.groups] + [False])
    has_head, other = has_head[ensemble.group_of[me.ids]], me.ids != bound.whom
    if (has_head & other).any():
        me.moment.columns.setdefault(LOOKS, np.zeros((me.moment.count, 5)))
        heads = me.only(has_head & other)
        _propose(
            heads, bound, place, aspects.GAZE, np.tile([*point, np.radians(80)], (heads.count, 1))
        )
    if (~has_head & other).any():
        rest = me.only(~has_head & other)
        aim = v.unit(v.flattened(point - rest.position, rest.planar), rest.heading)
        _propose(rest, bound, place, aspects.FACING, aim)


def _keep_out(me: Selection, bound: BoundNote, place: int) -> None:
    """Those who would enter turn along its side, and those it has come over hurry out."""
    view = me.moment.view
    timing = view.cast.shot.timing
    before, now, soon = (
        [x.region(view.index + ahead) for x in bound.places]
        for ahead in (0, timing.frames_per_tick, 0.7 * timing.fps)
    )
    is_in = _touches(before, me, me.position, 0.99)
    future = me.position + v.scaled(me.velocity, 0.7)
    if (near := is_in | _touches(soon, me, future, 2.0)).any():
        some, is_inside = me.only(near), is_in[near]
        out = _way_out(soon, some, v.where(is_inside, some.position, future[near]), 2.0)
        out = v.unit(out, -some.heading)
        onward = v.unit(v.across(course_of(some), out) + 0.01 * v.left_of(out))
        aim = v.where(is_inside, out, onward + 0.4 * out)
        if is_inside.any():
            _take_over(some.only(is_inside))
        pace = np.where(is_inside, some["max_speed"], some.speed)
        force = (
            along(some, aim) if is_inside.all() else to_velocity(some, v.scaled(v.unit(aim), pace))
        )
        _propose(some, bound, place, aspects.FORCE, force)
    if not is_in.all():
        outside = me.only(~is_in)
        me.moment.rules.insert(0, Rule(KEEP_OUT, outside.ids, partial(_barred, now, outside)))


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
