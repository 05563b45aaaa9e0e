"""The Geometry Nodes tree that draws a reel. It uses only nodes that Blender itself has."""

from collections import Counter
from collections.abc import Collection
from typing import Any

import bpy
from bpy.types import NodeTree

from .frames import BLENDED, CUT, LEFT, POSE, POSITION, ROTATION, SCALE
from .stills import COLOR

_TYPES = {ROTATION: "QUATERNION", POSE: "INT", CUT: "BOOLEAN", LEFT: "BOOLEAN"}
_VECTOR = "FLOAT_VECTOR"


class _Graph:
    """Makes nodes. An input is a socket or a plain value, and a node stands for its output."""

    def __init__(self, name: str) -> None:
        self.tree: Any = bpy.data.node_groups.new(name, "GeometryNodeTree")
        self.tree.is_modifier = True  # type: ignore[attr-defined]
        self.tree.interface.new_socket(
            "Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry"
        )
        self._columns: dict[Any, int] = {}
        self._heights: Counter[int] = Counter()

    def node(self, kind: str, inputs: dict[Any, Any], output: str = "", **choices: Any) -> Any:
        node = self.tree.nodes.new(kind)
        for name, value in choices.items():
            setattr(node, name, value)
        while kind == "GeometryNodeIndexSwitch" and len(node.index_switch_items) < len(inputs) - 1:
            node.index_switch_items.new()
        column = 0
        for name, value in inputs.items():
            socket = node.inputs[name] if isinstance(name, int) else _socket(node.inputs, name)
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, socket)
                column = max(column, self._columns[value.node] + 1)
            else:
                socket.default_value = value
        self._columns[node], node.location = column, (200 * column, -240 * self._heights[column])
        self._heights[column] += 1
        return _socket(node.outputs, output) if node.outputs else None

    def math(self, operation: str, *values: Any) -> Any:
        return self.node("ShaderNodeMath", dict(enumerate(values)), operation=operation)

    def attribute(self, name: str) -> Any:
        kind = _TYPES.get(name, _VECTOR)
        return self.node("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=kind)

    def points_of(self, obj: Any) -> Any:
        return self.node("GeometryNodeObjectInfo", {"Object": obj}, "Geometry")


def _socket(sockets: Any, name: str) -> Any:
    """A node may have one of a name for each type of data."""
    return next(x for x in sockets if x.enabled and name in ("", x.name))


def tree_for(name: str, reel: Any, varying: Collection[str] = ()) -> NodeTree:
    """The attributes that are `varying` come from the reel's chunks, and others from its actors."""
    graph = _Graph(name)
    points = graph.points_of(reel.actors)
    values = _played(graph, reel, varying) if varying else {}
    values |= {x: graph.attribute(x) for x in (ROTATION, SCALE, POSE) if x not in values}
    if POSITION in values:
        inputs = {"Geometry": points, "Position": values[POSITION]}
        points = graph.node("GeometryNodeSetPosition", inputs)
    if COLOR in values:
        inputs = {"Geometry": points, "Name": COLOR, "Value": values[COLOR]}
        points = graph.node("GeometryNodeStoreNamedAttribute", inputs, data_type=_VECTOR)
    poses = {"Collection": reel.library, "Separate Children": True}
    is_there = graph.math("GREATER_THAN", values[POSE], -0.5)
    inputs = {
        "Points": points,
        "Selection": graph.math("GREATER_THAN", is_there, graph.attribute(LEFT)),
        "Instance": graph.node("GeometryNodeCollectionInfo", poses),
        "Pick Instance": True,
        "Instance Index": values[POSE],
        "Rotation": values[ROTATION],
        "Scale": values[SCALE],
    }
    graph.node("NodeGroupOutput", {0: graph.node("GeometryNodeInstanceOnPoints", inputs)})
    tree: NodeTree = graph.tree
    return tree


def _played(graph: _Graph, reel: Any, varying: Collection[str]) -> dict[str, Any]:
    """As `frames.interpolated` does. A chunk starts one frame early and ends one late."""
    math, count = graph.math, len(reel.actors.data.vertices)
    time = graph.node("GeometryNodeInputSceneTime", {}, "Frame")
    time = math("MINIMUM", math("MAXIMUM", time, reel.frame_start), reel.frame_end)
    time = math("SUBTRACT", time, reel.frame_start)
    frame = math("FLOOR", math("ADD", time, 1 - reel.cut))
    chunk = math("FLOOR", math("DIVIDE", math("ADD", frame, 0.5), reel.chunk_frames))
    choices = {0: chunk} | {at + 1: each.object for at, each in enumerate(reel.chunks)}
    data = graph.points_of(graph.node("GeometryNodeIndexSwitch", choices, data_type="OBJECT"))
    within = math("ADD", math("MULTIPLY_ADD", chunk, -reel.chunk_frames, frame), 1)
    here = math("MULTIPLY_ADD", within, count, graph.node("GeometryNodeInputIndex", {}))

    def sample(name: str, index: Any) -> Any:
        inputs = {"Geometry": data, "Value": graph.attribute(name), "Index": index}
        return graph.node("GeometryNodeSampleIndex", inputs, data_type=_TYPES.get(name, _VECTOR))

    def is_cut(side: Any) -> Any:
        return sample(CUT, math("MULTIPLY_ADD", math("MAXIMUM", side, 0), count, here))

    offset = math("SUBTRACT", time, frame)
    distance, side = math("ABSOLUTE", offset), math("SIGN", offset)
    way = math("MULTIPLY_ADD", is_cut(side), -2, 1)
    side = math("MULTIPLY", side, way)
    share = math("MULTIPLY", math("MULTIPLY", distance, way), math("SUBTRACT", 1, is_cut(side)))
    there, is_between = math("MULTIPLY_ADD", side, count, here), math("GREATER_THAN", distance, 0)
    values = {POSE: sample(POSE, here)}
    for name in (name for name in BLENDED if name in varying):
        kind, now = "ROTATION" if name == ROTATION else "VECTOR", sample(name, here)
        inputs = {"Factor": share, "A": now, "B": sample(name, there)}
        mixed = graph.node("ShaderNodeMix", inputs, data_type=kind, clamp_factor=False)
        inputs = {"Switch": is_between, "False": now, "True": mixed}
        values[name] = graph.node("GeometryNodeSwitch", inputs, input_type=kind)
    return values
