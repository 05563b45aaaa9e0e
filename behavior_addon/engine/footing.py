"""Set walkers on their ground, and keep those with a slope limit to what they can walk."""

import numpy as np

from ..space import vectors as v
from ..space.arrays import Array, Floats, Indices, Mask, Vectors
from ..space.plan_view import level, upright
from ..space.surfaces import Hits
from ..vocabulary.context import Motion
from .world import GroupView, View

_ANGLES = np.radians(np.outer([20, 40, 60, 72, 80, 86], [1, -1]).ravel())
_VEERS = np.cos(_ANGLES) * np.exp(1j * _ANGLES)  # what is left of a step that slides aside


def on_ground(view: View, columns: dict[str, Array], motion: Motion) -> tuple[Motion, Vectors]:
    """Also gives the direction that is up for each actor."""
    ground = columns["ground"]
    up = v.zeros(len(ground)) + v.UP
    if not (ground >= 0).any():
        return motion, up
    position, velocity = motion.position.copy(order="F"), motion.velocity
    for group in np.flatnonzero(np.bincount(ground[ground >= 0])).tolist():
        rows, floor = np.flatnonzero(ground == group), view.group(group)
        hits = _under(floor, columns, rows, position[rows])
        is_limited = (columns["max_slope"][rows] < 90) & ~motion.jumped[rows]
        is_limited &= (position[rows] != columns["position"][rows]).any(axis=1)
        if is_limited.any():
            at = np.flatnonzero(is_limited)
            at = at[~_walkable(floor, columns, rows[at], position[rows[at]], hits.only(at))]
            if len(at):
                own, velocity = rows[at], velocity.copy(order="F")
                position[own], kept = _along_edge(floor, columns, own, position[own])
                velocity[own] *= kept[:, None]
                hits.put(at, _under(floor, columns, own, position[own]))
        rows, hits = rows[hits.found], hits.only(np.flatnonzero(hits.found))
        position[rows, 2] = hits.point[:, 2] + columns[".foot"][rows]
        normal = hits.normal
        if (four_legs := view.cast.ensemble.legs[rows] > 2).any():  # they pitch, but never roll
            pitched = v.across(normal, v.left_of(columns["heading"][rows]))
            normal = v.where(four_legs, pitched, normal)
        up[rows] = v.unit(v.mix(up[rows], normal, columns["tilt"][rows]))
    return Motion(position, velocity, motion.jumped), up


def _step(columns: dict[str, Array], rows: Indices, points: Vectors) -> Floats:
    """How far above its feet a walker can put them."""
    own = np.maximum(columns["radius"][rows], columns["step_height"][rows])
    result: Floats = np.maximum(own, 2 * v.length(points - columns["position"][rows]))
    return result


def _under(floor: GroupView, columns: dict[str, Array], rows: Indices, points: Vectors) -> Hits:
    return floor.surface.ground(points, _step(columns, rows, points) - columns[".foot"][rows])


def _is_level(columns: dict[str, Array], rows: Indices, hits: Hits) -> Mask:
    least = np.cos(np.radians(columns["max_slope"][rows])) - 1e-6
    result: Mask = hits.found & (np.abs(hits.normal[:, 2]) >= least)
    return result


def _walkable(
    floor: GroupView, columns: dict[str, Array], rows: Indices, points: Vectors, hits: Hits
) -> Mask:
    """Whether each step ends on level ground, with no drop and no face too high on the way."""
    start, step = columns["position"][rows], _step(columns, rows, points)
    feet = start[:, 2] - columns[".foot"][rows]
    knee = v.stack(start[:, 0], start[:, 1], feet + step + 1e-6)
    faces = floor.walls.ray(knee, v.unit(points - start, v.UP), v.length(points - start))
    result: Mask = _is_level(columns, rows, hits) & (
        np.abs(hits.point[:, 2] - feet) <= 1.001 * step
    )
    return result & ~faces.found


def _along_edge(
    floor: GroupView, columns: dict[str, Array], rows: Indices, points: Vectors
) -> tuple[Vectors, Mask]:
    """The nearest step that can be walked, and if there is one. One on no such ground goes on."""
    start = columns["position"][rows]
    here = _under(floor, columns, rows, start)
    rise = np.abs(here.point[:, 2] + columns[".foot"][rows] - start[:, 2])
    is_astray = ~_is_level(columns, rows, here) | (rise > _step(columns, rows, points))
    veers = upright(np.outer(level(points - start, complex), _VEERS).ravel())
    each, tried = rows.repeat(len(_VEERS)), start.repeat(len(_VEERS), axis=0) + veers
    fits = _walkable(floor, columns, each, tried, _under(floor, columns, each, tried))
    fits = fits.reshape(len(rows), -1)
    best = tried[np.arange(len(rows)) * len(_VEERS) + fits.argmax(axis=1)]
    can = np.asarray(fits.any(axis=1))
    return v.where(is_astray, points, v.where(can, best, start)), is_astray | can
