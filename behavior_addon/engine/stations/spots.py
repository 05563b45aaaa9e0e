"""Hand out spots: those who still ask keep theirs, and the rest share what is free."""

import numpy as np

from ...space import chance, matching
from ...space import vectors as v
from ...space.arrays import Floats, Indices, Vectors
from ...space.formations import to_world
from ...vocabulary.spots import PICKS
from ..world import View
from .books import Book, Requests, SpotBook, kinds, nowhere
from .catalogue import Spots

_SPACINGS = 8


def settle(view: View, asked: Requests, old: Book | None) -> SpotBook:
    count, rows = view.cast.count, asked.rows
    group, spacing, vertices, pick, number, turn = asked.values.T
    code, room, priority = np.full(count, -1.0), np.zeros(count), np.zeros(count)
    book = SpotBook(nowhere(count), code, room, priority, v.zeros(count), v.zeros(count))
    book.station.asked[rows], book.priority[rows] = True, asked.priority
    # Where each actor has a spacing of its own, the widest stands for all.
    alike = spacing * (len(np.unique(spacing)) <= _SPACINGS)
    offers = [
        (offered(view, int(group[at[0]]), spacing[at].max(), vertices=bool(vertices[at[0]])), at)
        for at in kinds(group, vertices, alike)
    ]
    if isinstance(old, SpotBook):
        for spots, at in offers:
            _keep(book, old, spots, rows[at], number[at])
    # Whoever has the least choice goes first.
    for spots, at in offers:
        named = at[(number[at] >= 0) & (number[at] < len(spots.code))]
        _give_named(book, spots, rows[named], number[named].astype(np.intp))
    for spots, at in sorted(offers, key=lambda offer: len(offer[0].code)):
        left = at[(number[at] < 0) & (book.code[rows[at]] < 0)]
        for some in (left[x] for x in kinds(pick[left])):
            _give_any(view, book, spots, rows[some], PICKS[int(pick[some[0]])])
    holds = book.code[rows] >= 0
    _locate(view, book, rows[holds], np.radians(turn[holds]))
    return book


def offered(view: View, group: int, spacing: float, *, vertices: bool) -> Spots:
    props = view.cast.groups[group].props
    return view.cast.catalogue.spots(props, float(spacing), vertices=vertices)


def free(book: Book | None, spots: Spots) -> Indices:
    if not isinstance(book, SpotBook):
        return np.arange(len(spots.code))
    held = book.code >= 0
    return np.flatnonzero(spots.overlapped(book.code[held], book.room[held]) == 0)


def _keep(book: SpotBook, old: SpotBook, spots: Spots, rows: Indices, number: Floats) -> None:
    found = spots.find(old.code[rows])
    keeps = (found >= 0) & ((number < 0) | (number == found))
    own = rows[keeps]
    for name in ("code", "room", "point", "facing"):
        getattr(book, name)[own] = getattr(old, name)[own]
    book.station.number[own] = found[keeps]


def _give(book: SpotBook, spots: Spots, rows: Indices, chosen: Indices) -> None:
    held = np.flatnonzero(book.code >= 0)
    ousted = held[spots.overlap(chosen, book.code[held], book.room[held])]
    book.code[ousted] = book.station.number[ousted] = -1
    for name in ("code", "room", "point", "facing"):
        getattr(book, name)[rows] = getattr(spots, name)[chosen]
    book.station.number[rows] = chosen


def _defended(book: SpotBook, spots: Spots) -> Floats:
    """The highest priority that holds any of each spot, or minus infinity."""
    result, held = np.full(len(spots.code), -np.inf), np.flatnonzero(book.code >= 0)
    order, reach = spots.code.argsort(), spots.room * (0.5 - 1e-3)
    first = (spots.code + reach)[order].searchsorted(book.code[held] - book.room[held] / 2)
    last = (spots.code - reach)[order].searchsorted(book.code[held] + book.room[held] / 2)
    counts = np.maximum(last - first, 0)
    covered = first.repeat(counts) + matching.ranks(held.repeat(counts))
    np.maximum.at(result, order[covered], book.priority[held].repeat(counts))
    return result


def _give_named(book: SpotBook, spots: Spots, rows: Indices, wanted: Indices) -> None:
    if (book.code[rows] >= 0).all():
        return
    may = (book.code[rows] < 0) & (book.priority[rows] > _defended(book, spots)[wanted])
    rows, wanted = rows[may], wanted[may]
    order = np.lexsort((-book.priority[rows], wanted))
    won = order[matching.firsts(wanted[order])]
    _give(book, spots, rows[won], wanted[won])


def _give_any(view: View, book: SpotBook, spots: Spots, rows: Indices, pick: str) -> None:
    defended, priority = _defended(book, spots), book.priority
    if priority[rows].max() <= defended.min():
        return
    catalogue, position = view.cast.catalogue, view.things("position")
    places = catalogue.placed(spots.code, spots.point, spots.facing, view.index)[0]
    vacant = np.flatnonzero(defended == -np.inf)
    middle = places[vacant if len(vacant) else slice(None)].mean(axis=0)
    rows = rows[np.lexsort((v.length(position[rows] - middle), -priority[rows]))]
    served, surplus = rows[: len(vacant)], rows[len(vacant) :]
    if len(served):
        if pick == "nearest":
            vacant = vacant[
                matching.nearest_each(position[served], priority[served], places[vacant])
            ]
        elif pick == "random":
            key = chance.combine(view.cast.keys[served[:1]], view.world.tick)
            vacant = vacant[chance.uniform(key.repeat(len(vacant)), vacant).argsort()]
        _give(book, spots, served, vacant[: len(served)])
    if len(surplus):
        held = np.flatnonzero(defended > -np.inf)
        gaps = v.length(places[held] - position[surplus[0]])
        weakest = held[np.lexsort((gaps, defended[held]))][: len(surplus)]
        surplus = surplus[: len(weakest)]
        wins = priority[surplus] > defended[weakest]
        _give(book, spots, surplus[wins], weakest[wins])


def _locate(view: View, book: SpotBook, rows: Indices, turn: Floats) -> None:
    """A spot's velocity takes it exactly to where it will be when the next tick ends."""
    timing, station = view.cast.shot.timing, book.station
    own = book.code[rows], book.point[rows], book.facing[rows]
    now = view.cast.catalogue.placed(*own, view.index)[0]
    then, facing = view.cast.catalogue.placed(*own, view.index + timing.frames_per_tick)
    level: Vectors = v.unit(facing * (1, 1, 0), view.world.columns["heading"][rows])
    station.position[rows] = now + v.scaled(v.UP, view.world.columns[".foot"][rows])
    station.velocity[rows] = (then - now) / timing.dt
    station.heading[rows] = to_world(v.stack(np.cos(turn), np.sin(turn), 0 * turn), level)
