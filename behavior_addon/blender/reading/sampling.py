"""Read other frames of the user's scene, without disturbing the one that is showing."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

import bpy
import numpy as np
from bpy.types import ID, Depsgraph, Object, Scene

from ...engine.shot import Prop, refuse_too_long_tracks
from ...space.arrays import Array
from .. import animation
from ..units import shot_frames
from . import geometry
from .dependencies import is_simulated, needs_of

_Result = TypeVar("_Result")
Work = Generator[None, None, _Result]  # yields wherever it is safe to pause
_SLICE = 0.03  # seconds
_busy = 0


def is_sampling() -> bool:
    """Whether a frame change is our own, and none of the handlers' business."""
    return _busy > 0


@contextmanager
def own_frame_changes() -> Iterator[None]:
    global _busy
    _busy += 1
    try:
        yield
    finally:
        _busy -= 1


class Scratch:
    """A scene that exists for a moment. Blender evaluates whatever its objects depend on."""

    def __init__(self, real: Scene) -> None:
        self._scene = bpy.data.scenes.new("Behavior Sampling")
        self._scene.render.fps, self._scene.render.fps_base = real.render.fps, real.render.fps_base
        self._made: list[ID] = [self._scene]
        self.collection = self._scene.collection

    def remove(self) -> None:
        bpy.data.batch_remove(self._made)

    def _keep(self, obj: Object) -> Object:
        self._made.append(obj)
        self._scene.collection.objects.link(obj)
        obj.hide_viewport = False
        return obj

    def probe(self, parent: Object, like: Object | None = None) -> Object:
        """An empty that is where an object is, or that is attached to it the way `like` is."""
        probe = self._keep(bpy.data.objects.new("probe", None))
        if like is None:  # not as a child, which a curve would carry along its path
            follows: Any = probe.constraints.new("COPY_TRANSFORMS")
            follows.target = parent
        else:
            probe.parent = parent
            for field in ("parent_type", "parent_bone", "parent_vertices", "matrix_parent_inverse"):
                setattr(probe, field, getattr(like, field))
        return probe

    def ghost(self, obj: Object) -> Object:
        return self._keep(animation.unbaked_copy(obj))

    def visible(self, obj: Object) -> Object:
        """The object, or a stand-in if it is disabled and so would not be evaluated."""
        if obj.hide_viewport:
            return self.ghost(obj)
        if obj.name not in self._scene.collection.objects:
            self._scene.collection.objects.link(obj)
        return obj

    def updated(self) -> Depsgraph:
        self._scene.view_layers[0].update()
        return self._scene.view_layers[0].depsgraph

    def at(self, frame: int, subframe: float = 0.0) -> Depsgraph:
        self._scene.frame_set(frame, subframe=subframe)
        return self._scene.view_layers[0].depsgraph


@contextmanager
def scratch_scene(real: Scene) -> Iterator[Scratch]:
    with own_frame_changes():
        scratch = Scratch(real)
        try:
            yield scratch
        finally:
            scratch.remove()


def collapsed(track: Array) -> Array:
    return track[:1] if (track == track[:1]).all() else track


def _over_frames(
    scene: Scene, frames: range, set_up: Callable[[Scratch], Callable[[Depsgraph], Any]]
) -> Work[Array]:
    """Read something on every frame. No scratch scene is left in the file during a pause."""
    found: list[Any] = []
    while len(found) < len(frames):
        with scratch_scene(scene) as scratch:
            began = time.perf_counter()
            read = set_up(scratch)
            found.append(read(scratch.at(frames[len(found)])))
            until = began + max(_SLICE, 4 * (time.perf_counter() - began))
            while len(found) < len(frames) and time.perf_counter() < until:
                found.append(read(scratch.at(frames[len(found)])))
        yield
    return np.array(found, float)


def matrices(
    scene: Scene, frames: range, wanted: Sequence[tuple[Object, Object | None]]
) -> Work[list[Array]]:
    """Tracks of world matrices: an object's or, given its child, that child's parent space."""
    if not wanted:
        return []
    refuse_too_long_tracks(len(wanted), len(frames))
    if any(is_simulated(each, scene) for obj, _ in wanted for each in needs_of(obj, scene)):
        tracks = _with_physics(scene, frames, wanted)
    else:

        def set_up(scratch: Scratch) -> Callable[[Depsgraph], Any]:
            probes = [scratch.probe(obj, child) for obj, child in wanted]
            return lambda graph: [np.array(x.evaluated_get(graph).matrix_world) for x in probes]

        tracks = yield from _over_frames(scene, frames, set_up)
    return [collapsed(tracks[:, at]) for at in range(len(wanted))]


def _with_physics(
    scene: Scene, frames: range, wanted: Sequence[tuple[Object, Object | None]]
) -> Array:
    """Physics runs only in the real scene, from its cache's first frame, so play that through."""
    showing = scene.frame_current, scene.frame_subframe
    found = []
    with scratch_scene(scene) as scratch:
        probes = [scratch.probe(obj, child) for obj, child in wanted]
        for probe in probes:
            scene.collection.objects.link(probe)
        with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            graph = bpy.context.evaluated_depsgraph_get()
        try:
            first = min(frames[0], scene.rigidbody_world.point_cache.frame_start)
            for frame in range(first, frames[-1] + 1):
                scene.frame_set(frame)
                if frame in frames:
                    found.append([np.array(x.evaluated_get(graph).matrix_world) for x in probes])
        finally:
            scene.frame_set(showing[0], subframe=showing[1])
    return np.array(found, float)


def properties(
    scene: Scene, frames: range, block: Object | Scene, values: dict[str, Any]
) -> Work[dict[str, Array]]:
    """A (frames, components) track for each data path, given its value where it has no keys."""
    tracks = {path: np.array([value], float).reshape(1, -1) for path, value in values.items()}
    if block.animation_data is None:
        return tracks
    indirect = {curve.data_path for curve in animation.indirect_curves(block)}
    for curve in animation.own_curves(block):
        if (path := curve.data_path) in tracks and curve.array_index < tracks[path].shape[1]:
            tracks[path] = np.broadcast_to(
                tracks[path], (len(frames), tracks[path].shape[1])
            ).copy()
            tracks[path][:, curve.array_index] = [curve.evaluate(frame) for frame in frames]
    if isinstance(block, Object) and (paths := [path for path in tracks if path in indirect]):

        def set_up(scratch: Scratch) -> Callable[[Depsgraph], Any]:
            ghost = scratch.ghost(block)
            return lambda graph: np.hstack(
                [ghost.evaluated_get(graph).path_resolve(x) for x in paths]
            )

        table = yield from _over_frames(scene, frames, set_up)
        edges = np.cumsum([tracks[path].shape[1] for path in paths])
        tracks |= dict(zip(paths, np.split(table, edges[:-1], axis=1), strict=True))
    return {path: collapsed(track) for path, track in tracks.items()}


def shapes(scene: Scene, props: Sequence[list[Object]]) -> list[Prop]:
    """Each prop's shape on the first frame, given the objects that make it up."""
    if not props:
        return []
    with scratch_scene(scene) as scratch:
        stand_ins = [[scratch.visible(part) for part in parts] for parts in props]
        graph = scratch.at(shot_frames(scene).start)
        return [geometry.shape_of(parts, graph) for parts in stand_ins]


def placed(shape: Prop, name: str, track: Array, metres: float) -> Prop:
    """A shape with its matrices, converted to metres."""
    return replace(
        shape, name=name, matrices=track * np.array([metres, metres, metres, 1])[:, None]
    )
