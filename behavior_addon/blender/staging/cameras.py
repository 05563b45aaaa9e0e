"""A set's camera as Blender data, with the painted sky that it carries before it."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene
from mathutils import Vector

from ...space import rotations
from ...space import vectors as v
from ...stage.pieces import Camera, Sky
from ...stage.shapes import Shape
from ..units import metres_per_unit
from . import meshes

_BACKDROP_ROWS = 24
_RIDING_REACH = 60.0  # metres: a camera that is an actor may come to look at things this far off


def add(
    scene: Scene, name: str, camera: Camera, sky: Sky, collection: Collection
) -> tuple[Object, Object]:
    """The camera at the origin, and its backdrop. A camera of the user's own stays in use."""
    offset, metres = camera.position - camera.toward, metres_per_unit(scene)
    near = float(v.length(offset)) / metres
    far = max(near, _RIDING_REACH / metres) if camera.actor else near
    lens: Any = bpy.data.cameras.new(name)
    lens.lens, lens.clip_start, lens.clip_end = camera.lens, near / 100, far * 12
    obj = bpy.data.objects.new(name, lens)
    obj.rotation_euler = Vector(offset.tolist()).to_track_quat("Z", "Y").to_euler()
    # An actor's own space is in metres.
    backdrop = _backdrop(obj, sky, far * 10 * (metres if camera.actor else 1))
    for each in (obj, backdrop):
        collection.objects.link(each)
    if scene.camera is None:
        scene.camera = obj
    return obj, backdrop


def _backdrop(camera: Any, sky: Sky, distance: float) -> Object:
    half = 0.6 * distance * camera.data.sensor_width / camera.data.lens
    heights = np.linspace(-half, half, _BACKDROP_ROWS)
    vertices = np.array([(x, y, -distance) for y in heights for x in (-half, half)])
    quads = 2 * np.arange(_BACKDROP_ROWS - 1)[:, None]
    triangles = np.concatenate([quads + np.array([0, 1, 3]), quads + np.array([0, 3, 2])])
    turn = rotations.to_matrix(np.array(camera.rotation_euler.to_quaternion()))
    rise = np.clip(v.unit(v.transformed(vertices * (0, 1, 1), turn))[:, 2] / 0.4, 0, 1)
    colors = v.mix(np.array(sky.horizon), np.array(sky.top), rise)
    mesh = meshes.mesh_of("Backdrop", Shape(vertices, triangles, colors), "Glow")
    obj = bpy.data.objects.new("Backdrop", mesh)
    obj.parent, obj.hide_select, obj.display.show_shadows = camera, True, False
    obj.color = (*sky.horizon, 1)
    obj.visible_shadow = obj.visible_diffuse = obj.visible_glossy = False
    return obj
