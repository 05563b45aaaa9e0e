"""The operator that exports the shot, and its entry in the File menu."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event

from ..baking import record
from ..files import exporting
from .operators import Action

_FORMATS = (
    ("GLB", "glTF Binary (.glb)", "Bones and shape keys in one file, for games and the web"),
    ("GLTF", "glTF (.gltf)", "As text, with its data and textures beside it"),
    ("FBX", "FBX (.fbx)", "Bones and shape keys, as one take"),
    ("ABC", "Alembic (.abc)", "Every mesh on every frame, with no bones"),
    ("USDC", "USD (.usdc)", "Bones and shape keys, for film pipelines"),
    ("USDA", "USD Text (.usda)", "The same, as text"),
)
_EXPORT_MENU: Any = bpy.types.TOPBAR_MT_file_export


class BEHAVIOR_OT_export(Action):
    """Write the scene's frames to glTF, FBX, Alembic or USD, as one animation"""

    bl_idname, bl_label = "behavior.export", "Export Shot"
    bl_options = set()
    filepath: StringProperty(subtype="FILE_PATH")
    filter_glob: StringProperty(
        default=";".join(f"*{suffix}" for suffix in exporting.SUFFIXES), options={"HIDDEN"}
    )
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    file_format: EnumProperty(name="Format", items=_FORMATS)
    _listed = ""  # the format that the file browser last showed

    def invoke(self, context: Context, _: Event) -> set[Any]:
        self.filepath = self.filepath or str(Path(bpy.data.filepath or "untitled").with_suffix(""))
        self.check(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, _: Context) -> bool:
        """Keep the name's ending and the format in step, whichever of them the user changed."""
        before, path = (self.filepath, self.file_format), Path(self.filepath)
        known = path.suffix.lower() in exporting.SUFFIXES
        if known and self._listed in ("", self.file_format):
            self.file_format = path.suffix[1:].upper()
        elif path.name and not self.filepath.endswith(("/", "\\")):
            stem = path.with_suffix("") if known else path
            self.filepath = f"{stem}.{self.file_format.lower()}"
        self._listed = self.file_format
        return before != (self.filepath, self.file_format)

    def run(self, context: Context) -> None:
        self.check(context)
        record.stop(context.scene)
        path = Path(bpy.path.abspath(self.filepath))
        warnings = exporting.export(context.scene, path)
        self.report({"INFO"}, f"Wrote {path}")
        for warning in warnings:
            self.report({"WARNING"}, str(warning))


def _menu_entry(menu: Any, _: Context) -> None:
    menu.layout.operator("behavior.export", text="Behavior Shot (.glb/.fbx/.abc/.usdc)")


def register() -> None:
    _EXPORT_MENU.append(_menu_entry)


def unregister() -> None:
    _EXPORT_MENU.remove(_menu_entry)


CLASSES = (BEHAVIOR_OT_export,)
