"""What a baked character's evaluated joints do."""

import bpy
import numpy as np

from behavior_addon.api.sources import Options
from behavior_addon.blender.actors.bodies import Family
from behavior_addon.blender.baking import bake
from behavior_addon.blender.characters.members import members_of
from behavior_addon.blender.files import blend_files
from behavior_addon.blender.session import prepared
from behavior_addon.model.expressions import Number
from rigs.figures import Figure


def baked(source, character=None, **params):
    """A scene's first actor."""
    params = {name: Number(value) for name, value in params.items()}
    scene = blend_files.new_file(source, Options(params=params), character)
    for _ in bake.bake(scene, bake.BakeOptions()):
        pass
    setup = prepared(scene)
    group = setup.timeline.program.cast.ensemble.groups[0]
    members = members_of(setup.reading.objects[0], Family())
    rigs = [x for x in members.values() if getattr(x, "pose", None)]
    joints, frames = [], setup.timeline.timing.frames
    for frame in frames:
        scene.frame_set(frame)
        joints.append([_placed(x, members, rigs) for x in group.character.skeleton.names])
    height = group.character.plan.height * group.metres[0]
    poses = [setup.timeline.poses(frame) for frame in frames]
    return Figure(group.character, height, np.array(joints), poses)


def _placed(name, members, rigs):
    depsgraph = bpy.context.evaluated_depsgraph_get()
    for rig in (each.evaluated_get(depsgraph) for each in rigs):
        if name in rig.pose.bones:
            return np.array(rig.matrix_world @ rig.pose.bones[name].matrix)
    return np.array(members[name.removesuffix("/")].evaluated_get(depsgraph).matrix_world)
