"""Read state machines and signals."""

from collections.abc import Callable
from dataclasses import replace

from ..model import machines as model
from ..model import statements as st
from ..model.expressions import Call
from .expressions import read_expression, refuse_decimal_comma
from .lines import Line
from .statements import read_block, read_lines_under, starts_with
from .syncs import read_events
from .threads import read_options, read_owner, read_thread

_GO = "go to Panic when distance(Hawk) < 3 m, blend 0.5 s"


def read_machine(line: Line) -> model.Machine:
    example = "machine Day for Bird:"
    machine = read_owner(line, model.Machine(line.name(example)), example)
    options = {"every": "every", "while": "guard"}
    machine = read_options(line, machine, options, ("parallel", "scxml", "idle", "muted"), example)
    return replace(machine, body=read_lines_under(line, example, _in_state))


def read_signals(line: Line) -> model.Signals:
    example = "signals for Bird:"
    class_name = line.name(example) if line.accept("for") else ""
    return model.Signals(class_name, read_lines_under(line, example, _in_signals))


def _in_signals(line: Line) -> st.Element | None:
    if not any(starts_with(line, word) for word in model.TASKS):
        return None
    kind, value = line.take().text, read_expression(line)
    return model.SignalTask(kind, value, read_lines_under(line, "on alarm:", _in_signals))


def _in_state(line: Line) -> st.Element | None:
    word = line.peek().text
    if word not in _WORDS or not starts_with(line, word) or line.at("(", ahead=1):
        return None
    if word == "start" and (not line.at("in", ahead=1) or line.peek(2).kind == "end"):
        return None
    line.take()
    return _WORDS[word](line)


def _state(line: Line) -> model.State:
    example = "state Calm, parallel:"
    state = model.State(line.name(example))
    state = read_options(line, state, {"priority": "priority"}, ("parallel", "final"), example)
    if line.peek().kind == "end":
        return state
    return replace(state, body=read_lines_under(line, example, _in_state))


def _targets(line: Line, example: str) -> tuple[str, ...]:
    targets: list[str] = []
    while not targets or line.accept("and"):
        path = [line.name(example)]
        while line.accept("."):
            path.append(line.name(example))
        targets.append(".".join(path))
    return tuple(targets)


def _go(line: Line) -> model.Transition:
    line.expect("to", _GO)
    return _transition(line, _targets(line, _GO))


def _transition(line: Line, targets: tuple[str, ...]) -> model.Transition:
    found = model.Transition(targets)
    fields = {"on": "events", "when": "condition", "after": "after", "by": "chance"}
    while (word := line.peek().text) in fields and line.peek().kind == "name":
        if getattr(found, fields[line.take().text]):
            line.fail(f"This has '{word}' twice. Join the two, or write two transitions.")
        if (
            word == "on"
            and line.peek().text in st.TRIGGERS
            and line.peek(1).kind != "end"
            and line.peek(1).text not in (*fields, "or", ",", ":")
        ):
            line.fail(
                f"A transition is on an event. Handle the {line.peek().text} in a script, "
                "and 'raise' an event there."
            )
        if word == "by":
            line.expect("chance", "go to Resting by chance 0.2 Hz")
        value = (
            read_events(line, "go to Panic on alarm", commas=False)
            if word == "on"
            else read_expression(line)
        )
        found = replace(found, **{fields[word]: value})  # type: ignore[arg-type]
    if line.at("if"):
        line.fail("A transition's condition follows 'when'. Write that in place of 'if'.")
    options = {"priority": "priority", "blend": "blend"}
    found = read_options(line, found, options, ("suspend", "restart", "inside"), _GO)
    return replace(found, body=read_block(line, _GO)) if line.at(":") else found


def _hook(line: Line) -> model.Hook:
    if line.peek().text not in model.HOOKS[:-1]:
        line.wanted("entry, exit, suspend or resume", "on entry:, or for an event: stay on alarm:")
    return model.Hook(line.take().text, read_block(line, "on entry:"))


def _initial(line: Line) -> model.Initial:
    line.take()
    return model.Initial(_targets(line, "start in Calm"))


def _history(line: Line) -> model.History:
    example = "history Back, deep, else Calm"
    history = model.History(line.name(example))
    while line.accept(","):
        if line.accept("deep"):
            history = replace(history, deep=True)
        else:
            line.expect("else", example)
            history = replace(history, default=_targets(line, example))
    return history


def _use(line: Line) -> model.Use:
    example = "run Fleeing(fear = 2), as Escape"
    call = read_expression(line) if line.at("(", ahead=1) else Call(line.name(example))
    if not isinstance(call, Call) or call.arguments:
        line.fail(f"Each value needs the name of its input or control. Write it like: {example}")
    has_alias = line.accept(",") or line.at("as")
    if has_alias:
        line.expect("as", example)
    return model.Use(call.name, call.keywords, line.name(example) if has_alias else "")


def _declaration(line: Line, example: str) -> st.Assign:
    name = line.name(example)
    line.expect("=", example)
    return st.Assign(name, read_expression(line))


def _input(line: Line) -> model.Input:
    found = _declaration(line, "input fear = 0")
    return model.Input(found.name, found.value)


def _control(line: Line) -> model.ControlParameter:
    example = "control haste = 1, min 0, max 2"
    found = _declaration(line, example)
    control = model.ControlParameter(found.name, found.value)
    return read_options(line, control, {"min": "minimum", "max": "maximum"}, (), example)


def _variable(line: Line) -> model.Variable:
    example = "var visits = 0, kept"
    found = _declaration(line, example)
    return read_options(line, model.Variable(found.name, found.value), {}, ("kept",), example)


def _signal(line: Line) -> model.Signals:
    equation = _declaration(line, "signal slow = window(speed, 12) < 1")
    return model.Signals(body=(replace(equation, origin=line.origin),))


def _output(line: Line) -> model.Output:
    example = "output aim: vector"
    name = line.name(example)
    if not line.accept(":"):
        return model.Output(name)
    if line.peek().text not in model.OUTPUT_KINDS:
        line.wanted(" or ".join(model.OUTPUT_KINDS), example)
    return model.Output(name, line.take().text)


def _integrate(line: Line) -> model.Integrate:
    example = "integrate pace by min"
    name = line.name(example)
    if line.accept("="):
        return model.Integrate(name, value=read_expression(line))
    refuse_decimal_comma(line, line.cursor)
    line.expect("by", example)
    if line.peek().text not in model.INTEGRATIONS:
        line.wanted(" or ".join(model.INTEGRATIONS), example)
    return model.Integrate(name, line.take().text)


_WORDS: dict[str, Callable[[Line], st.Element]] = {
    "state": _state,
    "go": _go,
    "stay": lambda line: _transition(line, ()),
    "on": _hook,
    "then": lambda line: model.Hook("then", read_block(line, "then:")),
    "start": _initial,
    "history": _history,
    "run": _use,
    "thread": read_thread,
    "input": _input,
    "control": _control,
    "output": _output,
    "var": _variable,
    "signal": _signal,
    "signals": read_signals,
    "integrate": _integrate,
}
