"""Settle rival proposals. Higher priority always wins; weights share within one priority."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..model.problems import Origin
from ..space import vectors as v
from ..space.arrays import Array, Floats, Indices, Mask, Vectors
from ..vocabulary.aspects import Aspect, Policy
from ..vocabulary.context import Maybe


@dataclass(frozen=True)
class Proposal:
    """What one line asks for some actors. A weight of 0 asks for nothing."""

    aspect: Aspect
    rows: Indices
    value: Array
    weight: Floats
    priority: Floats  # (1,) if the same for all rows
    origin: Origin
    word: str = ""


def blend(proposals: list[Proposal], count: int) -> Maybe | None:
    """The weighted mean of each actor's highest priority; None if nobody proposes anything."""
    if not proposals:
        return None
    result = np.zeros((count, proposals[0].value.shape[1]), order="F")
    settled = np.zeros(count, bool)
    for total, weight in _levels(proposals, count):
        wins = (weight > 0) & ~settled
        result += v.scaled(total, wins / np.maximum(weight, 1e-300))
        settled |= wins
    return Maybe(result, settled)


def summed(proposals: list[Proposal], count: int) -> Vectors | None:
    """The weighted sum, whatever the priorities; None if nobody proposes anything."""
    return _sum([(each, None) for each in proposals], count)[0] if proposals else None


def asking(proposals: list[Proposal], count: int) -> Mask:
    """The actors for which anything is proposed."""
    result = np.zeros(count, bool)
    for each in proposals:
        result[each.rows[each.weight > 0]] = True
    return result


def bearing(proposals: list[Proposal], count: int) -> Maybe | None:
    """Cohen's resultant, with priorities as weights. It is shorter than 1 only near a balance."""
    if not proposals:
        return None
    weighted = [
        replace(x, weight=x.weight * np.where(x.priority > 0, x.priority, 1)) for x in proposals
    ]
    least = np.full(count, np.inf)
    for each in weighted:
        asked = np.where(each.weight > 0, each.weight, np.inf)
        least[each.rows] = np.minimum(least[each.rows], asked)
    total, weight = _sum([(each, None) for each in weighted], count)
    return Maybe(v.limited(v.scaled(total, 1 / least), np.ones(count)), weight > 0)


def net_force(
    proposals: list[Proposal], policy: Array | None, budget: Floats, gain: Floats
) -> Vectors:
    """Each actor's steering force, within its budget, by its `combine` policy if any is given.

    `gain` is the share of a velocity error that a weight of 1 mends in one tick. Weights that
    add up to more than the whole error would overshoot and shake, so they are scaled back.
    """
    count = len(budget)
    budgeted = np.ones(1, bool) if policy is None else policy == Policy.BUDGET.value
    force, left = v.zeros(count), budget
    all_weight, settled = np.zeros(count), np.zeros(count, bool)
    for total, weight in _levels(proposals, count):
        size = v.length(total)
        share = 1 / np.maximum(weight * gain, 1)
        spent = np.minimum(size * share, left)
        left = left - spent
        factor = spent / np.maximum(size, v.TINY)
        if not budgeted.all():
            added, exclusive, blended = (policy == each.value for each in list(Policy)[1:])
            asks = (size > 1e-9) & ~settled
            mean = asks / np.maximum(weight, v.TINY)
            factor = np.select([added, exclusive, blended], [1.0, asks * share, mean], factor)
            settled |= asks
            all_weight += weight * added
        force += v.scaled(total, factor)
    if budgeted.all():
        return force
    return v.limited(v.scaled(force, 1 / np.maximum(all_weight * gain, 1)), budget)


def winners(proposals: list[Proposal], count: int) -> Indices:
    """For each actor, which proposal had the most say, or -1. Worked out only when asked."""
    winner = np.full(count, -1)
    top, most = np.full(count, -np.inf), np.zeros(count)
    for index, proposal in enumerate(proposals):
        rows, say = proposal.rows, proposal.weight
        if proposal.aspect.policy is Policy.BUDGET:
            say = say * v.length(proposal.value)
        priority = np.broadcast_to(proposal.priority, len(rows))
        wins = (say > 0) & ((priority > top[rows]) | (priority == top[rows]) & (say > most[rows]))
        winner[rows[wins]], top[rows[wins]], most[rows[wins]] = index, priority[wins], say[wins]
    return winner


def _levels(proposals: list[Proposal], count: int) -> Iterator[tuple[Array, Floats]]:
    """The weighted sum and total weight of each priority, from each actor's highest down."""
    if all(len(proposal.priority) == 1 for proposal in proposals):
        for level in sorted({float(proposal.priority[0]) for proposal in proposals}, reverse=True):
            yield _sum([(each, None) for each in proposals if each.priority[0] == level], count)
        return
    ceiling = np.full(count, np.inf)
    while True:
        top = np.full(count, -np.inf)
        for each in proposals:
            below = np.where(each.priority < ceiling[each.rows], each.priority, -np.inf)
            top[each.rows] = np.maximum(top[each.rows], below)
        if not np.isfinite(top).any():
            return
        yield _sum([(each, each.priority == top[each.rows]) for each in proposals], count)
        ceiling = top


def _sum(chosen: list[tuple[Proposal, Mask | None]], count: int) -> tuple[Array, Floats]:
    total = np.zeros((count, chosen[0][0].value.shape[1]), order="F")
    weights = np.zeros(count)
    for proposal, mask in chosen:
        rows = slice(None) if len(proposal.rows) == count else proposal.rows
        weight = proposal.weight if mask is None else proposal.weight * mask
        parts = (*v.scaled(proposal.value, weight).T, weight)
        for column, part in zip((*total.T, weights), parts, strict=True):
            column[rows] += part  # numpy picks from one column at a time far faster
    return total, weights
