"""Build a stage's pieces, labels, camera, sky and light as Blender objects."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene
from mathutils import Vector

from ..engine.shot import Timing
from ..space import rotations
from ..space import vectors as v
from ..space.arrays import Floats
from ..stage.pieces import Camera, Label, Piece, Sky, Stage
from ..stage.shapes import Shape
from . import keys, meshes, versions
from .properties import metres_per_unit

MARK = "behavior_set"  # a custom property on every object made here
_SUN = (0.75, 0.25, -0.6)  # Euler angles
_BACKDROP_ROWS = 24


def build(scene: Scene, stage: Stage, collection: Collection) -> dict[str, Object | Collection]:
    """Make the objects, and say which of them each name in the set stands for."""
    maker = _Maker(scene, stage, collection)
    objects = {piece: maker.piece(piece) for piece in stage.pieces}
    named: dict[str, Object | Collection] = {}
    for name, pieces in stage.named.items():
        if len(pieces) == 1:
            named[name] = objects[pieces[0]]
            continue
        group = named[name] = bpy.data.collections.new(name)
        collection.children.link(group)
        for obj in (objects[piece] for piece in dict.fromkeys(pieces)):
            group.objects.link(obj)
            if obj.name in collection.objects:
                collection.objects.unlink(obj)
    for label in stage.labels:
        maker.label(label)
    if stage.camera is not None:
        maker.camera(stage.camera)
    return named


def frame_points(scene: Scene, points: Floats, collection: Collection) -> None:
    """Give a scene a camera that sees all of these points, which are in metres."""
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    radius = float(v.length(points - centre).max()) + 1
    camera = Camera(centre + np.array([0.25, -0.8, 0.55]) * 3.2 * radius, centre, 45, 0)
    _Maker(scene, Stage(Timing()), collection).camera(camera)


class _Maker:
    def __init__(self, scene: Scene, stage: Stage, collection: Collection) -> None:
        self._scene, self._stage, self._collection = scene, stage, collection
        self._metres = metres_per_unit(scene)

    def _object(self, name: str, data: Any, position: Floats) -> Object:
        """An object at a track of positions, keyed if it moves."""
        obj = bpy.data.objects.new(name, data)
        self._collection.objects.link(obj)
        obj[MARK], obj.location = True, position[0] / self._metres
        if (position != position[0]).any():
            self._key(obj, "location", position / self._metres)
        return obj

    def _key(self, obj: Object, path: str, track: Floats) -> None:
        action, slot, curves = versions.new_action(f"{obj.name} Action", None, "")
        frames = self._stage.timing.start + np.arange(len(track))
        for index, values in enumerate(track.T):
            points = np.column_stack([frames, values]).astype(np.float32)
            keys.write(
                curves.new(path, index=index),
                keys.Keys(path, index, points, np.ones(len(frames), np.int32)),
            )
        versions.assign(obj, action, slot)

    def piece(self, piece: Piece) -> Object:
        data: Any
        if piece.shape is not None:
            shape = replace(
                piece.shape, vertices=piece.shape.vertices / self._metres, colors=self._hazy(piece)
            )
            data = meshes.mesh_of(piece.name, shape)
            if shape.colors is None:
                data.materials[0] = meshes.plain_material(piece.color)
        else:
            assert piece.line is not None
            data = bpy.data.curves.new(piece.name, "CURVE")
            data.dimensions, data.bevel_depth = "3D", piece.thickness / 2 / self._metres
            data.materials.append(meshes.plain_material(piece.color))
            spline = data.splines.new("POLY")
            spline.points.add(len(piece.line) - 1)
            points = np.column_stack([piece.line / self._metres, np.ones(len(piece.line))])
            spline.points.foreach_set("co", points.astype(np.float32).ravel())
            spline.use_cyclic_u = piece.closed
        obj = self._object(piece.name, data, piece.position)
        obj.color = (*piece.color, 1)
        if not piece.visible:
            obj.display_type, obj.hide_render = "BOUNDS", True
        return obj

    def _hazy(self, piece: Piece) -> Floats | None:
        """Haze is painted on, since the fast renderer has none."""
        sky, camera = self._stage.sky, self._stage.camera
        assert piece.shape is not None
        if piece.shape.colors is None or camera is None or not sky.haze:
            return piece.shape.colors
        distance = v.length(piece.shape.vertices + piece.position[0] - camera.position)
        return v.mix(np.array(sky.horizon), piece.shape.colors, 0.5 ** ((distance / sky.haze) ** 2))

    def label(self, label: Label) -> None:
        font: Any = bpy.data.curves.new(label.text, "FONT")
        font.body, font.size = label.text, label.size / self._metres
        font.align_x = font.align_y = "CENTER"
        font.materials.append(meshes.plain_material(label.color))
        obj = self._object(label.text, font, label.position[None])
        obj.color, obj.display.show_shadows = (*label.color, 1), False

    def camera(self, camera: Camera) -> None:
        """The camera, its backdrop and a sun. A camera of the user's own stays in use."""
        offset = camera.position - camera.toward
        distance = float(v.length(offset)) / self._metres
        pivot = self._object("Camera Pivot", None, camera.toward[None])
        if camera.orbit:
            turn = np.linspace(0, np.radians(camera.orbit), len(self._stage.timing.frames))
            self._key(pivot, "rotation_euler", v.scaled(v.UP, turn))
        lens: Any = bpy.data.cameras.new("Camera")
        lens.lens, lens.clip_start, lens.clip_end = camera.lens, distance / 100, distance * 12
        obj = self._object("Camera", lens, offset[None])
        obj.parent, obj.rotation_euler = (
            pivot,
            Vector(offset.tolist()).to_track_quat("Z", "Y").to_euler(),
        )
        self._backdrop(obj, self._stage.sky, distance * 10)
        sun: Any = bpy.data.lights.new("Sun", "SUN")
        sun.energy, sun.angle = 1.3, 0.1
        self._object("Sun", sun, camera.position[None]).rotation_euler = _SUN
        if self._scene.camera is None:
            self._scene.camera = obj
        if self._scene.world is None:
            self._scene.world = _world(self._stage.sky)

    def _backdrop(self, camera: Any, sky: Sky, distance: float) -> None:
        half = 0.6 * distance * camera.data.sensor_width / camera.data.lens
        heights = np.linspace(-half, half, _BACKDROP_ROWS)
        vertices = np.array([(x, y, -distance) for y in heights for x in (-half, half)])
        quads = 2 * np.arange(_BACKDROP_ROWS - 1)[:, None]
        triangles = np.concatenate([quads + np.array([0, 1, 3]), quads + np.array([0, 3, 2])])
        turn = rotations.to_matrix(np.array(camera.rotation_euler.to_quaternion()))
        rise = np.clip(v.unit(v.transformed(vertices * (0, 1, 1), turn))[:, 2] / 0.4, 0, 1)
        colors = v.mix(np.array(sky.horizon), np.array(sky.top), rise)
        mesh = meshes.mesh_of("Backdrop", Shape(vertices, triangles, colors), "Glow")
        obj = self._object("Backdrop", mesh, np.zeros((1, 3)))
        obj.parent, obj.hide_select, obj.display.show_shadows = camera, True, False
        obj.color = (*sky.horizon, 1)
        obj.visible_shadow = obj.visible_diffuse = obj.visible_glossy = False


def _world(sky: Sky) -> Any:
    world = bpy.data.worlds.new("Behavior Sky")
    color = (np.array(sky.top) + sky.horizon) / 2
    world.color = color
    background = next(x for x in versions.use_nodes(world).nodes if x.type == "BACKGROUND")
    background.inputs["Color"].default_value = (*(0.1 + color / 4), 1)
    return world
