"""What actors have deposited, and how it fades and spreads from tick to tick.

Fields add up, so each `deposit` line keeps a layer of its own, with its own rates.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..model.document import Document
from ..model.expressions import Call, Text
from ..model.problems import BehaviorError, Origin, Problem, suggest
from ..space import vectors as v
from ..space.arrays import Array, Floats, Indices, Vectors, spread
from ..space.grids import Grid
from .resolver import Proposal

MAX_CELLS = 2_000_000  # in one layer
MAX_SPREAD = 8  # grains in the first second; the work grows with its square
_MAX_DROPS = 64  # along one actor's way in one tick
_FAINT = 1e-4  # of the most that one actor has laid in a tick; a cell with less is dropped
_MEDIA = (  # the action, the words that sense what it makes, and the parameter that names that
    ("deposit", ("field_level", "field_gradient", "smell"), "field"),
    ("emit_sound", ("sound",), "name"),
)


class LayerKey(NamedTuple):
    field: int
    site: int
    axes: int


@dataclass(frozen=True)
class Layer:
    grid: Grid
    origin: Origin
    half_life: float = 0.0
    spread: float = 0.0
    faint: float = 0.0


@dataclass(frozen=True)
class Ways:
    """Where each actor went in a tick, and how long that took on its own clock."""

    start: Vectors
    end: Vectors
    seconds: Floats


Layers = Mapping[LayerKey, Layer]


def advanced(layers: Layers, deposits: list[Proposal], ways: Ways, dt: float) -> Layers:
    """One tick later. Deposits are made half way through it, which is their mean age."""
    laid, result = _by_layer(deposits), {}
    for key in sorted({*layers, *laid}):
        layer = layers.get(key)
        if key in laid:
            origin, rows, values = laid[key]
            rate, half_life, reach, grain = values.T
            layer = layer or Layer(Grid(float(grain.mean()), key.axes), origin)
            amounts = rate * ways.seconds[rows]
            faint = max(layer.faint, _FAINT * float(amounts.max()))
            layer = Layer(layer.grid, origin, float(half_life.mean()), float(reach.mean()), faint)
            _refuse_too_much_work(layer)
            layer = _aged(layer, dt / 2)
            drops = _drops(ways.start[rows], ways.end[rows], amounts, layer.grid.grain)
            layer = _aged(replace(layer, grid=layer.grid.added(*drops)), dt / 2)
        else:
            _refuse_too_much_work(layers[key])
            layer = _aged(layers[key], dt)
        if len(layer.grid.keys):
            result[key] = layer
    return result


def _by_layer(deposits: list[Proposal]) -> dict[LayerKey, tuple[Origin, Indices, Floats]]:
    """Who lays something in each layer, with their rate, half-life, spread and grain."""
    found: defaultdict[LayerKey, list[tuple[Origin, Indices, Array]]] = defaultdict(list)
    for each in deposits:
        keys, values = each.value[:, :3], each.value[:, 3:].copy()
        values[:, 0] *= each.weight
        left = values[:, 0] > 0
        while left.any():
            key = keys[left.argmax()]
            mask = left & (keys == key).all(axis=1)
            found[LayerKey(*map(int, key))].append((each.origin, each.rows[mask], values[mask]))
            left &= ~mask
    return {
        key: (parts[0][0], np.concatenate([x[1] for x in parts]), np.vstack([x[2] for x in parts]))
        for key, parts in found.items()
    }


def _drops(start: Vectors, end: Vectors, amounts: Floats, grain: float) -> tuple[Vectors, Floats]:
    """Points half a cell apart or less, so that a fast actor leaves a line and not dots."""
    counts = np.clip(np.ceil(2 * v.length(end - start) / grain), 1, _MAX_DROPS).astype(np.intp)
    owner = np.repeat(np.arange(len(counts)), counts)
    share = (spread(np.zeros_like(counts), counts) + 0.5) / counts[owner]
    return start[owner] + v.scaled((end - start)[owner], share), (amounts / counts)[owner]


def _aged(layer: Layer, seconds: float) -> Layer:
    left = math.pow(0.5, seconds / layer.half_life) if layer.half_life else 0.0
    grid = layer.grid.blurred(layer.spread**2 * seconds)
    return replace(layer, grid=grid.faded(left, layer.faint))


def _refuse_too_much_work(layer: Layer) -> None:
    if layer.spread > MAX_SPREAD * layer.grid.grain:
        raise BehaviorError(
            layer.origin,
            f"A deposit spreads by at most {MAX_SPREAD} times its grain. Lower 'spread', or give "
            f"grain={layer.spread / 2:.2g} m.",
        )
    if len(layer.grid.keys) > MAX_CELLS:
        raise BehaviorError(
            layer.origin,
            f"This deposit covers over {MAX_CELLS:,} cells. Raise its 'grain', or lower its "
            "'half_life' or 'spread'.",
        )


def unlaid(documents: Sequence[Document]) -> Iterator[Problem]:
    """A warning for each field or sound that is sensed and never made."""
    calls = [(at, x) for each in documents for at, x in each.expressions() if isinstance(x, Call)]
    for action, sensors, keyword in _MEDIA:
        uses = [
            (origin, call.name, name)
            for origin, call in calls
            if call.name in (action, *sensors)
            for name in (*call.arguments[:1], *(x for key, x in call.keywords if key == keyword))
        ]
        made = [name for _, word, name in uses if word == action]
        known = [name.value for name in made if isinstance(name, Text)]
        if len(known) < len(made):  # a name that is computed could be any
            continue
        verb = "deposits" if action == "deposit" else "emits"
        for at, name in dict.fromkeys((at, x.value) for at, _, x in uses if isinstance(x, Text)):
            if name and name not in known:
                mend = suggest(name, known, f'Add: {action}("{name}")')
                yield Problem(at, f"Nothing {verb} '{name}', so its level is 0. {mend}", "warning")
