"""A road map as arrays: lanes, the turns that join them, and which turns cross each other."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from .arrays import Array, Floats, Indices, Mask
from .junctions import SETBACK, STEP, Spline, distances_along, streets_of
from .plan_view import flat

# Lengths are in lane widths.
MAX_LENGTH = 100_000
_CLEARANCE = 0.9  # turns that come closer than this cannot be driven at once
_LOOP = 1.7  # the radius of the loop at a two-way road's dead end
_BESIDE = 2.5  # how far from a lane its signs may stand
_ENDLESS = 1e4
_TIGHTEST = 1.4  # a turn of a smaller radius is left out, unless there is no other way
_AT_ONCE = 1_000_000  # distances in one array


class RoadMap:
    """Lanes and turns are both links, with the lanes first. Every lane ends in at least one turn.

    `side` is 1 where traffic keeps right and -1 where it keeps left. Arrays have a row per link.
    """

    def __init__(self, splines: Sequence[Spline], width: float, side: int) -> None:
        self.width, self.side = width, side
        self.streets = streets_of(splines, width) if splines else []
        lines: list[Array] = []
        heights: list[Floats] = []
        opposite: list[int] = []
        ends: list[tuple[int, int]] = []
        for street in self.streets:
            middle = flat(street.points)
            kerbward = -0.5j * side * width * street.two_way * _tangents(middle)
            opposite += [len(lines) + 1, len(lines)] if street.two_way else [-1]
            for way in (1, -1)[: 1 + street.two_way]:
                lines.append((middle + way * kerbward)[::way])
                heights.append(street.points[::way, 2])
                ends.append((street.start, street.end) if way > 0 else (street.end, street.start))
        self.lanes = len(lines)
        self.opposite = np.array(opposite, np.intp)  # by lane: the other half of its road, or -1
        self.junction = np.array([end for _, end in ends], np.intp)  # by lane: where it leads
        self._join(lines, ends)
        heights += [np.array([heights[a][-1], heights[b][0]]) for a, b in self._turns]
        self._sample(lines, heights)
        self.longest = float(self.length[: self.lanes].max(initial=0))  # of the lanes
        # (links, k): each turn's rivals, padded with -1, and how much of each one's end is clear.
        self.conflicts, self.clear_ends = self._conflicts()
        self.is_crossing: Mask = self.conflicts[:, 0] >= 0
        self._posts: dict[bytes, tuple[Indices, Floats]] = {}

    def _join(self, lines: list[Array], ends: list[tuple[int, int]]) -> None:
        leaving = defaultdict(list)
        for lane, (start, _) in enumerate(ends):
            leaving[start].append(lane)
        self._turns: list[tuple[int, int]] = []
        angles, choices, dead = [0.0] * self.lanes, [], []
        for lane, (_, junction) in enumerate(ends):
            mouth, course = lines[lane][-1], _tangents(lines[lane])[-1]
            exits = [x for x in leaving[junction] if x != self.opposite[lane]]
            bends = {x: float(np.angle(_tangents(lines[x])[0] / course)) for x in exits}
            least = {x: 2 * _TIGHTEST * self.width * abs(np.sin(bends[x] / 2)) for x in exits}
            exits = [x for x in exits if abs(lines[x][0] - mouth) >= least[x]] or exits
            found = [
                (x, bends[x], _curve(mouth, course, lines[x]))
                for x in sorted(exits, key=lambda x: abs(bends[x]))
            ]
            if not found and self.opposite[lane] >= 0:
                loop = mouth + course * self.width * _loop(self.side)
                found = [(self.opposite[lane], self.side * np.pi, loop)]
            elif not found:
                dead.append(len(lines))
                found = [(lane, 0.0, mouth + course * self.width * np.array([0, _ENDLESS]))]
            choices.append(list(range(len(lines), len(lines) + len(found))))
            for target, angle, line in found:
                self._turns.append((lane, target))
                angles.append(angle)
                lines.append(line)
        joined = np.array([(x, x) for x in range(self.lanes)] + self._turns, np.intp)
        self.source, self.target = joined.reshape(-1, 2).T
        self.angle = np.array(angles)  # radians to the left
        self.choices = _padded(choices)  # (lanes, k): its turns, the straightest first
        self.is_end: Mask = np.isin(np.arange(len(lines)), dead)  # no turn, but the road's end

    def _sample(self, lines: list[Array], heights: list[Floats]) -> None:
        alongs = [distances_along(line) for line in lines]
        self.length = np.array([along[-1] for along in alongs])
        spans = np.maximum(np.round(self.length / (STEP * self.width)), 2).astype(np.intp)
        self._spans = np.where(self.is_end, 2, spans)
        self._steps = np.maximum(self.length / self._spans, 1e-9)
        self._first = np.cumsum(self._spans + 1) - self._spans - 1
        self._link = np.repeat(np.arange(len(lines)), self._spans + 1)
        points, tangents, bends, levels = [], [], [], []
        for link, (line, along, height) in enumerate(zip(lines, alongs, heights, strict=True)):
            share = np.linspace(0, 1, self._spans[link] + 1)
            points.append(np.interp(share * along[-1], along, line))
            levels.append(np.interp(share, np.linspace(0, 1, len(height)), height))
            tangents.append(_tangents(points[-1]))
            bends.append(_curvature(tangents[-1], self._steps[link]))
        self._points, self._tangents, self._bends, self._levels = (
            np.concatenate([np.zeros(0), *each]) for each in (points, tangents, bends, levels)
        )

    def _conflicts(self) -> tuple[Indices, Floats]:
        turns = defaultdict(list)
        for turn in np.flatnonzero(~self.is_end)[self.lanes :]:
            turns[self.junction[self.source[turn]]].append(turn)
        rivals: list[list[int]] = [[] for _ in self.length]
        spares: list[list[int]] = [[] for _ in self.length]
        for a, b in (pair for each in turns.values() for pair in combinations(each, 2)):
            if self.source[a] == self.source[b]:
                continue
            is_close = np.abs(self.line(a)[:, None] - self.line(b)) < _CLEARANCE * self.width
            for own, rival, its in ((a, b, is_close.any(axis=0)), (b, a, is_close.any(axis=1))):
                if is_close.any():
                    rivals[own].append(rival)
                    spares[own].append(int(np.argmax(its[::-1])))
        conflicts = _padded(rivals)
        clear: Floats = np.maximum(_padded(spares) - 1, 0) * self._steps[conflicts]
        return conflicts, clear

    def line(self, link: int) -> Array:
        first = int(self._first[link])
        points: Array = self._points[first : first + int(self._spans[link]) + 1]
        return points

    def at(self, links: Indices, along: Floats) -> tuple[Array, Array, Floats]:
        """The place, direction and curvature. Past its ends, a link carries straight on."""
        steps = along / self._steps[links]
        span = np.minimum(np.maximum(steps, 0).astype(np.intp), self._spans[links] - 1)
        index = self._first[links] + span
        start = self._points[index]
        place = start + (self._points[index + 1] - start) * (steps - span)
        return place, self._tangents[index], self._bends[index]

    def locate(self, places: Array, levels: Floats, headings: Array) -> tuple[Indices, Floats]:
        """The link that each vehicle is nearest to and best in line with, and how far along."""
        usable = np.flatnonzero(~self.is_end[self._link])
        points, tangents = self._points[usable], self._tangents[usable].conj()
        found = []
        for rows in self._batches(len(places)):
            askew = 1 - (headings[rows, None] * tangents).real
            gap = np.hypot(
                np.abs(places[rows, None] - points), levels[rows, None] - self._levels[usable]
            )
            found.append(usable[(gap + self.width * askew).argmin(axis=1)])
        return self._address(np.concatenate(found))

    def posts(self, places: Array) -> tuple[Indices, Floats]:
        """The lane that each sign stands beside, or -1, and how far along.

        A sign on a junction's corner is for the lane that comes in, not the one that leaves.
        """
        if (key := places.tobytes()) not in self._posts:
            if len(self._posts) > 16:  # signs that move
                self._posts.clear()
            count, found, gaps = self._first[self.lanes], [], []
            is_last = np.diff(self._link[: count + 1]) > 0
            for rows in self._batches(len(places)):
                seen = (places[rows, None] - self._points[:count]) * self._tangents[:count].conj()
                ahead = seen.real - is_last * np.clip(seen.real, 0, 0.7 * SETBACK * self.width)
                gap = np.hypot(2 * ahead, seen.imag)
                found.append(gap.argmin(axis=1))
                gaps.append(gap.min(axis=1))
            lane, along = self._address(np.concatenate(found))
            is_near = np.concatenate(gaps) < _BESIDE * self.width
            self._posts[key] = np.where(is_near, lane, -1), along
        return self._posts[key]

    def _address(self, index: Indices) -> tuple[Indices, Floats]:
        link = self._link[index]
        return link, (index - self._first[link]) * self._steps[link]

    def _batches(self, count: int) -> list[Indices]:
        parts = min(count * len(self._points) // _AT_ONCE + 1, max(count, 1))
        return np.array_split(np.arange(count), parts)


def _padded(rows: list[list[int]]) -> Indices:
    table = np.full((len(rows), max([1, *map(len, rows)])), -1)
    for index, row in enumerate(rows):
        table[index, : len(row)] = row
    return table


def _tangents(line: Array) -> Array:
    result: Array = np.exp(1j * np.angle(np.gradient(line)))
    return result


def _curvature(tangents: Array, step: float) -> Floats:
    """Measured over a lane's width, so that a polyline's small corners read as one bend."""
    index, reach = np.arange(len(tangents)), round(0.5 / STEP)
    before, after = np.maximum(index - reach, 0), np.minimum(index + reach, index[-1])
    result: Floats = np.abs(np.angle(tangents[after] / tangents[before])) / (after - before) / step
    return result


def _curve(start: complex, course: complex, onto: Array) -> Array:
    """A cubic from one lane's end to another's start: a circle's arc, where one fits."""
    end, onward = onto[0], _tangents(onto)[0]
    handle = abs(end - start) / (3 * np.cos(np.angle(onward / course) / 4) ** 2)
    t = np.linspace(0, 1, 49)
    near, far = start + handle * course, end - handle * onward
    s = 1 - t
    result: Array = s**3 * start + 3 * s * t * (s * near + t * far) + t**3 * end
    return result


def _loop(side: int) -> Array:
    """Three arcs from the origin, heading along x, round to the other lane."""
    swing = np.arccos((0.5 + _LOOP) / (2 * _LOOP))
    turned = np.array([0, -swing, np.pi + swing, np.pi])
    along = _LOOP * distances_along(turned)
    edges = np.linspace(0, along[-1], 201)
    courses = np.exp(1j * side * np.interp((edges[1:] + edges[:-1]) / 2, along, turned))
    return np.append(0, np.cumsum(courses) * edges[1])
