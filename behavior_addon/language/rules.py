"""Read and write `never` and `eventually` lines."""

from dataclasses import replace

from ..model.rules import Rule
from ..model.statements import WORLD
from .expression_text import expression_text, quoted
from .expressions import read_expression, refuse_decimal_comma
from .line_text import clauses_text, for_text
from .lines import Line


def read_rule(kind: str, line: Line) -> Rule:
    example = f'{kind} speed > 9 for Car, within 10 s, "What it is for"'
    if line.peek().kind == "end":
        line.wanted("a condition", example)
    condition = read_expression(line)
    owner = line.name(example) if line.accept("for") else "self"
    rule = Rule(kind, condition, "" if owner in (WORLD, "self") else owner, owner == WORLD)
    while line.accept(","):
        if line.accept("within"):
            rule = replace(rule, within=read_expression(line))
        elif line.peek().kind == "text":
            rule = replace(rule, about=line.take().text)
        else:
            refuse_decimal_comma(line, line.cursor - 1)
            line.wanted("'within' or a description in quotes", example)
    return rule


def rule_text(rule: Rule) -> str:
    text = f"{rule.kind} {expression_text(rule.condition)}"
    text += for_text(WORLD if rule.for_world else rule.class_name)
    return text + clauses_text(within=rule.within) + (f", {quoted(rule.about)}" * bool(rule.about))
