"""Do what a user does in a node editor, with the pointer and the keys."""

import bpy
import user

EDITOR = "NODE_EDITOR"


def space():
    return user.area(EDITOR).spaces.active


def tree():
    return space().edit_tree


def open_editor(kind):
    """In place of the 3D view, which is the largest area."""
    area = next(x for x in user.window().screen.areas if x.type in ("VIEW_3D", EDITOR))
    area.ui_type = getattr(user.module("nodes.specs"), kind)
    area.spaces.active.show_region_ui = False
    yield from user.turns(4)


def run(operator, **properties):
    with user.within(EDITOR):
        result = operator("INVOKE_DEFAULT", True, **properties)
    yield from user.turns()
    return result


def header():
    """The words in the editor's header, as it is drawn."""
    drawn = []

    def note(self, _):
        drawn.append(" ".join(user.captions(self.layout.introspect())))

    bpy.types.NODE_HT_header.append(note)
    user.area(EDITOR).tag_redraw()
    yield from user.until(lambda: drawn)
    bpy.types.NODE_HT_header.remove(note)
    return drawn[0]


def box(node):
    return user.module("nodes.framing").box_of(node, bpy.context.preferences.system.ui_scale)


def on_screen(x, y):
    region, scale = user.region(EDITOR), bpy.context.preferences.system.ui_scale
    across, up = region.view2d.view_to_region(x * scale, y * scale, clip=False)
    assert 0 < across < region.width, "It is out of view."
    assert 0 < up < region.height, "It is out of view."
    return region.x + across, region.y + up


def tidy():
    """Arrange the nodes, and bring them all into view."""
    yield from run(bpy.ops.behavior.arrange)
    yield from user.rest(0.2)
    with user.within(EDITOR):
        user.module("nodes.framing").show(user.region(EDITOR), tree(), least_zoom=0)
    yield from user.turns()


def add(words):
    """Through Shift+A and its search. Gives the node."""
    before = set(tree().nodes.keys())
    yield from user.point_at(EDITOR)
    yield from user.press("A", shift=True)
    yield from user.write(words[0])
    yield from user.write(words[1:])
    yield from user.press("RET")
    yield from user.until(lambda: set(tree().nodes.keys()) - before)
    yield from user.press("RET")
    (name,) = set(tree().nodes.keys()) - before
    return tree().nodes[name]


def _socket_at(node, identifier, *, is_output):
    """Blender does not say where it is. Outputs count from the top, and inputs from below."""
    sockets = node.outputs if is_output else list(node.inputs)[::-1]
    at = [each.identifier for each in sockets if not each.hide].index(identifier)
    edges = box(node)
    if is_output:
        return on_screen(edges.right, edges.top - 35 - 22 * at)
    return on_screen(edges.left, edges.bottom + 15 + 22 * at)


def drag(start, output, end, into):
    yield from tidy()
    first, last = _socket_at(start, output, is_output=True), _socket_at(end, into, is_output=False)
    yield from user.point(*first)
    user.send("LEFTMOUSE", "PRESS")
    for share in (0.1, 0.5, 0.9, 1):
        yield from user.point(*(a + share * (b - a) for a, b in zip(first, last, strict=True)))
    user.send("LEFTMOUSE", "RELEASE")
    yield from user.turns()


def type_in(node, identifier, text):
    """Into the field of an input."""
    yield from tidy()
    _, y = _socket_at(node, identifier, is_output=False)
    edges = box(node)
    yield from user.click(on_screen(edges.right - 70, edges.top)[0], y)
    yield from user.press("A", ctrl=True)
    yield from user.write(text)
    yield from user.press("RET")


def pick(node):
    edges = box(node)
    yield from user.click(*on_screen((edges.left + edges.right) / 2, edges.top - 10))
    assert tree().nodes.active == node


def drop(node, before):
    """Onto the link that leaves another node."""
    yield from tidy()
    yield from pick(node)
    yield from user.press("G")
    x, y = on_screen(box(before).right + 20, box(before).top - 10)
    yield from user.point(x + 3, y + 3)
    yield from user.click(x, y)
    yield from user.rest(0.5)  # Blender slides the neighbours apart
