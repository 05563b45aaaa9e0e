"""Find the way over floors. All who have one goal share one field, which covers every node.

So there is no route to be pushed off. Goals that are points share a field by the patch.
"""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property, partial

import numpy as np

from . import vectors as v
from .arrays import Array, Floats, Indices, Mask, Vectors
from .floors import MARGIN, Floors, step_costs
from .plan_view import upright
from .wavefronts import connected, spread_from

_PATCH = 8  # cells along a side
_KEPT = 256 * 2**20  # bytes of fields
_STRIDES = 40  # after which a line of sight counts as blocked
_GATES = 16  # on each side of the grid, for those who come from beyond it


class Routes:
    """Each answer is a unit vector and a cost, which is infinite where no way leads to the goal.

    With `or_near`, the way leads as near to the goal as each walker can get.
    """

    def __init__(self, floors: Floors) -> None:
        self.floors = floors
        self.dearest = float(floors.costs.max())  # the cost of a metre, at most
        self._steps = step_costs(floors)
        self._fields: OrderedDict[Hashable, Floats] = OrderedDict()

    def to_points(
        self, feet: Vectors, goals: Vectors, *, or_near: bool = False
    ) -> tuple[Vectors, Floats]:
        offset = (goals - feet) * (1.0, 1.0, 0.0)
        ways, costs = v.unit(offset), v.length(offset)
        rows = np.flatnonzero(~self._in_sight(feet, goals, ways, costs))
        for own, field in (self._near_points if or_near else self._at_points)(goals[rows]):
            at = rows[own]
            ways[at], costs[at] = self._follow(field, feet[at], offset[at], or_near=or_near)
        return ways, costs

    def to_area(
        self,
        key: Hashable,
        gaps: Callable[[], Floats],
        feet: Vectors,
        straight: Vectors,
        *,
        or_near: bool = False,
    ) -> tuple[Vectors, Floats]:
        """`straight` is each walker's offset to the area.

        `gaps` gives the area's distance from each node at which a way may end, and else infinity.
        """

        def seeds() -> Floats:
            return self._nearest_on_each_island(gaps()) if or_near else gaps() * self.floors.costs

        ways, costs = v.unit(straight), v.length(straight) * self.floors.costs[-1]
        if len(rows := np.flatnonzero(self._crosses_the_set(feet, straight))):
            field = self._field((key, or_near), seeds)
            ways[rows], costs[rows] = self._follow(
                field, feet[rows], straight[rows], or_near=or_near
            )
        return ways, costs

    def _at_points(self, goals: Vectors) -> Iterator[tuple[Mask, Floats]]:
        """Each field, and the goals that it leads to."""
        patches = self._patches.take(self._nearest_passable(goals))
        for patch in np.unique(patches).tolist():
            yield patches == patch, self._field(patch, partial(self._in_patch, patch))

    def _near_points(self, goals: Vectors) -> Iterator[tuple[Mask, Floats]]:
        grain = self.floors.raster.cell * _PATCH / 2
        rough = np.round(goals / grain) * grain
        for goal in np.unique(rough, axis=0):
            yield (rough == goal).all(axis=1), self._field(tuple(goal), partial(self._near, goal))

    def _in_patch(self, patch: int) -> Floats:
        return np.where(self._patches == patch, 0.0, np.inf)

    def _near(self, goal: Floats) -> Floats:
        return self._nearest_on_each_island(v.length(self.floors.places - goal))

    def _nearest_on_each_island(self, gaps: Floats) -> Floats:
        least = np.full(len(gaps), np.inf)
        np.minimum.at(least, self._islands, gaps)
        is_nearest = gaps < least.take(self._islands) + 1.5 * self.floors.raster.cell
        return np.where(is_nearest, 0.0, np.inf)

    def _follow(
        self, field: Floats, feet: Vectors, straight: Vectors, *, or_near: bool
    ) -> tuple[Vectors, Floats]:
        """Down a field, and straight on from its foot."""
        floors = self.floors
        nodes = floors.nodes_at(feet)
        costs = field.take(nodes).astype(float)
        with np.errstate(invalid="ignore"):
            east, west, north, south = np.maximum(costs - field.take(floors.links[:, nodes]), 0)
        x, y = np.where(east >= west, east, -west), np.where(north >= south, north, -south)
        # From the nearest place they go on up to whatever is in the way, and are not led back.
        foot = or_near * 6 * (floors.walker.radius + floors.raster.cell) * floors.costs.take(nodes)
        falls = v.where(np.isfinite(costs) & (costs > foot), v.stack(x, y, 0 * x), 0 * feet)
        if len(beyond := np.flatnonzero(~floors.raster.cells_of(feet)[1])):
            falls[beyond], costs[beyond] = self._way_in(field, feet[beyond])
        return v.unit(falls, v.unit(straight)), costs

    def _way_in(self, field: Floats, feet: Vectors) -> tuple[Vectors, Floats]:
        """From beyond the grid: the offset to the best place on a side that faces the walker."""
        floors, raster = self.floors, self.floors.raster
        rim, each = raster.rim(_GATES), np.arange(len(feet))

        def through(cells: Indices) -> tuple[Array, Floats]:
            gates = (raster.centres(cells.ravel()) @ (1, 1j)).reshape(cells.shape)
            offsets = gates - (feet[:, :2] @ (1, 1j))[:, None]
            onward = field.take(floors.storeys[:, cells]).min(axis=0)
            return offsets, np.abs(offsets) * floors.costs[-1] + onward

        faces = np.hstack([feet[:, :2] < raster.corner, feet[:, :2] >= raster.far])
        rough = np.where(faces.repeat(_GATES, axis=1), through(rim.reshape(1, -1))[1], np.inf)
        side, gate = np.divmod(rough.argmin(axis=1), _GATES)
        # Then between the gates on either hand of the best, or all would funnel through a few.
        first, last = (rim[side, np.clip(gate + x, 0, _GATES - 1), None] for x in (-1, 1))
        stride = np.where(side % 2 == 0, raster.wide, 1)[:, None]
        steps = np.rint((last - first) // stride * np.linspace(0, 1, 2 * _GATES)).astype(np.intp)
        offsets, costs = through(first + steps * stride)
        best = each, costs.argmin(axis=1)
        return upright(offsets[best]), costs[best]

    def _crosses_the_set(self, feet: Vectors, offsets: Vectors) -> Mask:
        """Whether each line goes further into the grid than its empty margin."""
        raster, empty = self.floors.raster, (MARGIN - 2) * self.floors.walker.radius
        steps = np.where(offsets[:, :2] == 0, v.TINY, offsets[:, :2])
        a, b = ((x - feet[:, :2]) / steps for x in (raster.corner + empty, raster.far - empty))
        enter, leave = np.minimum(a, b).max(axis=1), np.maximum(a, b).min(axis=1)
        result: Mask = np.maximum(enter, 0) <= np.minimum(leave, 1)
        return result

    def _field(self, key: Hashable, seeds: Callable[[], Floats]) -> Floats:
        """A second wave leads those who are pressed against a wall back out to the first."""
        if key not in self._fields:
            links, passable = self.floors.links, self.floors.passable
            start = np.where(passable, seeds(), np.inf)
            field = spread_from(links, np.where(passable, self._steps, np.inf), start)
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
        return connected(floors.links, self._walkable & (blocks.take(floors.links) == blocks))

    @cached_property
    def _islands(self) -> Indices:
        """For each passable node, the first of all those that it can reach."""
        return connected(self.floors.links, self._walkable)

    @property
    def _walkable(self) -> Mask:
        """By link."""
        return self.floors.passable & self.floors.passable.take(self.floors.links)

    def _nearest_passable(self, goals: Vectors) -> Indices:
        """A goal may be in a wall or a prop, or off the grid."""
        floors, nodes = self.floors, self.floors.nodes_under(goals, clamped=True)
        ring = upright(np.exp(2j * np.pi * np.arange(12) / 12)) * floors.raster.cell
        for cells in (1, 2, 3, 5, 8, 13, 21):
            if not len(lost := np.flatnonzero(~floors.passable.take(nodes))):
                break
            around = goals[lost, None] + cells * ring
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
            room = np.where(outside > 0, outside + MARGIN * radius, room)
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
