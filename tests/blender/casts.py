"""Characters that are ready to act, and what Blender shows of them."""

import bpy
import numpy as np
from mathutils import Matrix

from behavior_addon import scene as api
from behavior_addon.blender import animation, versions
from behavior_addon.blender.characters.puppets import add_puppet
from blender import scenes as s

FEET = ("Foot.L", "Foot.R")


def mannequin(*clips, name="Ann"):
    """As an importer would leave it: not set up, and with only these clips, or Idle and Walk."""
    rig = add_puppet("mannequin", bpy.context.scene.collection, name=name)
    tracks = rig.animation_data.nla_tracks
    for track in [x for x in tracks if x.name not in (clips or ("Idle", "Walk"))]:
        action = track.strips[0].action
        tracks.remove(track)
        if not action.users:
            bpy.data.actions.remove(action)
    return rig


def action_of(rig, clip):
    return rig.animation_data.nla_tracks[clip].strips[0].action


def walking(obj, *lines, speed=1.2):
    """Send a character along X, from a standing start. Gives its top object."""
    top = (api.character(obj) or api.set_up_character(obj)).object
    api.add(top, s.text(f"limit(max_speed={speed})", "seek(position + (10, 0, 0))", *lines))
    return top


def in_other_units(rig, scale=0.01, turn=np.pi / 2):
    """Look the same, with the object scaled and turned as an FBX file's is."""
    space = Matrix.Rotation(turn, 4, "X") @ Matrix.Scale(scale, 4)
    rig.data.transform(space.inverted())
    rig.matrix_world = space
    for child in rig.children:
        child.matrix_parent_inverse = space.inverted()
    for track in rig.animation_data.nla_tracks:
        for curve in versions.all_curves(track.strips[0].action):
            for point in curve.keyframe_points if curve.data_path.endswith("location") else ():
                point.co.y /= scale
    bpy.context.view_layer.update()


def with_a_face(rig):
    """A shape key, Smile, that the Walk works from 0 to 1 and back, and one that nothing keys."""
    skin = rig.children[0]
    skin.shape_key_add(name="Basis")
    for name, value in (("Smile", 0), ("Nose", 0.25)):
        shape = skin.shape_key_add(name=name, from_mix=False)
        shape.value = value
        shape.data[0].co.y -= 0.3
    keys, last = skin.data.shape_keys, action_of(rig, "Walk").frame_range[1]
    smile = keys.key_blocks["Smile"]
    for frame, smile.value in ((0, 0), (last / 2, 1), (last, 0)):
        smile.keyframe_insert("value", frame=frame)
    s.push_down(keys)
    track = keys.animation_data.nla_tracks[0]
    track.name, track.mute = "Walk", True
    return keys


def skins(*tops):
    return [x for top in tops for x in (top, *top.children_recursive) if x.type == "MESH"]


def points(meshes, frames=None):
    """(frames, vertices, 3), in the world, as Blender evaluates them."""
    scene, found = bpy.context.scene, []
    for frame in frames or range(scene.frame_start, scene.frame_end + 1):
        s.go_to(frame)
        graph, own = bpy.context.evaluated_depsgraph_get(), []
        for shown in (obj.evaluated_get(graph) for obj in meshes):
            local = np.empty((len(shown.data.vertices), 3), np.float32)
            shown.data.vertices.foreach_get("co", local.ravel())
            matrix = np.array(shown.matrix_world)
            own.append(local @ matrix[:3, :3].T + matrix[:3, 3])
        found.append(np.concatenate(own))
    return np.array(found)


def bones(rig, names, frames=None):
    """(frames, bones, 3): their heads in the world."""
    scene, found = bpy.context.scene, []
    for frame in frames or range(scene.frame_start, scene.frame_end + 1):
        s.go_to(frame)
        shown = rig.evaluated_get(bpy.context.evaluated_depsgraph_get())
        found.append([(shown.matrix_world @ shown.pose.bones[x].head)[:] for x in names])
    return np.array(found)


def assert_steps(feet, *, within=0.1):
    """Each of (frames, feet, 3) both stands and swings, while the body travels along X."""
    steps = np.linalg.norm(np.diff(feet[len(feet) // 3 :, :, :2], axis=0), axis=2)
    pace = steps.mean()
    assert (feet[-1, :, 0] - feet[0, :, 0]).min() > 8 * pace > 0
    assert (np.quantile(steps, 0.2, axis=0) < within * pace).all()
    assert (steps.max(axis=0) > 1.5 * pace).all()


def belongings(*tops):
    """All that a user made of some characters, as plain data."""
    found = []
    for obj in (x for top in tops for x in (top, *top.children_recursive)):
        found += [obj.name, obj.data and obj.data.name, s.transform(obj)]
        for bone in obj.pose.bones if obj.pose else ():
            found += [bone.name, s.transform(bone), np.array(bone.bone.matrix_local).tolist()]
        shapes = animation.shape_keys_of(obj)
        found += [x.value for x in shapes.key_blocks] if shapes else []
        for data in (x.animation_data for x in (obj, shapes) if x and x.animation_data):
            found += [data.action and data.action.name, versions.slot_of(data)]
            found += [(x.name, x.mute, [y.action.name for y in x.strips]) for x in data.nla_tracks]
    return found


def library():
    """Every action's keys."""
    return {x.name: animation.digest_of(versions.all_curves(x)) for x in bpy.data.actions}


def messages():
    return [problem.message for problem in api.problems()]
