import pytest
from hypothesis import example, given

from behavior_addon.language.expression_text import expression_text
from behavior_addon.language.parser import parse, parse_value
from behavior_addon.language.printer import to_text
from behavior_addon.model.document import About, ActorClass, Document, Populate, Script
from behavior_addon.model.expressions import Number
from behavior_addon.model.machines import Machine
from behavior_addon.model.statements import Comment
from language.documents import (
    commands,
    documents,
    examples,
    expressions,
    machines,
    members,
    scripts,
    signals,
    threads,
    transitions,
)

TIDY = """\
# A small flock.
format 1
about "Birds \\"circle\\" a tower"

param count = 200, min 1, max 5000, "How many"
param reach = 50 cm, fits size  # at 1 m

slot goal: object, "What to chase"

actor Bird:
    # Each differs.
    nerve = random(4, 7)

actor Hawk(Bird)

populate count Bird inside Sky, spacing 1 m, named Left

behavior Flocking for Bird:
    let gap = (a + b) * -c ** 2
    if gap < nerve:  # too close
        flee(goal, weight=2)
    elif not tired:
        wander()
    else:
        hunger = hunger + dt

# The end.
"""


TIDY_THREADS = """\
format 1

world:
    score = 0

events Water = hot, world.cold, cue "all clear"

thread Pour for Tap, priority 2, every 0.5 s, while open, idle, muted:
    repeat 3 times:
        request shuffled hot, cold, wait for Tap.dry, block drip for 2 s
    block step until cue go
    wait until speed < 1
    do for ever:
        next.position.z = 0

thread Meet for self and kin within 3 m:
    stop

script Patrol for Guard:
    together:
        send "halt" to kin within 5 m with color = color
        create 2 Spark like shell at home with size = 1
    jump to Rest
    constraints:
        head_for(home)
    on message "halt" from any, priority 2:
        eliminate
"""


@pytest.mark.parametrize("text", [TIDY, TIDY_THREADS], ids=["steering", "threads"])
def test_tidy_text_prints_back_letter_for_letter(text):
    assert to_text(parse(text)) == text


@examples(400)
@given(expressions)
def test_a_printed_expression_reads_back_the_same(expression):
    assert parse_value(expression_text(expression), "test") == expression


@examples(150)
@given(documents)
@example(Document((Populate(Number(5), "s"),)))
@example(Document((ActorClass("", "Bird"),)))
def test_a_printed_document_reads_back_the_same_with_its_comments(document):
    assert parse(to_text(document)) == document


@examples(300)
@given(commands)
def test_a_printed_command_reads_back_the_same(command):
    document = Document((Script("S", body=(command,)),))
    assert parse(to_text(document)) == document


@examples(100)
@given(threads | scripts)
def test_a_printed_thread_or_script_reads_back_the_same(item):
    assert parse(to_text(Document((item,)))) == Document((item,))


@examples(50)
@given(machines | signals)
def test_a_printed_machine_or_block_of_signals_reads_back_the_same(item):
    assert parse(to_text(Document((item,)))) == Document((item,))


@examples(200)
@given(members | transitions)
def test_a_printed_line_of_a_state_reads_back_the_same(line):
    document = Document((Machine("M", body=(line,)),))
    assert parse(to_text(document)) == document


@pytest.mark.parametrize(
    "line",
    [
        "(wait(1))",
        "(send(1))",
        "(on())",
        "wait (for)",
        "wait (tick)",
        "wait (until - 1)",
        "block a for (ever)",
        "block a until (tired)",
        "block a until (tired or block > 1)",
        'block a until ("b")',
        "block a until (cue > 1)",
        "block a until other.wait > 1",
        'request shuffled.a, block.b, "wait"',
        "wait for ever.a",
        "create (n) at",
        "create -at Spark",
        "on collision with (any):",
    ],
)
def test_a_name_that_is_also_a_word_of_the_language_stays_a_name(line):
    text = f"format 1\n\nscript S:\n    {line}\n"
    assert to_text(parse(text)) == text


@pytest.mark.parametrize(
    "lines", ["start in", "signals:\n        (each(1))", "signals:\n        (every())", "state(1)"]
)
def test_a_name_that_is_also_a_word_of_machines_stays_a_name(lines):
    text = f"format 1\n\nmachine M:\n    {lines}\n"
    assert to_text(parse(text)) == text


def test_documents_that_differ_in_a_comment_are_not_equal():
    assert parse('format 1\nabout "a"  # one') != parse('format 1\nabout "a"  # two')


def test_a_line_break_in_a_comment_never_turns_the_rest_into_code():
    about = About("a", comment=Comment(("one\ntwo",), "three\r\nfour"))
    read = parse(to_text(Document((about,), closing_comment=("five\rsix",))))
    assert read.items[0].comment == Comment(("one", "two"), "three four")
    assert read.closing_comment == ("five", "six")
