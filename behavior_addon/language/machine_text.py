"""Write single lines of machines and signals."""

from ..model import machines as model
from ..model import statements as st
from ..model.document import Thread
from ..model.expressions import Call
from .expression_text import expression_text
from .line_text import clauses_text, events_text, flags_text, for_text, line_text, thread_text


def member_text(line: st.Element) -> str:
    """Any line that can stand in a state."""
    match line:
        case model.Machine():
            text = f"machine {line.name}{for_text(st.WORLD if line.for_world else line.class_name)}"
            text += clauses_text(**{"every": line.every, "while": line.guard})
            return f"{text}{flags_text(line, 'parallel', 'scxml', 'idle', 'muted')}:"
        case model.State():
            options = flags_text(line, "parallel", "final") + clauses_text(priority=line.priority)
            return f"state {line.name}{options}:"
        case model.Transition():
            return _transition(line)
        case model.Hook(moment):
            return "then:" if moment == "then" else f"on {moment}:"
        case model.Initial(targets):
            return f"start in {' and '.join(targets)}"
        case model.History(name, _, default):
            otherwise = f", else {' and '.join(default)}" if default else ""
            return f"history {name}{flags_text(line, 'deep')}{otherwise}"
        case model.Use(name, values, alias):
            text = expression_text(Call(name, (), values)) if values else name
            return f"run {text}, as {alias}" if alias else f"run {text}"
        case Thread():
            return thread_text(line)
    return _data(line)


def _data(line: st.Element) -> str:
    match line:
        case model.Input(name, default):
            return f"input {name} = {expression_text(default)}"
        case model.ControlParameter(name, default, minimum, maximum):
            bounds = clauses_text(min=minimum, max=maximum)
            return f"control {name} = {expression_text(default)}{bounds}"
        case model.Output(name, kind):
            return f"output {name}" if kind == "number" else f"output {name}: {kind}"
        case model.Variable(name, value):
            return f"var {name} = {expression_text(value)}{flags_text(line, 'kept')}"
        case model.Integrate(name, by, value):
            return f"integrate {name} " + (f"= {expression_text(value)}" if value else f"by {by}")
        case model.Signals(class_name):
            return f"signals{for_text(class_name)}:"
        case model.SignalTask(kind, value):
            return f"{kind} {expression_text(value)}:"
    return line_text(line)


def _transition(line: model.Transition) -> str:
    text = f"go to {' and '.join(line.targets)}" if line.targets else "stay"
    if line.events:
        text += f" on {' or '.join(events_text((event,)) for event in line.events)}"
    for word, value in (
        ("when", line.condition),
        ("after", line.after),
        ("by chance", line.chance),
    ):
        text += f" {word} {expression_text(value)}" if value else ""
    text += clauses_text(priority=line.priority, blend=line.blend)
    return text + flags_text(line, "suspend", "restart", "inside") + ":" * bool(line.body)
