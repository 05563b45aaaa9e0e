"""Keep queues in order. One joins by reaching the tail, so nobody far off holds up the rest."""

import numpy as np

from ...space import vectors as v
from ...space.arrays import Floats, Indices, Vectors
from ...space.paths import Path
from ..world import View, is_planar
from .books import Book, QueueBook, Requests, kinds, nowhere

_JOINING = 1.5  # spacings from the tail
_WAIT = 4  # how many spacings further one would walk, to have one fewer in front


def settle(view: View, asked: Requests, old: Book | None) -> QueueBook:
    cast, rows = view.cast, asked.rows
    book, spacing = QueueBook(nowhere(cast.count), np.full(cast.count, -1)), np.zeros(cast.count)
    book.station.asked[rows], spacing[rows] = True, asked.values[:, 1]
    offers = []
    for at in kinds(asked.values[:, 0]):
        props = cast.groups[int(asked.values[at[0], 0])].props
        curves = np.array([x.thing for x in props if x.prop.line is not None])
        offers.append((curves, rows[at]))
        if isinstance(old, QueueBook):
            stays = rows[at][np.isin(old.curve[rows[at]], curves)]
            book.curve[stays] = old.curve[stays]
            book.station.number[stays] = old.station.number[stays]
    for curves, own in offers:
        if len(coming := own[book.curve[own] < 0]):
            _approach(view, book, curves, coming, spacing)
    for curve in np.unique(book.curve[book.curve >= 0]).tolist():
        line = _line(book, curve)
        book.station.number[line] = np.arange(len(line))
        _stand(view, book, curve, line, spacing[line].cumsum() - spacing[line[0]])
    return book


def _line(book: QueueBook, curve: int) -> Indices:
    rows = np.flatnonzero(book.curve == curve)
    result: Indices = rows[book.station.number[rows].argsort()]
    return result


def _approach(view: View, book: QueueBook, curves: Indices, rows: Indices, spacing: Floats) -> None:
    """Send each to the tail that promises most, and let the nearest to each tail join."""
    position, planar = view.things("position")[rows], is_planar(view.world.columns)[rows]
    lines, backs, gaps = [_line(book, curve) for curve in curves.tolist()], [], []
    for curve, line in zip(curves.tolist(), lines, strict=True):
        backs.append(spacing[line[1:]].sum() + spacing[rows] * bool(len(line)))
        tail = _back_along(_path(view, curve), backs[-1])[0]
        tail[:, 2] += view.world.columns[".foot"][rows]
        # On ground, height counts: the tail may be a storey up.
        level = planar & (view.world.columns["ground"][rows] < 0)
        gaps.append(v.length(v.flattened(tail - position, level)))
    waits = np.outer([len(line) for line in lines], _WAIT * spacing[rows])
    chosen = (np.array(gaps) + waits).argmin(axis=0)
    for at in np.unique(chosen).tolist():
        own = np.flatnonzero(chosen == at)
        _stand(view, book, curves[at], rows[own], backs[at][own])
        first = own[gaps[at][own].argmin()]
        if gaps[at][first] < _JOINING * spacing[rows[first]]:
            book.curve[rows[first]] = curves[at]
            book.station.number[rows[first]] = book.station.number[lines[at]].max(initial=-1) + 1


def _stand(view: View, book: QueueBook, curve: int, rows: Indices, back: Floats) -> None:
    position, heading = _back_along(_path(view, curve), back)
    book.station.position[rows] = position + v.scaled(v.UP, view.world.columns[".foot"][rows])
    book.station.heading[rows] = heading
    book.station.velocity[rows] = view.things("velocity")[curve]


def _path(view: View, curve: int) -> Path:
    return view.cast.props[curve - view.cast.count].path(view.index)


def _back_along(path: Path, back: Floats) -> tuple[Vectors, Vectors]:
    """From the curve's end. A queue that outgrows its curve goes straight on."""
    along = path.length * (1 - 1e-9) - back
    points, tangents = path.at(np.maximum(along, 0))
    return points + v.scaled(tangents, np.minimum(along, 0)), tangents
