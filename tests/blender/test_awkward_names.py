"""Names stay text, and a text reads the same however it came into the file."""

import codecs
import csv
import unicodedata

import bpy
import numpy as np
import pytest

from behavior_addon import BehaviorError
from behavior_addon import scene as api
from behavior_addon.blender import versions
from behavior_addon.blender.behaviors import conversion, texts
from behavior_addon.cli.main import main
from behavior_addon.language.expression_text import quoted
from blender import scenes as s

pytestmark = pytest.mark.usefixtures("scene")

NAMES = ["a \"b\" 'c'", "back\\slash\\", '"].x["', "=cmd|1", " +1", "@a,b", "{0} %s #", "طير 鳥 🐦"]
TEXT = 'format 1\nabout "Vögel “x”"\nparam größe = 2\nbehavior Go:\n\tmove((größe, 0, 0))  '


def test_awkward_names_are_followed_baked_saved_and_written_as_text(tmp_path, scene):
    scene.frame_end = 3
    for at, name in enumerate(NAMES):
        s.key(goal := s.thing(f"{name}!"), "location", {1: (0, at, 0), 3: (2, at, 0)})
        source = s.text(f"place(object({quoted(goal.name)}))", head="actor:\n    größe = time")
        api.add(s.thing(name), source).to_nodes()
    api.bake()
    api.keep_take(NAMES[2])
    api.clear()
    api.switch_take(NAMES[2])
    s.reopen(path := tmp_path / "shot.blend")
    for at, name in enumerate(NAMES):
        assert s.path_of(bpy.data.objects[name], [3])[0] == pytest.approx((1, at, 0))
    table = tmp_path / "tracks.csv"
    assert main(["simulate", str(path), "--tracks", str(table)]) == 0
    with table.open(newline="", encoding="utf-8") as file:
        written = {row["actor"] for row in csv.DictReader(file)}
    assert written == {"'" * (name.strip()[0] in "=+@") + name for name in NAMES}


def _baked_poses(names):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.frame_end = 6
    rig = api.add_character("fish").object
    curves = [curve for action in bpy.data.actions for curve in versions.all_curves(action)]
    for bone, name in list(zip(rig.pose.bones, names, strict=False)):
        old = bone.path_from_id()
        bone.name = f"{bone.name} {name}"
        for curve in curves:
            curve.data_path = curve.data_path.replace(old, bone.path_from_id())
    api.set_up_character(rig)
    api.add(rig, "wander")
    api.bake()
    s.go_to(6)
    return np.array([bone.matrix_basis for bone in rig.pose.bones])


def test_bones_with_awkward_names_are_baked_as_any_others():
    expected = _baked_poses("a" * len(NAMES))
    assert np.abs(expected - np.eye(4)).max() > 0.01
    np.testing.assert_allclose(_baked_poses(NAMES), expected, atol=1e-5)


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("written", ["Café", 'object("Café")', 'object("Cafe\u0301")'])
def test_an_accent_finds_its_object_however_it_is_composed(form, written):
    s.thing(unicodedata.normalize(form, "Café"), (3, 0, 0))
    api.add(actor := s.thing(), s.text(f"place({written})"))
    assert s.path_of(actor, [2])[0] == pytest.approx((3, 0, 0))


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_a_text_reads_the_same_when_opened_in_the_editor_or_pasted(mark, ending, tmp_path):
    content = mark + TEXT.replace("\n", ending).replace(" = ", "\u00a0=\u00a0")
    (path := tmp_path / "shot.behavior").write_bytes(content.encode())
    for text in (bpy.data.texts.load(str(path)), texts.new_text("pasted", content)):
        assert texts.read(text)[0] == texts.read_content(TEXT, "plain")[0]
        api.add(actor := s.thing(), text).to_nodes()
        assert s.path_of(actor, [13])[0] == pytest.approx((1, 0, 0))


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF16_LE + TEXT.encode("utf-16-le"),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        "format 1\nabout “x”\n".encode("cp1252"),
    ],
    ids=["utf-16-le", "utf-16-be", "cp1252"],
)
def test_what_the_editor_misreads_gets_its_cause_and_opens_from_the_sidebar(data, tmp_path):
    (path := tmp_path / "shot.behavior").write_bytes(data)
    with pytest.raises(BehaviorError, match=r"not UTF-8.*Open in the sidebar"):
        api.add(s.thing(), bpy.data.texts.load(str(path)))
    s.select(actor := s.thing())
    bpy.ops.behavior.open(filepath=str(path))
    assert len(api.layers(actor)) == 1


def test_a_preset_saved_under_any_name_reads_back(tmp_path, monkeypatch):
    monkeypatch.setattr(conversion, "preset_folder", lambda: tmp_path)
    path = conversion.save_preset(texts.new_text("a", TEXT), "طير 'é' =1 [a] #")
    assert conversion.own_presets() == [path]
    assert api.add(s.thing(), path)["größe"] == 2
