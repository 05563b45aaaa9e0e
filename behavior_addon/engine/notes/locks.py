"""Keep actors to motion that was recorded, while they and the rest go on reacting."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ...rigs import layers
from ...space.arrays import Array, Indices
from ..cast import Cast
from ..characters.parts import LOOKS, PLAYS, no_plays
from ..tasks import written
from ..world import World
from .directions import BoundNote
from .note import FORCED, HAND_OVER, LOCK, Recording, kept_of

_KEPT = (
    *("position", "velocity", "heading", "orientation", "scale", "color", "visible"),
    *(".position", ".velocity", ".up", ".rest", ".swing", ".jumps", ".present"),
    *("steering_angle", "odometer", PLAYS, LOOKS),
)
_DECLARED = "attribute "  # before the name of one that a text declares, and a bake keys


def recorded(cast: Cast, worlds: Iterable[World], rows: Indices, shown: Iterable[str]) -> Recording:
    ticks, first = [], None
    blanks = _blanks(cast.count) if cast.ensemble.groups else {}
    kept = {x: x for x in _KEPT} | {_DECLARED + x: x for x in shown if x not in _KEPT}
    for world in worlds:
        first = world.tick if first is None else first
        columns = blanks | dict(world.columns)
        ticks.append({name: columns[x][rows] for name, x in kept.items() if x in columns})
    tracks = {x: np.array([each[x] for each in ticks]) for x in ticks[0]}
    for name, blank in _blanks(1).items():
        if name in tracks and (tracks[name] == blank).all():
            tracks[name] = tracks[name][:1]
    for name, track in tracks.items():
        if name.startswith(_DECLARED) and (track == track[:1]).all():
            tracks[name] = track[:1]
    groups = cast.ensemble.groups
    clips = (groups[x].character.clips if x >= 0 else () for x in cast.ensemble.group_of[rows])
    names = tuple(tuple(clip.name for clip in each) for each in clips)
    actors = cast.identities(rows.tolist())
    timing, before = cast.shot.timing, kept_of(x.recording for x in cast.shot.notes or ())
    seeds = tuple(before[each].seed if each in before else timing.seed for each in actors)
    return Recording(actors, first or 0, timing.dt, tracks, cast.limb_keys[rows], names, seeds)


def _blanks(count: int) -> dict[str, Array]:
    return {PLAYS: no_plays(count), LOOKS: np.zeros((count, 5))}


class Lock:
    def __init__(self, cast: Cast, recording: Recording) -> None:
        rows = cast.rows_with(recording.actors)
        at = np.flatnonzero(rows >= 0)
        at = at[rows[at].argsort()]
        self._rows, self._first = rows[at], recording.first_tick
        self._tracks = {name: track[:, at] for name, track in recording.columns.items()}
        if PLAYS in self._tracks:
            self._renumber(cast, [recording.clips[x] for x in at])

    def _renumber(self, cast: Cast, names: Sequence[Sequence[str]]) -> None:
        """A character has only the clips that its behaviors name, so their numbers may change."""
        clips, ensemble = self._tracks[PLAYS][..., layers.CLIP], cast.ensemble
        for at, (group, old) in enumerate(zip(ensemble.group_of[self._rows], names, strict=True)):
            now = [x.name for x in ensemble.groups[group].character.clips] if group >= 0 else []
            numbers = np.array([now.index(x) if x in now else -1 for x in old] + [-1])
            clips[:, at] = numbers[clips[:, at].astype(int)]

    def applied(self, world: World) -> World:
        """Before and after its recording, an actor is free."""
        columns, rows, at = dict(world.columns), self._rows, world.tick - self._first
        count, track = len(columns["position"]), self._tracks["position"]
        if not 0 <= at < len(track):
            columns[FORCED] = written(columns.get(FORCED, np.zeros(count, bool)), rows, rows < 0)
            return replace(world, columns=columns)
        forced = columns.get(FORCED, np.zeros(count, bool))
        strays = (columns["position"][rows] != track[at]).any(axis=1)
        columns[FORCED] = written(forced, rows, forced[rows] | strays)
        for stored, track in self._tracks.items():
            if (name := stored.removeprefix(_DECLARED)) != stored:
                if name not in columns or not _are_alike(columns[name], track[0]):
                    continue  # its text has been edited since
            elif name not in columns and len(track) > 1:
                columns[name] = _blanks(count)[name]
            if name in columns:
                columns[name] = written(columns[name], rows, track[min(at, len(track) - 1)])
        return replace(world, columns=columns)


def _are_alike(column: Array, other: Array) -> bool:
    return bool(column.dtype == other.dtype and column.shape[1:] == other.shape[1:])


def locks_of(cast: Cast, notes: Sequence[BoundNote]) -> list[Lock]:
    """A hand-over beats a lock."""
    handed = {y for x in notes if x.note.kind == HAND_OVER for y in x.note.actors or ()}
    kept = [x.note.recording for x in notes if x.note.kind == LOCK and x.note.recording]
    return [Lock(cast, x.only(set(x.actors) - handed) if handed else x) for x in kept]
