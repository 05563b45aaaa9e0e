"""Freeze a posed model into objects that need no armature, keys or modifiers."""

import hashlib
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Depsgraph, Material, Object

from ...space import vectors as v
from ...space.arrays import Floats
from .. import animation
from ..actors.bodies import GEOMETRY_TYPES, bounds_of
from .holders import MODIFIER

COLOR = "behavior_color"  # the attribute that has each instance's colour
_RAY_SETTINGS = ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")


class Stills:
    """Adds poses to a library. A part whose shape is the same in several has one mesh."""

    def __init__(self, library: Collection, *, tinted: bool) -> None:
        self._library, self._tinted = library, tinted
        self._meshes: dict[tuple[int, bytes], Any] = {}
        self._materials: dict[object, Material] = {}

    def add(self, name: str, whole: list[Object], graph: Depsgraph) -> Floats:
        """One object, or a collection if there are several. Gives its lowest and highest corner."""
        parts = [x for x in whole if _is_seen(x.evaluated_get(graph))]
        home = self._library
        if len(parts) != 1:
            home = bpy.data.collections.new(name)
            self._library.children.link(home)
        corners: list[Floats] = [np.zeros((0, 3))]
        for part in parts:
            shown = part.evaluated_get(graph)
            home.objects.link(
                self._still(name if len(parts) == 1 else f"{name} Part", shown, graph)
            )
            if part.type in GEOMETRY_TYPES:
                corners.append(
                    v.transformed(np.array(shown.bound_box), np.array(shown.matrix_world))
                )
        return bounds_of(np.concatenate(corners), 1).reshape(2, 3)

    def _still(self, name: str, shown: Object, graph: Depsgraph) -> Object:
        part: Any = shown.original
        is_plain = not (part.modifiers or animation.shape_keys_of(part))
        still = bpy.data.objects.new(name, part.data if is_plain else self._mesh(shown, graph))
        still.matrix_world, still.color = shown.matrix_world, shown.color
        still.pass_index = part.pass_index
        if part.instance_collection:
            still.instance_type, still.instance_collection = "COLLECTION", part.instance_collection
        for ray in _RAY_SETTINGS:
            if not getattr(part, f"visible_{ray}"):
                setattr(still, f"visible_{ray}", False)
        for slot, own in zip(still.material_slots, part.material_slots, strict=False):
            if slot.material != (wanted := self._material(own.material, shown.color[:])):
                slot.link, slot.material = "OBJECT", wanted
        return still

    def _mesh(self, shown: Object, graph: Depsgraph) -> Any:
        if shown.type not in GEOMETRY_TYPES:
            return shown.original.data
        mesh: Any = shown.to_mesh()
        corners = np.empty(3 * len(mesh.vertices), np.float32)
        if len(corners):
            mesh.attributes["position"].data.foreach_get("vector", corners)
        shown.to_mesh_clear()
        key = shown.original.session_uid, hashlib.blake2b(corners.round(6).tobytes()).digest()
        if key not in self._meshes:
            self._meshes[key] = bpy.data.meshes.new_from_object(shown, depsgraph=graph)
        return self._meshes[key]

    def _material(self, material: Material | None, color: tuple[float, ...]) -> Material | None:
        """Blender gives every instance its holder's colour, so one that reads that is copied."""
        if material is None or not _color_links(material):
            return material
        key = material, () if self._tinted else color
        if key not in self._materials:
            made: Any = material.copy()
            made.name, made[MODIFIER] = f"{material.name} Instanced", True
            for link in _color_links(made):
                if self._tinted:
                    source = made.node_tree.nodes.new("ShaderNodeAttribute")
                    source.attribute_type, source.attribute_name = "INSTANCER", COLOR
                else:
                    source = made.node_tree.nodes.new("ShaderNodeRGB")
                    source.outputs[0].default_value = color
                source.location = link.from_node.location
                source.location.y += 200
                made.node_tree.links.new(source.outputs[0], link.to_socket)
            self._materials[key] = made
        return self._materials[key]


def _is_seen(part: Object) -> bool:
    has_look = part.type in (*GEOMETRY_TYPES, "LIGHT", "VOLUME") or part.instance_collection
    return bool(has_look) and not part.hide_render


def _color_links(material: Material) -> list[Any]:
    links: Any = material.node_tree.links if material.node_tree else ()
    return [x for x in links if x.from_node.type == "OBJECT_INFO" and x.from_socket.name == "Color"]
