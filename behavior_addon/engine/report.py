"""What an audience might notice in a shot: overlaps, stuck actors, missed marks, sliding feet."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass

import numpy as np

from ..rigs import layers
from ..rigs.anatomy import LEGS
from ..rigs.animator import Bearing
from ..rigs.character import Character
from ..space import vectors as v
from ..space.arrays import Floats, Indices, Mask
from ..space.neighbours import pairs_within
from .notes.marks import missed_marks
from .poses import Poses
from .slices import finish
from .timeline import Timeline

OVERLAP, STUCK, MISSED_MARK, SLIDING = KINDS = ("overlap", "stuck", "missed mark", "sliding feet")
_DEEP = 0.8  # of their summed radii: two that are closer overlap
_PATIENCE = 5.0  # seconds that one may strive and stay within its radius
_OUT_OF_REACH = 0.15  # of a leg's length
_MOST = 200  # flaws of one kind


@dataclass(frozen=True)
class Flaw:
    kind: str
    actor: str
    frame: int  # on which it begins
    message: str

    def __str__(self) -> str:
        return f"Frame {self.frame}, {self.actor}: {self.message}"


@dataclass(frozen=True)
class Report:
    """The first flaws, at most one of a kind for an actor. `counts` has them all."""

    flaws: tuple[Flaw, ...]
    counts: dict[str, int]

    def __str__(self) -> str:
        found = [f"{kind}: {count:,}" for kind, count in self.counts.items() if count]
        return (
            "; ".join(found).capitalize()
            or "No overlaps, stuck actors, missed marks or sliding feet"
        )


class _Watch:
    def __init__(self, timeline: Timeline, first: int) -> None:
        cast = timeline.program.cast
        self._timeline, self._cast, self._radius = timeline, cast, timeline.opening["radius"]
        self.seen = {kind: np.zeros(cast.count, bool) for kind in KINDS}
        self.flaws: dict[str, list[Flaw]] = {kind: [] for kind in KINDS}
        self._anchor, self._since = timeline.poses(first).position, np.full(cast.count, first)

    def add(self, kind: str, rows: Indices, frames: Indices | int, messages: Iterator[str]) -> None:
        """`rows` have no flaw of this kind yet."""
        self.seen[kind][rows] = True
        room = rows[: _MOST - len(self.flaws[kind])].tolist()
        for row, frame, message in zip(
            room, np.broadcast_to(frames, len(rows)).tolist(), messages, strict=False
        ):
            self.flaws[kind].append(Flaw(kind, self._cast.names[row], frame, message))

    def overlaps(self, poses: Poses, shown: Mask, frame: int) -> None:
        radius = self._radius * np.abs(poses.attributes.get("scale", np.ones((1, 3)))).min(axis=1)
        if len(rows := np.flatnonzero(shown & (radius > 0))) < 2:
            return
        pairs = pairs_within(poses.position[rows], 2 * _DEEP * float(radius[rows].max()))
        first, second = np.sort([rows[pairs.first], rows[pairs.second]], axis=0)
        depth = radius[first] + radius[second] - pairs.distance
        deep = np.flatnonzero(
            (depth > (1 - _DEEP) * (depth + pairs.distance)) & ~self.seen[OVERLAP][first]
        )
        deep = deep[np.unique(first[deep], return_index=True)[1]]
        messages = (f"overlaps {self._cast.names[second[x]]} by {depth[x]:.2g} m" for x in deep)
        self.add(OVERLAP, first[deep], frame, messages)

    def stuck(self, poses: Poses, shown: Mask, frame: int) -> None:
        is_free = ~(shown & poses.striving) | (
            v.length(poses.position - self._anchor) > self._radius
        )
        self._anchor = v.where(is_free, poses.position, self._anchor)
        self._since = np.where(is_free, frame, self._since)
        waited = (frame - self._since) / self._timeline.timing.fps
        rows = np.flatnonzero((waited >= _PATIENCE) & ~self.seen[STUCK])
        message = f"tries to move and gets nowhere for {_PATIENCE:g} s or more"
        self.add(STUCK, rows, self._since[rows], (message for _ in rows))

    def sliding(self, poses: Poses, shown: Mask, frame: int) -> None:
        for group, bearing in zip(self._cast.ensemble.groups, poses.bearings, strict=True):
            if group.character.walks and not group.instanced:
                for message, mask in _slides(group.character, bearing):
                    rows = group.rows[mask & (shown & ~self.seen[SLIDING])[group.rows]]
                    self.add(SLIDING, rows, frame, iter([message] * len(rows)))


def _slides(character: Character, bearing: Bearing) -> Iterator[tuple[str, Mask]]:
    speed: Floats = np.hypot(*bearing.motion.velocity.T[:2])
    moves = (speed > 0.3 * character.leg_length) & ~bearing.motion.aloft
    if bearing.feet is None:
        yield "walks on feet that cannot be locked; give it legs with knees under Anatomy", moves
        return
    short = bearing.feet.sink[:, None] - bearing.feet.room > _OUT_OF_REACH * character.leg_length
    yield (
        "cannot reach a planted foot, which is dragged",
        (short & bearing.feet.steps.planted).any(1) & (bearing.feet.grip == 1),
    )
    if bearing.layers is not None:
        plays = bearing.layers.plays[:, LEGS, 0]
        glides = (
            (plays[:, layers.CLIP] >= 0)
            & (plays[:, layers.TRAVELS] == 0)
            & (bearing.layers.fade[:, LEGS] == 1)
        )
        yield "moves while its legs play a clip that does not travel", glides & moves


def reporting(timeline: Timeline, frames: range) -> Generator[float, None, Report]:
    """Yields the share done."""
    watch = _Watch(timeline, frames[0])
    for frame in frames:
        poses = timeline.poses(frame)
        shown = poses.present & poses.attributes.get("visible", True)
        for look in (watch.overlaps, watch.stuck, watch.sliding):
            look(poses, shown, frame)
        yield (frame - frames[0]) / len(frames)
    for each in (x for x in missed_marks(timeline) if x.frame in frames):
        where = "absent, and not on" if np.isinf(each.distance) else f"{each.gap} from"
        message = f"is {where} the mark of '{each.note.name}'"
        watch.add(MISSED_MARK, np.array([each.row]), each.frame, iter([message]))
    flaws = sorted((x for each in watch.flaws.values() for x in each), key=lambda x: x.frame)
    return Report(tuple(flaws), {kind: int(seen.sum()) for kind, seen in watch.seen.items()})


def report(timeline: Timeline, frames: range) -> Report:
    return finish(reporting(timeline, frames))
