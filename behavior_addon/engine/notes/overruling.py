"""How a note has its way over the behaviors' proposals."""

from dataclasses import replace

import numpy as np

from ...rigs.anatomy import LEGS
from ...space.arrays import Array
from ...vocabulary import aspects
from ..resolver import Proposal
from ..selection import Selection
from .directions import BoundNote

RANK = 1e6  # the priority of the first note
_MOVING = (
    *(aspects.FORCE, aspects.VELOCITY, aspects.POSITION, aspects.DRIFT, aspects.DIRECTION),
    *(aspects.ACCELERATION, aspects.FACING, aspects.LIMITS, aspects.REST, aspects.WHEELS),
)


def propose(
    me: Selection, bound: BoundNote, place: int, aspect: aspects.Aspect, value: Array
) -> None:
    rank, note = np.array([RANK + place]), bound.note
    proposal = Proposal(aspect, me.ids, value, np.ones(me.count), rank, note.origin, note.kind)
    me.moment.proposals[aspect].append(proposal)


def take_over(me: Selection) -> None:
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
            * (free[x.rows] | (x.priority >= RANK) | (x.value[:, -1].astype(int) >> LEGS & 1 == 0)),
        )
        for x in moment.proposals[aspects.CLIP]
    ]
