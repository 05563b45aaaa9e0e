"""The notes that have actors do something: go to a mark, keep out, play a clip, look."""

import numpy as np

from ...model.expressions import Call, Number, Text, Truth
from ...model.statements import Do
from ...space import vectors as v
from ...vocabulary import aspects
from ..blocks import compile_block
from ..characters.parts import LOOKS, PLAYS, no_plays
from ..moment import Moment
from ..names import Scope
from ..selection import Selection
from ..shot import sample
from ..tasks import Task
from ..values import Step
from . import vehicles
from .directions import BoundNote
from .going import FLARE, are_flaring, go
from .keeping_out import keep_out
from .note import GO_TO, HOLD, KEEP_OUT, LOOK_AT, PLAY
from .overruling import RANK, propose


def compile_play(scope: Scope, bound: BoundNote, place: int) -> Step:
    """A Play note's clip, or the one that a flyer lands with on the mark of a Go To."""
    note, rank = bound.note, ("priority", Number(RANK + place))
    call = Call("play_clip", (Text(note.word), Text(note.part)), (("loop", Truth(note.loop)), rank))
    if note.kind == GO_TO:
        settings = ("loop", Truth(True)), ("travel", Truth(False)), rank
        call = Call("play_clip", (Text(FLARE),), settings)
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
            go(me, bound, place)
            if (flaring := are_flaring(me, bound)).any():
                columns.setdefault(PLAYS, no_plays(count))
                plays[bound](me.only(flaring))
        elif kind == KEEP_OUT:
            keep_out(me, bound, place)
        elif kind == HOLD and (rolls := (me["odometer"] > 0) & (me.speed > 0)).any():
            cars = me.only(rolls)
            propose(cars, bound, place, aspects.WHEELS, vehicles.halting(cars))
        elif kind == PLAY:
            columns.setdefault(PLAYS, no_plays(count))
            plays[bound](me)
        elif kind == LOOK_AT:
            _look(me, bound, place)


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
        propose(
            heads, bound, place, aspects.GAZE, np.tile([*point, np.radians(80)], (heads.count, 1))
        )
    if (~has_head & other).any():
        rest = me.only(~has_head & other)
        aim = v.unit(v.flattened(point - rest.position, rest.planar), rest.heading)
        propose(rest, bound, place, aspects.FACING, aim)
