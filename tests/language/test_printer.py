from hypothesis import example, given

from behavior_addon.language.expression_text import expression_text
from behavior_addon.language.parser import parse, parse_value
from behavior_addon.language.printer import to_text
from behavior_addon.model.document import About, ActorClass, Document, Populate
from behavior_addon.model.expressions import Number
from behavior_addon.model.statements import Comment
from language.documents import documents, examples, expressions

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


def test_tidy_text_prints_back_letter_for_letter():
    assert to_text(parse(TIDY)) == TIDY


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


def test_documents_that_differ_in_a_comment_are_not_equal():
    assert parse('format 1\nabout "a"  # one') != parse('format 1\nabout "a"  # two')


def test_a_line_break_in_a_comment_never_turns_the_rest_into_code():
    about = About("a", comment=Comment(("one\ntwo",), "three\r\nfour"))
    read = parse(to_text(Document((about,), closing_comment=("five\rsix",))))
    assert read.items[0].comment == Comment(("one", "two"), "three four")
    assert read.closing_comment == ("five", "six")
