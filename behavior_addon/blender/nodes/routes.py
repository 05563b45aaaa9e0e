"""Where arrows run, given where the nodes are. All is in a tree's own units, with y upwards.

Between nodes that stand one above the other, an arrow leaves to the left through its label and
takes a lane that is clear of all nodes. Between nodes side by side, it goes straight across.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .arrows import Arrow

Point = tuple[float, float]
_LANE, _ROW, _FIRST_ROW, _ROOM, _CLEAR = 16, 23, 11, 92, 52


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class Route:
    arrow: Arrow
    paths: list[list[Point]]  # each ends in a head
    label_at: Point  # the middle of its right end, on the line


def _is_beside(a: Box, b: Box) -> bool:
    return (a.right < b.left or b.right < a.left) and abs(a.top - b.top) < min(
        abs(a.left - b.left) / 2, 300
    )


def routes(
    arrows: Sequence[Arrow], boxes: Mapping[str, Box], measure: Callable[[str], float]
) -> list[Route]:
    arrows = [
        x for x in arrows if all(name in boxes for name in filter(None, (x.source, *x.targets)))
    ]
    across = [
        x
        for x in arrows
        if x.source and len(x.targets) == 1 and _is_beside(boxes[x.source], boxes[x.targets[0]])
    ]
    return _straight(across, boxes, measure) + _in_lanes(
        [x for x in arrows if x not in across], boxes, measure
    )


def _straight(
    arrows: list[Arrow], boxes: Mapping[str, Box], measure: Callable[[str], float]
) -> list[Route]:
    """Over the tops of the two, since the room between them is for their own nodes."""
    found: list[Route] = []
    for arrow in sorted(arrows, key=lambda x: abs(boxes[x.source].left - boxes[x.targets[0]].left)):
        start, end = boxes[arrow.source], boxes[arrow.targets[0]]
        low, high = min(start.left, end.left), max(start.right, end.right)
        under = [
            x.paths[0][1][1]
            for x in found
            if _overlap(x.paths[0][1][0], x.paths[0][2][0], low, high)
        ]
        level = max(start.top + 20, end.top + 20, *under) + _ROW
        inset = 14 + 12 * len(under)
        a, b = (
            (start.right - inset, end.left + inset)
            if start.left < end.left
            else (start.left + inset, end.right - inset)
        )
        path = [(a, start.top), (a, level), (b, level), (b, end.top)]
        found.append(Route(arrow, [path], ((a + b + measure(arrow.label)) / 2, level)))
    return found


def _overlap(a: float, b: float, low: float, high: float) -> bool:
    return min(a, b) <= high and low <= max(a, b)


def _in_lanes(
    arrows: list[Arrow], boxes: Mapping[str, Box], measure: Callable[[str], float]
) -> list[Route]:
    rows: defaultdict[str, dict[object, None]] = defaultdict(dict)
    for arrow in (each for each in arrows if each.source):  # those of a kind arrive together
        for target in arrow.targets:
            rows[target][arrow.kind] = None
    for arrow in arrows:
        for name in [arrow.source] if arrow.source else arrow.targets:
            rows[name][arrow] = None

    def level(name: str, key: object) -> float:
        step = max(min(_ROW, _ROOM / max(len(rows[name]) - 1, 1)), 19)
        return boxes[name].top - _FIRST_ROW - step * list(rows[name]).index(key)

    def edge(name: str) -> float:
        """Of the labels beside a node."""
        widths = [measure(x.label) for x in rows[name] if isinstance(x, Arrow)]
        return boxes[name].left - _CLEAR - max(widths, default=0)

    def span(arrow: Arrow) -> tuple[float, float]:
        levels = [level(arrow.source, arrow), *(level(x, arrow.kind) for x in arrow.targets)]
        return min(levels), max(levels)

    found, taken = [], list[tuple[float, float, float]]()
    for arrow in (each for each in arrows if not (each.source and each.targets)):
        for name in [arrow.source] if arrow.source else arrow.targets:
            x, y = boxes[name].left, level(name, arrow)
            path = [(x, y), (x - _CLEAR - measure(arrow.label) + 8, y)]
            found.append(Route(arrow, [path if arrow.source else path[::-1]], (x - 18, y)))
    whole = [each for each in arrows if each.source and each.targets]
    for arrow in sorted(whole, key=lambda x: span(x)[1] - span(x)[0]):
        (low, high), ends = span(arrow), (arrow.source, *arrow.targets)
        passed = [name for name, box in boxes.items() if _overlap(box.top, box.bottom, low, high)]
        lane = min(edge(name) for name in ends)
        # Nodes further off, such as another column, are not in the way.
        for name in sorted(passed, key=lambda name: -boxes[name].right):
            if boxes[name].right + _LANE > lane and edge(name) < lane:
                lane = edge(name)
        for x, a, b in sorted(taken, reverse=True):
            if _overlap(a, b, low, high) and abs(x - lane) < _LANE:
                lane = x - _LANE
        taken.append((lane, low, high))
        x, y = boxes[arrow.source].left, level(arrow.source, arrow)
        paths = [
            [
                (x, y),
                (lane, y),
                (lane, level(name, arrow.kind)),
                (boxes[name].left, level(name, arrow.kind)),
            ]
            for name in arrow.targets
        ]
        found.append(Route(arrow, paths, (x - 18, y)))
    return found
