"""Bring a tree into view with its arrows, which Blender's own Frame All does not know of."""

from typing import Any

import bpy

from .arranging import is_declaration
from .arrows import chart_of
from .canvas import measure
from .catalog import spec_of
from .graph import place_of
from .routes import Box, routes
from .sizes import height_of
from .specs import Role

LEAST_ZOOM = 0.6  # at which nodes can be read
_MARGIN = 70


def box_of(node: Any, scale: float) -> Box:
    (x, y), (width, height) = place_of(node), node.dimensions / scale
    if not width:  # it has not been drawn yet
        width, height = node.width, height_of(node)
    top = y - 10 + height / 2 if node.hide else y
    return Box(x, top, x + width, top - height)


def _around(boxes: list[Box]) -> Box:
    left, top, right, bottom = zip(*boxes, strict=True)
    return Box(min(left) - _MARGIN, max(top) + _MARGIN, max(right) + _MARGIN, min(bottom) - _MARGIN)


def show(region: Any, tree: Any, node: Any = None, *, least_zoom: float = LEAST_ZOOM) -> None:
    """Of a tree that is too large to read whole, its first states, or else what it does first."""
    scale = bpy.context.preferences.system.ui_scale
    nodes = [each for each in tree.nodes if spec_of(each)]
    if not nodes:
        return
    boxes = {each.name: box_of(each, scale) for each in nodes}
    corners = (
        x
        for route in routes(chart_of(tree).arrows, boxes, measure)
        for path in route.paths
        for x in path
    )
    arrows = [Box(x, y, x, y) for x, y in corners]
    whole = _around([box_of(node, scale)] if node else [*boxes.values(), *arrows])
    width, height = region.width / scale, region.height / scale
    zoom = min(width / (whole.right - whole.left), height / (whole.top - whole.bottom), 1)
    if zoom < least_zoom:
        doers = [boxes[x.name] for x in nodes if x.spec.role is Role.STATE] or [
            boxes[x.name] for x in nodes if x.spec.role is not Role.VALUE and not is_declaration(x)
        ]
        if doers and node is None:
            start = _around([*doers, *arrows])
            whole = start._replace(right=whole.right)
        zoom = least_zoom
    width, height = width / zoom, height / zoom
    left = whole.left - max(width - (whole.right - whole.left), 0) / 2
    top = whole.top + max(height - (whole.top - whole.bottom), 0) / 2
    low, high = (
        region.view2d.view_to_region(x * scale, y * scale, clip=False)
        for x, y in ((left, top - height), (left + width, top))
    )
    bpy.ops.view2d.zoom_border(
        xmin=low[0], ymin=low[1], xmax=high[0], ymax=high[1], wait_for_input=False
    )
