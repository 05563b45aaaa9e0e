"""Pack the extension as the zip that Blender installs."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path


def build(root: Path) -> Path:
    """Write the zip of the checkout at `root` into its `dist` folder."""
    manifest = root / "blender_manifest.toml"
    # Read without tomllib, so that any Python can build the zip.
    (version,) = re.findall(r'^version = "(.+)"', manifest.read_text("utf-8"), re.MULTILINE)
    package = root / "behavior_addon"
    # Blender wants the manifest beside __init__.py, so the package's contents go at the top.
    files = {path.relative_to(package): path.read_bytes() for path in _sources(package)}
    for path in (manifest, root / "LICENSE", *_sources(root / "presets")):
        files[path.relative_to(root)] = path.read_bytes()
    files |= _manual(root)
    target = root / "dist" / f"behavior_addon-{version}.zip"
    target.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in sorted(files.items()):
            # A bare ZipInfo has a fixed date, so the same sources give the same bytes.
            entry = zipfile.ZipInfo(name.as_posix())
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return target


def can_make_pages() -> bool:
    return find_spec("markdown") is not None


def _manual(root: Path) -> dict[Path, bytes]:
    """The docs as web pages, or as they are where the library for that cannot be had."""
    found = [
        x for x in (root / "README.md", root / "LICENSE", *_sources(root / "docs")) if x.exists()
    ]
    found += _sources(root / "scripts" / "examples")
    files = {"manual" / path.relative_to(root): path.read_bytes() for path in found}
    if can_make_pages():
        from manual_pages import page

        for name in [name for name in files if name.suffix == ".md"]:
            home = "../" * (len(name.parts) - 2) + "README.html"
            files[name.with_suffix(".html")] = page(files.pop(name).decode(), home).encode()
    return files


def _sources(folder: Path) -> Iterator[Path]:
    for path in folder.rglob("*"):
        parts = path.relative_to(folder).parts
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in parts):
            yield path
