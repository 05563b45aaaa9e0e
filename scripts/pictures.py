"""Render the gallery's stills and the README's moving picture. Run it with the tests' environment.

.venv/bin/python scripts/pictures.py [PRESET ...] [moving]
"""

import io
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

import behavior_addon  # noqa: E402
from behavior_addon.api.sources import Options  # noqa: E402
from behavior_addon.blender.files.blend_files import new_file  # noqa: E402
from behavior_addon.blender.rendering import renderer  # noqa: E402
from behavior_addon.language.files import presets  # noqa: E402

IMAGES = ROOT / "docs" / "images"
_FRAME = 120
_BETTER_FRAMES = {
    "ants": 600,
    "billiards": 158,
    "evacuation": 300,
    "fireworks": 197,
    "flock": 62,
    "herd": 330,
    "market": 300,
    "pigeons": 243,
    "plaza": 24,
    "primitives": 160,
    "school": 84,
    "stampede": 200,
    "steering": 110,
    "street": 350,
    "thrown_ball": 30,
}
_MOVING, _MOVING_FRAMES = "flock", range(31, 191, 2)


def _pictures(preset: str, frames: Sequence[int], width: int) -> Iterator[Image.Image]:
    scene: Any = new_file(preset, Options())
    renderer.apply(scene, renderer.RenderOptions(size=(width, 0), samples=5), even=False)
    scene.render.dither_intensity = 0
    for _, views in renderer.render_frames(scene, frames):
        yield Image.open(io.BytesIO(views[""])).convert("RGB")


def still(preset: str) -> None:
    (picture,) = _pictures(preset, [_BETTER_FRAMES.get(preset, _FRAME)], 560)
    picture.save(IMAGES / "gallery" / f"{preset}.jpg", quality=82)


def moving() -> None:
    pictures = list(_pictures(_MOVING, _MOVING_FRAMES, 640))
    pictures[0].save(
        IMAGES / "moving.webp",
        save_all=True,
        append_images=pictures[1:],
        duration=round(1000 * _MOVING_FRAMES.step / 24),
        quality=70,
    )


def main(names: list[str]) -> None:
    behavior_addon.register()
    (IMAGES / "gallery").mkdir(exist_ok=True)
    for name in names or [*(each.name for each in presets("scenes")), "moving"]:
        moving() if name == "moving" else still(name)


if __name__ == "__main__":
    main(sys.argv[1:])
    os._exit(0)  # with an add-on loaded, bpy 4.x crashes or hangs in the usual exit
