"""Render the README's picture from the scene presets. Run it with the tests' environment."""

import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy
from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

import behavior_addon  # noqa: E402
from behavior_addon.api.sources import Options  # noqa: E402
from behavior_addon.blender.documents import new_file  # noqa: E402

FRAMES = {
    "flock": 62,
    "school": 84,
    "steering": 110,
    "billiards": 158,
    "fireworks": 197,
    "primitives": 160,
}
COLUMNS, TILE = 3, (576, 324)


def still(preset: str, frame: int, folder: Path) -> Image.Image:
    scene: Any = new_file(preset, Options())
    scene.frame_set(frame)
    scene.display.render_aa, scene.render.filepath = "8", str(folder / f"{preset}.png")
    bpy.ops.render.render(write_still=True)
    return Image.open(scene.render.filepath).convert("RGB").resize(TILE)


def main() -> None:
    behavior_addon.register()
    with tempfile.TemporaryDirectory() as folder:
        stills = [still(preset, frame, Path(folder)) for preset, frame in FRAMES.items()]
    width, height = TILE
    sheet = Image.new("RGB", (width * COLUMNS, height * len(stills) // COLUMNS))
    for at, picture in enumerate(stills):
        sheet.paste(picture, (at % COLUMNS * width, at // COLUMNS * height))
    sheet.save(ROOT / "docs" / "images" / "presets.jpg", quality=82)


if __name__ == "__main__":
    main()
    os._exit(0)  # with an add-on loaded, bpy 4.x crashes or hangs in the usual exit
