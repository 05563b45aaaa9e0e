"""When solids that move in straight lines, without turning, first touch each other or a mesh."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from . import vectors as v
from .arrays import Floats, Indices, Mask, Vectors, take
from .planes import by_planes
from .seams import smoothed
from .separation import CLOSING, FIXED, NEAR, SKIN, Contact, Difference, spoke_counts
from .solids import Solids, overlapping
from .surfaces import Mesh

_BATCH = 1024  # pairs at a time, which bounds the memory
_FEW = 20_000  # solids times triangles, up to which the mesh's tree costs more than it saves


@dataclass(frozen=True)
class Touch:
    time: Floats  # the share of the travel, 0 to 1, at which they first touch; infinite if never
    normal: Vectors  # unit, from the second towards the first; finite even for a miss


def first_touch(first: Solids, second: Solids, travel: Vectors, *, closing: bool = False) -> Touch:
    """Row by row, where `travel` is the first's displacement relative to the second.

    Solids that start in touch or overlap have time 0 and the normal of least penetration. With
    `closing`, only those that move into each other count: not those that part, slide or graze.
    """
    travel = np.asarray(travel, float)
    if not (first.half.any() or second.half.any()):
        contact = _of_spheres(first, second, travel)
    else:
        sharp = first.rounding + second.rounding == 0

        def measure(kind: int, rows: Indices) -> Contact:
            a, b = first.only(rows), second.only(rows)
            if not kind:
                return _of_spheres(a, b, travel[rows])
            return Difference.of_solids(a, b, divmod(kind, 4)).contact(travel[rows])

        contact = _by_kind(4 * spoke_counts(first, sharp) + spoke_counts(second, sharp), measure)
    time = np.where(contact.closing, contact.time, np.inf) if closing else contact.time
    return Touch(time, contact.normal)


def first_touch_of_mesh(
    solids: Solids, travel: Vectors, mesh: Mesh, *, closing: bool = False
) -> tuple[Indices, Indices, Touch]:
    """Each solid's row and each owner that it touches, sorted so, and their earliest touch.

    Triangles have two sides and no thickness. Of several touched at the start, the deepest gives
    the normal. With `closing`, the earliest closing touch counts, and seams in a floor do not.
    """
    travel = np.asarray(travel, float)
    rows, faces = _candidates(solids, travel, mesh)
    contact = None
    if len(rows) and not solids.half.any():
        kept, contact = by_planes(solids, travel, mesh, rows, faces, closing=closing)
        rows, faces = rows[kept], faces[kept]
    if not len(rows):
        return rows, faces, Touch(np.zeros(0), v.zeros(0))
    if contact is None:
        contact = _of_triangles(solids, travel, mesh, rows, faces, closing=closing)
    found = np.flatnonzero(contact.closing if closing else contact.time <= 1)
    owners = mesh.owners[faces]
    if len(found) > 1:
        keys = (contact.gap[found], contact.time[found], owners[found], rows[found])
        found = found[np.lexsort(keys)]
        later, earlier = found[1:], found[:-1]
        another = (rows[later] != rows[earlier]) | (owners[later] != owners[earlier])
        found = np.concatenate([found[:1], later[another]])
    return rows[found], owners[found], Touch(contact.time[found], contact.normal[found])


def _of_spheres(first: Solids, second: Solids, travel: Vectors) -> Contact:
    offset = np.subtract(first.centre, second.centre, dtype=float)
    radius = np.add(first.rounding, second.rounding, dtype=float)
    lengths = np.array([offset, travel, first.centre])
    distance, journey, remoteness = np.sqrt(np.einsum("kni,kni->kn", lengths, lengths))
    skin = SKIN * (distance + journey + remoteness) + 1e-100
    near, journey = NEAR * radius + 4 * skin, np.maximum(journey, 1e-150)
    onward = travel / journey[:, None]
    # By way of the closest approach: the usual discriminant loses a small sphere far away.
    ahead = -np.einsum("ni,ni->n", offset, onward)
    passing = offset + onward * ahead[:, None]
    wide = np.sqrt(np.einsum("ni,ni->n", passing, passing))
    room = (radius + skin) ** 2 - wide * wide
    short = np.sqrt(np.maximum(room, 0))
    gap, time = distance - radius, (ahead - short) / journey
    touching = gap <= near
    time[(room < 0) | (ahead <= 0) | (time > 1)] = np.inf
    time[touching] = 0
    normal = np.where(touching[:, None], offset, passing - onward * short[:, None])
    size = np.sqrt(np.einsum("ni,ni->n", normal, normal))
    normal[size < 1e-150], size[size < 1e-150] = FIXED, 1
    normal /= size[:, None]
    closing = np.einsum("ni,ni->n", normal, travel) < -CLOSING
    closing &= touching | (wide < np.maximum(radius - near, skin))
    return Contact(time, normal, np.minimum(gap, skin), closing)


def _of_triangles(
    solids: Solids, travel: Vectors, mesh: Mesh, rows: Indices, faces: Indices, *, closing: bool
) -> Contact:
    corners, normals = mesh.corners[faces], mesh.normals[faces]

    def measure(spokes: int, pairs: Indices) -> Contact:
        moving = solids.only(rows[pairs])
        difference = Difference.of_triangles(moving, spokes, corners[pairs], normals[pairs])
        return difference.contact(travel[rows[pairs]])

    contact = _by_kind(spoke_counts(solids, solids.rounding == 0)[rows], measure)
    return smoothed(contact, rows, solids, travel, corners, normals) if closing else contact


def _by_kind(kinds: Indices, measure: Callable[[int, Indices], Contact]) -> Contact:
    """Measure the rows of each kind that occurs together, since kinds differ in array shape."""
    count, present = len(kinds), np.bincount(kinds).nonzero()[0].tolist()
    if len(present) == 1 and count <= _BATCH:
        return measure(present[0], np.arange(count))
    whole = Contact(np.empty(count), v.zeros(count), np.empty(count), np.empty(count, bool))
    for kind in present:
        alike = np.flatnonzero(kinds == kind)
        for begin in range(0, len(alike), _BATCH):
            rows = alike[begin : begin + _BATCH]
            part = measure(kind, rows)
            whole.time[rows], whole.normal[rows] = part.time, part.normal
            whole.gap[rows], whole.closing[rows] = part.gap, part.closing
    return whole


def _candidates(solids: Solids, travel: Vectors, mesh: Mesh) -> tuple[Indices, Indices]:
    """Rows, in ascending order, and the triangles whose bounds they may meet on the way."""
    extent, middle, stretch = solids.extent(), solids.centre + travel / 2, np.abs(travel) / 2
    extent = extent + 1e-9 * (extent + stretch + np.abs(middle)).max(axis=1, keepdims=True)
    if len(travel) * len(mesh.corners) <= _FEW:
        return overlapping(middle - extent - stretch, middle + extent + stretch, *mesh.bounds)
    inverse = np.asfortranarray(1 / np.where(stretch < 1e-30, 1e-30, travel))
    front, back = (np.asfortranarray(solids.centre + side) for side in (extent, -extent))

    # The path itself, not its bounds: those of a long diagonal one hold the whole mesh.
    def meets(rows: Indices, low: Vectors, high: Vectors) -> Mask:
        rate = take(inverse, rows)
        a, b = (low - take(front, rows)) * rate, (high - take(back, rows)) * rate
        enter, leave = np.minimum(a, b).max(axis=1), np.maximum(a, b).min(axis=1)
        result: Mask = np.maximum(enter, 0) <= np.minimum(leave, 1)
        return result

    return mesh.tree.meeting(len(travel), meets)
