"""Where arrows run, given where the nodes are. All is in a tree's own units, with y upwards.

Between nodes that stand one above the other, an arrow leaves to the left through its label and
takes a lane that is clear of all nodes. Between nodes side by side, it goes over their tops.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .arrows import Arrow

Point = tuple[float, float]
_LANE, _ROW, _FIRST_ROW, _ROOM, _CLEAR = 16, 23, 11, 92, 52
_MARKS = 20  # the room above a node for its signs, which start from its left
_BESIDE = 300  # the most that the tops in one row differ by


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
        abs(a.left - b.left) / 2, _BESIDE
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
    found = _straight(across, boxes, measure)
    hemmed = [x for x in arrows if _is_hemmed_in(x, boxes, measure)]
    found += _upwards(hemmed, boxes, measure, found)
    return found + _in_lanes([x for x in arrows if x not in across + hemmed], boxes, measure)


def _is_hemmed_in(arrow: Arrow, boxes: Mapping[str, Box], measure: Callable[[str], float]) -> bool:
    """Whether its other end is in another tree, and a node lies where its label would."""
    ends = list(filter(None, (arrow.source, *arrow.targets)))
    if len(ends) != 1:
        return False
    left, top, _, _ = boxes[ends[0]]
    reach = left - _CLEAR - measure(arrow.label)
    return any(
        reach < box.right < left and _overlap(box.top, box.bottom, top - 2 * _ROW, top)
        for box in boxes.values()
    )


def _upwards(
    arrows: list[Arrow],
    boxes: Mapping[str, Box],
    measure: Callable[[str], float],
    others: list[Route],
) -> list[Route]:
    """Out of the top of the node, and to the left above any arrows that are there."""
    found: list[Route] = []
    for at, arrow in enumerate(arrows):
        box = boxes[name := arrow.source or arrow.targets[0]]
        x = box.right - 66 + 8 * sum(name in (y.source, *y.targets) for y in arrows[:at])
        far = x - _CLEAR - measure(arrow.label)
        level = max([box.top + _MARKS, *_levels(others + found, far, x, box.top)]) + _ROW
        path = [(x, box.top), (x, level), (far, level)]
        found.append(Route(arrow, [path if arrow.source else path[::-1]], (x - 18, level)))
    return found


def _levels(found: list[Route], low: float, high: float, top: float) -> list[float]:
    """Of the arrows that run just above this stretch of a row of nodes."""
    runs = ((route.paths[0], route.label_at[1]) for route in found)
    return [
        level
        for path, level in runs
        if _overlap(path[0][0], path[-1][0], low, high) and top < level < top + _BESIDE
    ]


def _straight(
    arrows: list[Arrow], boxes: Mapping[str, Box], measure: Callable[[str], float]
) -> list[Route]:
    """Over the tops of the two, since the room between them is for their own nodes."""
    found: list[Route] = []
    used: Counter[str] = Counter()
    for arrow in sorted(arrows, key=lambda x: abs(boxes[x.source].left - boxes[x.targets[0]].left)):
        ends = arrow.source, arrow.targets[0]
        start, end = (boxes[name] for name in ends)
        a, b = (boxes[name].right - 12 - 14 * (used[name] % 4) for name in ends)
        used.update(ends)
        top = max(start.top, end.top)
        level = max([top + _MARKS, *_levels(found, min(a, b), max(a, b), top)]) + _ROW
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
