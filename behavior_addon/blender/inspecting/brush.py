"""Lines, dots and words in a region's pixels."""

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ...space.arrays import Array
from .colors import DARK, Color

Pixels = Array  # complex: x + yj
_TEXT, _PAD, _HEAD = 11, 3, 9  # pixels
_CORNERS = np.exp(2j * np.pi * np.arange(11) / 10)


class Brush:
    """Points are complex numbers. Those that are NaN are left out, with their lines."""

    def __init__(self, width: int, height: int) -> None:
        self.size = width, height
        self.scale = bpy.context.preferences.system.ui_scale or 1
        self._taken: list[tuple[complex, complex]] = []
        blf.size(0, _TEXT * self.scale)

    def lines(self, starts: Pixels, ends: Pixels, color: Color, width: float, alpha: float) -> None:
        pairs = np.stack(np.broadcast_arrays(starts, ends), axis=-1).reshape(-1, 2)
        shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
        shader.uniform_float("viewportSize", self.size)
        shader.uniform_float("lineWidth", width * self.scale)
        self._draw(shader, "LINES", pairs, (*color, alpha))

    def triangles(self, corners: Pixels, color: Color, alpha: float = 1) -> None:
        shader = gpu.shader.from_builtin("UNIFORM_COLOR")
        self._draw(shader, "TRIS", corners.reshape(-1, 3), (*color, alpha))

    @staticmethod
    def _draw(
        shader: gpu.types.GPUShader, kind: str, points: Pixels, color: tuple[float, ...]
    ) -> None:
        points = points[np.isfinite(points).all(axis=1)].ravel()
        if len(points):
            places = np.column_stack([points.real, points.imag, 0 * points.real])
            gpu.state.blend_set("ALPHA")
            shader.uniform_float("color", color)
            batch_for_shader(shader, kind, {"pos": places.astype(np.float32)}).draw(shader)  # type: ignore[dict-item]
            gpu.state.blend_set("NONE")

    def arrows(
        self, starts: Pixels, ends: Pixels, color: Color, width: float, alpha: float
    ) -> None:
        way = ends - starts
        back = way / np.maximum(np.abs(way), _HEAD * self.scale) * (_HEAD + width) * self.scale
        self.lines(starts, ends - 0.8 * back, color, width, alpha)
        corners = [ends + 0 * back, ends - back * (1 + 0.42j), ends - back * (1 - 0.42j)]
        self.triangles(np.stack(corners, axis=-1), color, alpha)

    def dots(self, centres: Pixels, color: Color, radius: float) -> None:
        for size, shade in ((radius + 1.2, DARK), (radius, color)):
            rim = centres[:, None] + size * self.scale * _CORNERS
            middle = np.broadcast_to(centres[:, None], rim[:, 1:].shape)
            self.triangles(np.stack([middle, rim[:, 1:], rim[:, :-1]], axis=-1), shade)

    def box(self, low: complex, high: complex, color: Color, alpha: float = 1) -> None:
        across = complex(high.real, low.imag), complex(low.real, high.imag)
        self.triangles(np.array([low, across[0], high, low, high, across[1]]), color, alpha)

    def measure(self, text: str) -> float:
        return float(blf.dimensions(0, text)[0])

    def text(self, text: str, at: complex, color: Color) -> None:
        blf.position(0, round(at.real), round(at.imag), 0)
        blf.color(0, *color, 1)
        blf.draw(0, text)

    def tag(self, text: str, centre: complex, color: Color) -> bool:
        """Words on a dark ground, unless they would cover another tag. True if they are drawn."""
        half = complex(self.measure(text) / 2 + _PAD * self.scale, (_TEXT / 2 + 2) * self.scale)
        low, high = centre - half, centre + half
        if not (0 < centre.real < self.size[0] and 0 < centre.imag < self.size[1]) or any(
            low.real < b.real and a.real < high.real and low.imag < b.imag and a.imag < high.imag
            for a, b in self._taken
        ):
            return False
        self._taken.append((low, high))
        self.box(low, high, DARK, 0.72)
        self.text(text, low + complex(_PAD, 3.5) * self.scale, color)
        return True
