"""Find the wheels among a vehicle's child objects, and roll and steer them."""

import re
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...space import rotation_modes, rotations
from ...space import vectors as v
from ...space.arrays import Floats, Quaternions, Vectors
from .. import data_paths, home
from ..actors.bodies import GEOMETRY_TYPES, Family, ancestors, measure
from .mounts import own_paths

_NAMED = re.compile("wheel|tyre|tire", re.IGNORECASE)
_CORNERS = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)])


@dataclass(frozen=True)
class Wheel:
    obj: Object
    hub: Floats  # metres ahead of the vehicle's origin, to its left and above it
    extent: Floats  # along the same axes
    axes: Floats  # (2, 3): the vehicle's left and up, as the wheel's rotation sees them
    rest: Quaternions
    arm: Floats  # from its origin to its hub, in its parent's space
    delta: Floats  # its own delta location

    @property
    def radius(self) -> float:
        return float(self.extent[2] / 2)

    @property
    def is_off_centre(self) -> bool:
        return bool(v.length(self.arm) > 0)


def wheels_of(
    actor: Object, family: Family, scale: Floats, forward: Floats, up: Floats
) -> list[Wheel]:
    """Those named as wheels, or else those that are round from the side, that reach the ground.

    `scale` takes the actor's own space to metres, and `forward` and `up` are in that.
    """
    to_body = np.eye(4)
    to_body[:3, :3] = np.array([forward, np.cross(up, forward), up]) * scale
    below = family.below(actor)
    named = [x for x in below if _NAMED.search(x.name) and not _holds_wheels(x, family)]
    parts = named or [x for x in below if x.type in GEOMETRY_TYPES]
    found = [_wheel(x, actor, family, to_body) for x in parts]
    found = [x for x in found if x.radius > 0 and (named or _is_round(x))]
    outer = {each.obj for each in found}
    found = [x for x in found if outer.isdisjoint(ancestors(x.obj))]
    ground = min((x.hub[2] - x.radius for x in found), default=0)
    return [x for x in found if x.hub[2] - x.radius < ground + x.radius / 2]


def axles_of(wheels: list[Wheel]) -> tuple[float, float]:
    """How far ahead of the origin the first and last axles are; NaN unless there are two."""
    ahead = [float(each.hub[0]) for each in wheels]
    is_long = wheels and max(ahead) - min(ahead) > wheels[0].radius
    return (max(ahead), min(ahead)) if is_long else (np.nan, np.nan)


def _holds_wheels(obj: Object, family: Family) -> bool:
    """Whether it is an empty that only groups wheels."""
    return obj.type == "EMPTY" and sum(bool(_NAMED.search(x.name)) for x in family.below(obj)) > 1


def _is_round(wheel: Wheel) -> bool:
    length, width, height = wheel.extent
    return bool(abs(length - height) < 0.1 * height and width < 0.9 * height)


def _wheel(obj: Object, actor: Object, family: Family, to_body: Floats) -> Wheel:
    space, link = np.array(obj.matrix_parent_inverse), obj.parent
    while link != actor:
        space, link = np.array(link.matrix_parent_inverse @ link.matrix_basis) @ space, link.parent
    space = to_body @ space
    own = {path: np.array(x, float) for path, x in home.values(obj, own_paths(obj)).items()}
    rest = rotation_modes.to_quaternions(
        own[data_paths.rotation_path(obj)][None], obj.rotation_mode
    )[0]
    basis = rotations.to_matrix(rest) * own["scale"] * own["delta_scale"]
    low, high = measure(obj, family, 1).reshape(2, 3)
    corners = v.transformed(low + (high - low) * _CORNERS, basis)
    placed = v.transformed(corners + own["location"] + own["delta_location"], space)
    # A mirrored space turns the other way.
    axes = v.unit(np.linalg.pinv(space[:3, :3]).T[1:]) * np.sign(np.linalg.det(space[:3, :3]))
    arm = corners.mean(axis=0)
    arm *= v.length(arm) > 1e-3 * np.ptp(corners, axis=0).max()
    return Wheel(
        obj, placed.mean(axis=0), np.ptp(placed, axis=0), axes, rest, arm, own["delta_location"]
    )


class Wheels:
    """Some wheels, of any vehicles. Tracks are (frames, wheels, ...)."""

    def __init__(self, wheels: list[Wheel], axles: Floats) -> None:
        """`axles` is (wheels, 2): those of each one's vehicle."""
        front, rear = axles.T
        hubs = np.array([each.hub for each in wheels])
        self._radius = np.array([each.radius for each in wheels])
        self._left, self._up = np.array([each.axes for each in wheels]).transpose(1, 0, 2)
        self._rest = np.array([each.rest for each in wheels])
        self._arm = np.array([each.arm for each in wheels])
        self._delta = np.array([each.delta for each in wheels])
        # In wheelbases from the rear axle's middle. Only the front half steers.
        ahead, self._aside = np.nan_to_num(
            np.array([hubs[:, 0] - rear, hubs[:, 1]]) / (front - rear)
        )
        self._ahead = ahead * (ahead > 0.5)

    def _turns(self, odometer: Floats, steering: Floats) -> Quaternions:
        """Each wheel points square to the line from it to the turn's centre, as Ackermann's do."""
        slope, frames = np.tan(np.radians(steering)), (len(odometer), 1)
        angle = np.arctan2(self._ahead * slope, 1 - self._aside * slope * (self._ahead > 0))
        steer = rotations.about(np.tile(self._up, frames), angle.ravel())
        roll = rotations.about(np.tile(self._left, frames), (odometer / self._radius).ravel())
        return rotations.multiply(steer, roll).reshape(*odometer.shape, 4)

    def rotations(self, odometer: Floats, steering: Floats) -> Quaternions:
        return rotations.multiply(self._turns(odometer, steering), self._rest[None])

    def deltas(self, odometer: Floats, steering: Floats) -> Vectors:
        """The delta locations that keep each hub in place, where that is not the wheel's origin."""
        turns = self._turns(odometer, steering).reshape(-1, 4)
        swung = rotations.rotate(turns, np.tile(self._arm, (len(odometer), 1)))
        result: Vectors = self._delta + self._arm - swung.reshape(*odometer.shape, 3)
        return result
