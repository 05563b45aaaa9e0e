"""Read relations, and the patterns and sequences that structure them."""

from collections.abc import Callable
from dataclasses import replace

from ..model import relations as model
from ..model import statements as st
from ..model.document import Pattern, Sequence
from ..model.expressions import Call, Name
from ..model.machines import Hook
from .expressions import read_expression, refuse_decimal_comma
from .lines import Line
from .statements import read_block, read_lines_under, starts_with
from .syncs import read_event
from .threads import read_options, read_owner

_HEADER = "relation Fear from Hawk to Bird, for 3 s:"
_FLAGS = ("strongest", "suspended", "muted")
_OPTIONS = "for, at least, again after, aspect, priority, while, strongest, suspended or muted"


def read_relation(line: Line) -> model.Relation:
    relation = model.Relation(line.name(_HEADER))
    if line.accept("from"):
        relation = _source(line, relation)
    if line.accept("to"):
        relation = replace(relation, responder=read_expression(line))
    if line.peek().kind == "name":
        line.wanted("'from' and a source, then 'to' and the responders", _HEADER)
    while line.accept(","):
        relation = _option(line, relation)
    return replace(relation, body=read_lines_under(line, _HEADER, _in_relation))


def _source(line: Line, relation: model.Relation) -> model.Relation:
    example = "relation Panic from cue shot until cue all_clear:"
    if not line.at(st.CUE) or line.peek(1).kind not in ("name", "text") or line.at("to", ahead=1):
        return replace(relation, source=read_expression(line))
    relation = replace(relation, cue=read_event(line, example).name)
    if not line.accept("until"):
        return relation
    if not line.at(st.CUE):
        line.wanted("'cue'", example)
    return replace(relation, until_cue=read_event(line, example).name)


def _option(line: Line, relation: model.Relation) -> model.Relation:
    if line.accept("for"):
        return replace(relation, duration=read_expression(line))
    if line.accept("at"):
        line.expect("least", "at least 2 s")
        return replace(relation, at_least=read_expression(line))
    if line.accept("again"):
        line.expect("after", "again after 2 s")
        return replace(relation, again_after=read_expression(line))
    if line.accept("aspect"):
        return replace(relation, aspect=line.name("aspect head"))
    if line.accept("while"):
        return replace(relation, guard=read_expression(line))
    if line.accept("priority"):
        if not line.accept("by"):
            return replace(relation, priority=read_expression(line))
        relation = replace(relation, strength=read_expression(line))
        return replace(relation, threshold=read_expression(line) if line.accept("above") else None)
    if line.peek().text not in _FLAGS:
        refuse_decimal_comma(line, line.cursor - 1)
        line.wanted(_OPTIONS, _HEADER)
    return replace(relation, **{line.take().text: True})  # type: ignore[arg-type]


def _in_relation(line: Line) -> st.Element | None:
    word = line.peek().text
    if word not in _WORDS or not starts_with(line, word):
        return None
    if word != "when" and line.at("(", ahead=1):
        return None
    line.take()
    return _WORDS[word](line)


def _sense(line: Line) -> model.Sense:
    call = read_expression(line)
    if isinstance(call, Name):
        call = Call(call.name)
    if not isinstance(call, Call):
        line.fail("A line senses on one channel. Write it like: sense sight(5 m, angle=120 deg)")
    return model.Sense(call)


def _when(line: Line) -> model.When:
    condition = read_expression(line)
    if line.at(":"):
        line.fail("'when' starts no block. Remove the ':', and line the response up under it.")
    return model.When(condition)


def _strength(line: Line) -> model.Strength:
    example = "strength pace = 3 -> 0"
    name = line.name(example)
    line.expect("=", example)
    found = model.Strength(name, read_expression(line))
    if line.accept("->"):
        return replace(found, kind=model.TEMPORAL, other=read_expression(line))
    if not line.accept("<->"):
        return found
    found = replace(found, kind=model.STOCHASTIC, other=read_expression(line))
    return read_options(line, found, {}, ("once",), "strength turn = -30 <-> 30, once")


def _switch(line: Line) -> model.Switch:
    example = "switch left = true"
    name = line.name(example)
    line.expect("=", example)
    return model.Switch(name, read_expression(line))


def _hook(line: Line) -> Hook:
    if line.peek().text not in (model.ENTRY, model.EXIT):
        line.wanted("entry or exit", "on entry:")
    return Hook(line.take().text, read_block(line, "on entry:"))


def _finally(line: Line) -> Hook:
    moment = model.FINALLY
    if line.accept("for"):
        line.expect(st.WORLD, "finally for world:")
        moment = model.FINALLY_FOR_WORLD
    return Hook(moment, read_block(line, "finally:"))


_WORDS: dict[str, Callable[[Line], st.Element]] = {
    "sense": _sense,
    "when": _when,
    "strength": _strength,
    "switch": _switch,
    "on": _hook,
    "otherwise": lambda line: Hook(model.OTHERWISE, read_block(line, "otherwise:")),
    "finally": _finally,
}


def read_arbitrate(line: Line) -> model.Arbitrate:
    example = "arbitrate motion and facing for Bird, while focused"
    aspects = [line.name(example)]
    while line.accept("and"):
        aspects.append(line.name(example))
    found = model.Arbitrate(tuple(aspects), line.name(example) if line.accept("for") else "")
    return read_options(line, found, {"while": "guard"}, (), example)


def read_pattern(line: Line) -> Pattern:
    example = "pattern Greeting for Dancer, lasting 4 s:"
    item = read_owner(line, Pattern(line.name(example)), example)
    options = {"lasting": "lasting", "while": "guard"}
    item = read_options(line, item, options, ("idle", "muted"), example)
    lines = read_lines_under(line, example, _in_pattern)
    return replace(item, body=tuple(each for each in lines if isinstance(each, st.Statement)))


def _in_pattern(line: Line) -> st.Element | None:
    if starts_with(line, "at"):
        line.take()
        return st.At(read_expression(line), read_block(line, "at 2 s:"))
    if starts_with(line, "on"):
        line.take()
        return st.Upon(line.name("on Fear:"), read_block(line, "on Fear:"))
    return None


def read_sequence(line: Line) -> Sequence:
    example = "sequence Evening for Dancer:"
    item = read_owner(line, Sequence(line.name(example)), example)
    item = read_options(line, item, {"while": "guard"}, ("idle", "muted"), example)
    return replace(item, body=read_block(line, example))
