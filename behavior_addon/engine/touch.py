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
        mesh = cast.still_mesh(group, walls_only=False)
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
