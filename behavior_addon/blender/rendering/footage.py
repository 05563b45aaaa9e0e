"""Put rendered frames together, as a movie or a contact sheet, with Blender's sequencer."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...model.problems import BehaviorError, Origin
from ...space.arrays import Array
from .. import versions
from . import renderer

MOVIES = {".mp4": "MPEG4", ".mov": "QUICKTIME", ".mkv": "MKV"}
_TOP_CHANNEL = 128
_STILL_WIDTH, _CAPTION, _GAP = 320, 26, 4  # pixels of a contact sheet


def _show_pictures_as_they_are(scene: Any) -> None:
    render, view = scene.render, scene.view_settings
    render.use_sequencer, render.dither_intensity = True, 0
    render.use_compositing = render.use_stamp = render.use_multiview = render.use_border = False
    scene.display_settings.display_device = scene.sequencer_colorspace_settings.name = "sRGB"
    view.view_transform, view.look, view.exposure, view.gamma = "Standard", "None", 0, 1
    view.use_curve_mapping = False
    if hasattr(view, "use_white_balance"):
        view.use_white_balance = False
    render.image_settings.color_management = "FOLLOW_SCENE"


@contextmanager
def movie_of(scene: Any, pictures: Sequence[Path], ending: str) -> Iterator[Path]:
    """A temporary H.264 movie of pictures in one folder.

    It is cut in the scene that they show, so that it gets that scene's sound. The scene is spent.
    """
    render, first = scene.render, scene.frame_start
    strip = versions.strips_of(scene).new_image("Frames", str(pictures[0]), _TOP_CHANNEL, first)
    for each in pictures[1:]:
        strip.elements.append(each.name)
    strip.blend_type, scene.frame_step, scene.frame_end = "REPLACE", 1, first + len(pictures) - 1
    width, height = _size_of(pictures[0])  # a cropped border makes them smaller than the scene
    render.resolution_x, render.resolution_y = width // 2 * 2, height // 2 * 2
    _show_pictures_as_they_are(scene)
    versions.set_output_kind(scene, movie=True)
    render.ffmpeg.format, render.ffmpeg.codec = MOVIES[ending], "H264"
    render.ffmpeg.constant_rate_factor, render.use_file_extension = "HIGH", False
    with tempfile.TemporaryDirectory() as folder:
        render.filepath = str(movie := Path(folder) / f"movie{ending}")
        renderer.run_render(scene, animation=True)
        if not _is_whole(movie, len(pictures)):
            message = "Blender did not finish the movie. Check the free space, and run this again."
            raise BehaviorError(Origin(str(Path(folder).parent)), message)
        yield movie


def _is_whole(movie: Path, frames: int) -> bool:
    """Blender does not always report a failed write."""
    try:
        clip = bpy.data.movieclips.load(str(movie))
    except RuntimeError:
        return False
    is_whole = clip.size[0] > 0 and clip.frame_duration >= frames - 1
    bpy.data.movieclips.remove(clip)
    return is_whole


def film_strip(pictures: Sequence[Path], caption: str) -> bytes:
    """A PNG of small copies side by side, under a caption."""
    width, height = _size_of(pictures[0])
    scale, pitch = _STILL_WIDTH / width, _STILL_WIDTH + _GAP
    scene: Any = bpy.data.scenes.new("Film Strip")
    try:
        render, strips = scene.render, versions.strips_of(scene)
        render.resolution_x = len(pictures) * pitch
        render.resolution_y = round(height * scale) + _CAPTION
        _show_pictures_as_they_are(scene)
        for place, each in enumerate(pictures):
            strip = strips.new_image("Still", str(each), place + 1, 1, fit_method="ORIGINAL")
            strip.blend_type, moved = "ALPHA_OVER", strip.transform
            moved.scale_x = moved.scale_y = scale
            moved.offset_x = (place - (len(pictures) - 1) / 2) * pitch
            moved.offset_y = -_CAPTION / 2
        text = versions.new_text_strip(scene, _TOP_CHANNEL)
        text.text, text.font_size, text.blend_type = caption, 0.62 * _CAPTION, "ALPHA_OVER"
        text.location = (_GAP / render.resolution_x, 1 - 0.9 * _CAPTION / render.resolution_y)
        render.image_settings.color_mode = "RGB"
        return dict(renderer.render_frames(scene, [1]))[1][""]
    finally:
        bpy.data.scenes.remove(scene)


def contact_sheet(strips: Sequence[Path]) -> bytes:
    """A PNG of film strips in reading order, in as many columns as make it about square."""
    tiles = [_pixels(each) for each in strips]
    height, width = (max(each.shape[axis] for each in tiles) + 3 * _GAP for axis in (0, 1))
    columns = max(round((len(tiles) * height / width) ** 0.5), 1)
    sheet = np.zeros((-(-len(tiles) // columns) * height, columns * width, 4), np.float32)
    for place, tile in enumerate(tiles):
        top, left = place // columns * height, place % columns * width
        sheet[top : top + len(tile), left : left + tile.shape[1]] = tile
    sheet[..., 3] = 1
    image: Any = bpy.data.images.new("Contact Sheet", sheet.shape[1], len(sheet))
    try:
        image.pixels.foreach_set(sheet[::-1].ravel())
        image.pack()
        return bytes(image.packed_file.data)
    finally:
        bpy.data.images.remove(image)


def _pixels(path: Path) -> Array:
    """(rows from the top, columns, RGBA)."""
    image: Any = bpy.data.images.load(str(path.resolve()))
    pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    bpy.data.images.remove(image)
    return pixels[::-1]


def _size_of(picture: Path) -> tuple[int, int]:
    height, width, _ = _pixels(picture).shape
    return width, height
