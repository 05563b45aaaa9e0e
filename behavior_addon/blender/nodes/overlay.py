"""What we draw over a node editor: arrows, marks, faults, comments and the actor's activity.

It only reads, so it neither marks the file as changed nor adds an undo step.
"""

from typing import Any

import bpy

from ...engine import activity
from ...engine.activity import Activity
from ...model import statements as st
from ...model.document import Conduct
from ...model.problems import Origin
from ..session import session_of
from .arranging import COMMENT_LINE, comment_lines
from .arrows import TRANSITION, Chart, chart_of
from .canvas import Canvas
from .catalog import spec_of
from .diagnosis import Diagnosis, diagnose
from .drawing import AMBER
from .framing import box_of
from .graph import inner_of
from .read_values import origin_of
from .routes import Box, Route, routes
from .specs import TREES, Color, Role

_WHITE: Color = (0.95, 0.95, 0.95)
_GREY: Color = (0.62, 0.62, 0.62)
_RED: Color = (1.0, 0.36, 0.3)
_GREEN: Color = (0.4, 0.95, 0.45)
_BLUE: Color = (0.42, 0.7, 1.0)
_ARROWS = {TRANSITION: AMBER, st.SUSPEND: _RED, st.ARM: _BLUE, st.ACTIVATE: _GREEN}
_LIGHTS = {
    activity.ACTIVE: _GREEN,
    activity.BLOCKED: _RED,
    activity.WAITING: _BLUE,
    activity.POTENTIAL: _BLUE,
    activity.SUSPENDED: AMBER,
    activity.TERMINATED: _GREY,
}
_ABOVE = 10  # the gap under a tag
_handles: list[Any] = []


def _draw() -> None:
    context = bpy.context
    space: Any = context.space_data
    tree = space.edit_tree
    if tree is None or tree.bl_idname not in TREES or not space.overlay.show_overlays:
        return
    canvas, scene = Canvas(context.region), context.scene
    nodes = {node.name: node for node in tree.nodes if spec_of(node)}
    boxes = {name: box_of(node, canvas.interface_scale) for name, node in nodes.items()}
    chart, diagnosis = chart_of(tree), diagnose(scene, tree)
    doing = session_of(scene).activity_of(context.view_layer.objects.active, scene.frame_current)
    chosen = {origin_of(node) for node in nodes.values() if node.select}
    _arrows(canvas, routes(chart.arrows, boxes, canvas.measure), chosen)
    for name, node in nodes.items():
        if canvas.sees(box := boxes[name], 600):
            taken = _marks(canvas, node, box, chart)
            _lights(canvas, node, box, doing, taken + _faults(canvas, name, box, diagnosis, taken))
            for at, line in enumerate(reversed(comment_lines(node))):
                canvas.text(line, (box.left, box.top + 34 + COMMENT_LINE * at), _GREY)
    for name, node in nodes.items() if canvas.is_far else ():
        if node.spec.role is Role.STATE or issubclass(node.spec.model, Conduct):
            status = doing.statuses.get(origin_of(node), "")
            canvas.signpost(
                getattr(node, "title", "") or name, boxes[name], _LIGHTS.get(status, _WHITE)
            )
    if len(space.path) > 1 and space.overlay.show_context_path:  # Blender draws only its own
        crumbs = breadcrumbs([step.node_tree for step in space.path])
        canvas.caption("  \u203a  ".join(crumbs), _WHITE)
    canvas.close()


def breadcrumbs(path: list[Any]) -> list[str]:
    """A state's tree goes by the state's name, since Blender numbers trees that are named alike."""
    titles = {inner_of(x): getattr(x, "title", "") for tree in path[:-1] for x in tree.nodes}
    return [titles.get(tree) or tree.name for tree in path]


def _arrows(canvas: Canvas, found: list[Route], chosen: set[Origin]) -> None:
    """That of a selected node is white, and on top."""
    found.sort(key=lambda route: route.arrow.written in chosen)
    colors = [_WHITE if x.arrow.written in chosen else _ARROWS[x.arrow.kind] for x in found]
    for route, color in zip(found, colors, strict=True):
        for path in route.paths:
            canvas.arrow(path, color, 1.8)
    for route, color in zip(found, colors, strict=True):
        canvas.tag(route.arrow.label, (route.label_at[0], route.label_at[1] - 8.5), color, align=1)


def _marks(canvas: Canvas, node: Any, box: Box, chart: Chart) -> float:
    """A statechart's signs. Gives the room that they take above the node."""
    if getattr(node, "final", False):
        canvas.outline(box, _WHITE, 1.2, gap=9)
    if node.name in chart.parallel:
        canvas.dashes(box, _WHITE, gap=9)
    taken = _entry_mark(canvas, node, box, chart)
    if getattr(node, "parallel", False):
        taken += canvas.tag("parallel", (box.left + taken, box.top + _ABOVE), _WHITE) + 4
    return taken


def _entry_mark(canvas: Canvas, node: Any, box: Box, chart: Chart) -> float:
    x, y = box.left + 8, box.top + _ABOVE + 9
    if node.spec.key == "history":
        canvas.disc((x + 3, y + 2), 12, _WHITE)
        canvas.text("H*" if node.deep else "H", (x + 3, y - 2.5), (0, 0, 0), align=0.5)
        return 30
    if node.name in chart.initial:
        canvas.disc((x, y), 7, _WHITE)
        canvas.arrow([(x, y), (x + 32, y), (x + 32, box.top)], _WHITE, 1.8)
        return 52
    return 0


def _faults(canvas: Canvas, name: str, box: Box, diagnosis: Diagnosis, taken: float) -> float:
    problems, corner = diagnosis.problems.get(name, []), (box.left + taken, box.top + _ABOVE)
    if any(problem.severity == "error" for problem in problems):
        canvas.outline(box, _RED, 2.5)
        return canvas.tag("left out", corner, _RED) + 4
    if problems:
        return canvas.tag("warning", corner, AMBER) + 4
    if name in diagnosis.troubled:
        return canvas.tag("fault inside", corner, _RED) + 4
    return canvas.tag("not linked", corner, _GREY) + 4 if name in diagnosis.loose else 0


def _lights(canvas: Canvas, node: Any, box: Box, doing: Activity, taken: float) -> None:
    origin = origin_of(node)
    if (status := doing.statuses.get(origin)) is not None:
        is_head = node.spec.role is not Role.LINE
        if status in (activity.ACTIVE, activity.BLOCKED) or not is_head:
            canvas.outline(box, _LIGHTS[status], 3)
        is_blocking = status == activity.WAITING and hasattr(node, "blocks") and node.blocks
        words = "waiting, blocking" if is_blocking else status
        canvas.tag(words, (box.left + taken, box.top + _ABOVE), _LIGHTS[status])
    if (count := doing.counts.get(origin)) is not None:
        words = f"{count:,} actor{'s' * (count != 1)}"
        canvas.text(words, (box.right, box.bottom - 23), _WHITE if count else _GREY, align=1)


def register() -> None:
    _handles.append(bpy.types.SpaceNodeEditor.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    bpy.types.SpaceNodeEditor.draw_handler_remove(_handles.pop(), "WINDOW")
