"""Keep a solid that slides over a mesh from catching on the seams between its triangles.

A solid that rests on a floor is always a little sunk in it, so it runs into the edge of each
triangle ahead. The touches that it rests on tell which of those edges are only more floor. That
needs no table of neighbours, so it holds for unwelded triangles and across owners too.
"""

import numpy as np

from . import vectors as v
from .arrays import Floats, Indices, Vectors, least_per_owner
from .separation import CLOSING, SKIN, Contact, Difference
from .solids import Solids

_UNEVEN = 1e-6  # of the coordinates: Blender's single precision leaves no slope quite flat
_ALIKE = 0.7  # the cosine of the steepest slope that continues a floor


def smoothed(
    contact: Contact,
    rows: Indices,
    solids: Solids,
    travel: Vectors,
    corners: Floats,
    faces: Vectors,
) -> Contact:
    """`contact` with seams no longer closing, and with the face's normal at the foot of a slope.

    Each contact is of the solid in `rows` (ascending) with the triangle of `corners` and `faces`.
    """
    normal, closing = contact.normal.copy(), contact.closing & (contact.time <= 1)
    resting = np.flatnonzero((contact.time == 0) & ~closing)
    # One pass for each way that a solid is held: by a floor, then by a wall.
    while len(resting):
        deepest = resting[least_per_owner(rows[resting], contact.gap[resting])]
        support = np.full(len(travel), -1)
        support[rows[deepest]] = deepest
        ahead = np.flatnonzero(closing & (support[rows] >= 0))
        if not len(ahead):
            break
        held, floor = solids.only(rows[ahead]), support[rows[ahead]]
        up, face, way = normal[floor], faces[ahead], travel[rows[ahead]]
        face = v.where(v.dot(face, up) < 0, -face, face)
        spokes = 3 if held.half.any() else 0
        difference = Difference.of_triangles(held, spokes, corners[ahead], face)
        over_floor, over_face = difference.gaps(np.stack([up, face], axis=1)).T
        lowest = np.minimum(contact.gap[floor], 0) - _allowance(held, difference)
        rate = v.dot(face, way)
        sloping = (v.dot(face, up) > _ALIKE) & (over_face + rate * contact.time[ahead] >= lowest)
        normal[ahead[sloping]] = face[sloping]
        closing[ahead[(over_floor >= lowest) | (sloping & (rate >= -CLOSING))]] = False
        resting = resting[v.dot(normal[resting], normal[support[rows[resting]]]) < _ALIKE]
    return Contact(contact.time, normal, contact.gap, closing)


def _allowance(solids: Solids, difference: Difference) -> Floats:
    """How much deeper a solid may sink unnoticed: never enough to pass through."""
    span = np.abs(difference.corners).max(axis=(1, 2)) + difference.remoteness
    thickness = solids.half.min(axis=1) + solids.rounding
    result: Floats = np.minimum(_UNEVEN * span, 0.01 * thickness) + SKIN * span
    return result
