"""Cast a user's character in a scene text, in place of a class's look."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...engine.classes import ancestries
from ...engine.creation import created_classes
from ...model.document import Populate
from ...model.problems import BehaviorError, Origin, suggest
from ...space import vectors as v
from ...stage import shapes
from ..behaviors import parameters, sources
from ..properties import is_character
from ..staging import meshes, scene_texts
from ..units import timing_of
from . import importing, setting_up

_BONE_COLOR = (0.8, 0.45, 0.12)


def cast(layer: Any, class_name: str, model: Object | None) -> None:
    """With no model, the class has its own look again."""
    document = sources.of(layer)[0]
    if class_name not in (known := [name for name in ancestries(document) if name]):
        mend = suggest(class_name, known, f"It has: {', '.join(known) or 'none'}.")
        raise BehaviorError(document.origin, f"There is no class '{class_name}'. {mend}")
    if model is not None and not is_character(model):
        raise BehaviorError(Origin(model.name), "This is no character yet. Press Set Up Character.")
    if class_name not in layer.stand_ins:
        layer.stand_ins.add().name = class_name
    layer.stand_ins[class_name].object = model
    layer.id_data.update_tag()


def leads(scene: Scene, layer: Any) -> list[str]:
    """The first class that has a rigged look, and those that share it; else the first class."""
    document, controls = sources.of(layer)
    values = {x.name: np.array([parameters.plain(layer.params[x.name])]) for x in controls}
    looks = scene_texts.stage_of(document, values, timing_of(scene)).looks
    if rigged := [look.puppet for look in looks.values() if look.puppet]:
        return [name for name, look in looks.items() if look.puppet == rigged[0]]
    return [*(line.class_name for line in document.all(Populate)), *created_classes(document)][:1]


def cast_file(scene: Scene, layer: Any, path: Path) -> None:
    """Have a file's character play the leads. It stays in the .blend, outside the scene."""
    if not (classes := list(filter(None, leads(scene, layer)))):
        message = "It has no class for a character to play. Choose a scene with a 'populate' line."
        raise BehaviorError(sources.of(layer)[0].origin, message)
    holder = bpy.data.collections.new(f"{path.stem} Model")
    scene.collection.children.link(holder)
    imported = importing.import_character(path, holder)
    top, *others = imported.tops
    if others or top.type == "MESH":
        holder.objects.link(top := bpy.data.objects.new(path.stem, None))
        for each in imported.tops:
            each.parent = top
    rigs = [obj for obj in imported.objects if obj.type == "ARMATURE"]
    try:
        model = setting_up.set_up(scene, top)
    except BehaviorError as error:
        raise BehaviorError(Origin(str(path)), error.problem.message) from error
    if rigs and not any(obj.type == "MESH" for obj in imported.objects):
        holder.objects.link(_stick_figure(rigs[0]))
    for obj in (obj for obj in imported.objects if obj.type == "MESH"):
        _paint(obj.data)
    scene.collection.children.unlink(holder)
    holder.use_fake_user = True
    for name in classes:
        cast(layer, name, model)


def _stick_figure(rig: Any) -> Object:
    """A skin for a bare skeleton, which no render would show."""
    bones, unit = list(rig.data.bones), shapes.box()
    longest = max(bone.length for bone in bones)
    boxes = []
    for bone in bones:
        width = 0.1 * longest + 0.1 * bone.length
        corners = (unit.vertices + np.array([0, 0.5, 0])) * (width, bone.length, width)
        boxes.append(
            shapes.Shape(v.transformed(corners, np.array(bone.matrix_local)), unit.triangles)
        )
    whole = shapes.join(*boxes)
    whole = shapes.Shape(
        whole.vertices, whole.triangles, np.tile(_BONE_COLOR, (len(whole.vertices), 1))
    )
    skin = bpy.data.objects.new(f"{rig.name} Body", meshes.mesh_of(rig.name, whole))
    for bone, own in zip(
        bones, np.arange(len(whole.vertices)).reshape(len(bones), -1), strict=True
    ):
        skin.vertex_groups.new(name=bone.name).add(own.tolist(), 1, "REPLACE")
    modifier: Any = skin.modifiers.new("Armature", "ARMATURE")
    skin.parent = modifier.object = rig
    return skin


def _paint(mesh: Any) -> None:
    """The fast renderer shows a set by its vertex colours, so a character needs some too."""
    if mesh.color_attributes or not mesh.materials:
        return
    slots, counts = (np.empty(len(mesh.polygons), np.int32) for _ in range(2))
    mesh.polygons.foreach_get("material_index", slots)
    mesh.polygons.foreach_get("loop_total", counts)
    slots, colors = slots.repeat(counts), np.ones((len(mesh.loops), 4), np.float32)
    places = np.zeros((len(mesh.loops), 2), np.float32)
    if mesh.uv_layers:
        mesh.uv_layers.active.data.foreach_get("uv", places.ravel())
    for at, material in ((at, x) for at, x in enumerate(mesh.materials) if x):
        colors[slots == at] = material.diffuse_color
        nodes = material.node_tree.nodes if material.node_tree else ()
        images = (getattr(node, "image", None) for node in nodes)
        image = next((x for x in images if x and x.colorspace_settings.name == "sRGB"), None)
        if image is not None and all(size := image.size[:]):
            pixels = np.empty((size[1], size[0], image.channels), np.float32)
            image.pixels.foreach_get(pixels.ravel())
            x, y = (places[slots == at] % 1 * 0.9999 * size).astype(int).T
            colors[slots == at, :3] = pixels[y, x, :3] ** 2.2
    painted = mesh.color_attributes.new("Preview", "BYTE_COLOR", "CORNER")
    painted.data.foreach_set("color", colors.ravel())
    mesh.color_attributes.active_color_name = painted.name
