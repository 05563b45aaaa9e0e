"""Read blocks of statements."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import TypeVar

from ..model import statements as st
from ..model.expressions import Binary, Call, Expression, Member, Name
from ..model.machines import TASKS, Lines
from ..model.problems import suggest
from .expressions import read_expression, refuse_decimal_comma, refuse_unknown_unit
from .lines import Line
from .syncs import SYNC_WORDS, read_events, read_sync

PREPOSITIONS = dict(zip(st.TRIGGERS, ("of", "with", "of", "from"), strict=True))
# A line that starts with one of these is never an action, even if a bracket follows.
NO_CALL = (*SYNC_WORDS, "while", "repeat", "send", "create", "constraints", *TASKS)
AFTER_CLASS = ("like", "at", "with", ",")  # in a `create`
_HANDLERS = {
    "collision": "on collision with Wall, priority 2:",
    "presence": "on presence of Spark, priority 2:",
    "message": 'on message "hello" from Bird, priority 2:',
}
_LOOPS = "Write 'loop:', 'repeat 3 times:', 'while speed > 0:' or 'do for 3 s:'."
_MENDS = {  # for the words of other languages, and for items that are indented by mistake
    **dict.fromkeys(("forever", "for"), _LOOPS),
    **dict.fromkeys(
        ("go", "goto"),
        "To change script, write: jump to Fleeing. A 'go to' stands directly under a state.",
    ),
    **dict.fromkeys(
        ("state", "var", "run", "history"), "Put it directly under a machine or a state."
    ),
    **dict.fromkeys(
        ("thread", "script", "behavior", "relation", "pattern", "sequence", "arbitrate"),
        "Move it out to the left margin.",
    ),
    **dict.fromkeys(
        ("sense", "when", "strength", "switch", "otherwise", "finally"),
        "Put it directly under a relation.",
    ),
    **dict.fromkeys(("never", "eventually"), "Move a rule out to the left margin."),
    "at": "Put it directly under a pattern.",
    "resume": "Write it like: arm Fear",
    "terminate": "Write it like: stop Fear",
    "return": "To end the thread, write 'stop'.",
    "pass": "Remove it; a block may be empty.",
    "sleep": "Write it like: wait 2 s",
}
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
    lines = read_lines_under(header, example, lambda _: None)
    return tuple(line for line in lines if isinstance(line, st.Statement))


def read_lines_under(
    header: Line, example: str, special: Callable[[Line], st.Element | None]
) -> Lines:
    """Statements, and whatever else `special` knows how to read."""
    if header.at("="):
        header.fail("A single '=' sets a value. To compare, write '=='.")
    refuse_decimal_comma(header, header.cursor)
    refuse_unknown_unit(header)
    header.expect(":", example)
    if header.peek().kind != "end":
        header.fail("Nothing may follow ':'. Put it on the next line, indented.")
    block: list[st.Element | st.Branch] = []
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
            statement = special(line) or _statement(line)
            end(line)
            block.append(placed(statement, line))
    return tuple(block)


def read_handler(line: Line) -> st.Handler:
    example = "on proximity of Hawk within 3 m, priority 2:"
    line.take()
    if line.peek().text not in st.TRIGGERS:
        line.wanted(" or ".join(st.TRIGGERS), example)
    handler = st.Handler(line.take().text)
    example = _HANDLERS.get(handler.trigger, example)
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
    is_call = line.at("(", ahead=1) and word not in NO_CALL
    if word in _WORDS and not is_call:
        line.take()
        return _WORDS[word](line)
    if word in ("on", "constraints"):
        holder = "a 'script', a state, a relation or a pattern" if word == "on" else "a 'script'"
        line.fail(f"'{word}' belongs directly under {holder}. Move it there.")
    expression = read_expression(line)
    if line.at("="):
        line.fail("Only an attribute or a part of one can be set. Write it like: tint.z = 1")
    if not isinstance(expression, Call):
        mend = "Write an action such as wander(), or: name = value"
        mend = _MENDS.get(word) or suggest(word, (*SYNC_WORDS, *_WORDS), mend)
        line.fail(f"This line does nothing. {mend}")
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


def _loop(line: Line) -> st.Loop:
    if line.peek().kind != "end" and not line.at(":"):
        line.fail(f"Nothing comes between 'loop' and ':'. {_LOOPS}")
    return st.Loop(read_block(line, "loop:"))


def _while(line: Line) -> st.Loop:
    condition = read_expression(line)
    return st.Loop(read_block(line, "while speed > 0:"), condition=condition)


def _repeat(line: Line) -> st.Loop:
    if line.at(":"):
        line.fail(f"This does not say how often. {_LOOPS}")
    count = read_expression(line)
    line.accept("times")
    return st.Loop(read_block(line, "repeat 3 times:"), count=count)


def _jump(line: Line) -> st.Jump:
    line.expect("to", "jump to Fleeing")
    return st.Jump(line.name("jump to Fleeing"))


def _raise(line: Line) -> st.Raise:
    event, *more = read_events(line, "raise alarm")
    if more:
        line.fail("A line raises one event. Give each its own line.")
    return st.Raise(event)


def _change(line: Line) -> st.Change:
    kind = line.peek(-1).text
    example = f"{kind} Grazing, Roaming while active"
    targets = [line.name(example)]
    while (line.accept(",") or line.accept("and")) and not line.at("while"):
        targets.append(line.name(example))
    if held := line.accept("while"):
        line.expect("active", example)
    return st.Change(kind, tuple(targets), held)


def _play(line: Line) -> st.Play:
    example = "play Greeting for 4 s, or: play Greeting, stretch 2"
    play = st.Play(line.name(example))
    if line.accept("for"):
        if line.accept("ever"):
            return replace(play, forever=True)
        return replace(play, duration=read_expression(line))
    if line.accept(",") or line.at("stretch"):
        line.expect("stretch", example)
        return replace(play, stretch=read_expression(line))
    return play


def _send(line: Line) -> st.Send:
    example = 'send "alarm" to Bird within 5 m with color = color'
    text = read_expression(line)
    line.expect("to", example)
    to = read_expression(line)
    within = read_expression(line) if line.accept("within") else None
    return st.Send(text, to, within, _values(line, example))


def _create(line: Line) -> st.Create:
    example = "create 20 Spark at position with velocity = (0, 0, 5)"
    is_last = line.peek(1).kind == "end" or any(line.at(word, ahead=1) for word in AFTER_CLASS)
    is_class = is_last and line.peek().kind != "sign" and not line.at("not")
    count = None if is_class else read_expression(line)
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
    if values and any(map(line.at, ("at", "like", "within"))):
        line.fail(f"'{line.peek().text}' comes before 'with'. Write it like: {example}")
    return tuple(values)


_WORDS: dict[str, Callable[[Line], _Single]] = {
    "let": _let,
    "loop": _loop,
    "while": _while,
    "repeat": _repeat,
    "break": lambda _: st.Break(),
    "together": lambda line: st.Together(read_block(line, "together:")),
    "start": lambda line: st.Start(line.name("start Fleeing")),
    "stop": lambda line: st.Stop("" if line.peek().kind == "end" else line.name("stop Fleeing")),
    "jump": _jump,
    "raise": _raise,
    **dict.fromkeys(st.CHANGES, _change),
    "play": _play,
    "send": _send,
    "create": _create,
    "eliminate": lambda _: st.Eliminate(),
}
