"""Blender meshes and materials for generated shapes and creatures."""

from functools import cached_property
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Mesh, Scene

from ...space.arrays import Floats
from ...stage.bodies import Part
from ...stage.figures import IVORY
from ...stage.looks import body_of
from ...stage.pieces import Look
from ...stage.shapes import Shape
from .. import versions
from ..units import fps_of

_COLORS = "Color"
GAITS = 12  # meshes for one look, each at its own phase and pace, so that no flock beats in time
_STROKE_KEYS = 8


def material(kind: str) -> Material:
    """One of the shared materials.

    "Painted" shows vertex colours, and "Glow" shows them unlit. "Plain" shows the object's colour,
    and "Light" shows it unlit. "Marking" is ivory.
    """
    name = f"Behavior {kind}"
    if name in bpy.data.materials:
        return bpy.data.materials[name]
    made = bpy.data.materials.new(name)
    made.roughness, made.specular_intensity = 0.8, 0.2
    tree = versions.use_nodes(made)
    tree.nodes.clear()
    is_unlit = kind in ("Glow", "Light")
    shader = tree.nodes.new("ShaderNodeEmission" if is_unlit else "ShaderNodeBsdfDiffuse")
    output = tree.nodes.new("ShaderNodeOutputMaterial")
    if is_unlit:
        shader.inputs["Strength"].default_value = 0.5
        if cycles := getattr(made, "cycles", None):
            cycles.emission_sampling = "NONE"  # as lamps, a backdrop or many sparks are slow
    if kind == "Marking":
        made.diffuse_color = shader.inputs["Color"].default_value = (*IVORY, 1)
    else:
        by_object = kind in ("Plain", "Light")
        source = tree.nodes.new("ShaderNodeObjectInfo" if by_object else "ShaderNodeVertexColor")
        source.location.x = -220
        tree.links.new(source.outputs["Color"], shader.inputs["Color"])
    output.location.x = 220
    tree.links.new(shader.outputs[0], output.inputs["Surface"])
    return made


def plain_material(color: Floats) -> Material:
    """The plain material, with a viewport colour for when Workbench does not show the object's."""
    name = f"Behavior Plain {' '.join(f'{part:.3g}' for part in color)}"
    if name not in bpy.data.materials:
        made = material("Plain").copy()
        made.name, made.diffuse_color = name, (*color, 1)
    return bpy.data.materials[name]


def mesh_of(name: str, shape: Shape, kind: str = "Painted") -> Mesh:
    mesh: Any = bpy.data.meshes.new(name)
    mesh.from_pydata(shape.vertices.tolist(), [], shape.triangles.tolist())
    mesh.polygons.foreach_set("use_smooth", np.full(len(shape.triangles), shape.smooth))
    if shape.colors is not None:
        colors = mesh.color_attributes.new(_COLORS, "FLOAT_COLOR", "POINT")
        opaque = np.column_stack([shape.colors, np.ones(len(shape.colors))])
        colors.data.foreach_set("color", opaque.astype(np.float32).ravel())
        mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = _COLORS
    mesh.materials.append(material("Plain" if shape.colors is None else kind))
    if shape.marked is not None:
        mesh.materials.append(material("Marking"))
        mesh.polygons.foreach_set("material_index", shape.marked.astype(np.int32))
    result: Mesh = mesh
    return result


class Wardrobe:
    """The meshes for one look, made when first needed. Wings and tails beat by shape keys."""

    def __init__(self, look: Look, scene: Scene, *, painted: bool) -> None:
        self._look, self._painted = look, painted
        self._fps = fps_of(scene)
        self._made: dict[int, Mesh] = {}

    def mesh(self, serial: int) -> Mesh:
        gait = serial % GAITS
        if gait not in self._made:
            self._made[gait] = self._make(gait)
        return self._made[gait]

    @cached_property
    def parts(self) -> list[tuple[Part, Mesh]]:
        return [
            (part, mesh_of(part.name, part.shape, "Glow" if part.glows else "Painted"))
            for part in body_of(self._look).parts
        ]

    def _make(self, gait: int) -> Mesh:
        creature = body_of(self._look, painted=self._painted, variant=gait)
        if not creature.strokes and not self._look.hues and self._made:
            return next(iter(self._made.values()))
        mesh = mesh_of(self._look.creature.title(), creature.shape)
        if creature.glows:
            mesh.materials[0] = material("Light")
        if not creature.strokes:
            return mesh
        holder = bpy.data.objects.new("holder", mesh)
        holder.shape_key_add(name="Basis")
        period = self._fps / (creature.beat * (0.85 + 0.3 * (gait * 0.618 % 1)))
        for quarter, stroke in enumerate(creature.strokes):
            key: Any = holder.shape_key_add(name=f"Stroke {quarter + 1}", from_mix=False)
            key.data.foreach_set(
                "co", (creature.shape.vertices + stroke).astype(np.float32).ravel()
            )
            key.slider_min = -1
            for step in range(_STROKE_KEYS + 1):
                key.value = np.sin(2 * np.pi * (step / _STROKE_KEYS + quarter / 4))
                key.keyframe_insert("value", frame=period * (step / _STROKE_KEYS + gait / GAITS))
        data = mesh.shape_keys.animation_data
        for curve in versions.curves_of(data.action, versions.slot_of(data)):
            curve.modifiers.new("CYCLES")
        bpy.data.objects.remove(holder)
        return mesh
