"""The example add-on, enabled and disabled as Blender does it."""

import shutil
import sys
from pathlib import Path

import addon_utils
import bpy
import numpy as np
import pytest

import behavior_addon
from behavior_addon import scene as api
from behavior_addon.blender.behaviors import conversion
from behavior_addon.blender.nodes.graph import below
from behavior_addon.cli.main import main
from blender import scenes as s
from blender import trees as t

EXAMPLE = Path(__file__).parents[2] / "scripts" / "examples" / "tide"
BOBBING = """
param pace = 3 m/s

behavior Bobbing:
    tide__drift((0, 1, 0), speed=pace * tide__level(period=2 s))  # to and fro
"""
MISSING = "needs the add-on with the prefix 'tide'"


class _AddOns:
    def __init__(self, folder):
        self._folder, self.names = folder, set()

    def enable(self, name="tide", *changes):
        """The example, or a copy with some of its text replaced. Raises what it raises."""
        code = (EXAMPLE / "__init__.py").read_text()
        for old, new in changes:
            assert old in code
            code = code.replace(old, new)
        (self._folder / f"{name}.py").write_text(f'{code}\nbl_info = {{"name": "{name}"}}\n')
        shutil.rmtree(self._folder / "__pycache__", ignore_errors=True)
        sys.modules.pop(name, None)
        self.names.add(name)
        errors = []
        addon_utils.enable(name, handle_error=errors.append)
        for error in errors:
            raise error

    def disable(self, name="tide"):
        addon_utils.disable(name)


@pytest.fixture
def add_ons(scene, tmp_path, monkeypatch):
    (folder := tmp_path / "add_ons").mkdir()
    (folder / "tide.py").touch()
    monkeypatch.syspath_prepend(folder)
    yield (made := _AddOns(folder))
    for name in made.names:
        if getattr(sys.modules.get(name), "__addon_enabled__", False):
            made.disable(name)
        sys.modules.pop(name, None)


def _bobber(*, as_nodes):
    layer = api.add(actor := s.cube(), s.notes(BOBBING))
    if as_nodes:
        layer.to_nodes()
    return actor


def _said():
    return " ".join(map(str, api.problems()))


def _drift():
    return t.find(api.layers(bpy.data.objects["Actor"])[0].settings.tree, "add_on_action")


@pytest.mark.parametrize("as_nodes", [False, True], ids=["text", "nodes"])
def test_either_add_on_may_come_first_and_each_may_go_and_come_back(add_ons, as_nodes):
    add_ons.enable()
    actor = _bobber(as_nodes=as_nodes)
    path = s.path_of(actor)
    assert path[-1, 1] > 0.3
    steps = {
        "-b": behavior_addon.unregister,
        "+b": behavior_addon.register,
        "-t": add_ons.disable,
        "+t": add_ons.enable,
    }
    for order in ("-b +b", "-t +t", "-b -t +t +b", "-t -b +b +t", "-b -t +b ? +t", "-t ? +t"):
        for step in order.split():
            if step == "?":
                assert MISSING in _said()
            else:
                steps[step]()
        assert not _said(), order
        np.testing.assert_array_equal(s.path_of(actor), path)


@pytest.mark.parametrize("as_nodes", [False, True], ids=["text", "nodes"])
def test_a_file_is_edited_and_saved_without_the_add_on_and_loses_nothing(
    add_ons, as_nodes, tmp_path
):
    add_ons.enable()
    actor = _bobber(as_nodes=as_nodes)
    api.layers(actor)[0]["pace"] = 2.5
    api.bake()
    baked = s.path_of(actor)
    add_ons.disable()
    actor = s.reopen(tmp_path / "shot.blend").objects["Actor"]
    assert MISSING in _said()
    assert ("node 'Tide Drift'" if as_nodes else "notes.behavior, line 5") in _said()
    np.testing.assert_array_equal(s.path_of(actor), baked)

    stored = api.layers(actor)[0].settings
    if as_nodes:
        t.into(_drift(), "weight").number = 4
        t.choose(_drift().id_data, _drift())
        bpy.ops.behavior.group(tree=stored.tree.name)
        bpy.ops.behavior.arrange(tree=stored.tree.name)
    else:
        stored.text.from_string(stored.text.as_string().replace("s))", "s), weight=4)"))
    assert MISSING in _said()
    actor = s.reopen(tmp_path / "edited.blend").objects["Actor"]
    stored, edited = api.layers(actor)[0].settings, BOBBING.replace("s))", "s), weight=4)")
    document = behavior_addon.parse(conversion.text_of(stored.tree or stored.text))
    assert behavior_addon.to_text(document).split() == f"format 1{edited}".split()
    np.testing.assert_array_equal(s.path_of(actor), baked)

    add_ons.enable()
    assert (_said(), api.layers(actor)[0]["pace"]) == ("", 2.5)
    api.clear()
    s.assert_shows_simulation([actor])
    assert s.path_of(actor)[-1, 1] > 0.3


@pytest.mark.parametrize("form", ["keys", "instances"])
@pytest.mark.parametrize("as_nodes", [False, True], ids=["text", "nodes"])
def test_a_bake_renders_the_same_without_the_add_on_unless_it_needs_simulating(
    add_ons, as_nodes, form, scene, tmp_path, capfd
):
    def render(name, *options):
        capfd.readouterr()
        look = ["--engine", "cycles", "--size", "24", "--samples", "1", "--frames", "20..20"]
        out = tmp_path / "frames"
        status = main(
            ["render", str(tmp_path / name), "--out", str(out), *look, "--again", *options]
        )
        behavior_addon.register()
        return status, capfd.readouterr().err

    def picture():
        return bpy.data.images.load(str(tmp_path / "frames" / "0020.png")).pixels[:]

    add_ons.enable()
    scene.camera = s.thing("Camera", (0, 0, 15), bpy.data.cameras.new("Camera"))
    s.thing("Sun", (0, 0, 9), bpy.data.lights.new("Sun", "SUN"))
    api.populate(_bobber(as_nodes=as_nodes), 2)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "live.blend"))
    api.bake(form=form)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "baked.blend"))
    assert render("baked.blend")[0] == 0
    wanted = picture()
    add_ons.disable()

    status, said = render("baked.blend")
    assert (status, picture()) == (0, wanted)
    assert f"{MISSING}. The bake was used as it is" in said
    for refused in (
        ["live.blend"],
        ["baked.blend", "--seed", "5"],
        ["baked.blend", "--frames", "900..900"],
    ):
        status, said = render(*refused)
        assert (status, MISSING in said) == (1, True), refused


def test_baked_actors_that_a_missing_sensor_created_stay(add_ons, tmp_path):
    add_ons.enable()
    text = """
actor Drop:
    size = 0.2

populate 1 Drop

thread Rain for world:
    wait until tide__level() > 0.5
    create 3 Drop

behavior Falling for Drop:
    tide__drift()
"""
    (path := tmp_path / "rain.behavior").write_text(f"format 1{text}".replace("size", "mood"))
    api.add_scene(path).to_nodes()
    assert api.bake() == 4
    names = api.simulate().actors
    baked = s.matrices([bpy.data.objects[x] for x in names])
    add_ons.disable()
    s.reopen(tmp_path / "rain.blend")
    assert MISSING in _said()
    np.testing.assert_array_equal(s.matrices([bpy.data.objects[x] for x in names]), baked)
    add_ons.enable()
    assert not api.is_stale()


def test_a_node_shows_its_words_inputs_and_can_expose_one(add_ons):
    add_ons.enable()
    tree = t.empty()
    drift = t.add(tree, "add_on_action", word="tide__drift")
    tree.links.new(t.out(t.add(tree, "behavior", title="Going"), "body"), drift.inputs[0])
    speed = t.into(drift, "speed")
    assert (drift.draw_label(), speed.number, speed.description) == (
        "Tide Drift",
        2,
        "How fast it flows",
    )
    speed.number = 1
    assert t.lines(tree)[-1] == "    tide__drift(speed=1)"
    where = {"tree": tree.name, "node": drift.name, "socket": "speed"}
    bpy.ops.behavior.set_kind(mode="UNSET", **where)
    assert (speed.number, t.lines(tree)[-1]) == (2, "    tide__drift()")
    bpy.ops.behavior.expose(**where)
    assert api.add(s.cube(), tree)["tide_drift_speed"] == 2


def test_nodes_follow_a_new_version_of_their_add_on(add_ons):
    add_ons.enable()
    actor = _bobber(as_nodes=True)
    ahead = s.path_of(actor)[-1, 1]
    add_ons.disable()
    add_ons.enable("tide", ("steer(flow", "steer(-flow"))
    assert s.path_of(actor)[-1, 1] < -0.3 < 0.3 < ahead
    add_ons.disable()
    add_ons.enable("tide", ("speed", "rate"))
    assert "'tide__drift' has no parameter 'speed'" in _said()
    assert "tide__level" in t.lines(_drift().id_data)[-1]
    assert t.into(_drift(), "rate").number == 2


def test_a_text_keeps_its_form_while_no_node_can_name_its_inputs(add_ons):
    with pytest.raises(behavior_addon.BehaviorError, match=f"line 5: .*{MISSING}"):
        _bobber(as_nodes=True)
    assert not bpy.data.node_groups


def test_a_faulty_function_stops_only_its_own_node(add_ons):
    add_ons.enable("tide", ("np.sin", "np.sine"))
    actor = _bobber(as_nodes=True)
    s.mover(other := s.cube("Other"))
    assert s.path_of(other)[-1, 0] > 2
    assert "'tide__level' raised AttributeError in tide.py, line" in _said()
    assert len(below(api.layers(actor)[0].settings.tree)) == 1


def test_a_second_claim_to_a_prefix_is_refused_until_the_first_goes(add_ons, capfd):
    add_ons.enable()
    with pytest.raises(behavior_addon.BehaviorError, match="'tide' is taken by tide"):
        add_ons.enable("rival")
    actor = _bobber(as_nodes=False)
    behavior_addon.unregister()
    add_ons.enable("rival", ("steer(flow", "steer(-flow"))
    behavior_addon.register()
    assert "Behavior: rival.behavior_words: The prefix 'tide' is taken" in capfd.readouterr().out
    assert s.path_of(actor)[-1, 1] > 0.3
    add_ons.disable()
    assert s.path_of(actor)[-1, 1] < -0.3


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (('unit="s"', 'unit="min"'), r"tide.py, line \d+: An input cannot be in 'min'"),
        (("words.vector", "words.arrow"), r"tide raised AttributeError in tide.py, line \d+"),
    ],
)
def test_a_faulty_add_on_that_came_first_does_not_stop_ours(add_ons, change, reason):
    behavior_addon.unregister()
    add_ons.enable("tide", change)
    behavior_addon.register()
    _bobber(as_nodes=False)
    with pytest.raises(behavior_addon.BehaviorError, match=f"whose words were refused. .*{reason}"):
        api.simulate()
    add_ons.disable()
    assert "Install and enable" in _said()
