"""Trees in files: saved, appended, linked, and opened without the add-on."""

import bpy
import pytest

from behavior_addon import scene as api
from behavior_addon.blender.behaviors import conversion
from behavior_addon.blender.nodes import edits
from behavior_addon.blender.nodes.graph import below
from behavior_addon.cli.main import main
from behavior_addon.language.files import find_preset, read_text
from blender import scenes as s
from blender import trees as t

pytestmark = pytest.mark.usefixtures("scene")


def _preset(name):
    return conversion.new_tree(name, read_text(find_preset(name).path))


@pytest.mark.parametrize("kind", t.KINDS)
def test_a_tree_that_nothing_uses_is_there_after_two_saves(kind, tmp_path):
    t.empty(kind, "Bare")
    t.add(t.empty(kind, "Begun"), "word_wander")
    before = t.lines(_preset("all_together"))
    for _ in range(2):
        s.reopen(tmp_path / "unused.blend")
    trees = bpy.data.node_groups
    assert (trees["Bare"].format, len(trees["Begun"].nodes)) == (edits.FORMAT, 1)
    assert t.lines(trees["All Together"]) == before


def test_trees_come_back_whole_through_a_blender_without_the_add_on(tmp_path):
    bpy.ops.behavior.add_scene(preset="all_together")
    tree, head, move = t.mover()
    reroute, move.parent = tree.nodes.new("NodeReroute"), tree.nodes.new("NodeFrame")
    tree.links.new(t.out(head, "body"), reroute.inputs[0])
    tree.links.new(reroute.outputs[0], move.inputs[0])
    t.choose(tree, t.add(tree, "word_wander", t.out(move), speed="0"))
    bpy.ops.behavior.group(tree=tree.name)
    api.add(s.cube(), tree)
    _preset("drive")

    def everything():
        trees = bpy.data.node_groups
        shapes = {x.name: ({y.name: y.location[:] for y in x.nodes}, len(x.links)) for x in trees}
        texts = [t.lines(trees[name]) for name in ("All Together", "Own", "Drive")]
        return shapes, texts, api.simulate().positions(24).tolist()

    before = everything()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "ours.blend"))
    script = """
for name in ("ours", "bare"):
    bpy.ops.wm.open_mainfile(filepath=os.path.abspath(f"{name}.blend"))
    bpy.context.scene.frame_set(5)
    bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("bare.blend"))
result = hasattr(bpy.context.scene, "behavior")"""
    assert s.in_new_process(script, tmp_path, with_add_on=False) is False
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "bare.blend"))
    assert everything() == before
    assert not api.problems()


@pytest.mark.parametrize("link", [False, True], ids=["appended", "linked"])
def test_an_asset_from_another_file_brings_its_inner_trees_and_runs(link, tmp_path):
    tree = _preset("graze_and_flee")
    tree.asset_mark()
    api.add(actor := s.cube(), tree)
    before, count, library = s.path_of(actor), len(below(tree)), str(tmp_path / "library.blend")
    bpy.ops.wm.save_as_mainfile(filepath=library)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.frame_end = 24
    t.empty(name="Graze and Flee")
    with bpy.data.libraries.load(library, link=link, assets_only=True) as (offered, taken):
        taken.node_groups = list(offered.node_groups)
    (tree,) = taken.node_groups
    s.select(s.cube())
    bpy.ops.behavior.add_tree(tree=tree.name_full)
    scene = s.reopen(tmp_path / "shot.blend")
    tree = api.layers(scene.objects["Actor"])[0].settings.tree
    assert (len(below(tree)), tree.library is not None) == (count, link)
    assert s.path_of(scene.objects["Actor"]) == pytest.approx(before)
    if link:
        with pytest.raises(RuntimeError, match="Make it local"):
            bpy.ops.behavior.arrange(tree=tree.name_full)


def test_a_tree_of_a_newer_format_is_left_alone_and_says_so():
    tree, *_ = t.mover()
    api.add(s.cube(), tree)
    tree.format = edits.FORMAT + 1
    assert [str(x) for x in api.problems()] == [
        "Own: This tree is format 2. Update the add-on to use it."
    ]
    assert tree.format == 2


def test_the_command_line_refuses_a_file_with_a_faulty_node(tmp_path, capfd):
    tree, _, move = t.mover()
    api.add(s.cube(), tree)
    t.add(tree, "word_seek", t.out(move), target="hom")
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "shot.blend"))
    assert main(["check", str(path)]) == 1
    assert "shot.blend: Own, node 'Seek': " in capfd.readouterr().err


def test_the_add_on_is_disabled_and_enabled_with_trees_in_use(tmp_path, monkeypatch):
    monkeypatch.setenv("MALLOC_PERTURB_", "165")  # with glibc, any use of freed memory crashes
    script = """
for _ in range(3):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.behavior.add(preset="graze_and_flee")
    bpy.context.scene.frame_set(9)
    before = b.scene.simulate().positions(50).tolist()
    b.unregister()
    bpy.context.scene.frame_set(10)
    b.register()
    result = before == b.scene.simulate().positions(50).tolist() != [[0, 0, 0]]
bpy.ops.wm.read_homefile(use_empty=True)"""
    assert s.in_new_process(script, tmp_path, with_add_on=True)
