"""Lines, shapes and words over a node editor, placed in the tree's own units."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import blf
import bpy
import gpu
from gpu_extras.batch import batch_for_shader
from mathutils import Vector

from .routes import Box, Point
from .specs import Color

TEXT_SIZE = 12
_SMALLEST_TEXT, _SMALLEST_HEAD = 3, 6  # pixels
_FAR = 0.45  # a zoom
_INK: Color = (0.05, 0.05, 0.05)
_CORNER, _HEAD, _DASH = 12, 11, 7


def _rounded(points: Sequence[Point]) -> list[Point]:
    found = [points[0]]
    for before, at, after in zip(points, points[1:], points[2:], strict=False):
        corner = Vector(at)
        back, on = Vector(before) - corner, Vector(after) - corner
        radius = min(_CORNER, back.length / 2, on.length / 2)
        for share in (step / 5 for step in range(6)):
            point = corner + radius * (
                back.normalized() * (1 - share) ** 2 + on.normalized() * share**2
            )
            found.append((point.x, point.y))
    return [*found, points[-1]]


def measure(text: str) -> float:
    blf.size(0, TEXT_SIZE)
    return float(blf.dimensions(0, text)[0])


class Canvas:
    def __init__(self, region: Any) -> None:
        self.interface_scale = scale = bpy.context.preferences.system.ui_scale
        self._origin, far = (region.view2d.region_to_view(x, x) for x in (0, 1000))
        self._pixels = 1000 / (far[0] - self._origin[0])  # for each of the view's units
        self._zoom, self._size = self._pixels * scale, (region.width, region.height)
        gpu.state.blend_set("ALPHA")

    def close(self) -> None:
        gpu.state.blend_set("NONE")

    def _at(self, point: Point) -> Point:
        x, y = (
            each * self._zoom - start * self._pixels
            for each, start in zip(point, self._origin, strict=True)
        )
        return x, y

    def sees(self, box: Box, margin: float = 0) -> bool:
        left, bottom = self._at((box.left - margin, box.bottom - margin))
        right, top = self._at((box.right + margin, box.top + margin))
        return right > 0 and top > 0 and left < self._size[0] and bottom < self._size[1]

    def line(self, points: Sequence[Point], color: Color, width: float) -> None:
        self._strokes([end for pair in pairwise(_rounded(points)) for end in pair], color, width)

    def _strokes(self, ends: Sequence[Point], color: Color, width: float) -> None:
        shader: Any = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
        shader.uniform_float("viewportSize", self._size)
        shader.uniform_float("lineWidth", max(width * self._zoom, 1.2))
        shader.uniform_float("color", (*color, 1))
        batch_for_shader(shader, "LINES", {"pos": [(*self._at(end), 0) for end in ends]}).draw(
            shader
        )

    def fill(self, corners: Sequence[Point], color: Color) -> None:
        """A convex shape."""
        shader = gpu.shader.from_builtin("UNIFORM_COLOR")
        shader.uniform_float("color", (*color, 1))
        first, *rest = map(self._at, corners)
        triangles = [point for pair in pairwise(rest) for point in (first, *pair)]
        batch_for_shader(shader, "TRIS", {"pos": triangles}).draw(shader)

    def arrow(self, points: Sequence[Point], color: Color, width: float) -> None:
        tip = Vector(points[-1])
        way = (tip - Vector(points[-2])).normalized() * max(_HEAD, _SMALLEST_HEAD / self._zoom)
        side, base = way.orthogonal() * 0.5, tip - way
        self.line([*points[:-1], (base.x, base.y)], color, width)
        self.fill([(x.x, x.y) for x in (tip, base + side, base - side)], color)

    def disc(self, centre: Point, radius: float, color: Color) -> None:
        angles = (step * math.tau / 20 for step in range(20))
        self.fill(
            [(centre[0] + radius * math.cos(x), centre[1] + radius * math.sin(x)) for x in angles],
            color,
        )

    def outline(self, box: Box, color: Color, width: float, gap: float = 4) -> None:
        left, top, right, bottom = box.left - gap, box.top + gap, box.right + gap, box.bottom - gap
        start = ((left + right) / 2, top)
        self.line(
            [start, (right, top), (right, bottom), (left, bottom), (left, top), start], color, width
        )

    def dashes(self, box: Box, color: Color, gap: float) -> None:
        left, top, right, bottom = box.left - gap, box.top + gap, box.right + gap, box.bottom - gap
        corners = [Vector(x) for x in ((left, top), (right, top), (right, bottom), (left, bottom))]
        ends: list[Point] = []
        for start, end in pairwise((*corners, corners[0])):
            steps = 2 * round((end - start).length / (2 * _DASH)) + 1
            points = (start.lerp(end, step / steps) for step in range(steps + 1))
            ends += [(each.x, each.y) for each in points]
        self._strokes(ends, color, 1.6)

    def caption(self, text: str, color: Color) -> None:
        """In the editor's top left corner, whatever the view."""
        scale = self.interface_scale
        blf.size(0, (TEXT_SIZE + 1) * scale)
        blf.position(0, 22 * scale, self._size[1] - 26 * scale, 0)
        blf.color(0, *color, 1)
        blf.draw(0, text)

    def measure(self, text: str) -> float:
        """As it is drawn: letters are fitted to whole pixels, so widths do not follow the zoom."""
        if not self._shows_text:
            return measure(text)
        blf.size(0, TEXT_SIZE * self._zoom)
        return float(blf.dimensions(0, text)[0] / self._zoom)

    @property
    def _shows_text(self) -> bool:
        return bool(TEXT_SIZE * self._zoom >= _SMALLEST_TEXT)

    @property
    def is_far(self) -> bool:
        """Whether the view is too far out for the nodes' own words to be read."""
        return bool(self._pixels < _FAR)

    def signpost(self, text: str, box: Box, color: Color) -> None:
        """Over a node, at a size that can be read at any zoom."""
        unit = self.interface_scale / self._zoom
        blf.size(0, (TEXT_SIZE - 1) * self.interface_scale)
        right = box.left + blf.dimensions(0, text)[0] / self._zoom + 8 * unit
        low = (box.top + box.bottom) / 2 - 8 * unit
        self._ground(Box(box.left, low + 16 * unit, max(right, box.right), low), color)
        self._write(text, (box.left + 4 * unit, low + 4 * unit), _INK, 0)

    def text(self, text: str, at: Point, color: Color, *, align: float = 0) -> None:
        """`align` is 0 for the left end, and 1 for the right."""
        if self._shows_text:
            blf.size(0, TEXT_SIZE * self._zoom)
            self._write(text, at, color, align)

    def _write(self, text: str, at: Point, color: Color, align: float) -> None:
        x, y = self._at(at)
        blf.position(0, x - align * blf.dimensions(0, text)[0], y, 0)
        blf.color(0, *color, 1)
        blf.draw(0, text)
        gpu.state.blend_set("ALPHA")

    def _ground(self, box: Box, color: Color) -> None:
        left, top, right, bottom = box
        self.fill([(left, bottom), (right, bottom), (right, top), (left, top)], color)

    def tag(self, text: str, at: Point, color: Color, *, align: float = 0) -> float:
        """Dark words on a coloured ground, from its lower corner. Gives its width."""
        width = self.measure(text) + 12
        left, low = at[0] - align * width, at[1]
        if self._shows_text:
            self._ground(Box(left, low + 17, left + width, low), color)
            self.text(text, (left + 6, low + 4.5), _INK)
        return width
