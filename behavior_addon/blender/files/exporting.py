"""Write the shot to glTF, FBX, Alembic or USD, as one animation of the scene's frames."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Scene

from ...api.outputs import demand_growth, demand_room, put_in_place, writing_to
from ...engine.slices import finish
from ...model.problems import BehaviorError, Origin, Problem
from .. import animation
from ..baking import bake
from ..baking.baked_state import baked_objects, covers, take_off
from ..instances import baking, converting, holders, sizes
from ..properties import settings
from ..session import prepared, uses_behaviors
from ..units import shot_frames
from . import fbx_order, file_formats
from .export_setup import ExportSetup

SUFFIXES = (".glb", ".gltf", ".fbx", ".abc", ".usdc", ".usda")
MOST_REALISED, _MOST_REALISED_KEYS = 5000, 30_000_000
_FAILED = "Blender could not export ({reason}). Check the folder and its free space."


def refuse_unexportable(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES or path.is_dir():
        message = f"This is no file to export to. End its name with one of {', '.join(SUFFIXES)}."
        raise BehaviorError(Origin(str(path)), message)


def export(scene: Scene, path: Path) -> list[Problem]:
    """Export what would render, and give warnings about what the file lacks.

    A bake is exported as it is. Actors without one are baked for the export only.
    """
    refuse_unexportable(path)
    if scene != bpy.context.scene:
        message = "Blender exports only the scene that is showing. Switch to this one."
        raise BehaviorError(Origin(scene.name), message)
    with realised(scene, path) as remarks, _baked(scene) as warnings:
        return remarks + warnings + write(scene, path)


@contextmanager
def realised(scene: Scene, path: Path) -> Iterator[list[Problem]]:
    """Every instance is an object for a moment, since none of the formats can play a crowd."""
    setup = prepared(scene) if holders.crowds_in(scene) else None
    if setup is None or not (crowds := [x for x in setup.reading.crowds if x.is_instanced]):
        yield []
        return
    here, count = Origin(scene.name), sum(int(x.drawn.sum()) for x in crowds)
    cannot = f"A {path.suffix.lower()} file cannot hold moving instances"
    size = sizes.size_of(setup, len(_frames(scene)), [])
    if count > MOST_REALISED or size.keys > _MOST_REALISED_KEYS:
        message = f"{cannot}, and these {count:,} are too heavy as objects: {size}."
        raise BehaviorError(here, f"{message} Export fewer actors or frames, or use the .blend.")
    if baking.is_stale(scene, setup):
        message = f"{cannot}, and objects would not match their stale bake. Bake again or clear it."
        raise BehaviorError(here, message)
    with converting.as_objects(scene, crowds):
        yield [Problem(here, f"{cannot}, so {count:,} were exported as objects.", "warning")]
    scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)


def _frames(scene: Scene) -> range:
    shot = shot_frames(scene)
    return range(max(scene.frame_start, shot[0]), min(scene.frame_end, shot[-1]) + 1) or shot


def write(scene: Scene, path: Path) -> list[Problem]:
    """Export the current scene by its keys alone."""
    with writing_to(path), _whole_or_not_at_all(path) as draft:
        return _run_exporter(scene, draft, path)


@contextmanager
def _whole_or_not_at_all(path: Path) -> Iterator[Path]:
    """Gives a path to write to instead. The files that it refers to are moved in before it is."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.resolve().parent, prefix=".exporting") as folder:
        draft = Path(folder).resolve() / f"{path.stem}{path.suffix.lower()}"
        yield draft
        if not draft.is_file():
            raise BehaviorError(Origin(str(path)), _FAILED.format(reason="it wrote no file"))
        drafts = {}
        for file in [x for x in draft.parent.rglob("*") if x.is_file() and x != draft]:
            name = file.relative_to(draft.parent)
            # USD's folder has a name that the user's own textures may be under.
            if name.parts[0] != "textures" or not (path.parent / name).exists():
                (path.parent / name).parent.mkdir(parents=True, exist_ok=True)
                drafts[path.parent / name] = file
        put_in_place(drafts | {path: draft})


@contextmanager
def _baked(scene: Scene) -> Iterator[list[Problem]]:
    """Every actor plays a bake for a moment."""
    if not uses_behaviors(scene):
        yield []
        return
    setup, own, before = prepared(scene), settings(scene), set(baked_objects(scene))
    shown, frames, warnings = own.show, _frames(scene), []
    fault = ""
    if bake.is_stale(scene, setup):
        fault = "The bake is stale"
    elif not all(covers(obj, frames) for obj in before):
        fault = "The bake does not cover all the frames"
    if fault and shown == "LIVE":
        raise BehaviorError(Origin(scene.name), f"{fault}. Bake again or clear it, then export.")
    if fault:
        message = f"{fault}, and was exported as it is. Bake again to change that."
        warnings.append(Problem(Origin(scene.name), message, "warning"))
    try:
        ours = (x for x in setup.reading.objects if not animation.is_handed_over(x))
        if live := frozenset(x for x in ours if not animation.has_bake(x)):
            options = bake.BakeOptions(live, (frames[0], frames[-1]), with_created=False)
            finish(bake.bake(scene, options))
        if own.show != "BAKED":
            own.show = "BAKED"
        yield warnings
    finally:
        take_off([obj for obj in baked_objects(scene) if obj not in before])
        if own.show != shown:
            own.show = shown
        scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)


def _run_exporter(scene: Scene, draft: Path, named: Path) -> list[Problem]:
    with file_formats.user_set_aside(), ExitStack() as undo:
        setup = ExportSetup(scene, undo)
        if not setup.objects:
            message = "There is nothing to export. Add an object, or enable one in renders."
            raise BehaviorError(Origin(scene.name), message)
        operator, options = _FORMATS[draft.suffix](setup, draft)
        options |= {"filepath": str(draft), "collection": setup.collection.name}
        # Alembic's library takes Blender down with it when a write fails.
        demand_room(draft.parent, _alembic_size(setup) if draft.suffix == ".abc" else 0)
        file_formats.call(operator, named, _FAILED, **options)
    if draft.suffix in (".usdc", ".usda") and draft.is_file():
        demand_growth(draft)  # USD's goes on, and reports success
    if draft.suffix == ".fbx":
        fbx_order.put_meshes_last(draft)
    return setup.warnings


_Call = tuple[Any, dict[str, Any]]


def _gltf(setup: ExportSetup, path: Path) -> _Call:
    setup.keep_shape_keys()
    setup.invert_rate_base()
    return bpy.ops.export_scene.gltf, {
        "export_format": "GLB" if path.suffix == ".glb" else "GLTF_SEPARATE",
        "export_texture_dir": f"{path.stem}_textures",
        "export_animation_mode": "SCENE",
        "export_anim_scene_split_object": False,
        "export_bake_animation": True,
        "export_current_frame": True,
        "export_apply": True,
        "export_cameras": True,
        "export_lights": True,
        "use_active_scene": True,
    }


def _fbx(setup: ExportSetup, _: Path) -> _Call:
    setup.keep_shape_keys()
    setup.unshare_skins()
    return bpy.ops.export_scene.fbx, {
        "bake_anim_use_all_actions": False,
        "bake_anim_use_nla_strips": False,
        "bake_anim_simplify_factor": 0,
        "add_leaf_bones": False,
        "path_mode": "COPY",
        "embed_textures": True,
    }


def _alembic(setup: ExportSetup, _: Path) -> _Call:
    frames = {"start": setup.scene.frame_start, "end": setup.scene.frame_end}
    return bpy.ops.wm.alembic_export, {**frames, "vcolors": True, "face_sets": True}


def _alembic_size(setup: ExportSetup) -> int:
    """Roughly, in bytes. A mesh that may deform is written again on each frame."""
    frames, size = setup.scene.frame_end - setup.scene.frame_start + 1, 0
    graph = bpy.context.evaluated_depsgraph_get()
    for obj in setup.objects:
        size += 4000 + 200 * frames * (obj.animation_data is not None)
        if obj.type == "MESH":
            mesh: Any = obj.evaluated_get(graph).data
            deforms = obj.is_deform_modified(setup.scene, "RENDER") or animation.shape_keys_of(obj)
            size += 12 * (len(mesh.vertices) + len(mesh.loops)) * (2 + frames * bool(deforms))
    return size


def _usd(setup: ExportSetup, _: Path) -> _Call:
    setup.keep_shape_keys()
    setup.bind_specks_at_origin()
    return bpy.ops.wm.usd_export, {
        "export_animation": True,
        "visible_objects_only": False,
        "convert_world_material": False,
        "xform_op_mode": "TOS",  # the default is Euler angles, which stray near gimbal lock
    }


_FORMATS = {".glb": _gltf, ".gltf": _gltf, ".fbx": _fbx, ".abc": _alembic}
_FORMATS |= {".usdc": _usd, ".usda": _usd}
