"""Bake, record, clear and export from a script."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import bpy
from bpy.types import Object, Scene

from ...engine.slices import finish
from ...model.problems import Problem
from ..baking import bake as baking
from ..baking import record
from ..files import exporting
from ..session import prepared
from .arguments import expect


def bake(
    scene: Scene | None = None,
    *,
    objects: Iterable[Object] | None = None,
    frames: tuple[int, int] | None = None,
    tolerance: float = 0.0,
    angle_tolerance: float = 1.0,
    replace_edited: bool = False,
    form: Literal["keys", "instances"] | None = None,
) -> int:
    """Bake, and return how many actors were baked.

    Objects get keys and instances stay instances, unless a `form` makes all populations one kind.
    With a `tolerance` in metres, keys are reduced within it and the `angle_tolerance` in degrees.
    """
    expect("objects", objects, Iterable | None, "a list of objects")
    expect("frames", frames, tuple | list | None, "the first and last, such as (1, 250)")
    chosen = None if objects is None else frozenset(objects)
    reduction = tolerance, angle_tolerance
    options = baking.BakeOptions(chosen, frames, *reduction, replace_edited, form=form)
    stop_recording(scene)
    return finish(baking.bake(scene or bpy.context.scene, options))


def bake_size(
    scene: Scene | None = None,
    *,
    frames: tuple[int, int] | None = None,
    form: Literal["keys", "instances"] | None = None,
) -> int:
    """About how many bytes of memory that bake would take, before any reduction of its keys."""
    expect("frames", frames, tuple | list | None, "the first and last, such as (1, 250)")
    scene = scene or bpy.context.scene
    return baking.size_of(scene, prepared(scene), baking.BakeOptions(None, frames, form=form)).bytes


def export(path: str | Path) -> list[Problem]:
    """Write the current scene to a .glb, .gltf, .fbx, .abc, .usdc or .usda, and give warnings.

    Actors that have no bake are baked for the export only.
    """
    expect("path", path, str | Path, "a file's name, such as 'shot.glb'")
    stop_recording()
    return exporting.export(bpy.context.scene, Path(bpy.path.abspath(str(path))))


def is_stale(scene: Scene | None = None) -> bool:
    """Whether the bake's inputs have changed since it was made."""
    scene = scene or bpy.context.scene
    return baking.is_stale(scene, prepared(scene))


def clear(scene: Scene | None = None, *, objects: Iterable[Object] | None = None) -> None:
    """Remove the bake, and give the objects back their own animation."""
    scene = scene or bpy.context.scene
    record.RECORDERS.pop(scene.session_uid, None)
    baking.clear(scene, objects)


def start_recording(
    scene: Scene | None = None,
    *,
    objects: Iterable[Object] | None = None,
    tolerance: float = 0.0,
    angle_tolerance: float = 1.0,
    replace_edited: bool = False,
) -> None:
    """Key every frame up to the furthest that is shown from now on. The options are `bake`'s."""
    expect("objects", objects, Iterable | None, "a list of objects")
    chosen = None if objects is None else frozenset(objects)
    options = baking.BakeOptions(chosen, None, tolerance, angle_tolerance, replace_edited)
    record.start(scene or bpy.context.scene, options)


def stop_recording(scene: Scene | None = None) -> None:
    """End a recording, if there is one, and reduce its keys. Baking and exporting do so too."""
    record.stop(scene or bpy.context.scene)
