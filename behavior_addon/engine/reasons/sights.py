"""What there is to draw: forces, cones, the states worth telling, and who responds to whom."""

from dataclasses import dataclass

import numpy as np

from ...space import vectors as v
from ...space.arrays import Indices, Vectors
from ...vocabulary.aspects import ACCELERATION, FORCE
from ..compiler import Program
from ..relations.meetings import SOURCE
from ..world import is_planar
from .replay import Testimony

FEW = 3  # names of states and relations, that can be taken in at a glance
_STEPS = 48


@dataclass(frozen=True)
class Pull:
    word: str
    share: Vectors  # (3,), no longer than 1
    is_refused: bool


@dataclass(frozen=True)
class Bond:
    """One relation's active pairs, as thing ids."""

    name: str
    sources: Indices
    responders: Indices


def pulls(testimony: Testimony) -> list[Pull]:
    """All to one scale."""
    row, columns, found = testimony.witness.row, testimony.moment.columns, []
    for aspect in (FORCE, ACCELERATION):
        asked, kept = testimony.asked.get(aspect, []), testimony.record.proposals.get(aspect, [])
        for at, each in enumerate(kept):
            own, whole = each.rows == row, asked[at] if at < len(asked) else each
            force = v.scaled(whole.value[own], whole.weight[own]).sum(axis=0)
            if force.any():
                found.append((each.word, force, not each.weight[own].any()))
    most = max((float(np.linalg.norm(force)) for _, force, _ in found), default=0)
    # Gentle steering is drawn shorter, but never so short that it cannot be read.
    full = np.clip(columns["max_acceleration"][row], most, 2 * most)
    return [Pull(word, force / max(full, v.TINY), is_refused) for word, force, is_refused in found]


def outline(testimony: Testimony, reach: float, angle: float) -> list[Vectors]:
    """Lines round a cone, from the actor's origin: level, and for a flier upright too."""
    row, columns = testimony.witness.row, testimony.record.world.columns
    ahead = columns["heading"][row]
    left = v.unit(np.cross((0, 0, 1), ahead)[None], np.array([[0.0, 1, 0]]))[0]
    sides = [left] if is_planar(columns)[row] else [left, np.cross(ahead, left)]
    turns = np.radians(angle) * np.linspace(-0.5, 0.5, _STEPS + 1)[:, None]
    arcs = [reach * (np.cos(turns) * ahead + np.sin(turns) * side) for side in sides]
    apex = np.zeros((int(angle < 360), 3))
    return [np.concatenate([apex, arc, apex]) for arc in arcs]


def telling(program: Program, names: tuple[str, ...]) -> tuple[str, ...]:
    """Of many states and relations, leave out each state that is the first of its choice."""
    if len(names) <= FEW:
        return names
    nodes = (x for machine in program.roll.machines for x in machine.chart.nodes)
    usual = {y.name for x in nodes for y in (x.children if x.parallel else x.children[:1])}
    return tuple(name for name in names if name not in usual)


def bonds(testimony: Testimony) -> list[Bond]:
    """Of all the actors."""
    found = []
    for run in testimony.company.relations.runs.values():
        if len(met := run.meetings.of(run.acting)):
            sources = met.values[SOURCE].data
            if (real := (sources >= 0) & (sources != met.responders)).any():
                found.append(Bond(run.relation.item.name, sources[real], met.responders[real]))
    return found
