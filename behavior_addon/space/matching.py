"""Pair points with places, and with each other."""

import numpy as np

from . import vectors as v
from .arrays import Array, Floats, Indices, Mask, Vectors
from .surfaces import Spheres

_ROUNDS = 8


def firsts(labels: Array) -> Mask:
    """Where each run of equal labels begins."""
    return np.append(True, labels[1:] != labels[:-1])[: len(labels)]


def ranks(labels: Array) -> Indices:
    """Each label's place in its run of equal ones, from 0."""
    rows = np.arange(len(labels))
    result: Indices = rows - np.maximum.accumulate(rows * firsts(labels))
    return result


def nearest_each(points: Vectors, priority: Floats, places: Vectors) -> Indices:
    """A place of its own for each point, given that there are enough.

    Each asks for its nearest, which goes to the highest priority and then to the nearest. After a
    few rounds of that, those left are a huddle, and share out the places nearest to it.
    """
    result, free = np.full(len(points), -1), np.ones(len(places), bool)
    for _ in range(_ROUNDS):
        if not len(rows := np.flatnonzero(result < 0)):
            return result
        left = np.flatnonzero(free)
        balls = Spheres(places[left], np.zeros(len(left)), left)
        wanted = balls.nearest(points[rows], np.full(len(rows), np.inf))
        order = np.lexsort((wanted.distance, -priority[rows], wanted.owner))
        won = order[firsts(wanted.owner[order])]
        result[rows[won]], free[wanted.owner[won]] = wanted.owner[won], False
    if len(rows := np.flatnonzero(result < 0)):
        left, middle = np.flatnonzero(free), points[rows].mean(axis=0)
        left = left[v.length(places[left] - middle).argsort(kind="stable")[: len(rows)]]
        axis = np.ptp(places[left], axis=0).argmax()  # in order along it, so that few ways cross
        left = left[places[left, axis].argsort(kind="stable")]
        result[rows[points[rows, axis].argsort(kind="stable")]] = left
    return result


def clusters(points: Vectors, labels: Indices, sizes: Indices) -> Indices:
    """Split the points of each label into close clusters of its size, and at most one smaller.

    Gives each point the first point of its cluster. Halves across the longest side until done.
    """
    cells = np.unique(labels, return_inverse=True)[1]
    while True:
        counts = np.bincount(cells)[cells]
        first = np.unique(cells, return_index=True)[1]
        size = sizes[first][cells]
        if (counts <= size).all():
            result: Indices = first[cells]
            return result
        grouped = cells.argsort(kind="stable")
        starts = np.flatnonzero(firsts(cells[grouped]))
        low, high = (x.reduceat(points[grouped], starts) for x in (np.minimum, np.maximum))
        along = points[np.arange(len(points)), (high - low).argmax(axis=1)[cells]]
        order, place = np.lexsort((along, cells)), np.empty(len(points), np.intp)
        place[order] = ranks(cells[order])
        half = np.maximum(-(-counts // size) // 2, 1) * size
        cells = np.unique(2 * cells + (place >= half), return_inverse=True)[1]
