"""How actors' channels relate to the world: parents, delta transforms and rotation modes."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...engine.shot import side_by_side
from ...space import rotation_modes, rotations
from ...space import vectors as v
from ...space.arrays import Array, Floats, Quaternions
from .. import data_paths


def own_paths(obj: Object) -> tuple[str, ...]:
    return ("location", data_paths.rotation_path(obj), "scale", *data_paths.DELTA_PATHS)


@dataclass(frozen=True)
class Mounts:
    """Tracks with a column for each actor: (frames or 1, actors, ...)."""

    modes: tuple[str, ...]
    parent: Floats  # 4x4, from the parent's space in Blender's units to the world in metres
    turn: Quaternions  # the parent's rotation and the delta rotation together
    offset: Floats  # the delta location
    location: Floats  # from here on, the user's own channels
    rotation: Quaternions
    scale: Floats
    world_scale: Floats  # of the first frame only, with the sign of any mirroring

    @staticmethod
    def of(mode: str, own: dict[str, Array], parent: Array | None, metres: float) -> "Mounts":
        """From (frames or 1, actors, components) property tracks, and their parent space's."""
        count = own["location"].shape[1]

        def quaternions(track: Array) -> Quaternions:
            flat = rotation_modes.to_quaternions(track.reshape(-1, track.shape[2]), mode)
            return flat.reshape(len(track), count, 4)

        turn = np.broadcast_to(rotations.IDENTITY, (1, count, 4))
        scale = own["scale"][:1] * own["delta_scale"][:1] * metres
        delta = own["delta_rotation_quaternion" if mode == "QUATERNION" else "delta_rotation_euler"]
        if mode != "AXIS_ANGLE" and delta[..., -3:].any():
            turn = quaternions(delta)
        if parent is not None:
            turn = rotations.multiply(rotations.from_matrix(parent[:, :3, :3])[:, None], turn)
            scale = scale * np.cbrt(np.linalg.det(parent[0, :3, :3]))
        to_metres = np.array([metres, metres, metres, 1])[:, None]
        space = (np.eye(4)[None] if parent is None else parent)[:, None] * to_metres
        return Mounts(
            (mode,) * count,
            np.broadcast_to(space, (len(space), count, 4, 4)),
            turn,
            own["delta_location"],
            own["location"],
            quaternions(own[data_paths.path_of_mode(mode)]),
            own["scale"],
            scale,
        )

    @staticmethod
    def joined(parts: list["Mounts"]) -> "Mounts":
        if len(parts) == 1:
            return parts[0]
        fields = ("parent", "turn", "offset", "location", "rotation", "scale", "world_scale")
        tracks = (side_by_side([getattr(part, field) for part in parts]) for field in fields)
        return Mounts(tuple(mode for part in parts for mode in part.modes), *tracks)

    def own_pose(self) -> tuple[Floats, Quaternions]:
        """The user's own motion in the world, as two tracks of one length."""
        local = (self.location + self.offset)[..., None, :]
        position = v.dot(self.parent[..., :3, :3], local) + self.parent[..., :3, 3]
        rotation = rotations.multiply(self.turn, self.rotation)
        length = max(len(position), len(rotation))
        return (
            np.broadcast_to(position, (length, *position.shape[1:])),
            np.broadcast_to(rotation, (length, *rotation.shape[1:])),
        )

    def to_location(self, position: Floats, frames: Array) -> Floats:
        """The `location` that puts each actor at (frames, actors, 3) world positions."""
        parent = on_frames(self.parent, frames)
        flat = np.abs(np.linalg.det(parent[..., :3, :3])) < 1e-30  # a parent scaled to nothing
        inverse = np.linalg.inv(np.where(flat[..., None, None], np.eye(3), parent[..., :3, :3]))
        offset = position - parent[..., :3, 3]
        local = rotations.join(*(v.dot(inverse[..., axis, :], offset) for axis in range(3)))
        return local - on_frames(self.offset, frames)

    def to_rotation(self, rotation: Quaternions, frames: Array) -> Quaternions:
        return rotations.multiply(rotations.inverse(on_frames(self.turn, frames)), rotation)


def on_frames(track: Array, frames: Array) -> Array:
    """A track at some frame indices; a constant one stays a single row."""
    return track if len(track) == 1 else track[frames]
