"""Find where a control rig's constraints put its bones, by posing a copy of it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from bpy.types import Scene

from ...rigs.skeleton import Recording, Rig
from ...space.arrays import Floats
from .. import data_paths
from ..reading import sampling
from .joints import Joint, Layout, channel_values
from .recordings import Dial


def with_constraints(
    scene: Scene,
    layout: Layout,
    rig: Rig,
    members: Mapping[str, Any],
    dials: Sequence[Dial],
    recording: Recording,
) -> Recording:
    """With where Blender puts the bones, if constraints move any that bears a mesh."""
    if rig.plain[rig.bearing].all():
        return recording
    placed = rig.skeleton.placed(recording.poses)
    with sampling.scratch_scene(scene) as scratch:
        for member in dict.fromkeys(x.member for x in layout.joints if x.bone):
            ghost, holder = scratch.ghost(members[member]), layout.index_of(member)
            if ghost.animation_data:
                ghost.animation_data.action, ghost.animation_data.use_nla = None, False
            bones = ghost.pose.bones
            joints = [layout.index_of(member, bone.name) for bone in bones]
            tracks = _channel_tracks([layout.joints[x] for x in joints], recording.poses[:, joints])
            matrices = np.empty((len(bones), 4, 4), np.float32)
            for at in range(len(placed)):
                for path, track in tracks.items():
                    bones.foreach_set(path, track[at].ravel())
                for dial, value in zip(
                    dials, () if recording.dials is None else recording.dials[at], strict=False
                ):
                    if dial.member == member:
                        data_paths.write(ghost, dial.path, float(value))
                ghost.update_tag()
                ghost.evaluated_get(scratch.updated()).pose.bones.foreach_get(
                    "matrix", matrices.ravel()
                )
                space = placed[at, holder] if holder >= 0 else np.eye(4)
                placed[at, joints] = space @ matrices.transpose(0, 2, 1)
    return Recording(recording.name, recording.seconds, recording.poses, recording.dials, placed)


def _channel_tracks(joints: Sequence[Joint], poses: Floats) -> dict[str, Floats]:
    return {path: x[:, 0] for path, x in channel_values(joints, poses[:, None]).items()}
