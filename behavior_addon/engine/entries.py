"""Bring in the actors that wait off stage, at their rate and where there is room.

A pool is the kin that share an entrance. One that is eliminated goes back to its pool, so a
fixed number of objects makes an endless stream.
"""

from dataclasses import replace

import numpy as np

from ..model.statements import PAIR, WORLD
from ..space import chance
from ..space import vectors as v
from ..space.arrays import Array, Indices, Mask, Vectors
from ..space.neighbours import pairs_between, pairs_within
from ..space.regions import Region, drawn_inside
from ..vocabulary.attributes import ENTRANCE
from ..vocabulary.context import Maybe
from .birth import CREDIT, ENTRIES, starting_tables, with_newborn
from .compiler import Program
from .moment import Birth
from .stations.books import kinds
from .tasks import Table, written
from .world import View, World, is_planar

_ATTEMPTS = 8
_ROOM = 1.25  # of two summed radii


def with_entrants(program: Program, world: World, old: World) -> World:
    columns, cast = world.columns, program.cast
    if CREDIT not in columns:
        return world
    credit, view = columns[CREDIT].copy(), View(cast, world)
    waits = ~columns[".present"] & ~old.columns[".present"]
    waits &= (columns["entry_limit"] < 1) | (columns[ENTRIES] < columns["entry_limit"])
    pooled = np.flatnonzero((columns[ENTRANCE] >= 0) & ~cast.created)
    rows, points, headings = np.zeros(0, np.intp), v.zeros(0), v.zeros(0)
    for pool in (pooled[at] for at in kinds(columns[ENTRANCE][pooled], columns[".kin"][pooled])):
        rate = max(float(columns["entry_rate"][pool].mean()), 0) * cast.shot.timing.dt
        size = int(np.clip(np.round(columns["entry_group"][pool].max()), 1, len(pool)))
        # Little is saved up, so that an entrance that was blocked lets in no rush.
        due = min(credit[pool].min() + rate, rate + 2 * size)
        parties = _next_in(view, pool[waits[pool]], size, due) if rate else np.zeros((0, 1), int)
        regions = view.group(int(columns[ENTRANCE][pool[0]])).regions
        if len(parties) and regions:
            new, at, facing = _placed(view, regions, parties, rows, points)
            rows, points = np.append(rows, new), np.concatenate([points, at])
            headings, due = np.concatenate([headings, facing]), due - len(new)
        credit[pool] = due
    world = replace(world, columns={**columns, CREDIT: credit})
    return _entered(program, world, rows, points, headings) if len(rows) else world


def _next_in(view: View, waiting: Indices, size: int, due: float) -> Indices:
    """(parties, size): those who have been in least, and longest ago. Their gaps are uneven."""
    columns = view.world.columns
    waiting = waiting[np.lexsort((columns[".born"][waiting], columns[ENTRIES][waiting]))]
    parties = waiting[: len(waiting) // size * size].reshape(-1, size)
    late = chance.uniform(view.cast.keys[parties[:, 0]], columns[ENTRIES][parties[:, 0]] + 7)
    result: Indices = parties[(np.arange(len(parties)) + late) * size <= due]
    return result


def _placed(
    view: View, regions: tuple[Region, ...], parties: Indices, others: Indices, taken: Vectors
) -> tuple[Indices, Vectors, Vectors]:
    """Those for whom there is room, where, and facing the entrance's front."""
    columns, (count, size) = view.world.columns, parties.shape
    keys = chance.combine(view.cast.keys[parties[:, 0]], view.world.tick).repeat(_ATTEMPTS)
    keys = chance.combine(keys, np.tile(np.arange(_ATTEMPTS), count))
    rows = parties.repeat(_ATTEMPTS, axis=0).ravel()  # by party, attempt and member
    radius = columns["radius"][rows]
    angle = 2 * np.pi * (chance.uniform(keys, 9)[:, None] + np.arange(size) / size).ravel()
    ring = _ROOM * columns["radius"][parties].max() / np.sin(np.pi / size) if size > 1 else 0
    points = drawn_inside(regions, keys)[0].repeat(size, axis=0)
    points += ring * v.stack(np.cos(angle), np.sin(angle), 0 * angle)
    inside = np.array([region.holds(points) for region in regions])
    facing = np.array([-region.rotation[:, 1] for region in regions])[inside.argmax(axis=0)]
    points = _standing(view, rows, points)

    present = np.flatnonzero(columns[".present"])
    theirs = np.concatenate([columns[".position"][present], taken])
    fits = inside.any(axis=0) & ~_crowded(view, rows, points, np.append(present, others), theirs)
    fits = np.asarray(fits.reshape(count, _ATTEMPTS, size).all(axis=2))
    able = np.flatnonzero(fits.any(axis=1))
    chosen = (
        ((able * _ATTEMPTS + fits[able].argmax(axis=1)) * size)[:, None] + np.arange(size)
    ).ravel()
    if len(able) > 1:
        near = pairs_within(points[chosen], 2 * _ROOM * float(radius.max()) + 1e-9)
        first, second = near.first // size, near.second // size
        later = np.maximum(first, second)[first != second]
        chosen = np.delete(chosen.reshape(-1, size), later, axis=0).ravel()
    return rows[chosen], points[chosen], facing[chosen]


def _standing(view: View, rows: Indices, points: Vectors) -> Vectors:
    """A walker comes in on its ground, or without any at the height that it had."""
    columns = view.world.columns
    height = np.where(is_planar(columns)[rows], columns["position"][rows, 2], points[:, 2])
    for at in (at for at in kinds(columns["ground"][rows]) if columns["ground"][rows[at[0]]] >= 0):
        floor = view.group(int(columns["ground"][rows[at[0]]])).surface
        hits = floor.ground(points[at], columns["step_height"][rows[at]])
        height[at] = (
            np.where(hits.found, hits.point[:, 2], points[at, 2]) + columns[".foot"][rows[at]]
        )
    return v.stack(points[:, 0], points[:, 1], height)


def _crowded(view: View, rows: Indices, points: Vectors, others: Indices, theirs: Vectors) -> Mask:
    columns, result = view.world.columns, np.zeros(len(rows), bool)
    if len(others):
        radius, size = columns["radius"], columns["size"]
        reach = _ROOM * (radius[rows].max() + radius[others].max()) + size[rows].max()
        near = pairs_between(points, theirs, float(reach) + 1e-9, exact=True)
        own, other = rows[near.first], others[near.second]
        gap = v.length(v.flattened(near.offset, is_planar(columns)[own]))
        result[near.first[gap < _ROOM * (radius[own] + radius[other])]] = True
    return result


def _entered(program: Program, world: World, rows: Indices, at: Vectors, facing: Vectors) -> World:
    """They start afresh: first values, clocks, threads, machines, relations and signals."""
    columns, order = dict(world.columns), rows.argsort()
    rows, at, facing = rows[order], at[order], facing[order]
    columns[ENTRIES] = written(columns[ENTRIES], rows, columns[ENTRIES][rows] + 1)
    for name in (x for x in (".clock", ".swing", ".blend left") if x in columns):
        columns[name] = written(columns[name], rows, np.zeros(len(rows)))
    for given in ("radius", "color"):  # which start from the object, and not from a default
        own = program.cast.column(given, columns[given][:0])
        columns[given] = written(columns[given], rows, own[rows])
    shared = {x.index for x in program.roll.handles if x.owner in (WORLD, PAIR)}
    tables = tuple(
        table if index in shared else _restarted(table, first, rows)
        for index, (table, first) in enumerate(
            zip(world.tables, starting_tables(program), strict=True)
        )
    )
    world = replace(world, columns=columns, tables=tables)
    birth = Birth(rows, np.full(len(rows), -1), {"position": Maybe(at)}, facing)
    return with_newborn(program, world, [birth], world)


def _restarted(table: Table, first: Table, rows: Indices) -> Table:
    def reset(column: Array, start: Array | None) -> Array:
        result = column.copy(order="F")
        result[rows] = 0 if start is None else start[rows]
        return result

    variables = {}
    for key, (data, present) in table.variables.items():
        start = first.variables[key].data if key in first.variables else None
        if start is None and present is None:
            present = np.ones(len(data), bool)
        variables[key] = Maybe(
            reset(data, start), None if present is None else reset(present, None)
        )
    return replace(table, counter=reset(table.counter, first.counter), variables=variables)
