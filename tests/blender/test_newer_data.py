"""What a newer version saved is refused, and comes back as it was after a save."""

from contextlib import suppress

import bpy
import pytest

import behavior_addon as behavior
from behavior_addon import BehaviorError
from behavior_addon import scene as api
from behavior_addon.blender.properties import DATA_VERSION, has_settings
from behavior_addon.cli.main import main
from behavior_addon.engine.notes import storage
from blender import scenes as s

pytestmark = pytest.mark.usefixtures("scene")

DOTS = "format 1\nactor Dot\npopulate 3 Dot\nbehavior Roaming:\n    wander()\n"
UNREADABLE = "not the JSON of this version"


def build():
    """A scene with a stack, copies, a character, a crowd, notes, a bake and a take."""
    bpy.context.scene.frame_end = 4
    birds = s.flock(2)
    api.add(api.add_character("fish").object, "wander")
    api.add_scene(behavior.parse(DOTS), form="instances")
    api.add_note(behavior.notes.hold(start=3))
    api.lock(birds[1:])
    api.bake()
    api.keep_take("First")
    s.select(birds[0])


def plain(value):
    if isinstance(value, bpy.types.ID):
        return value.name
    if isinstance(value, bpy.types.PropertyGroup):
        known = (x.identifier for x in value.bl_rna.properties if x.identifier != "rna_type")
        found = {x: plain(getattr(value, x)) for x in known if value.is_property_set(x)}
        found |= {x: plain(value[x]) for x in value.keys() - found.keys()}
        return {name: each for name, each in found.items() if each not in ({}, [], None)}
    is_list = hasattr(value, "__len__") and not isinstance(value, str)
    return [plain(each) for each in value] if is_list else value


def stored():
    blocks = [x for x in (*bpy.data.scenes, *bpy.data.objects) if has_settings(x)]
    return (
        {block.name: plain(block.behavior) for block in blocks},
        plain(bpy.context.scene.behavior_notes.notes),
        s.keys_of(*bpy.data.objects),
        bpy.data.objects.keys(),
    )


def test_all_that_is_saved_carries_the_version(tmp_path):
    build()
    bpy.data.scenes.new("Only Notes").behavior_notes.notes.add()
    bystander = s.thing("Bystander").name
    s.reopen(tmp_path / "shot.blend")
    blocks = [x for x in (*bpy.data.scenes, *bpy.data.objects) if has_settings(x)]
    assert {"Scene", "Only Notes", "Bird", "Bird.001"} < {block.name for block in blocks}
    assert {block.behavior.version for block in blocks} == {DATA_VERSION}
    assert not has_settings(bpy.data.objects[bystander])


def _calls():
    bird = bpy.data.objects["Bird"]
    return [
        *(api.bake, api.bake_size, api.clear, api.is_stale, api.keep_take, api.report),
        api.simulate,
        lambda: api.add(bird, "wander"),
        lambda: api.add_scene(behavior.parse(DOTS)),
        lambda: api.add_character("fish"),
        lambda: api.add_note(behavior.notes.hold()),
        lambda: api.add_relation([bird], "fears", bpy.data.objects["Bird.001"]),
        lambda: api.hand_over([bird]),
        lambda: api.layers(bpy.context.scene)[0].remove(),
        lambda: api.lock([bird]),
        lambda: api.populate(bird, 5),
        lambda: api.promote("Dot.001"),
        lambda: api.remove_take("First"),
        lambda: api.switch_take("First"),
    ]


def _own_calls(block):
    layer = api.layers(block)[0]
    calls = [layer.to_nodes, layer.remove, lambda: layer.key("influence", 0, 1)]
    if isinstance(block, bpy.types.Scene):
        note = api.notes()[0]
        calls += [note.mute, note.remove, lambda: note.move(1)]
    elif character := api.character(block):
        calls += [character.measure, lambda: api.set_up_character(block)]
    return calls


@pytest.mark.parametrize("holder", ["scene", "population", "copy", "character", "crowd"])
def test_newer_data_is_refused_by_every_call_and_button_and_survives_a_save(holder, tmp_path):
    build()
    s.reopen(path := tmp_path / "shot.blend")
    objects = bpy.data.objects
    block = {
        "scene": bpy.context.scene,
        "population": objects["Bird"],
        "copy": objects["Bird.001"],
        "character": next(x for x in objects if api.character(x) and x.parent is None),
        "crowd": next(x for x in objects if has_settings(x) and x.behavior.crowd_key),
    }[holder]
    block.behavior.version, block.behavior["from_the_future"] = DATA_VERSION + 1, "kept"
    if holder != "scene":
        block.behavior.home = block.behavior.shown = UNREADABLE
    before, message = stored(), f"{block.name}: .*newer version, as format 2. Update the add-on"

    for call in (*_calls(), *(() if holder in ("copy", "crowd") else _own_calls(block))):
        with pytest.raises(BehaviorError, match=message):
            call()
    for name in dir(bpy.ops.behavior):
        with suppress(RuntimeError):  # it is refused, or it is not for what is selected
            getattr(bpy.ops.behavior, name)()
    for frame in (2, 1):
        s.go_to(frame)
    assert ["newer version" in x.message for x in api.problems()] == [True]
    assert stored() == before
    s.reopen(path)
    assert stored() == before


def test_the_live_switch_and_the_count_leave_newer_data_alone(scene):
    birds = s.flock(2)
    api.bake()
    birds[1].behavior.version = DATA_VERSION + 1
    keys = s.keys_of(*birds)
    scene.behavior.show, birds[0].behavior.population.count = "LIVE", 1
    assert s.keys_of(*bpy.data.objects) == keys


def test_the_command_line_refuses_a_newer_file_and_leaves_it(scene, tmp_path, capfd):
    s.flock(2)[0].behavior.version = DATA_VERSION + 1
    s.reopen(path := tmp_path / "shot.blend")
    before = path.read_bytes()
    assert main(["bake", str(path), "--out", str(path), "--overwrite", "--seed", "3"]) == 1
    assert "shot.blend: Bird: Its behaviors were saved by a newer" in capfd.readouterr().err
    assert path.read_bytes() == before


def test_a_newer_character_is_not_brought_in(tmp_path):
    api.add_character("fish").object.behavior.version = DATA_VERSION + 1
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "fish.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    with pytest.raises(BehaviorError, match=r"fish\.blend: .*newer version"):
        api.add_character(path)
    assert not bpy.data.objects


def test_a_newer_text_is_refused_and_keeps_its_values_through_a_save(tmp_path):
    layer = s.mover(s.cube())
    layer["speed"] = 7
    layer.settings.text.from_string(content := "format 2\nparam speed := [7]\n")
    before = stored()
    for call in (api.bake, layer.to_nodes):
        with pytest.raises(BehaviorError, match=r"line 1: This is format 2.*Update the add-on"):
            call()
    s.reopen(tmp_path / "shot.blend")
    assert stored() == before
    assert bpy.data.texts[0].as_string() == content


def test_a_newer_tree_is_changed_by_no_button_or_save(tmp_path):
    def shape():
        (tree,) = bpy.data.node_groups
        nodes = [(x.name, x.location[:], len(x.inputs), len(x.outputs)) for x in tree.nodes]
        return tree.format, tree.written, nodes, len(tree.links)

    tree = s.mover(s.cube()).to_nodes()
    tree.format += 1
    for node in tree.nodes:
        node.location.x = 0
    fullest = max(tree.nodes, key=lambda node: len(node.inputs))
    fullest.inputs.remove(fullest.inputs[-1])  # which this version would put back
    before = shape()
    for name in ("arrange", "group", "dissolve", "to_text"):
        with pytest.raises(RuntimeError, match=r"format 2\. Update the add-on"):
            getattr(bpy.ops.behavior, name)(tree=tree.name)
    s.reopen(tmp_path / "shot.blend")
    assert "format 2" in str(api.problems()[0])
    assert shape() == before


def test_motion_that_a_newer_version_recorded_is_refused(monkeypatch):
    birds = s.flock(2)
    api.bake()
    with monkeypatch.context() as patch:
        patch.setattr(storage, "_FORMAT", 2)
        api.keep_take("First")
    with pytest.raises(BehaviorError, match=r"Take 'First': .*newer version"):
        api.lock_from_take("First", birds)
    assert api.notes() == []
