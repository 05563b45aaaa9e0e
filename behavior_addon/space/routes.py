"""Find the way over floors. All who have one goal share one field, which covers every node.

So there is no route to be pushed off. Goals that are points share a field by the patch.
"""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import cached_property

import numpy as np

from . import vectors as v
from .arrays import Floats, Indices, Mask, Vectors
from .floors import Floors, step_costs
from .wavefronts import spread_from

_PATCH = 8  # cells along a side
_KEPT = 256 * 2**20  # bytes of fields
_STRIDES = 40  # after which a line of sight counts as blocked


class Routes:
    """Ways are unit vectors, and lengths are infinite where no way leads to the goal."""

    def __init__(self, floors: Floors) -> None:
        self.floors = floors
        self._steps = step_costs(floors)
        self._fields: OrderedDict[Hashable, Floats] = OrderedDict()

    def to_points(self, feet: Vectors, goals: Vectors) -> tuple[Vectors, Floats]:
        offset = (goals - feet) * (1.0, 1.0, 0.0)
        ways, lengths = v.unit(offset), v.length(offset)
        rows = np.flatnonzero(~self._in_sight(feet, goals, ways, lengths))
        nodes = self.floors.nodes_at(feet[rows])
        patches = self._patches.take(self._nearest_passable(goals[rows]))
        for patch in np.unique(patches).tolist():
            own = patches == patch
            field = self._field(patch, lambda x=patch: self._patches == x)  # type: ignore[misc]
            self._follow(field, nodes[own], rows[own], ways, lengths)
        return ways, lengths

    def to_area(
        self, key: Hashable, holds: Callable[[Vectors], Mask], feet: Vectors, straight: Vectors
    ) -> tuple[Vectors, Floats]:
        """`straight` is the offset to the area, for those who are in it or off the grid."""
        ways, lengths = v.unit(straight), v.length(straight)
        field = self._field(key, lambda: np.append(holds(self.floors.places[:-1]), False))
        self._follow(field, self.floors.nodes_at(feet), np.arange(len(feet)), ways, lengths)
        return ways, lengths

    def _follow(
        self, field: Floats, nodes: Indices, rows: Indices, ways: Vectors, lengths: Floats
    ) -> None:
        own = field.take(nodes)
        lengths[rows[np.isinf(own) & (nodes < len(field) - 1)]] = np.inf
        is_led = np.isfinite(own) & (own > 0)
        nodes, rows, own = nodes[is_led], rows[is_led], own[is_led]
        east, west, north, south = np.maximum(own - field.take(self.floors.links[:, nodes]), 0)
        x, y = np.where(east >= west, east, -west), np.where(north >= south, north, -south)
        ways[rows] = v.unit(v.stack(x, y, 0 * x).astype(float), ways[rows])
        lengths[rows] = np.maximum(lengths[rows], own / self.floors.costs.max())

    def _field(self, key: Hashable, goal: Callable[[], Mask]) -> Floats:
        """A second wave leads those who are pressed against a wall back out to the first."""
        if key not in self._fields:
            links, passable = self.floors.links, self.floors.passable
            seeds = np.where(goal() & passable, 0, np.inf)
            field = spread_from(links, np.where(passable, self._steps, np.inf), seeds)
            self._fields[key] = spread_from(links, np.where(passable, np.inf, self._steps), field)
            while len(self._fields) > max(_KEPT // field.nbytes, 1):
                self._fields.popitem(last=False)
        self._fields.move_to_end(key)
        return self._fields[key]

    @cached_property
    def _patches(self) -> Indices:
        """For each passable node, the first of those that it is linked to within its block."""
        floors = self.floors
        cells = np.floor((floors.places[:-1, :2] - floors.raster.corner) / floors.raster.cell)
        blocks = np.append((cells // _PATCH) @ (1, floors.raster.wide), -1)
        own: Indices = np.arange(len(blocks))
        joined = (blocks.take(floors.links) == blocks) & floors.passable.take(floors.links)
        links = np.where(joined & floors.passable, floors.links, own)
        while True:
            least: Indices = np.minimum(own, own.take(links).min(axis=0))
            if np.array_equal(least := least.take(least), own):
                return own
            own = least

    def _nearest_passable(self, goals: Vectors) -> Indices:
        """A goal may be in a wall or a prop, or off the grid."""
        floors, nodes = self.floors, self.floors.nodes_under(goals, clamped=True)
        ring = np.exp(2j * np.pi * np.arange(12) / 12)
        for cells in (1, 2, 3, 5, 8, 13, 21):
            if not len(lost := np.flatnonzero(~floors.passable.take(nodes))):
                break
            around = (
                goals[lost, None]
                + v.stack(ring.real, ring.imag, 0 * ring.real) * cells * floors.raster.cell
            )
            found = floors.nodes_under(around.reshape(-1, 3), clamped=True).reshape(len(lost), -1)
            nodes[lost] = found[np.arange(len(lost)), floors.clearance.take(found).argmax(axis=1)]
        return nodes

    @cached_property
    def _open(self) -> Floats:
        """How far one can go from each node and meet no wall, edge or change of cost."""
        floors, cell = self.floors, self.floors.raster.cell
        links = np.where(
            floors.links == len(floors.costs) - 1, np.arange(len(floors.costs)), floors.links
        )
        seeds = np.where(np.ptp(floors.costs.take(links), axis=0) > 0.01, 0, np.inf)
        seeds[floors.costs > 1.01], seeds[-1] = 0, np.inf
        steps = np.append(np.full(len(seeds) - 1, cell), np.inf)
        return np.minimum(
            floors.clearance, spread_from(floors.links, steps, seeds, floors.clearance.max())
        )

    def _in_sight(self, feet: Vectors, goals: Vectors, ways: Vectors, lengths: Floats) -> Mask:
        """Stride along each line, as far at a time as there is known to be room."""
        floors, raster, radius = self.floors, self.floors.raster, self.floors.walker.radius
        seen, rows = np.zeros(len(feet), bool), np.arange(len(feet))
        at, gone = np.array(feet, order="F"), np.zeros(len(feet))
        for _ in range(_STRIDES):
            nodes, left = floors.nodes_under(at), lengths[rows] - gone
            room = self._open.take(nodes).astype(float)
            outside = np.maximum(raster.corner - at[:, :2], at[:, :2] - raster.far).max(axis=1)
            room = np.where(outside > 0, outside + 8 * radius, room)
            at[:, 2] = np.where(
                nodes < len(self._open) - 1, floors.places[:, 2].take(nodes), at[:, 2]
            )
            ends = left <= np.maximum(room, 2 * radius)
            same = (
                floors.nodes_under(goals[rows[ends]]),
                floors.nodes_under(np.column_stack([goals[rows[ends], :2], at[ends, 2]])),
            )
            seen[rows[ends]] = same[0] == same[1]
            # Near either end, the walker or its goal may well be close to a wall.
            goes = ~ends & (room >= np.minimum(np.minimum(gone, left) / 2 + 1e-9, 1.5 * radius))
            if not goes.any():
                break
            stride = np.maximum(room - radius, raster.cell / 2)[goes]
            rows, gone = rows[goes], gone[goes] + stride
            at = at[goes] + v.scaled(ways[rows], stride)
        return seen
