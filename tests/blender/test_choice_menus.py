"""A parameter that is one of some words is a menu, which can be keyed."""

import bpy
import numpy as np
import pytest

import behavior_addon
from behavior_addon import scene as api
from blender import scenes as s

pytestmark = pytest.mark.usefixtures("scene")
LINE = 'param way = "east", one of ("west", "east", "still")'
WAYS = f"""format 1
{LINE}
behavior Going:
    move((1 if way == "east" else -1 if way == "west" else 0, 0, 0))
"""


def _added(name="Cube"):
    return api.add(s.cube(name), behavior_addon.parse(WAYS))


def _steps(actor=0):
    motion = api.simulate()
    return np.sign(np.diff([motion.positions(x)[actor, 0] for x in range(1, 21)]).round(6)).tolist()


def _menu(layer):
    return [x[1] for x in layer.settings.params.id_properties_ui("way").as_dict().get("items", ())]


def _retype(layer, line):
    text = layer.settings.text
    text.from_string(WAYS.replace(LINE, line))


def test_objects_that_share_a_text_each_pick_from_a_menu():
    first, second = _added("A"), _added("B")
    assert (first["way"], _menu(first)) == ("east", ["West", "East", "Still"])
    second["way"] = "west"
    assert (_steps(0), _steps(1)) == ([1] * 19, [-1] * 19)
    with pytest.raises(behavior_addon.BehaviorError, match='one of "west", "east", "still"'):
        second["way"] = "north"


def test_a_keyed_choice_jumps_to_its_next_word_and_passes_through_none_between():
    layer = _added()
    layer.key("way", "west", 1)
    layer.key("way", "still", 11)
    assert _steps() == [-1] * 10 + [0] * 9


def test_the_picked_word_survives_a_new_order_nodes_and_a_file(tmp_path):
    layer = _added()
    layer["way"] = "west"
    _retype(layer, 'param way = "east", one of ("still", "east", "west")')
    assert (layer["way"], _menu(layer)) == ("west", ["Still", "East", "West"])
    layer.to_nodes()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "ways.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "ways.blend"))
    assert _steps() == [-1] * 19


def test_a_choice_that_was_never_picked_or_has_gone_follows_the_default():
    layer = _added()
    _retype(layer, LINE.replace('= "east"', '= "still"'))
    assert layer["way"] == "still"
    layer["way"] = "west"
    _retype(layer, 'param way = "east", one of ("still", "east")')
    assert layer["way"] == "east"


def test_a_choice_can_become_a_number_and_a_choice_again():
    layer = _added()
    layer["way"] = "still"
    layer.settings.text.from_string("format 1\nparam way = 3.5\n")
    assert (layer["way"], _menu(layer)) == (3.5, [])
    _retype(layer, LINE)
    assert layer["way"] == "east"
