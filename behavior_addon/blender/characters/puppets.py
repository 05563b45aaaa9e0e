"""The generated creatures as armatures, with a skinned mesh and an action for each clip."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Collection, Object, Scene
from mathutils import Matrix

from ...rigs.skeleton import LOCATION, REST, ROTATION, SCALE, Recording, Skeleton
from ...space.arrays import Floats
from ...stage.puppets import Puppet, puppet
from .. import keys, versions
from ..staging import meshes

_CLIP = "behavior_puppet_clip"  # on an action: whose clip it is, and for which frame rate
_CHANNELS = {"location": LOCATION, "rotation_quaternion": ROTATION, "scale": SCALE}
_COLORS = {
    "mannequin": (0.1, 0.3, 0.65),
    "quadruped": (0.42, 0.2, 0.07),
    "bird": (0.1, 0.22, 0.55),
    "hawk": (0.3, 0.14, 0.05),
    "fish": (0.15, 0.45, 0.7),
    "shark": (0.2, 0.27, 0.34),
    "pigeon": (0.26, 0.29, 0.36),
    "wolf": (0.13, 0.13, 0.14),
}


def add_body(
    kind: str,
    collection: Collection,
    *,
    name: str | None = None,
    color: Floats | None = None,
    painted: bool = True,
) -> Object:
    """A puppet's armature at the origin, with its skin and no clips.

    Without a color it has one that suits its kind. Unpainted, it shows its mesh object's colour.
    """
    main = np.array(_COLORS.get(kind, (0, 0, 0)) if color is None else color, float)
    made = puppet(kind, main if painted else None)
    name = name or kind.title()
    rig = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    _add_bones(rig, made.skeleton)
    body = _skinned(f"{name} Body", made, rig)
    for obj in (rig, body):
        obj.color = (*main, 1)
        collection.objects.link(obj)
    if not painted:
        body.data.materials[0] = meshes.plain_material(main)  # type: ignore[union-attr]
    return rig


def add_puppet(kind: str, collection: Collection, **looks: Any) -> Object:
    """`add_body`, with the puppet's clips in muted NLA tracks."""
    rig = add_body(kind, collection, **looks)
    tracks = rig.animation_data_create().nla_tracks
    for clip, action in zip(
        puppet(kind).recordings, clips_of(kind, _scene_of(collection)), strict=True
    ):
        track = tracks.new()
        track.name, track.mute = clip.name, True
        strip: Any = track.strips.new(clip.name, 0, action)
        if versions.HAS_SLOTS:
            strip.action_slot = strip.action.slots[0]
    return rig


def clips_of(kind: str, scene: Scene | None = None) -> list[Action]:
    """An action for each recording, from frame 0. Puppets of one kind and frame rate share them."""
    render = (scene or bpy.context.scene).render
    fps, made = render.fps / render.fps_base, puppet(kind)
    known = {action.get(_CLIP): action for action in bpy.data.actions if not action.library}
    actions = []
    for clip in made.recordings:
        name = f"{kind.title()} {clip.name}"
        mark = f"{name} at {fps:g}"
        action = known.get(mark) or _action(name, made.skeleton, clip, fps)
        action[_CLIP] = mark
        actions.append(action)
    return actions


def _scene_of(collection: Collection) -> Scene:
    for scene in (bpy.context.scene, *bpy.data.scenes):
        if collection in (scene.collection, *scene.collection.children_recursive):
            return scene
    return bpy.context.scene


def _add_bones(rig: Any, skeleton: Skeleton) -> None:
    """Bones can only be made in edit mode. A scratch scene keeps that from the user's objects."""
    scratch = bpy.data.scenes.new("Behavior Puppet")
    try:
        scratch.collection.objects.link(rig)
        layer = scratch.view_layers[0]
        layer.update()
        layer.objects.active = rig
        context: Any = bpy.context
        with context.temp_override(
            scene=scratch, view_layer=layer, active_object=rig, object=rig, edit_object=None
        ):
            bpy.ops.object.mode_set(mode="EDIT")
            bones = [rig.data.edit_bones.new(name) for name in skeleton.names]
            rest = skeleton.placed(skeleton.neutral)
            for joint, (bone, parent) in enumerate(zip(bones, skeleton.parents, strict=True)):
                bone.tail = skeleton.tips[joint]
                bone.matrix = Matrix(rest[joint].tolist())
                bone.parent = bones[parent] if parent >= 0 else None
            bpy.ops.object.mode_set(mode="OBJECT")
    finally:
        bpy.data.scenes.remove(scratch)
    rig.data.display_type = "STICK"


def _skinned(name: str, made: Puppet, rig: Object) -> Object:
    body = bpy.data.objects.new(name, meshes.mesh_of(name, made.shape))
    for bone, weights in zip(made.skeleton.names, made.weights.T, strict=True):
        group = body.vertex_groups.new(name=bone)
        for weight in np.unique(weights[weights > 0]).tolist():
            group.add(np.flatnonzero(weights == weight).tolist(), weight, "REPLACE")
    body.parent = rig
    modifier: Any = body.modifiers.new("Armature", "ARMATURE")
    modifier.object = rig
    return body


def _action(name: str, skeleton: Skeleton, clip: Recording, fps: float) -> Action:
    action, _, curves = versions.new_action(name, None, "")
    frames = np.linspace(0, clip.seconds * fps, len(clip.poses))
    codes = np.full(len(frames), keys.LINEAR, np.int32)
    for joint, bone in enumerate(skeleton.names):
        for channel, columns in _CHANNELS.items():
            values = clip.poses[:, joint, columns]
            if (values == REST[columns]).all():
                continue
            path = f'pose.bones["{bone}"].{channel}'
            for index, column in enumerate(values.T):
                points = np.column_stack([frames, column]).astype(np.float32)
                keys.write(curves.new(path, index=index), keys.Keys(path, index, points, codes))
    return action
