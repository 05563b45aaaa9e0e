"""No Python in a file that we open or append from runs, even if the user's preferences allow it.

All that the code in these files does is make an empty marker file.
"""

import json

import bpy
import pytest

from behavior_addon import BehaviorError
from behavior_addon import scene as api
from behavior_addon.api.sources import Options
from behavior_addon.blender.files import blend_files
from behavior_addon.cli.main import main
from blender import scenes as s

pytestmark = pytest.mark.usefixtures("scene")


@pytest.fixture
def markers(tmp_path):
    (folder := tmp_path / "ran").mkdir()
    yield folder
    bpy.context.preferences.filepaths.use_scripts_auto_execute = False


def touching(marker):
    return f"open({str(marker)!r}, 'w').close() or 0"


def ran(markers):
    found = sorted(markers.iterdir())
    for marker in found:
        marker.unlink()
    return [marker.name for marker in found]


def trust_everything():
    bpy.context.preferences.filepaths.use_scripts_auto_execute = True


def drive(block, path, expression, index=-1):
    curve = block.driver_add(path, index)
    curve.driver.expression = expression
    return curve


def registered_text(markers):
    """It runs on loading, and adds a handler."""
    text = bpy.data.texts.new("rig_ui.py")
    handler = f"lambda *_: {touching(markers / 'handler')}"
    text.from_string(
        f"import bpy\n{touching(markers / 'text')}\n"
        f"bpy.app.handlers.frame_change_post.append({handler})\n"
    )
    text.use_module = True
    return text


def save(path, markers):
    """And go on in an empty file that the user trusts."""
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.read_homefile(use_empty=True)
    trust_everything()
    bpy.context.scene.frame_end = 3
    ran(markers)
    return path


def armed_character(markers):
    """With code on its object, in a material's own node tree, on a prop, and in a text."""
    rig = api.add_character("fish").object
    rig["ui"], rig["a"], rig["b"] = registered_text(markers), 0.0, 0.0
    drive(rig, '["a"]', touching(markers / "rig"))
    drive(rig, '["b"]', "max(frame, 1) ** 2")
    (prop := s.cube("Prop", size=0.1)).parent = rig
    drive(prop, "delta_location", touching(markers / "prop"), 0)
    prop.data.materials.append(material := bpy.data.materials.new("Paint"))
    if material.node_tree is None:
        material.use_nodes = True
    socket = material.node_tree.nodes.new("ShaderNodeValue").outputs[0]
    drive(socket, "default_value", touching(markers / "material"))
    return rig


def play_save_and_reopen_trusted(path):
    s.go_to(3)
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path), use_scripts=True)
    s.go_to(2)


def test_the_command_line_runs_nothing_in_a_blend_or_its_libraries(markers, tmp_path, scene):
    drive(s.thing("Linked"), "location", touching(markers / "linked"), 0)
    library = save(tmp_path / "library.blend", markers)
    with bpy.data.libraries.load(str(library), link=True) as (_, taken):
        taken.objects = ["Linked"]
    bpy.context.scene.collection.objects.link(taken.objects[0])
    api.add(armed_character(markers), "chase", target=taken.objects[0])
    shot = str(save(tmp_path / "shot.blend", markers))

    assert main(["check", shot]) == 0
    assert main(["bake", shot, "--out", str(tmp_path / "baked.blend")]) == 0
    assert main(["export", shot, "--out", str(tmp_path / "shot.glb")]) == 0
    assert ran(markers) == []
    # Blender itself does run them, when asked to.
    bpy.ops.wm.open_mainfile(filepath=shot, use_scripts=True)
    s.go_to(2)
    assert ran(markers) == ["handler", "linked", "material", "prop", "rig", "text"]


def test_a_render_runs_no_freestyle_script(markers, tmp_path, scene):
    scene.camera = s.thing("Camera", (0, 0, 5), bpy.data.cameras.new("Camera"))
    s.cube()
    render, freestyle = scene.render, scene.view_layers[0].freestyle_settings
    render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    render.resolution_x = render.resolution_y = 8
    render.use_freestyle, freestyle.mode = True, "SCRIPT"
    freestyle.modules.new().script = text = bpy.data.texts.new("style.py")
    text.from_string(touching(markers / "style"))
    shot = save(tmp_path / "shot.blend", markers)

    blend_files.open_file(shot, Options())
    bpy.ops.render.render()
    assert ran(markers) == []
    bpy.ops.wm.open_mainfile(filepath=str(shot), use_scripts=True)
    bpy.ops.render.render()
    assert ran(markers) == ["style"]


def test_an_appended_character_runs_nothing_now_or_later_and_keeps_its_sums(markers, tmp_path):
    armed_character(markers)
    character = api.add_character(save(tmp_path / "fish.blend", markers))
    name = character.object.name
    api.add(character.object, "wander")
    assert any("runs Python, and is muted" in each.message for each in api.problems())
    api.bake()
    play_save_and_reopen_trusted(tmp_path / "mine.blend")
    assert ran(markers) == []
    rig = bpy.data.objects[name]
    assert rig["b"] == 4
    assert [curve.mute for curve in rig.animation_data.drivers] == [True, False]
    assert "open(" in rig["ui"].as_string()


def test_clips_are_never_taken_from_a_blend(markers, tmp_path):
    armed_character(markers)
    path = save(tmp_path / "fish.blend", markers)
    with pytest.raises(BehaviorError, match="no clip file"):
        api.add_character("fish").add_clips(path)
    assert not bpy.data.texts
    assert ran(markers) == []


def test_a_demo_runs_nothing_of_its_character(markers, tmp_path):
    armed_character(markers)
    path = save(tmp_path / "fish.blend", markers)
    words = ["school", "--character", str(path), "--frames", "0..1", "--set", "count=2"]
    assert main(["demo", *words, "--no-video", "--out", str(tmp_path)]) == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "school.blend"), use_scripts=True)
    s.go_to(1)
    assert ran(markers) == []


def test_a_character_that_links_code_is_refused_since_that_cannot_be_muted(markers, tmp_path):
    registered_text(markers)
    library = save(tmp_path / "library.blend", markers)
    with bpy.data.libraries.load(str(library), link=True) as (_, taken):
        taken.texts = ["rig_ui.py"]
    api.add_character("fish").object["ui"] = taken.texts[0]
    with pytest.raises(BehaviorError, match=r"fish\.blend: It links 'rig_ui.py'.*Make Local"):
        api.add_character(save(tmp_path / "fish.blend", markers))
    assert not bpy.data.objects
    assert not bpy.data.texts
    assert ran(markers) == []


def test_what_we_store_cannot_reach_a_driver_or_a_python_attribute(markers):
    trust_everything()
    rig = api.add_character("fish").object
    api.add(rig, "wander")
    api.bake()
    api.keep_take("First")
    (victim := s.thing("Victim"))["a"] = 0.0
    curve = drive(victim, '["a"]', "1")
    curve.mute, bone = True, rig.pose.bones[0]
    bone.custom_shape = victim
    way = f"{bone.path_from_id()}.custom_shape.animation_data.drivers[0]"
    planted = {f"{way}.driver.expression": touching(markers / "stored"), f"{way}.mute": False}
    planted |= {"name": "Renamed", "__class__": 0, "": 0, "pose.__class__": 0}
    own, part = rig.behavior, bpy.context.scene.behavior.takes[0].parts[0]
    own.home = json.dumps(json.loads(own.home) | planted)
    own.bake.own_blending = json.dumps({"use_nla": False, "__class__": 0})
    fields = json.loads(part.fields) | {"still": json.dumps(planted), "__class__": 0}
    part.fields, name = json.dumps(fields), rig.name
    api.clear()
    api.switch_take("First")
    s.go_to(2)
    assert (curve.driver.expression, curve.mute, rig.name) == ("1", True, name)
    assert ran(markers) == []


@pytest.mark.parametrize(
    "line",
    [
        "open({marker}, 'w')",
        "move(__import__('pathlib').Path({marker}).touch())",
        "move(position.__class__.__init__)",
        "__class__ = 1",
    ],
)
def test_a_preset_is_never_python(line, markers, tmp_path):
    trust_everything()
    line = line.format(marker=repr(str(markers / "preset")))
    (path := tmp_path / "gift.behavior").write_text(f"format 1\nbehavior Gift:\n    {line}\n")

    def use():
        api.add(s.cube(), path)
        api.bake()

    with pytest.raises(BehaviorError, match="line 3"):
        use()
    assert ran(markers) == []
