"""What each overlay of the 3D view looks like."""

import numpy as np

from ...api.history import state_names
from ...engine.poses import Poses
from ...engine.reasons import sights
from ...engine.reasons.replay import Testimony
from ...engine.world import View
from ...space.arrays import Floats, Indices, Mask, Vectors
from .brush import Brush, Pixels
from .colors import RED, WHITE, YELLOW, Color
from .inspector import Inspector

_TRAIL: Color = (0.5, 0.85, 1.0)
_NEIGHBOUR: Color = (0.35, 1.0, 0.8)
_TRAIL_SECONDS, _FADES = 2, 4
_EDGE = 30  # pixels that a cone's words keep from the edge of the view
_FORCE = 90  # pixels: the arrow of a force at its limit, however far off the actor is
_MOST_TRAILS, _MOST_ARROWS, _MOST_DOTS, _MOST_LABELS = 300, 500, 5000, 60


class Sketch:
    """`matrix` takes metres to clip space. `row` is the selected actor, if it is present."""

    def __init__(
        self, brush: Brush, matrix: Floats, inspector: Inspector, poses: Poses, row: int | None
    ) -> None:
        self._brush, self._matrix, self._poses, self._row = brush, matrix, poses, row
        self._timeline, self._palette = inspector.timeline, inspector.palette
        self._pixels = self._seen(poses.position)
        self._tags: list[tuple[int, str, complex, Color]] = []  # the lowest rank gets room first

    def _seen(self, points: Vectors) -> Pixels:
        """In pixels; NaN behind the eye."""
        x, y, _, w = np.moveaxis(points @ self._matrix[:, :3].T + self._matrix[:, 3], -1, 0)
        width, height = self._brush.size
        depth = 2 * np.maximum(w, 1e-6)
        return np.where(w > 1e-6, ((x + w) * width + 1j * (y + w) * height) / depth, np.nan)

    def _is_inside(self, at: Pixels, margin: float = 0) -> Mask:
        width, height = self._brush.size
        room = np.minimum.reduce([at.real, width - at.real, at.imag, height - at.imag])
        return np.asarray(room > margin)

    def _in_view(self, most: int) -> Indices:
        """The actors nearest the selected one on the screen, or else nearest its middle."""
        (width, height), at = self._brush.size, self._pixels
        visible = self._poses.attributes.get("visible", self._poses.present)
        rows = np.flatnonzero(self._is_inside(at) & visible)
        centre = complex(width, height) / 2 if self._row is None else at[self._row]
        return rows.take(np.abs(at[rows] - centre).argsort(kind="stable")[:most])

    def _things(self, testimony: Testimony, ids: Indices) -> Pixels:
        places = View(testimony.program.cast, testimony.record.world).things("position")[ids]
        is_actor = ids < len(self._pixels)
        return np.where(is_actor, self._pixels.take(ids, mode="clip"), self._seen(places))

    def trails(self, frame: int) -> None:
        """They fade with age, and break where an actor jumps or is absent."""
        rows, span = self._in_view(_MOST_TRAILS), round(_TRAIL_SECONDS * self._timeline.timing.fps)
        past = list(filter(None, map(self._timeline.cached, range(frame - span, frame + 1))))
        if len(past) < 2 or not len(rows):
            return
        points = self._seen(np.array([each.position[rows] for each in past]))
        points[~np.array([each.present[rows] for each in past])] = np.nan
        jumps = np.array([each.jumps[rows] for each in past])
        starts, ends = np.where(jumps[1:] == jumps[:-1], points[:-1], np.nan), points[1:]
        for age, part in enumerate(np.array_split(np.arange(len(ends)), _FADES), 1):
            self._brush.lines(starts[part], ends[part], _TRAIL, 1.2, 0.6 * age / _FADES)
        self._brush.lines(starts[:, rows == self._row], ends[:, rows == self._row], WHITE, 2.5, 1)

    def neighbours(self, testimony: Testimony) -> None:
        others = self._things(testimony, np.array(sorted(testimony.witness.neighbours), np.intp))
        self._brush.lines(self._pixels[self._row], others, _NEIGHBOUR, 1.2, 0.7)
        self._brush.dots(others, _NEIGHBOUR, 2.5)

    def cones(self, testimony: Testimony) -> None:
        alike: dict[tuple[float, float], list[str]] = {}
        for cone in testimony.witness.cones.values():
            words = alike.setdefault((cone.reach, cone.angle), [])
            words += [] if cone.word in words else [cone.word]
        for (reach, angle), words in alike.items():
            for at, line in enumerate(sights.outline(testimony, reach, angle)):
                rim = self._seen(line + self._poses.position[self._row])
                self._brush.lines(rim[:-1], rim[1:], YELLOW, 1.4, 0.35 if at else 0.9)
                if not at:
                    fan = np.broadcast_arrays(self._pixels[self._row], rim[:-1], rim[1:])
                    self._brush.triangles(np.stack(fan, axis=-1), YELLOW, 0.07)
                    # As near straight ahead as the view allows.
                    seen = np.flatnonzero(self._is_inside(rim, _EDGE * self._brush.scale))
                    for x in sorted(seen, key=lambda x: abs(x - len(rim) // 2))[:1]:
                        self._tags.append((2, ", ".join(words), rim[x], YELLOW))

    def arrows(self, testimony: Testimony) -> None:
        for bond in sights.bonds(testimony):
            is_own = (bond.responders == self._row) | (bond.sources == self._row)
            kept, color = (
                (~is_own).argsort(kind="stable")[:_MOST_ARROWS],
                self._palette.state(bond.name),
            )
            starts, ends = (
                self._things(testimony, x[kept]) for x in (bond.sources, bond.responders)
            )
            ends -= (ends - starts) * np.minimum(8 / np.abs(ends - starts), 0.3)
            own = is_own[kept]
            self._brush.arrows(starts[~own], ends[~own], color, 1.2, 0.55)
            self._brush.arrows(starts[own], ends[own], color, 2.4, 1)
            self._tags.append((2 if own.any() else 3, bond.name, (starts[0] + ends[0]) / 2, color))

    def forces(self, testimony: Testimony) -> None:
        start, origin = self._pixels[[self._row]], self._poses.position[[self._row]]
        # The pixels that a very short step along each axis covers, by the metre.
        step = 1e-3 * testimony.moment.columns["size"][self._row]
        axes = (self._seen(origin + step * np.eye(3)) - start) / step
        zoom = _FORCE * self._brush.scale / np.sqrt((np.abs(axes) ** 2).sum() / 2)
        for pull in sights.pulls(testimony):
            way = complex(zoom * (axes @ pull.share))
            color = RED if pull.is_refused else self._palette.force(pull.word)
            self._brush.arrows(start, start + way, color, 1.5 if pull.is_refused else 3, 1)
            text, ahead = pull.word + " (refused)" * pull.is_refused, way / max(abs(way), 1e-9)
            beyond = complex(ahead.real * (self._brush.measure(text) / 2 + 8), ahead.imag * 14)
            self._tags.append((1, text, start[0] + way + beyond, color))

    def states(self, *, labels: bool, colors: bool) -> None:
        rows = self._in_view(_MOST_DOTS if colors else _MOST_LABELS)
        distinct, which = state_names(self._timeline, self._poses, rows)
        distinct = [sights.telling(self._timeline.program, each) for each in distinct]
        names = {
            x: distinct[at] for x, at in zip(rows.tolist(), which, strict=True) if distinct[at]
        }
        dots: dict[str, list[complex]] = {}
        for row, own in names.items() if colors else ():
            for at, name in enumerate(own):
                aside = complex(9 * (at - (len(own) - 1) / 2), 14) * self._brush.scale
                dots.setdefault(name, []).append(self._pixels[row] + aside)
        for name, centres in dots.items():
            self._brush.dots(np.array(centres), self._palette.state(name), 4)
        for row, own in list(names.items())[: _MOST_LABELS * labels]:
            is_own, above = row == self._row, (30j if colors else 18j) * self._brush.scale
            told = own if is_own or len(own) <= sights.FEW else (*own[: sights.FEW], "...")
            color = WHITE if is_own else self._palette.state(own[0])
            self._tags.append(
                (0 if is_own else 4, " + ".join(told), self._pixels[row] + above, color)
            )

    def finish(self) -> None:
        """Words go over all lines. One of the selected actor's moves aside to find room."""
        for rank, text, centre, color in sorted(self._tags, key=lambda each: each[0]):
            shifts = (0, -16j, 16j, -32j, 32j) if rank < 4 else (0,)
            any(self._brush.tag(text, centre + x * self._brush.scale, color) for x in shifts)
