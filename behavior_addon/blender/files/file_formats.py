"""Call Blender's importers and exporters, which print, select and change modes as they please."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID

from ...model.problems import BehaviorError, Origin
from ..reading.sampling import own_frame_changes
from ..session import session_of


def call(operator: Any, path: Path, failure: str, /, **options: Any) -> None:
    """Run one in silence, without the options that this Blender lacks.

    `failure` is the message if it fails, with `{reason}` where Blender's own goes.
    """
    try:
        known = operator.get_rna_type().properties
    except KeyError:
        message = "Blender's add-on for this format is off. Enable it in Preferences > Add-ons."
        if operator.idname_py().startswith("wm."):  # Alembic and USD, which are built in
            message = "This Blender was built without this format. Use one from blender.org."
        raise BehaviorError(Origin(str(path)), message) from None
    given = {name: value for name, value in options.items() if name in known}
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            outcome = operator(**{"filepath": str(path.resolve()), **given})
    except RuntimeError as error:
        if _reason(error) == "KeyboardInterrupt":  # Blender wraps whatever an operator raises
            raise KeyboardInterrupt from None
        raise BehaviorError(Origin(str(path)), failure.format(reason=_reason(error))) from error
    if "FINISHED" not in outcome:
        raise BehaviorError(Origin(str(path)), failure.format(reason="it gave no reason"))


def _reason(error: RuntimeError) -> str:
    """The last line of what may be a whole traceback."""
    lines = [x for x in str(error).splitlines() if x.strip() and not x.startswith("Location:")]
    return lines[-1].removeprefix("Error: ").strip(" .") if lines else "it gave no reason"


def all_blocks() -> set[ID]:
    kinds = (x.identifier for x in bpy.data.bl_rna.properties if x.type == "COLLECTION")
    return {block for kind in kinds for block in getattr(bpy.data, kind)}


def remove_blocks(blocks: set[ID]) -> None:
    # Shape keys go with their mesh, and a library takes with it whatever is still linked from it.
    libraries = [x for x in blocks if isinstance(x, bpy.types.Library)]
    bpy.data.batch_remove([x for x in blocks if x.id_type not in ("KEY", "LIBRARY")])
    in_use = {x.library for x in all_blocks()} if libraries else set()
    bpy.data.batch_remove([x for x in libraries if x not in in_use])


@contextmanager
def user_set_aside() -> Iterator[None]:
    """Object mode, nothing selected and our handlers still; afterwards, all as it was."""
    scene, layer = bpy.context.scene, bpy.context.view_layer
    layer.update()
    active, collection = layer.objects.active, layer.active_layer_collection
    selected, mode = list(layer.objects.selected), active.mode if active else "OBJECT"
    frame, subframe = scene.frame_current, scene.frame_subframe
    with own_frame_changes():
        _set_mode("OBJECT")
        for obj in selected:
            obj.select_set(False)
        layer.objects.active, layer.active_layer_collection = None, layer.layer_collection
        try:
            yield
        finally:
            _set_mode("OBJECT")
            if (scene.frame_current, scene.frame_subframe) != (frame, subframe):
                scene.frame_set(frame, subframe=subframe)
            layer.update()
            for obj in list(layer.objects.selected):
                obj.select_set(False)
            for obj in selected:
                obj.select_set(True)
            layer.objects.active, layer.active_layer_collection = active, collection
            _set_mode(mode)
            session = session_of(scene)
            session.changed, session.shown = True, None


def _set_mode(mode: Any) -> None:
    active = bpy.context.view_layer.objects.active
    if active is not None and active.mode != mode:
        with suppress(RuntimeError):  # a hidden object keeps its mode
            bpy.ops.object.mode_set(mode=mode)
