"""The sparse tables of pair threads, and the order in which pairs that share an actor go."""

from collections.abc import Iterator

import numpy as np

from ...space import chance
from ...space.arrays import Array, Indices, Mask
from ..cast import Cast
from ..moment import Moment
from ..tasks import FIRST_SYNC, Table


def code_of(cast: Cast, first: Indices, second: Indices) -> Indices:
    """One number for two things, whichever is named first."""
    things = cast.count + len(cast.props)
    result: Indices = np.minimum(first, second) * things + np.maximum(first, second)
    return result


def lot_of(moment: Moment, first: Indices, second: Indices) -> Array:
    """A seeded hash that settles ties. It is new on each tick, so that no pair always loses."""
    keys = moment.view.cast.thing_keys
    return chance.combine(keys[first] ^ keys[second], moment.view.world.tick)


def leaders(first: Indices, second: Indices, actors: int) -> Mask:
    """Of pairs given best first, those that are the best at both ends.

    A prop is only ever read, so any number of pairs can have it at once.
    """
    ends = np.column_stack([first, second]).ravel()
    best = np.zeros(len(ends), bool)
    best[np.unique(ends, return_index=True)[1]] = True
    result: Mask = best[::2] & (best[1::2] | (second >= actors))
    return result


def turns(moment: Moment, first: Indices, second: Indices) -> Iterator[Indices]:
    """Positions in these arrays, ascending, in batches that share no actor."""
    left = np.argsort(lot_of(moment, first, second), kind="stable")
    while len(left):
        leading = leaders(first[left], second[left], moment.count)
        yield np.sort(left[leading])
        left = left[~leading]


def once_each(first: Indices, second: Indices, group: Indices, firsts: Mask) -> Mask:
    """Where either actor could be the pair's first, the one in the lower row is."""
    could_swap = np.isin(first, group) & firsts[np.minimum(second, len(firsts) - 1)]
    result: Mask = ~(could_swap & (second < first))
    return result


def with_rows(
    cast: Cast, table: Table, first: Indices, second: Indices, kept: Mask
) -> Table | None:
    """The table with these pairs and its `kept` rows; None if that is the table as it is."""
    assert table.ends is not None
    things = cast.count + len(cast.props)
    old = table.ends[0] * things + table.ends[1]
    codes = np.union1d(old[kept], first * things + second)
    if np.array_equal(codes, old):
        return None
    sources = np.where(np.isin(codes, old), old.searchsorted(codes), -1)
    return table.rearranged(sources, (codes // things, codes % things))


def under_way(table: Table) -> Mask:
    """The rows that are away from their first sync, and so outlast their range."""
    if FIRST_SYNC not in table.variables:
        return np.zeros(len(table.counter), bool)
    result: Mask = (table.counter > 0) & (table.counter != table.variables[FIRST_SYNC].data)
    return result
