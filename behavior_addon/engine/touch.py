"""Actors as solids that travel, and what they touch on the way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..space import rotations
from ..space import vectors as v
from ..space.arrays import Array, Floats, Indices, Mask, Quaternions, Vectors
from ..space.solids import Solids, overlapping
from ..space.sweeps import first_touch, first_touch_of_mesh
from . import body
from .cast import Cast
from .shot import sample
from .world import View

_TURN_STEP, _MOST_STEPS = np.radians(6), 16  # a sweep is straight, so a turn is cut into steps


@dataclass(frozen=True)
class Passage:
    """Every actor's straight way through a span of time, in which shares run from 0 to 1."""

    solids: Solids  # where they would be at 0
    travel: Vectors  # from 0 to 1
    span: tuple[float, float]  # frame indices
    since: Floats | None = None  # the share before which each one's way was another

    def part(self, rows: Indices, since: Floats) -> tuple[Solids, Vectors]:
        """Some solids at these shares, and the travel that they have left."""
        solids, travel = self.solids.only(rows), self.travel[rows]
        moved = replace(solids, centre=solids.centre + v.scaled(travel, since))
        return moved, v.scaled(travel, 1 - since)

    def starts(self, rows: Indices) -> Floats:
        return np.zeros(len(rows)) if self.since is None else self.since[rows]


@dataclass(frozen=True)
class Touches:
    first: Indices  # actors
    second: Indices  # actors or props
    time: Floats  # shares
    normal: Vectors  # from second to first

    def only(self, rows: Indices | Mask) -> "Touches":
        return Touches(self.first[rows], self.second[rows], self.time[rows], self.normal[rows])

    @staticmethod
    def joined(parts: Sequence["Touches"]) -> "Touches":
        if len(parts) == 1:
            return parts[0]
        parts = [
            Touches(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0), v.zeros(0)),
            *parts,
        ]
        names = ("first", "second", "time", "normal")
        return Touches(*(np.concatenate([getattr(x, name) for x in parts]) for name in names))


def balls(centres: Vectors, radii: Floats) -> Solids:
    return Solids(centres, np.broadcast_to(np.eye(3), (len(radii), 3, 3)), 0 * centres, radii)


def solids_of(
    cast: Cast, columns: Mapping[str, Array], position: Vectors, rotation: Quaternions | None = None
) -> Solids:
    """Each actor's `shape`, about its bounds' middle. A capsule lies along the longest side."""
    scale, shape = columns["scale"], columns["shape"]
    middle, radius = cast.bounds.mean(axis=1) * scale, columns["radius"] * np.abs(scale).max(axis=1)
    is_box, is_capsule = shape == "box", shape == "capsule"
    if not (is_box.any() or is_capsule.any() or middle.any()):
        return balls(position, radius)
    rotation = body.rotation_of(columns) if rotation is None else rotation
    half = (cast.bounds[:, 1] - cast.bounds[:, 0]) / 2 * np.abs(scale)
    _, girth, length = np.sort(half, axis=1).T
    spine = v.scaled(np.eye(3)[half.argmax(axis=1)], (length - girth) * is_capsule)
    return Solids(
        position + rotations.rotate(rotation, middle),
        rotations.to_matrix(rotation),
        v.where(is_box, half, spine),
        np.select([is_box, is_capsule], [0.0, girth], radius),
    )


def touches(
    view: View, rows: Indices, group: int, mine: Passage, theirs: Passage, *, closing: bool = False
) -> Touches:
    """Where these actors first touch each of a group's members. Props keep their own shapes."""
    cast, found = view.cast, []
    members = view.group(group).members
    since = mine.starts(rows)
    solids, travel = mine.part(rows, since)
    if len(actors := members[members < cast.count]):
        others, their_travel = theirs.part(actors, theirs.starts(actors))
        near, far = overlapping(*solids.bounds(travel), *others.bounds(their_travel))
        first, second = rows[near], actors[far]
        first, second = first[first != second], second[first != second]
        if len(first):
            start = np.maximum(mine.starts(first), theirs.starts(second))
            (one, one_way), (other, other_way) = mine.part(first, start), theirs.part(second, start)
            touch = first_touch(one, other, one_way - other_way, closing=closing)
            found.append(_met(Touches(first, second, touch.time, touch.normal), start))
    props = cast.groups[group].props
    if any(prop.has_faces and not prop.moves for prop in props):
        mesh = cast.still_mesh(group)
        at, owners, touch = first_touch_of_mesh(solids, travel, mesh, closing=closing)
        found.append(_met(Touches(rows[at], owners, touch.time, touch.normal), since[at]))
    for prop in (prop for prop in props if prop.moves or not prop.has_faces):
        track = cast.prop_tracks[".centre"][:, prop.thing - cast.count]
        start, end = (sample(track, index) for index in mine.span)
        # Seen from the prop, which is posed as it is halfway.
        shift = v.scaled(end - start, 0.5 - since)
        own, way = (
            replace(solids, centre=solids.centre + shift),
            travel - v.scaled(end - start, 1 - since),
        )
        if prop.has_faces:
            mesh = prop.mesh(sum(mine.span) / 2)
            at, _, touch = first_touch_of_mesh(own, way, mesh, closing=closing)
        else:
            ball = balls(
                np.tile((start + end) / 2, (len(rows), 1)), np.full(len(rows), prop.radius)
            )
            at, touch = np.arange(len(rows)), first_touch(own, ball, way, closing=closing)
        met = Touches(rows[at], np.full(len(at), prop.thing), touch.time, touch.normal)
        found.append(_met(met, since[at]))
    return Touches.joined(found)


def _met(found: Touches, since: Floats) -> Touches:
    met = np.isfinite(found.time)
    return replace(found.only(met), time=(since + found.time * (1 - since))[met])


def of_last_tick(
    view: View,
    rows: Indices,
    group: int,
    *,
    radii: Floats | None = None,
    margins: Floats | float = 0.0,
) -> Touches:
    """What these actors met, with shapes grown by margins; or as balls of `radii`, among points."""
    parts = []
    columns, cast = view.world.columns, view.cast
    start, travel = columns[".before"], columns[".position"] - columns[".before"]
    since = max(view.index - cast.shot.timing.frames_per_tick, 0)
    before, after = columns[".turned before"], body.rotation_of(columns)
    turn = _angle(before, after)[columns["shape"] != "sphere"].max(initial=0)
    for prop in (prop for prop in cast.groups[group].props if prop.moves and prop.has_faces):
        poses = np.array([sample(prop.prop.matrices, at)[:3, :3] for at in (since, view.index)])
        turn = max(turn, _angle(*rotations.from_matrix(poses)[:, None])[0])
    steps = int(np.clip(np.ceil(turn / _TURN_STEP), 1, _MOST_STEPS))
    indices = np.linspace(since, view.index, steps + 1).tolist()
    for step in range(steps):
        position, span = start + travel * step / steps, (indices[step], indices[step + 1])
        if radii is None:
            rotation = rotations.blend(before, after, (step + 0.5) / steps)
            theirs = solids_of(cast, columns, position, rotation)
            mine = _grown(theirs, margins)
        else:
            mine, theirs = balls(position, radii), balls(position, 0 * radii)
        passages = (Passage(solids, travel / steps, span) for solids in (mine, theirs))
        found = touches(view, rows, group, *passages)
        parts.append(replace(found, time=(step + found.time) / steps))
    return Touches.joined(parts)


def _grown(solids: Solids, margins: Floats | float) -> Solids:
    is_box = solids.rounding == 0
    half = solids.half + (margins * is_box)[:, None]
    return replace(solids, half=half, rounding=solids.rounding + margins * ~is_box)


def _angle(before: Floats, after: Floats) -> Floats:
    result: Floats = 2 * np.arccos(np.minimum(np.abs((before * after).sum(axis=1)), 1))
    return result
