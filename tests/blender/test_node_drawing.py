"""What an editor works out before it draws: routes, widths and breadcrumbs."""

from itertools import pairwise

import blf
import bpy
import pytest

from behavior_addon.blender.nodes import arrows, overlay, sizes
from behavior_addon.blender.nodes.routes import Box, routes
from blender import trees as t

pytestmark = pytest.mark.usefixtures("scene")

_MACHINE = """
    machine Day:
        state Out:
            state Roaming:
                go to Resting after 1 s
            state Resting:
                go to Roaming after 1 s
                go to Home when speed > 2
            history Last
        state Home:
            go to Last on cue go
    """


def _overlap(a, b):
    return a.left < b.right and b.left < a.right and a.bottom < b.top and b.bottom < a.top


@pytest.mark.parametrize(("across", "down"), [(260, 0), (0, 260)])
def test_arrows_and_their_labels_keep_clear_of_states_in_a_row_or_a_column(across, down):
    chart = arrows.chart_of(t.of_text(_MACHINE).nodes["Out"].inner)
    boxes = {
        name: Box(at * across, -at * down, at * across + 190, -at * down - 150)
        for at, name in enumerate(("Roaming", "Resting", "Last"))
    }
    marks = [Box(x.left, x.top + 28, x.left + 110, x.top) for x in boxes.values()]
    found = routes(chart.arrows, boxes, sizes.label_width)
    assert len(found) == 4
    taken = [*boxes.values(), *marks]
    for route in found:
        for (a, b), (c, d) in pairwise(route.paths[0]):
            line = Box(min(a, c), max(b, d), max(a, c), min(b, d))
            assert not any(_overlap(line, box) for box in (*boxes.values(), *marks)), route
        x, y = route.label_at
        label = Box(x - sizes.label_width(route.arrow.label), y + 8, x, y - 8)
        assert not any(_overlap(label, box) for box in taken), route
        taken.append(label)


def test_breadcrumbs_name_a_state_whose_tree_blender_has_numbered():
    t.of_text(_MACHINE, "First")
    tree = t.of_text(_MACHINE, "Second")
    assert (inner := tree.nodes["Out"].inner).name == "Out.001"
    assert overlay.breadcrumbs([tree, inner]) == ["Second", "Out"]


def test_a_name_fits_between_its_label_and_the_buttons_that_share_its_row():
    node = t.find(t.of_text("\nactor Ambulance\npopulate 1 Ambulance"), "populate")
    blf.size(0, 11)
    margins, padding, cross, toggle = 20, 16, 20, 20
    room = node.width - margins - padding - cross - toggle - sizes.label_width("Class")
    assert room > blf.dimensions(0, "Ambulance")[0] > 0


def test_a_state_that_was_only_looked_into_stays_as_it_was_drawn():
    tree = t.of_text(_MACHINE)
    before = sizes.height_of(home := tree.nodes["Home"])
    bpy.ops.behavior.enter(tree=tree.name, node="Home")
    assert (len(home.inner.nodes), sizes.height_of(home)) == (0, before)
