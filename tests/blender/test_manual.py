import re
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import bpy
import pytest
from bl_operators.wm import WM_OT_doc_view_manual, _wm_doc_get_id

from behavior_addon.blender.nodes.catalog import specs

pytestmark = pytest.mark.usefixtures("scene")


def page_of(doc_id):
    """Where Blender's own Online Manual entry would lead, checked against the docs."""
    url = WM_OT_doc_view_manual._lookup_rna_url(_wm_doc_get_id(doc_id, do_url=False), verbose=False)
    parts = urlparse(url or "")
    assert parts.scheme == "file", doc_id
    text = (path := Path(url2pathname(parts.path))).read_text("utf-8")
    anchors = [x.lower().replace(" ", "-") for x in re.findall("^#+ (.*)", text, re.M)]
    assert parts.fragment in ("", *anchors), url
    return f"{path.stem}#{parts.fragment}".rstrip("#")


def test_every_panel_button_and_node_leads_to_a_page():
    panels = [name for name in dir(bpy.types) if name.startswith("BEHAVIOR_PT")]
    buttons = [f"behavior.{name}" for name in dir(bpy.ops.behavior)]
    assert len({page_of(each) for each in (*panels, *buttons, *specs())}) > 150


@pytest.mark.parametrize(
    ("doc_id", "page"),
    [
        ("BEHAVIOR_PT_notes", "directing"),
        ("behavior.bake", "animating#baking"),
        ("BehaviorPopulation.count", "animating#populations"),
        ("BehaviorNode_state", "machines"),
        ("BehaviorNode_script", "actor-scripts"),
        (next(x.id for x in specs().values() if x.word == "give_way"), "vocabulary#give_way"),
    ],
)
def test_the_page_is_of_its_topic(doc_id, page):
    assert page_of(doc_id) == page
