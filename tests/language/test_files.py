import codecs

import pytest

from behavior_addon.language import files
from behavior_addon.model.problems import BehaviorError

TEXT = 'format 1\nabout "Vögel — “café”"\n'


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (b"", "utf-16-le"),
        (b"", "utf-16-be"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "cp1252"),
    ],
)
def test_any_usual_encoding_and_line_ending_gives_the_same_text(tmp_path, mark, encoding, ending):
    path = tmp_path / "shot.behavior"
    path.write_bytes(mark + TEXT.replace("\n", ending).encode(encoding))
    assert files.read_text(path) == TEXT


@pytest.mark.parametrize(
    ("data", "mend"),
    [
        (b"BLENDER-v405\0\0\0\1", "Save the behavior as UTF-8"),
        (b"\x81\x8d", "Save the behavior as UTF-8"),
        (TEXT.encode("utf-16")[:-1], "Save the behavior as UTF-8"),
        (b" " * (files.MAX_BYTES + 1), "too large"),
    ],
    ids=["binary", "no known encoding", "cut short", "huge"],
)
def test_a_file_that_is_no_behavior_is_refused_by_name(tmp_path, data, mend):
    path = tmp_path / "shot.behavior"
    path.write_bytes(data)
    with pytest.raises(BehaviorError, match=rf"shot\.behavior: .*{mend}"):
        files.read_text(path)


@pytest.mark.parametrize("name", ["missing.behavior", "."])
def test_a_missing_file_or_a_folder_is_refused(tmp_path, name):
    with pytest.raises(BehaviorError, match="Check the path"):
        files.read_text(tmp_path / name)


@pytest.fixture(params=["presets", "behavior_addon/presets"], ids=["checkout", "installed"])
def shipped(request, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "__file__", str(tmp_path / "behavior_addon/language/files.py"))
    for name in ("scenes/flock", "behaviors/flock", "behaviors/follow_path"):
        path = tmp_path / request.param / f"{name}.behavior"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'format 1\nabout "{name}"')


@pytest.mark.usefixtures("shipped")
@pytest.mark.parametrize(
    ("name", "kind", "found"),
    [
        ("flock", None, "scenes/flock"),
        ("flock", "behaviors", "behaviors/flock"),
        ("behaviors/flock", None, "behaviors/flock"),
        ("Follow Path", None, "behaviors/follow_path"),
    ],
)
def test_a_preset_is_found_by_name_or_title_with_scenes_first(name, kind, found):
    assert files.find_preset(name, kind).document().about == found


@pytest.mark.usefixtures("shipped")
@pytest.mark.parametrize(
    ("name", "mend"), [("flok", "Did you mean 'flock'"), ("zzz", "are: flock, follow_path.")]
)
def test_an_unknown_preset_gets_the_nearest_name_or_the_list(name, mend):
    with pytest.raises(BehaviorError, match=mend):
        files.find_preset(name)
