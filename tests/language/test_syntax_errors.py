import random
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from behavior_addon.language.parser import parse, parse_value
from behavior_addon.language.printer import to_text
from behavior_addon.model.problems import BehaviorError, Origin
from language.documents import examples


def assert_refused(text, line, mend):
    with pytest.raises(BehaviorError) as caught:
        parse(text, "shot.behavior")
    assert caught.value.problem.origin == Origin("shot.behavior", line)
    assert str(caught.value).startswith(f"shot.behavior, line {line}: ")
    assert mend in caught.value.problem.message


@pytest.mark.parametrize(
    ("text", "line", "mend"),
    [
        ("", 1, "Add: format 1"),
        ("# note\nactor Bird", 2, "Add: format 1"),
        ("format one", 1, "Write it like: format 1"),
        ("format 1 m", 1, "Write it like: format 1"),
        ("\nformat 2\n@ new syntax", 2, "Update the add-on"),
    ],
)
def test_a_fault_in_the_format_gives_its_line_and_mend(text, line, mend):
    assert_refused(text, line, mend)


@pytest.mark.parametrize(
    ("text", "line", "mend"),
    [
        ("behaviour Fly:", 2, "Did you mean 'behavior'?"),
        ("zzz", 2, "Start it with one of: about, param"),
        ("wander()", 2, "Indent it under"),
        ("about Birds", 2, 'about "Birds'),
        ("param speed", 2, "Expected '='"),
        ("param if = 1", 2, "Expected a name"),
        ("param True = 1", 2, "Expected a name"),
        ("param speed = 1,5", 2, "Write 1.5"),
        ("param speed = 1, most 2", 2, "min, max"),
        ("slot goal: mesh", 2, "object or objects or curve"),
        ("slot goal: object, tip", 2, "in quotes"),
        ("actor Bird:\n  a = 1\n  wander()", 4, "Move this line under a 'behavior'"),
        ("actor Bird\n  a = 1", 2, "End it with ':'"),
        ("populate 5 Bird in Sky", 2, "inside or on or along or at"),
        ("populate 5 Bird, spacing 1,5", 2, "Write 1.5"),
        ("populate 5 Bird, gap 1", 2, "spacing, variation"),
        ("behavior Fly: wander()", 2, "Put it on the next line"),
        ("request hot", 2, "under a line such as 'thread Moving:'"),
        ("on message:", 2, "under a line such as 'script Moving:'"),
        ("thread T\n  stop", 2, "End it with ':'"),
        ("thread T priority 2:", 2, "for Ball, priority 2:"),
        ("thread T, prio 2:", 2, "priority, every, while, idle or muted"),
        ("thread T, every 0,5 s:", 2, "Write 0.5"),
        ("thread T for A within 3 m:", 2, "for Bird and Hawk within 3 m:"),
        ("thread T for A and B, within 3 m:", 2, "for Bird and Hawk within 3 m:"),
        ("script S, idle:", 2, "priority or muted"),
        ("script S:\n  on touch:", 3, "proximity or collision or presence or message"),
        ("script S:\n  on proximity of Hawk:", 3, "Expected 'within'"),
        ("script S:\n  on collision Wall:", 3, "on collision with Wall"),
        ("script S:\n  on message alarm:", 3, 'on message "hello"'),
        ("events Water: hot", 2, "events Water = addHot, addCold"),
        ("world:\n  wander()", 3, "The world holds only attributes"),
        ("actor:\n  tint.x = 1", 3, "for a whole attribute"),
        ("set:\n  a()\n    b()", 4, "indented too far"),
        ("set:\n    a()\n  b()", 4, "Line it up with one"),
        ("set:\n  if a:\n  else:\n  else:", 5, "follows no 'if'"),
        ("set:\n  if a:\n  else if b:", 4, "'elif'"),
        ("set:\n  a(1,\n  b()", 3, "Add its ')'"),
        ("set:\n" + "".join(" " * n + "if a:\n" for n in range(1, 60)), 42, "Flatten them"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_in_a_construct_gives_its_line_and_mend(text, line, mend):
    assert_refused(f"format 1\n{text}", line, mend)


@pytest.mark.parametrize(
    ("statement", "mend"),
    [
        ("wander", "such as wander()"),
        ("a =", "Expected a value"),
        ("a = 1 2", "Remove it, or start a new line"),
        ("a = 1,5", "Write 1.5"),
        ("a = 3 degree", "Did you mean 'deg'?"),
        ("a = 1e999", "Use a smaller one"),
        ("a = (1, 2)", "three parts"),
        ("a = [1, 2, 3]", "round brackets"),
        ("a = b & c", "Write 'and'"),
        ("a = 2 ^ 3", "**"),
        ("a = 90°", "'deg'"),
        ("a = \u22121", "plain minus"),
        ("a = \u200b1", "U+200B"),
        ('a = "open', 'End it with "'),
        ("a = 1 if b", "Expected 'else'"),
        ("a = 1 < b < 3", "a < b and b < c"),
        ("a = b)", "closes nothing"),
        ('a "+" = 1', "does nothing"),
        ("go(3 furlongs)", "The units are m, cm"),
        ("go(radius=1,5)", "Write 1.5"),
        ("go(radius=1, b)", "every value needs a name"),
        ("let a", "let prey = nearest(Bird)"),
        ("if a = 1:", "write '=='"),
        ("if a < 1,5:", "Write 1.5"),
        ("if a < 3 degree:", "Did you mean 'deg'?"),
        ("elif a:", "follows no 'if'"),
        ("a = " + "(" * 500 + "1" + ")" * 500, "Split it up"),
        ("a = " + "-" * 1500 + "1", "Split it up"),
        ("a = 1" + " + 1" * 900, "Split it up"),
        ("a = b" + ".c" * 900, "Split it up"),
        ("go(" + "1, " * 2000 + ")", "Split it up"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_in_a_statement_gives_its_line_and_mend(statement, mend):
    assert_refused(f"format 1\nbehavior Fly:\n    {statement}\n    wander()\n", 3, mend)


@pytest.mark.parametrize(
    ("statement", "mend"),
    [
        ("request", "Expected an event's name"),
        ("request hot cold", "Put commas between events"),
        ("request hot()", "takes no brackets"),
        ("requst hot", "Did you mean 'request'?"),
        ("request hot for ever", "Remove one of the two"),
        ("wait", "wait for tick, or: wait 2 s"),
        ("wait tick", "wait for tick"),
        ("wait forever", "wait for ever"),
        ("wait 1,5 s", "Write 1.5"),
        ("wait 2 seconds", "The units are"),
        ("wait 1 s for 2 s", "two lengths of time"),
        ("wait until a until b > 1", "Join them with 'or'"),
        ("wait for cue", "cue alarm"),
        ("wait for cue all clear", 'cue "all clear"'),
        ("wait for hot and cold", "For both, write two syncs"),
        ("wait for hot or 2 s", "wait for hot, wait 2 s, until tired"),
        ("wait 2 s or until cue go", "'or' was not expected"),
        ("wait until speed < 1 or cue go", "'or' was not expected"),
        ("wait for speed < 1", "wait until speed < 1"),
        ("wait until speed = 1", "write '=='"),
        ("wait while hungry", "'until not ...'"),
        ("block hop", "if that is what you mean, 'for ever'"),
        ("block hop forever", "as two words"),
        ("do:", "do for 3 s:"),
        ("do for 3 s", "Expected ':'"),
        ("loop 3 times:", "'repeat 3 times:'"),
        ("repeat:", "Write 'loop:'"),
        ("for i in range(3):", "'repeat 3 times:'"),
        ("while a = 1:", "write '=='"),
        ("return", "write 'stop'"),
        ("pass", "may be empty"),
        ("sleep 2 s", "wait 2 s"),
        ("start", "start Fleeing"),
        ("jump Rest", "jump to Fleeing"),
        ("go to Rest", "jump to Fleeing"),
        ('send "hello"', "Expected 'to'"),
        ('send "a" to kin with b = 1 within 2', "'within' comes before 'with'"),
        ("create Spark 3", "create 20 Spark"),
        ("create Spark with size = 1 at home", "'at' comes before 'with'"),
        ("on message:", "directly under a 'script'"),
        ("thread Inner:", "left margin"),
    ],
)
def test_a_fault_in_a_thread_gives_its_line_and_mend(statement, mend):
    assert_refused(f"format 1\nthread Fly:\n    {statement}\n    wander()\n", 3, mend)


def is_read(text):
    """Whether the text is a document. If so it must survive printing; if not, name a line."""
    try:
        document = parse(text)
    except BehaviorError as error:
        problem = error.problem
    else:
        assert parse(to_text(document)) == document, text
        return True
    assert 1 <= problem.origin.line <= len(re.split("[\r\n]", text)), text
    return False


@examples(300)
@given(st.sampled_from(["", "format ", "format 1\n", "format 1\nset:\n a = "]), st.text())
def test_arbitrary_text_raises_only_behavior_errors(start, text):
    is_read(start + text)
    with suppress(BehaviorError):
        parse_value(text, "value")


@pytest.mark.parametrize(
    "text",
    [
        (
            'format 1\nparam a = 2 m, min 0, fits size, "tip"\nslot g: object\n'
            "actor H(B):\n  v = (1, -2.5, 3)  # note\npopulate 5 H on g, named L\n"
            "behavior F for H:\n  let d = g.z ** 2 if True else 0\n"
            "  if not d < 1 and a:\n    go(g, w=2)\n  else:\n    v += 1\n"
        ),
        (
            'format 1\nevents E = a, cue "b c"\nthread T for A and B within 2, while g, idle:\n'
            "  repeat 2 times:\n    request shuffled a, other.b, block E for 1 s until c or d\n"
            "  do for ever:\n    stop T\nscript S:\n  create 2 A like s at p with v, w = 1\n"
            '  on message "m" from any, priority 1:\n    send "m" to A within 1\n'
        ),
    ],
    ids=["steering", "threads"],
)
def test_a_damaged_document_is_either_read_or_refused_with_a_line(text):
    pieces = re.findall(r"\w+|\s+|.", text)
    chance = random.Random(1)
    outcomes = []
    for _ in range(3000):
        damaged = list(pieces)
        for _ in range(chance.randint(1, 2)):
            at = chance.randrange(len(damaged))
            damaged[at : at + chance.randint(0, 2)] = chance.sample(pieces, chance.randint(0, 2))
        outcomes.append(is_read("".join(damaged)))
    assert 100 < sum(outcomes) < 2900
