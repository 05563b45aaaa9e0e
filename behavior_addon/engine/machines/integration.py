"""Donikian's integration function: one output, or one motion, from those of a state's children."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...space.arrays import Array, Floats, Mask
from ...vocabulary.aspects import DEPOSIT, SOUND, Aspect
from ...vocabulary.context import Maybe
from ..resolver import asking, summed
from ..selection import Selection

Marks = Mapping[Aspect, int]  # how many proposals there were for each aspect


def _shares(by: str, gives: Mask, values: Array, priorities: Floats) -> Floats:
    """How much of each child's value to take. Arrays are (children, actors, ...)."""
    if by in ("mean", "sum"):
        return np.asarray(gives / (np.maximum(gives.sum(axis=0), 1) if by == "mean" else 1))
    merit = priorities if by == "priority" else np.zeros(gives.shape)
    if by in ("min", "max"):
        size = np.linalg.norm(values, axis=2) if values.ndim == 3 else values.astype(float)
        merit = size if by == "max" else -size
    best = np.where(gives, merit, -np.inf).argmax(axis=0)
    return np.asarray(gives & (np.arange(len(gives))[:, None] == best), float)


def integrated(me: Selection, by: str, parts: Sequence[Maybe], priorities: Floats) -> Maybe:
    values = np.array([me.full(part.data) for part in parts])
    gives = np.array([me.full(np.ones(1, bool) if x.present is None else x.present) for x in parts])
    shares = _shares(by, gives, values, priorities)
    present = np.asarray(gives.any(axis=0))
    if by in ("mean", "sum"):
        return Maybe((values.T * shares.T).sum(axis=-1).T, present)
    return Maybe(values[shares.argmax(axis=0), np.arange(me.count)], present)


def reweigh(me: Selection, by: str, marks: Sequence[Marks], priorities: Floats) -> None:
    """Scale what each child proposed. `marks` were taken before each child, and after the last."""
    count = me.moment.count
    for aspect, proposals in me.moment.proposals.items():
        cuts = [mark.get(aspect, 0) for mark in marks]
        if cuts[0] == cuts[-1] or aspect in (DEPOSIT, SOUND):
            continue
        spans = [slice(*ends) for ends in pairwise(cuts)]
        width = proposals[cuts[0]].value.shape[1]
        totals = [summed(proposals[span], count) for span in spans]
        values = np.array([np.zeros((me.count, width)) if x is None else x[me.ids] for x in totals])
        gives = np.array([asking(proposals[span], count)[me.ids] for span in spans])
        for span, share in zip(spans, _shares(by, gives, values, priorities), strict=True):
            factor = np.zeros(count)
            factor[me.ids] = share
            proposals[span] = [
                replace(x, weight=x.weight * factor[x.rows]) for x in proposals[span]
            ]
