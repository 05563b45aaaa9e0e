"""A small humanoid with known clips, and files of it in other programs' conventions."""

import os
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix, Vector

from behavior_addon.blender import versions
from behavior_addon.blender.files import file_formats
from blender import scenes as s

_DATA = os.environ.get("BEHAVIOR_TEST_DATA") or Path(__file__).parents[3] / "shared" / "data"
_TRUNK = {
    "Hips": (None, (0, 0, 1), (0, 0, 1.15)),
    "Spine": ("Hips", (0, 0, 1.15), (0, 0.02, 1.45)),
    "Head": ("Spine", (0, 0.02, 1.5), (0, 0, 1.8)),
}
_SIDE = {
    "Arm": ("Spine", (0.2, 0, 1.45), (0.5, 0.02, 1.45)),
    "ForeArm": ("Arm", (0.5, 0.02, 1.45), (0.75, 0, 1.45)),
    "Hand": ("ForeArm", (0.75, 0, 1.45), (0.85, 0, 1.45)),
    "Finger": ("Hand", (0.85, 0, 1.45), (0.9, 0, 1.45)),
    "UpLeg": ("Hips", (0.1, 0, 0.95), (0.1, -0.02, 0.5)),
    "Leg": ("UpLeg", (0.1, -0.02, 0.5), (0.1, 0, 0.08)),
    "Foot": ("Leg", (0.1, 0, 0.08), (0.1, -0.15, 0)),
}
BONES = _TRUNK | {
    side + name: (
        parent if parent in _TRUNK else side + parent,
        *((x * sign, y, z) for x, y, z in ends),
    )
    for side, sign in (("Left", 1), ("Right", -1))
    for name, (parent, *ends) in _SIDE.items()
}
FRAMES = range(1, 14)


def real(name):
    path = Path(_DATA) / "characters" / name
    if not path.is_file():
        pytest.skip(f"Set BEHAVIOR_TEST_DATA to a folder that holds characters/{name}.")
    return path


def humanoid(name="Rig", *, prefix="", roll=0.0, space=None, without=(), skin=True):
    """`space` is the object's matrix; the bones are laid out so that it looks the same."""
    space = space or Matrix()
    rig = s.thing(name, data=bpy.data.armatures.new(name))
    s.select(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    for at, (bone, (parent, head, tail)) in enumerate(BONES.items()):
        if not bone.endswith(tuple(without)):
            made = rig.data.edit_bones.new(prefix + bone)
            made.head, made.tail, made.roll = head, tail, roll * (at + 1)
            made.parent = rig.data.edit_bones.get(prefix + parent) if parent else None
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.data.transform(space.inverted())
    rig.matrix_world = space
    bpy.context.view_layer.update()
    if skin:
        _skin(rig)
    return rig


def _skin(rig):
    """A triangle on each bone, which shows its twist too, and a shape key."""
    corners = [Vector(x) for x in ((0.05, 0, 0), (0, 0.05, 0), (0, 0, 0.05))]
    heads = [rig.matrix_world @ bone.head_local for bone in rig.data.bones]
    points = [rig.matrix_world.inverted() @ (x + y) for x in heads for y in corners]
    faces = np.arange(len(points)).reshape(-1, 3).tolist()
    skin = s.mesh(f"{rig.name}Skin", points, faces)
    skin.parent, skin.modifiers.new("Armature", "ARMATURE").object = rig, rig
    for bone, face in zip(rig.data.bones, faces, strict=True):
        skin.vertex_groups.new(name=bone.name).add(face, 1, "REPLACE")
    skin.shape_key_add(name="Basis")
    swell = skin.shape_key_add(name="Swell")
    swell.value = 0
    for point in swell.data:
        point.co *= 1.1


def skin_of(rig):
    return next(x for x in rig.children if x.modifiers)


def dance(rig, name="Dance", *, seed=0):
    """Key every bone on every frame, with the hips travelling."""
    rig.animation_data_create().action = None
    rates = np.random.default_rng(seed).uniform(-1, 1, (len(rig.pose.bones), 3))
    hips = rig.pose.bones[0]
    to_hips = (rig.matrix_world @ hips.bone.matrix_local).inverted().to_3x3()
    for frame in FRAMES:
        hips.location = to_hips @ Vector((0.01 * frame, -0.05 * frame, -0.1))
        hips.keyframe_insert("location", frame=frame)
        for bone, rate in zip(rig.pose.bones, rates, strict=True):
            bone.rotation_quaternion = Euler(0.4 * np.sin(rate * (frame + 3) / 3)).to_quaternion()
            bone.keyframe_insert("rotation_quaternion", frame=frame)
    action = rig.animation_data.action
    action.name = name
    return action


def stash(rig):
    s.push_down(rig)
    rig.animation_data.nla_tracks[-1].mute = True


def play(obj, action):
    versions.assign(obj, action, versions.slots_of(action)[0])


def write(path, **options):
    """The whole scene in a file, by Blender's own exporter."""
    scene = bpy.context.scene
    if path.suffix == ".blend":
        bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    elif path.suffix == ".fbx":
        plain = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False}
        plain |= {"bake_anim_simplify_factor": 0}
        bpy.ops.export_scene.fbx(filepath=str(path), **plain | options)
    elif path.suffix == ".bvh":
        s.select(next(x for x in scene.objects if x.pose))
        frames = {"frame_start": scene.frame_start, "frame_end": scene.frame_end}
        bpy.ops.export_anim.bvh(filepath=str(path), root_transform_only=True, **frames)
    else:
        form = "GLB" if path.suffix == ".glb" else "GLTF_SEPARATE"
        bpy.ops.export_scene.gltf(filepath=str(path), export_format=form, **options)
    return path


def start_again():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.frame_end = FRAMES[-1]
    return bpy.context.scene


def vertices(objects, frames=FRAMES):
    """(frames, vertices, 3), in the world, as Blender evaluates them."""
    found = []
    for frame in frames:
        s.go_to(frame)
        graph = bpy.context.evaluated_depsgraph_get()
        shown = [obj.evaluated_get(graph) for obj in objects]
        found.append([(x.matrix_world @ y.co)[:] for x in shown for y in x.data.vertices])
    return np.array(found)


def joints(rig, names, frames):
    found = []
    for frame in frames:
        s.go_to(frame)
        found.append([(rig.matrix_world @ rig.pose.bones[x].head)[:] for x in names])
    return np.array(found)


def gap(first, second):
    """The furthest that any point is from the other set's nearest, on any frame."""
    distances = np.linalg.norm(first[:, :, None] - second[:, None], axis=-1)
    return max(distances.min(axis=1).max(), distances.min(axis=2).max())


def inventory():
    return sorted((block.id_type, block.name) for block in file_formats.all_blocks())


def surroundings():
    """What the user would notice if it changed."""
    scene, layer = bpy.context.scene, bpy.context.view_layer
    return (
        (scene.render.fps, scene.render.fps_base, scene.frame_start, scene.frame_end),
        (scene.frame_current_final, bpy.context.mode, layer.active_layer_collection.name),
        (layer.objects.active, set(layer.objects.selected)),
    )
