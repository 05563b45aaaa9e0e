"""A mark on a spot, such as a perch or a seat, keeps that spot for the actor who is sent there."""

import numpy as np

from ...space import vectors as v
from ...space.arrays import Floats
from ...vocabulary.aspects import SPOT
from ..selection import Selection
from ..stations.books import Requests, kinds
from ..stations.spots import offered
from .directions import BoundNote
from .overruling import propose

_NUMBER = 4  # the column of a claim that names one spot


def reserve(me: Selection, bound: BoundNote, place: int, mark: Floats) -> None:
    """Of the spots that anyone asks for, the first actor claims the nearest within its width."""
    moment, view = me.moment, me.moment.view
    if not (claims := moment.proposals.get(SPOT)):
        return
    asked = Requests.of(claims, moment.columns[".present"])
    if not len(asked.rows):
        return
    first = me.only(np.arange(me.count) == 0)
    least, best = 2 * float(first["radius"][0]), None
    for rows in kinds(*asked.values.T[:3]):
        # Its own claim has the way that it likes to face.
        claim = asked.values[rows[(asked.rows[rows] == first.ids[0]).argmax()]].copy()
        spots = offered(view, int(claim[0]), claim[1], vertices=bool(claim[2]))
        places = view.cast.catalogue.placed(spots.code, spots.point, spots.facing, view.index)[0]
        gaps = v.length(places - mark)
        if gaps.min(initial=np.inf) < least:
            least, best, claim[_NUMBER] = gaps.min(), claim, gaps.argmin()
    if best is not None:
        propose(first, bound, place, SPOT, best[None])
