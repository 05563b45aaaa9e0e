"""The passing changes to a scene that Blender's exporters need, each with its undoing."""

from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from bpy.types import FCurve, Object, Scene

from ...model.problems import Origin, Problem
from ...space.arrays import Floats
from .. import data_paths, keys, versions
from ..actors.bodies import ancestors
from ..instances.holders import is_crowd

_SPECK = 1e-4  # a scale that cannot be seen, but whose matrix can still be inverted


class ExportSetup:
    """What would render, gathered in one collection, until `undo` is closed."""

    def __init__(self, scene: Scene, undo: ExitStack) -> None:
        self.scene, self._undo = scene, undo
        self.warnings: list[Problem] = []
        shown = _rendered(scene)
        parents = {above for obj in shown for above in ancestors(obj)} - shown
        self.objects = sorted(shown | parents, key=lambda obj: obj.name_full)
        undo.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        self.collection = bpy.data.collections.new("Shot")
        undo.callback(bpy.data.collections.remove, self.collection)
        scene.collection.children.link(self.collection)
        for obj in self.objects:
            self.collection.objects.link(obj)
            for path in data_paths.HIDING_PATHS:  # a hidden object is not evaluated
                self._set(obj, path, False)
        for obj in parents:
            self._hollow(obj)
        scene.frame_set(scene.frame_start)
        self._specks: dict[Object, Any] = {}  # those that start as one, with their curves
        self._shrink_absent()

    def _set(self, holder: Any, name: str, value: object) -> None:
        before = getattr(holder, name)
        self._undo.callback(_put, holder, name, before)
        _put(holder, name, value)

    def _hollow(self, parent: Object) -> None:
        """A mesh that is only there to carry its children shows no faces."""
        by_vertex = any(x.parent_type.startswith("VERTEX") for x in parent.children)
        if parent.type != "MESH" or parent.library or by_vertex or is_crowd(parent):
            return
        mesh: Any = parent.data
        # Its copy keeps the material slots, which the object would lose with a new mesh.
        bare = mesh.copy()
        bare.clear_geometry()
        self._undo.callback(bpy.data.meshes.remove, bare)
        self._set(parent, "data", bare)

    def _warn(self, objects: list[Object], message: str) -> None:
        if objects:
            more = f" and {len(objects) - 1} more" if len(objects) > 1 else ""
            self.warnings.append(Problem(Origin(objects[0].name + more), message, "warning"))

    def keep_shape_keys(self) -> None:
        """An exporter that applies a modifier drops the mesh's shape keys."""
        plainer = []
        for obj in (x for x in self.objects if getattr(x.data, "shape_keys", None)):
            others = [x for x in obj.modifiers if x.type != "ARMATURE"]
            if any(x.show_viewport or x.show_render for x in others):
                plainer.append(obj)
            for modifier in others:
                self._set(modifier, "show_viewport", False)
                self._set(modifier, "show_render", False)
        message = "Modifiers were left out to keep the shape keys. Export Alembic to have both."
        self._warn(plainer, message)

    def _shrink_absent(self) -> None:
        """Make an object a speck on the frames where it is hidden.

        Blender writes no visibility to glTF or FBX. For USD it writes a mesh's only once, or
        leaves out one that starts hidden, and before 5.0 it reads none from Alembic.
        """
        scene = self.scene
        # The frame before the first is where meshes are bound, so all have their full size there.
        frames = range(scene.frame_start - 1, scene.frame_end + 1)
        curves = {x: curve for x in self.objects if (curve := _hiding_curve(x))}
        hidden = {
            obj: np.array([False, *(curve.evaluate(x) > 0.5 for x in frames[1:])])
            for obj, curve in curves.items()
        }
        for obj, own in hidden.items():
            above = np.any([hidden[x] for x in ancestors(obj) if x in hidden], axis=0)
            self._key_size(obj, frames, np.where(own & ~above, _SPECK, 1))
        if hidden:
            scene.frame_set(frames[0])
        message = "Visibility is not exported. While absent, this is scaled down to a speck."
        self._warn([obj for obj, own in hidden.items() if own.any()], message)

    def _key_size(self, obj: Object, frames: range, size: Floats) -> None:
        """Play a copy of its action, which scales it in place of hiding it."""
        data = obj.animation_data
        own, own_slot = data.action, versions.slot_of(data)
        action, slot, curves = versions.new_action(own.name + " Export", own, own_slot)
        self._undo.callback(bpy.data.actions.remove, action)
        self._undo.callback(versions.assign, obj, own, own_slot)
        self._undo.callback(setattr, obj, "delta_scale", obj.delta_scale[:])
        track = np.tile(np.array(obj.delta_scale), (len(frames), 1))
        for curve in [
            x for x in curves if x.data_path in (*data_paths.HIDING_PATHS, "delta_scale")
        ]:
            if curve.data_path == "delta_scale":
                track[:, curve.array_index] = [curve.evaluate(frame) for frame in frames]
            curves.remove(curve)
        for each in keys.of_track("delta_scale", track * size[:, None], frames):
            keys.write(curves.new(each.path, index=each.index), each)
        versions.assign(obj, action, slot)
        obj.hide_viewport = obj.hide_render = False
        if size[1] == _SPECK:
            self._specks[obj] = curves

    def bind_specks_at_origin(self) -> None:
        """USD binds skins on the first frame, and anywhere else a speck's bones are rounded off."""
        first = self.scene.frame_start
        self.scene.frame_set(first)
        for obj, curves in self._specks.items():
            if obj.type == "MESH" or any(x.data_path == "delta_location" for x in curves):
                continue
            own = obj.delta_location[:]
            self._undo.callback(setattr, obj, "delta_location", own)
            track = np.array([-obj.location, own])
            for each in keys.of_track("delta_location", track, range(first, first + 2)):
                keys.write(curves.new(each.path, index=each.index), each)
            obj.animation_data.action.update_tag()

    def unshare_skins(self) -> None:
        """A skin belongs to its mesh in the file, so copies that share one would share a pose."""
        seen = set()
        for obj in self.objects:
            if obj.type == "MESH" and any(x.type == "ARMATURE" for x in obj.modifiers):
                if obj.data in seen:
                    mesh: Any = obj.data.copy()
                    self._undo.callback(bpy.data.meshes.remove, mesh)
                    self._set(obj, "data", mesh)
                seen.add(obj.data)

    def invert_rate_base(self) -> None:
        """The glTF exporter multiplies by the frame rate's base, where it should divide."""
        self._set(self.scene.render, "fps_base", 1 / self.scene.render.fps_base)


def _put(holder: Any, name: str, value: object) -> None:
    if getattr(holder, name) != value:  # setting some properties rebuilds the dependency graph
        setattr(holder, name, value)


def _hiding_curve(obj: Object) -> FCurve | None:
    """That for the viewport if there is one, since a teleport can hide an actor from renders."""
    data = obj.animation_data
    curves = versions.curves_of(data.action, versions.slot_of(data)) if data else []
    found = {curve.data_path: curve for curve in curves if not curve.mute}
    return found.get("hide_viewport") or found.get("hide_render")


def _rendered(scene: Scene) -> set[Object]:
    """The objects that render on some frame, with their armatures."""
    layers = [bpy.context.view_layer.layer_collection]
    shown: set[Object] = set()
    for layer in layers:
        if not (layer.exclude or layer.collection.hide_render):
            layers += layer.children
            shown.update(x for x in layer.collection.objects if _ever_renders(x, scene))
    shown = {obj for obj in shown if not is_crowd(obj)}
    rigs = (getattr(x, "object", None) for y in shown for x in y.modifiers if x.type == "ARMATURE")
    shown.update(list(filter(None, rigs)))
    return shown


def _ever_renders(obj: Object, scene: Scene) -> bool:
    data = obj.animation_data
    for curve in versions.curves_of(data.action, versions.slot_of(data)) if data else []:
        if curve.data_path == "hide_render" and not curve.mute:
            frames = range(scene.frame_start, scene.frame_end + 1)
            return any(curve.evaluate(frame) < 0.5 for frame in frames)
    return not obj.hide_render
