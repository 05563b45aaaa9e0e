"""Build a stage's pieces, labels, camera, sky and light as Blender objects."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene

from ...engine.shot import Timing
from ...rigs.skeleton import LOCATION, REST, ROTATION
from ...space import rotation_modes
from ...space import vectors as v
from ...space.arrays import Floats
from ...stage.casting import character_of
from ...stage.performers import performance
from ...stage.pieces import Camera, Label, Piece, Sky, Stage
from .. import keys, versions
from ..characters import puppets
from ..units import metres_per_unit
from . import cameras, meshes

MARK = "behavior_set"  # a custom property on every object made here
_SUN = (0.75, 0.25, -0.6)  # Euler angles
_CHANNELS = {"location": LOCATION, "rotation_quaternion": ROTATION}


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
            self._key(obj, {"location": position / self._metres})
        return obj

    def _key(self, obj: Object, tracks: dict[str, Floats]) -> None:
        action, slot, curves = versions.new_action(f"{obj.name} Action", None, "")
        start = self._stage.timing.start
        for path, track in tracks.items():
            for each in keys.of_track(path, track, range(start, start + len(track))):
                keys.write(curves.new(path, index=each.index), each)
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
        if piece.shape is not None and not np.ptp(piece.shape.vertices[:, 2]):
            obj.display.show_shadows = False  # Workbench can shade a whole frame with a floor's
        if not piece.visible:
            obj.display_type, obj.hide_render = "BOUNDS", True
        if piece.performer is not None:
            self._perform(piece, piece.performer.creature, obj)
        return obj

    def _perform(self, piece: Piece, creature: str, root: Object) -> None:
        """A rig that rides on the piece, with keys for its turns and its bones."""
        timing, name = self._stage.timing, f"{piece.name} Rig"
        played = performance(piece, len(timing.frames), timing.fps)
        rig = puppets.add_body(creature, self._collection, name=name, color=piece.color)
        rig.parent, rig.scale = root, [played.scale / self._metres] * 3
        for each in (rig, *rig.children):
            each[MARK] = True
        turns = rotation_modes.continuous(played.rotation[:, None], "XYZ", np.zeros((1, 3)))
        tracks = {"rotation_euler": turns[:, 0]}
        for joint, bone in enumerate(character_of(creature).skeleton.names):
            for channel, columns in _CHANNELS.items():
                track = played.poses[:, joint, columns]
                if channel == "rotation_quaternion":
                    track = rotation_modes.continuous(track[:, None], "QUATERNION", track[:1])[:, 0]
                if not np.allclose(track, REST[columns], atol=1e-6):
                    tracks[f'pose.bones["{bone}"].{channel}'] = track
        self._key(rig, tracks)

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
        """The camera and a sun. One that is an actor is made with the other actors."""
        if not camera.actor:
            pivot = self._object("Camera Pivot", None, camera.toward[None])
            if camera.orbit:
                turn = np.linspace(0, np.radians(camera.orbit), len(self._stage.timing.frames))
                self._key(pivot, {"rotation_euler": v.scaled(v.UP, turn)})
            obj, backdrop = cameras.add(
                self._scene, "Camera", camera, self._stage.sky, self._collection
            )
            obj.parent = pivot
            obj.location = ((camera.position - camera.toward) / self._metres).tolist()
            obj[MARK] = backdrop[MARK] = True
        sun: Any = bpy.data.lights.new("Sun", "SUN")
        sun.energy, sun.angle = 1.3, 0.1
        self._object("Sun", sun, camera.position[None]).rotation_euler = _SUN
        if self._scene.world is None:
            self._scene.world = _world(self._stage.sky)


def _world(sky: Sky) -> Any:
    world = bpy.data.worlds.new("Behavior Sky")
    color = (np.array(sky.top) + sky.horizon) / 2
    world.color = color
    background = next(x for x in versions.use_nodes(world).nodes if x.type == "BACKGROUND")
    background.inputs["Color"].default_value = (*(0.1 + color / 4), 1)
    return world
