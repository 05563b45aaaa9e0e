"""Whole .blend files: open one or make one from a text, with the user's options, and save it."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Scene

from ...api.outputs import whole_files, writing_to
from ...api.sources import Options, Source, refuse_unknown_threads, source_text
from ...engine.params import controls
from ...engine.shot import Timing
from ...model.problems import BehaviorError, Origin, suggest
from ...stage.sets import own_timing
from .. import animation, data_version, versions
from ..actors.roster import call_roll
from ..behaviors import conversion, parameters, sources, stacks, texts
from ..characters import stand_ins
from ..instances.stored import AUTO
from ..properties import settings, source_of, stack_of
from ..session import prepared
from ..staging import scene_texts, set_objects
from ..units import timing_of
from . import foreign_code

_MOST_FRAMED = 3_000_000  # positions; of a larger shot, a camera frames the beginning


def set_timing(scene: Scene, timing: Timing, shown: range | None = None) -> None:
    """Simulate the timing's frames, and have Blender play and render those `shown`."""
    own, shown = settings(scene), shown or timing.frames
    scene.frame_start, scene.frame_end = max(shown[0], 0), max(shown[-1], 0)
    own.use_range = (scene.frame_start, scene.frame_end) != (timing.start, timing.end)
    own.frame_start, own.frame_end = timing.start, timing.end
    if shown[0] < 0:  # only the preview range can start below 0
        scene.use_preview_range = True
        scene.frame_preview_start, scene.frame_preview_end = shown[0], shown[-1]
    if timing.fps != timing_of(scene).fps:
        scene.render.fps = max(round(timing.fps), 1)
        scene.render.fps_base = scene.render.fps / timing.fps
    own.seed, own.tick_rate, own.pre_roll = timing.seed, timing.tick_rate, timing.pre_roll


def add_scene_text(
    scene: Scene,
    source: Source | sources.Source,
    options: Options,
    *,
    take_timing: bool,
    as_nodes: bool = False,
) -> Any:
    """Add a scene preset or file. With `take_timing`, the scene gets its length, rates and seed.

    Otherwise only a scene with no actors gets the tick rate, seed and pre-roll, if it has none.
    """
    data_version.refuse_newer_in(scene)
    if isinstance(source, sources.Source):
        document = sources.read(source)[0]
    else:
        content, name = source_text(source)
        document = texts.read_content(content, name)[0]
    values = options.values(document)
    refuse_unknown_threads(options.muted, [document], document.origin)
    timing = options.timing(own_timing(document, values) if take_timing else timing_of(scene))
    scene_texts.stage_of(document, values, timing)
    if take_timing:
        set_timing(scene, timing, options.shown(timing))
    elif not call_roll(scene).actors:
        asked, unset = own_timing(document, values), Timing()
        for each in ("tick_rate", "seed", "pre_roll"):
            if getattr(timing, each) == getattr(unset, each):
                setattr(settings(scene), each, getattr(asked, each))
    if not isinstance(source, sources.Source):
        source = conversion.shared_source(name, content, as_nodes=as_nodes)
    layer = scene_texts.add(scene, source, values, timing_of(scene))
    stacks.mute([layer], options.muted, document.origin)
    return layer


def length_advice(scene: Scene, source: Source) -> str:
    """What to do about a scene that ends before a text's own shot does, or else nothing."""
    document, now = texts.read_content(*source_text(source))[0], timing_of(scene)
    own = own_timing(document, Options().values(document))
    end = now.start + round(len(own.frames) * now.fps / own.fps) - 1
    advice = f"This shot runs to frame {end}. To see it all, set End and press Rebuild Set."
    return advice if end > now.end else ""


def new_file(
    source: Source, options: Options, character: Path | None = None, form: str = AUTO
) -> Scene:
    """Start an empty file, and build a text's scene in it, ready to render."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.world = None
    layer = add_scene_text(scene, source, options, take_timing=True)
    document, layer.form = sources.of(layer)[0], form
    if character is not None:
        stand_ins.cast_file(scene, layer, character)
    camera = scene_texts.stage_of(document, options.values(document), timing_of(scene)).camera
    setup = prepared(scene)
    scene.frame_set(scene.frame_start)
    if scene.camera is None:
        frames = max(_MOST_FRAMED // max(len(setup.reading.instanced), 1), 1)
        poses = map(setup.timeline.poses, setup.timeline.timing.frames[:frames])
        points = [each.position[each.present] for each in poses]
        points += [prop.matrices[:, :3, 3] for prop in setup.reading.shot.props]
        seen = np.concatenate(points) if sum(map(len, points)) else np.zeros((1, 3))
        set_objects.frame_points(scene, seen, scene.collection)
    recolored = "color" in setup.timeline.program.outputs
    _set_preview_look(scene, versions.preview_colors(actors_set_color=recolored))
    if camera is not None and camera.shadows:
        _show_shadows(scene)
    return scene


def _show_shadows(scene: Any) -> None:
    display = scene.display
    display.shading.show_shadows, display.shading.shadow_intensity = True, 0.4
    display.light_direction = (0.2, 0.9, 0.35)  # Y is up here: from high over the camera's shoulder


def _set_preview_look(scene: Any, colors: str) -> None:
    render, shading = scene.render, scene.display.shading
    render.engine, scene.display.render_aa = "BLENDER_WORKBENCH", "FXAA"
    render.resolution_x, render.resolution_y, render.resolution_percentage = 768, 432, 100
    shading.color_type, shading.show_specular_highlight = colors, False
    # Workbench's studio light is dim; the sun and sky are halved to match in other engines.
    scene.view_settings.view_transform, scene.view_settings.exposure = "Standard", 1
    for area in (area for screen in bpy.data.screens for area in screen.areas):
        if area.type == "VIEW_3D":
            view: Any = area.spaces[0]
            view.shading.color_type, view.region_3d.view_perspective = colors, "CAMERA"


def open_unscripted(path: Path) -> Scene:
    """Open a .blend without running any of its scripts."""
    if not path.is_file():
        raise BehaviorError(Origin(str(path)), "There is no such file. Check the path.")
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path.resolve()), use_scripts=False)
    except RuntimeError as error:
        message = (
            f"Blender {bpy.app.version_string} cannot open this. "
            "Check that it is a .blend, and not from a newer Blender."
        )
        raise BehaviorError(Origin(str(path)), message) from error
    bpy.app.handlers.render_init.append(foreign_code.skip_style_modules)  # until the next file
    return bpy.context.scene


def open_file(path: Path, options: Options) -> Scene:
    scene = open_unscripted(path)
    data_version.refuse_newer_in(scene)
    if options.frames or options.fps or options.seed is not None or options.pre_roll is not None:
        timing = options.timing(timing_of(scene), keep_length=False)
        set_timing(
            scene,
            timing,
            options.shown(timing)
            if options.frames
            else range(scene.frame_start, scene.frame_end + 1),
        )
    _set_params(scene, options, Origin(str(path)))
    if options.muted:
        stacks.mute(_layers(scene), options.muted, Origin(str(path)))
    return scene


def _layers(scene: Scene) -> list[Any]:
    blocks = call_roll(scene).holders(scene)
    return [layer for block in blocks for layer in stack_of(block) if source_of(layer)]


def _set_params(scene: Scene, options: Options, origin: Origin) -> None:
    """Set each parameter in every behavior that has one of its name."""
    if not options.params:
        return
    known: set[str] = set()
    for layer in _layers(scene):
        document, own = sources.of(layer)
        known |= (names := {control.name for control in own})
        given = {name: value for name, value in options.params.items() if name in names}
        for control in controls(document, given):
            if control.name in given:
                _refuse_keyed(layer, control.name, origin)
                parameters.set_value(layer, control.name, control.plain(control.default))
        if given and layer.id_data == scene and layer.collection is not None:
            scene_texts.build_set(scene, layer, timing_of(scene))
    for name in options.params.keys() - known:
        mend = suggest(name, known, f"It has: {', '.join(sorted(known)) or 'none'}.")
        raise BehaviorError(origin, f"No behavior in this file has a parameter '{name}'. {mend}")


def _refuse_keyed(layer: Any, name: str, origin: Origin) -> None:
    path, holder = f'{layer.path_from_id()}.params["{name}"]', layer.id_data
    if any(curve.data_path == path for curve in animation.own_curves(holder)):
        message = (
            f"'{name}' has keys on '{holder.name}', which would win. Remove them, or the --set."
        )
        raise BehaviorError(origin, message)


def save_copy(path: Path) -> None:
    """Save the open file. It appears whole or not at all, and one it replaces becomes a .blend1."""
    backups = [Path(f"{path}1")] if path.is_file() else []
    with whole_files(*backups, path) as drafts:
        try:
            bpy.ops.wm.save_as_mainfile(filepath=str(drafts[-1]), copy=True, compress=True)
        except RuntimeError as error:
            reason = str(error).strip().rpartition(": ")[2]
            message = f"Blender could not save ({reason}). Check the folder and its free space."
            raise BehaviorError(Origin(str(path)), message) from error
        finally:
            Path(f"{drafts[-1]}@").unlink(missing_ok=True)  # Blender's own draft
        for backup in backups:
            with writing_to(backup):
                shutil.copy2(path, drafts[0])


def outside_files() -> list[str]:
    """The textures, libraries, caches and sounds that the open file refers to, and that exist."""
    paths = {os.path.normpath(x) for x in bpy.utils.blend_paths(absolute=True)}
    own = Path(bpy.utils.resource_path("LOCAL"))  # Blender's brushes and other assets
    return sorted(x for x in paths if Path(x).exists() and not Path(x).is_relative_to(own))


def portable_copy() -> bytes:
    """The open file, with paths that hold in any folder."""
    if bpy.data.filepath:
        bpy.ops.file.make_paths_absolute()
    with tempfile.TemporaryDirectory() as folder:
        save_copy(path := Path(folder) / "copy.blend")
        return path.read_bytes()


def blender_version() -> str:
    return ".".join(map(str, bpy.app.version))
