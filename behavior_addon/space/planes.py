"""A short cut for spheres against a mesh, from the planes of its triangles.

A sphere cannot touch a triangle before it touches its plane, and if it does that inside the
triangle, the answer is exact. This settles most calls for balls on a table, at a third of the cost.
"""

import numpy as np

from .arrays import Indices, Vectors
from .separation import CLOSING, NEAR, SKIN, Contact
from .solids import Solids
from .surfaces import Mesh

_RESTING = 1e-5  # of the radius: how far single precision may sink a ball that was set on a floor
_FEW = 128  # pairs, up to which each is compared with every other


def by_planes(
    spheres: Solids, travel: Vectors, mesh: Mesh, rows: Indices, faces: Indices, *, closing: bool
) -> tuple[Indices, Contact | None]:
    """Which pairs of a row and a face still matter, and their contacts if no edge can be first."""
    normal, radius = mesh.normals[faces], spheres.rounding[rows]
    centre, way = spheres.centre[rows], travel[rows]
    offsets = centre[:, None] - mesh.corners[faces]
    height = np.einsum("ni,ni->n", offsets[:, 0], normal)
    normal *= np.copysign(1, height)[:, None]
    gap, rate = np.abs(height) - radius, np.einsum("ni,ni->n", way, normal)
    skin = SKIN * (np.abs(offsets[:, 0]) + np.abs(way) + np.abs(centre)).sum(axis=1)
    touching = gap <= NEAR * radius + 4 * skin
    reaching = touching | (gap + rate <= skin)
    closes = rate < -CLOSING
    live = (reaching & (closes | (gap < -_RESTING * radius)) if closing else reaching).nonzero()[0]
    if not len(live):
        return live, None
    if len(live) <= _FEW:
        speed, apart = np.maximum(-rate, 1e-150), ~touching
        time = np.minimum((gap - skin) / speed, 1) * apart
        depth = np.minimum(gap, skin)
        offsets += (way * time[:, None])[:, None]
        exact = (np.einsum("nki,nki->nk", offsets, mesh.inwards[faces]) >= 0).all(axis=1)
        if closing:
            exact &= closes
        won, lost = live[exact[live]], live[~exact[live], None]
        owners = mesh.owners[faces]
        beaten = (rows[won] == rows[lost]) & (owners[won] == owners[lost])
        beaten &= time[won] <= (gap / speed * apart)[lost]
        beaten &= (depth - skin)[won] <= depth[lost]
        if beaten.any(axis=1).all():
            return won, Contact(time[won], normal[won], depth[won], closes[won])
    # The touches that a ball rests on stay with it, to tell seams from edges.
    busy = np.zeros(len(travel), bool)
    busy[rows[live]] = True
    return (reaching & busy[rows]).nonzero()[0], None
