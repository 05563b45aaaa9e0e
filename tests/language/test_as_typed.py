"""Texts as keyboards, word processors and web pages leave them."""

import re

import pytest

import behavior_addon as behavior
from behavior_addon.language import files, lines
from runs import document, fault, run

PLAIN = 'about "a b"\nbehavior B:\n    if time > 1 s:\n        move((1, 0, 0))  # go\n'


@pytest.mark.parametrize(
    "typed",
    [
        PLAIN.replace("    ", "\t"),
        PLAIN.replace("\n", " \t\n"),
        PLAIN.rstrip(),
        PLAIN.replace("\n", "\r\n"),
        *(PLAIN.replace(" ", x).replace(f"a{x}b", "a b") for x in "\u00a0\u202f\u3000"),
        *(
            PLAIN.replace('"a b"', f"{x}a b{y}")
            for x, y in ("“”", "„“", "„”", "””", "«»", "»«", "「」")
        ),
        *(PLAIN.replace('"a b"', f"{x}a b{y}") for x, y in ("\u2018\u2019", "\u201a\u2018")),
    ],
)
def test_other_spaces_and_quotes_say_the_same(typed):
    assert behavior.parse(f"\ufeffformat 1\n{typed}").digest == document(PLAIN).digest


@pytest.mark.parametrize("name", ["طير", "می\u200cپرد", "पक्षी", "ハト・カラス", "นกน้ำ", "Vögel"])
def test_a_name_can_be_in_any_script(name):
    assert run(f"actor {name}\npopulate 1 {name}", seconds=0.1).actors == (name,)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("let a =\u200b 1", "U+200B, an invisible zero width space"),
        ("wan\u00adder()", "an invisible soft hyphen"),
        ("wander\uff08)", "Type a plain '('"),
        ("let a = \u0663", "Type a plain '3'"),
        ("let a = 2 \u00d7 3", "Write a product with *"),
        ("let a = 0,5", "Write 0.5"),
        ("let a = 1 if time > 0,5 else 0", "For a decimal, write 0.5"),
        ("color = rgb(0,3, 0.4, 0.5)", "For a decimal, write 0.3"),
        ("move((0,\n      1,5, 0))", "with a point in decimals"),
    ],
)
def test_what_cannot_be_read_gets_its_cause(line, cause):
    problem = fault(f"behavior B:\n    {line}")
    assert problem.origin.line == 3
    assert cause in problem.message


@pytest.mark.parametrize("line", ["separate(1,5)", "let a = random(0,5 m)", "move((1,5, 0))"])
def test_a_decimal_comma_that_makes_two_sound_values_gets_a_warning(line):
    (warning,) = run(f"behavior B:\n    {line}", seconds=0.1).warnings
    assert warning.origin.line == 3
    assert re.search(r"\d,5 is read as two values. For a decimal, write \d\.5", warning.message)


@pytest.mark.parametrize("line", ["move((1,0,0))", "move((0.5,1,2))", "separate(1, 5)  # 1,5"])
def test_a_plain_list_of_values_gets_none(line):
    assert run(f"behavior B:\n    {line}", seconds=0.1).warnings == ()


def test_a_damaged_utf_8_file_is_not_taken_for_another_encoding(tmp_path):
    (path := tmp_path / "shot.behavior").write_bytes(b"\xef\xbb\xbfformat 1 # \xe9")
    with pytest.raises(behavior.BehaviorError, match="Save the behavior as UTF-8"):
        files.read_text(path)


def test_a_text_that_is_in_no_file_has_the_same_limit():
    with pytest.raises(behavior.BehaviorError, match="over 4,000,000 characters"):
        behavior.parse("format 1\n" + "#" * lines.MAX_CHARACTERS)
