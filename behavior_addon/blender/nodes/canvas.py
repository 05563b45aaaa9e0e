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
_SMALLEST_TEXT = 4.5  # pixels
_CORNER, _HEAD = 12, 11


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

    def line(self, points: Sequence[Point], color: Color, width: float, alpha: float = 1) -> None:
        shader: Any = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
        shader.uniform_float("viewportSize", self._size)
        shader.uniform_float("lineWidth", max(width * self._zoom, 1.2))
        shader.uniform_float("color", (*color, alpha))
        ends = [(*self._at(end), 0) for pair in pairwise(_rounded(points)) for end in pair]
        batch_for_shader(shader, "LINES", {"pos": ends}).draw(shader)

    def fill(self, corners: Sequence[Point], color: Color, alpha: float = 1) -> None:
        """A convex shape."""
        shader = gpu.shader.from_builtin("UNIFORM_COLOR")
        shader.uniform_float("color", (*color, alpha))
        first, *rest = map(self._at, corners)
        triangles = [point for pair in pairwise(rest) for point in (first, *pair)]
        batch_for_shader(shader, "TRIS", {"pos": triangles}).draw(shader)

    def arrow(self, points: Sequence[Point], color: Color, width: float) -> None:
        tip = Vector(points[-1])
        way = (tip - Vector(points[-2])).normalized() * _HEAD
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

    def measure(self, text: str) -> float:
        blf.size(0, TEXT_SIZE)
        return float(blf.dimensions(0, text)[0])

    def text(
        self, text: str, at: Point, color: Color, *, align: float = 0, scale: float = 1
    ) -> None:
        """`align` is 0 for the left end, and 1 for the right."""
        if (size := TEXT_SIZE * self._zoom * scale) >= _SMALLEST_TEXT:
            blf.size(0, size)
            x, y = self._at(at)
            blf.position(0, x - align * blf.dimensions(0, text)[0], y, 0)
            blf.color(0, *color, 1)
            blf.draw(0, text)
            gpu.state.blend_set("ALPHA")

    def tag(self, text: str, at: Point, color: Color, *, align: float = 0) -> float:
        """Dark words on a coloured ground, from its lower corner. Gives its width."""
        width = self.measure(text) + 12
        left, low = at[0] - align * width, at[1]
        self.fill(
            [(left, low), (left + width, low), (left + width, low + 17), (left, low + 17)], color
        )
        self.text(text, (left + 6, low + 4.5), (0.05, 0.05, 0.05))
        return width
