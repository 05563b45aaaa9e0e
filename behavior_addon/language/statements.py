"""Read blocks of statements."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import TypeVar

from ..model import statements as st
from ..model.expressions import Binary, Call, Expression, Member, Name
from ..model.problems import suggest
from .expressions import read_expression, refuse_decimal_comma, refuse_unknown_unit
from .lines import Line
from .syncs import SYNC_WORDS, read_sync

PREPOSITIONS = dict(zip(st.TRIGGERS, ("of", "with", "of", "from"), strict=True))
_Element = TypeVar("_Element", bound=st.Element)
_Single = (
    st.Assign | st.Let | st.Do | st.Sync | st.Together | st.Loop | st.Send | st.Create | st.Control
)


def placed(element: _Element, line: Line) -> _Element:
    return replace(element, origin=line.origin, comment=line.comment)


def end(line: Line) -> None:
    if line.peek().kind != "end":
        refuse_decimal_comma(line, line.cursor)
        refuse_unknown_unit(line)
        line.fail(f"'{line.peek().text}' was not expected. Remove it, or start a new line.")


def starts_with(line: Line, word: str) -> bool:
    """A statement's word is not reserved: `wait = 3` sets an attribute of that name."""
    return line.at(word) and not _is_assignment(line)


def read_block(header: Line, example: str) -> st.Block:
    if header.at("="):
        header.fail("A single '=' sets a value. To compare, write '=='.")
    refuse_decimal_comma(header, header.cursor)
    refuse_unknown_unit(header)
    header.expect(":", example)
    if header.peek().kind != "end":
        header.fail("Nothing may follow ':'. Put it on the next line, indented.")
    block: list[st.Statement] = []
    for line in header.children:
        if line.accept("if"):
            block.append(st.Branch((_arm(line, read_expression(line)),)))
        elif line.at("elif") or line.at("else"):
            branch = block[-1] if block else None
            word = line.take().text
            if not isinstance(branch, st.Branch) or branch.arms[-1].condition is None:
                line.fail(f"This '{word}' follows no 'if'. Line it up under one.")
            if word == "else" and line.at("if"):
                line.fail("'else if' is one word here. Write 'elif'.")
            condition = read_expression(line) if word == "elif" else None
            block[-1] = st.Branch((*branch.arms, _arm(line, condition)))
        else:
            statement = _statement(line)
            end(line)
            block.append(placed(statement, line))
    return tuple(block)


def read_handler(line: Line) -> st.Handler:
    example = "on proximity of Hawk within 3 m, priority 2:"
    line.take()
    if line.peek().text not in st.TRIGGERS:
        line.wanted(" or ".join(st.TRIGGERS), example)
    handler = st.Handler(line.take().text)
    if handler.trigger == "message" and line.peek().kind == "text":
        handler = replace(handler, text=read_expression(line))
    if any(map(line.accept, ("to", *PREPOSITIONS.values()))) and not line.accept("any"):
        handler = replace(handler, group=read_expression(line))
    if handler.trigger == "proximity":
        line.expect("within", example)
        handler = replace(handler, within=read_expression(line))
    if line.accept(","):
        refuse_decimal_comma(line, line.cursor - 1)
        line.expect("priority", example)
        handler = replace(handler, priority=read_expression(line))
    example = 'on message "hello" from Bird:' if handler.trigger == "message" else example
    return placed(replace(handler, body=read_block(line, example)), line)


def _arm(line: Line, condition: Expression | None) -> st.Arm:
    body = read_block(line, "else:" if condition is None else "if distance(Goal) < 3:")
    return placed(st.Arm(condition, body), line)


def _is_assignment(line: Line) -> bool:
    at = 1
    while line.at(".", ahead=at) and line.peek(at + 1).kind == "name":
        at += 2
    at += any(line.at(sign, ahead=at) for sign in "+-*/")
    return line.at("=", ahead=at)


def _statement(line: Line) -> _Single:
    if _is_assignment(line):
        return _assignment(line)
    word = line.peek().text if line.peek().kind == "name" else ""
    if word in SYNC_WORDS:
        sync = read_sync(line)
        return replace(sync, body=read_block(line, "do for 3 s:")) if line.at(":") else sync
    is_call = line.at("(", ahead=1) and word not in ("while", "repeat", "send", "create")
    if word in _WORDS and not is_call:
        line.take()
        return _WORDS[word](line)
    if word in ("on", "constraints"):
        line.fail(f"'{word}' belongs directly under a 'script'. Move it there.")
    expression = read_expression(line)
    if line.at("="):
        line.fail("Only an attribute or a part of one can be set. Write it like: tint.z = 1")
    if not isinstance(expression, Call):
        mend = "Write an action such as wander(), or: name = value"
        if word in ("forever", "for"):
            mend = "Write 'loop:', 'repeat 3 times:' or 'do for 3 s:'."
        line.fail(f"This line does nothing. {suggest(word, (*SYNC_WORDS, *_WORDS), mend)}")
    return st.Do(expression)


def _assignment(line: Line) -> st.Assign:
    path = [line.name("max_speed = 8")]
    while line.accept("."):
        path.append(line.name("position.z = 1"))
    if line.accept("="):
        return st.Assign(".".join(path), read_expression(line))
    operator, _ = line.take().text, line.take()
    start: Expression = Name(path[0])
    old = reduce(lambda owner, name: Member(owner, name), path[1:], start)
    return st.Assign(".".join(path), Binary(operator, old, read_expression(line)))


def _let(line: Line) -> st.Let:
    example = "let prey = nearest(Bird)"
    name = line.name(example)
    line.expect("=", example)
    return st.Let(name, read_expression(line))


def _while(line: Line) -> st.Loop:
    condition = read_expression(line)
    return st.Loop(read_block(line, "while speed > 0:"), condition=condition)


def _repeat(line: Line) -> st.Loop:
    count = read_expression(line)
    line.accept("times")
    return st.Loop(read_block(line, "repeat 3 times:"), count=count)


def _jump(line: Line) -> st.Jump:
    line.expect("to", "jump to Fleeing")
    return st.Jump(line.name("jump to Fleeing"))


def _send(line: Line) -> st.Send:
    example = 'send "alarm" to Bird within 5 m with color = color'
    text = read_expression(line)
    line.expect("to", example)
    to = read_expression(line)
    within = read_expression(line) if line.accept("within") else None
    return st.Send(text, to, within, _values(line, example))


def _create(line: Line) -> st.Create:
    example = "create 20 Spark at position with velocity = (0, 0, 5)"
    alone = line.peek(1).kind == "end" or line.peek(1).text in ("like", "at", "with", ",")
    count = None if alone else read_expression(line)
    class_name = line.name(example)
    like = line.name("create Bullet like shell") if line.accept("like") else ""
    place = (("position", read_expression(line)),) if line.accept("at") else ()
    return st.Create(class_name, count, like, place + _values(line, example))


def _values(line: Line, example: str) -> st.Values:
    """`with a = 1, b`, where a bare name stands for the sender's or creator's own value."""
    if line.at("with", ahead=1):
        line.accept(",")
    values: list[tuple[str, Expression]] = []
    while line.accept("," if values else "with"):
        refuse_decimal_comma(line, line.cursor - 1)
        name = line.name(example)
        values.append((name, read_expression(line) if line.accept("=") else Name(name)))
    return tuple(values)


_WORDS: dict[str, Callable[[Line], _Single]] = {
    "let": _let,
    "loop": lambda line: st.Loop(read_block(line, "loop:")),
    "while": _while,
    "repeat": _repeat,
    "break": lambda _: st.Break(),
    "together": lambda line: st.Together(read_block(line, "together:")),
    "start": lambda line: st.Start(line.name("start Fleeing")),
    "stop": lambda line: st.Stop("" if line.peek().kind == "end" else line.name("stop Fleeing")),
    "jump": _jump,
    "send": _send,
    "create": _create,
    "eliminate": lambda _: st.Eliminate(),
}
