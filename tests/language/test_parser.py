import pytest

from behavior_addon.language.parser import parse
from behavior_addon.model import document as model
from behavior_addon.model import statements as st
from behavior_addon.model.expressions import Binary, Call, Name, Number
from behavior_addon.model.problems import Origin
from behavior_addon.model.statements import Arm, Assign, Branch, Comment, Do, Let

A, B, ONE, TWO = Name("a"), Name("b"), Number(1), Number(2)
GO, STOP = Do(Call("go")), Do(Call("stop"))


def items(text):
    return parse(f"format 1\n{text}").items


def body(*lines):
    return items("behavior Moving:\n" + "".join(f"    {line}\n" for line in lines))[0].body


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('about "Birds"', model.About("Birds")),
        ("param a = 1", model.Param("a", ONE)),
        (
            'param a = b, "Tip", fits size, max 2, min 1',
            model.Param("a", B, ONE, TWO, fits_size=True, tooltip="Tip"),
        ),
        ("slot a: objects", model.Slot("a", "objects")),
        ('slot a: curve, "Tip"', model.Slot("a", "curve", "Tip")),
        ("actor Bird", model.ActorClass("Bird")),
        ("actor Hawk(Bird):\n  a = 1", model.ActorClass("Hawk", "Bird", (Assign("a", ONE),))),
        ("actor:\n  a = 1", model.ActorClass("", "", (Assign("a", ONE),))),
        ("populate 2 Bird", model.Populate(TWO, "Bird")),
        ("populate a * 2 Bird on b", model.Populate(Binary("*", A, TWO), "Bird", "on", B)),
        (
            "populate 2 Bird along a, named Left, facing b, variation 2, spacing 1",
            model.Populate(TWO, "Bird", "along", A, ONE, TWO, B, "Left"),
        ),
        ("behavior Idle:", model.Behavior("Idle")),
        ("behavior Fly for Bird:\n  go()", model.Behavior("Fly", "Bird", (GO,))),
        ("set:\n  a = 1\n  go()", model.Set((Assign("a", ONE), GO))),
    ],
)
def test_each_construct_is_read(text, expected):
    assert items(text) == (expected,)


def test_statements_keep_their_order():
    assert body("let a = 1", "b = a", "go()") == (Let("a", ONE), Assign("b", A), GO)


@pytest.mark.parametrize("operator", "+-*/")
def test_an_update_applies_to_its_whole_right_side(operator):
    value = Binary(operator, A, Binary("+", B, ONE))
    assert body(f"a {operator}= b + 1") == (Assign("a", value),)


def test_elif_and_else_join_their_if_and_a_second_if_stands_alone():
    read = body("if a:", "  go()", "elif b:", "else:", "  stop()", "if b:", "  go()")
    first = Branch((Arm(A, (GO,)), Arm(B, ()), Arm(None, (STOP,))))
    assert read == (first, Branch((Arm(B, (GO,)),)))


def test_an_else_belongs_to_the_if_that_it_lines_up_with():
    read = body("if a:", "  if b:", "    go()", "else:", "  stop()")
    assert read == (Branch((Arm(A, (Branch((Arm(B, (GO,)),)),)), Arm(None, (STOP,)))),)


def test_brackets_carry_a_line_on_and_keep_the_comments_inside():
    (line,) = body("go(  # one", "a,", "        # two", "  b)  # three")
    assert line == Do(Call("go", (A, B)), comment=Comment(("one", "two"), "three"))
    assert line.origin.line == 3


def test_a_tab_lines_up_with_four_spaces():
    assert items("set:\n\tgo()\n    stop()") == (model.Set((GO, STOP)),)


def test_a_text_indented_as_a_whole_is_read():
    assert parse("\n    format 1\n    set:\n      go()\n").items == (model.Set((GO,)),)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_every_element_knows_its_line_whatever_the_line_ending(ending):
    lines = [
        "\ufeffformat 1",
        "",
        "# note",
        "set:",
        "  if a:",
        "    go()",
        "",
        "  else:",
        "  b = 1",
    ]
    (item,) = parse(ending.join(lines), "shot").items
    assert item.origin == Origin("shot", 4)
    assert [line.origin.line for line in st.lines_of(item.body)] == [5, 6, 8, 9]


def test_a_page_break_does_not_end_a_comment():
    assert parse("# was\fformat 2\nformat 1").comment.above == ("was\fformat 2",)


def test_a_document_lists_its_expressions_outside_the_set_and_the_parameters():
    document = parse(
        "format 1\nparam p = no\nactor Bird:\n  x = a\n"
        "populate b Bird at c, spacing d, variation e, facing f\n"
        "behavior Fly:\n  if g:\n    go(h, weight=-i)\nset:\n  x = no"
    )
    found = {e.name: origin.line for origin, e in document.expressions() if isinstance(e, Name)}
    assert found == {"a": 4, **dict.fromkeys("bcdef", 5), "g": 7, "h": 8, "i": 8}


def test_only_a_population_or_a_set_makes_a_scene():
    assert parse("format 1\nset:").is_scene
    assert parse("format 1\npopulate 1 Bird").is_scene
    assert not parse("format 1\nactor Bird\nbehavior Fly:").is_scene
