"""The nodes of the State Machine editor."""

from dataclasses import replace
from typing import Any

from ...model import machines as model
from ...model.document import Thread
from ...vocabulary import parameters as p
from . import specs as s
from .specs import Color, Field, Holds, Role, Spec

STATES, HOOKS, DATA = "State", "Moment", "Data"
STATE: Color = (0.09, 0.26, 0.3)
_TRANSITION: Color = (0.32, 0.22, 0.08)
_PARALLEL = s.flag("parallel", "Parallel", "All its children are active at once")
_MEMBERS = (
    s.chain("Do", "What runs on every tick while it is active"),
    s.parts("transitions", "Drag to a state, or to a Transition node", model.Transition),
    s.parts(
        "parts",
        "Moments, data, signals, threads and what it runs",
        model.Hook,
        model.Initial,
        model.Use,
        Thread,
        model.Signals,
        model.Input,
        model.ControlParameter,
        model.Output,
        model.Variable,
        model.Integrate,
    ),
)
_TRIGGERS = (
    s.maybe_named("events", "On", "Events, any of which will do", "events", Holds.EVENTS),
    s.flag("suspend", "Suspend", "The states that it leaves resume when they are next entered"),
    s.flag("restart", "Restart", "A suspended target starts afresh"),
    s.flag("inside", "Inside", "Going to a state's own descendant does not leave that state"),
    replace(s.chain("Do", "What runs between the exits and the entries"), extra=True),
    s.value("condition", "When", s.condition("It must hold")),
    s.value("after", "After", p.seconds("The time that the state must have been active")),
    s.option("chance", "By Chance", p.number("Times a second; with an event, from 0 to 1", low=0)),
    s.option("priority", "Priority", p.number("Beats lower ones that leave the same state", 0)),
    s.option("blend", "Blend", p.seconds("The time in which the motion eases from what it was")),
)


def hook(moment: str, label: str, doc: str, category: str) -> Spec:
    return Spec(
        f"on_{moment.replace(' ', '_')}",
        label,
        doc,
        category,
        Role.PART,
        model.Hook,
        (s.chain("Do", "What runs, all at once"),),
        {"moment": moment},
        color=s.HEAD,
        width=130,
    )


def _state_caption(node: Any) -> str:
    return f"{node.title}{' (parallel)' * node.parallel}{' (final)' * node.final}"


def _data(key: str, label: str, doc: str, kind: type, *fields: Field) -> Spec:
    return Spec(key, label, doc, DATA, Role.PART, kind, fields, color=s.DECLARED)


_OUTPUT = s.named("name", "", "An output, or motion", "outputs")
# fmt: off
SPECS = (
    Spec(
        "state", "State", "What an actor is doing now. Tab shows the states inside it",
        STATES, Role.STATE, model.State,
        (
            *(s.title(), _PARALLEL, s.flag("final", "Final", "Its parent has then ended")),
            *_MEMBERS,
            s.option("priority", "Priority", p.number("For its parent's integration", 0)),
        ),
        color=STATE,
        caption=_state_caption,
        width=190,
    ),
    Spec(
        "transition", "Transition", "Go to another state, once all of its triggers hold",
        STATES, Role.PART, model.Transition,
        (
            s.named("targets", "To", "A state, or several parallel ones", "states", Holds.PATHS),
            *_TRIGGERS,
        ),
        color=_TRANSITION,
        caption=lambda node: f"Go to {node.targets}" if node.targets else "Transition",
        width=190,
    ),
    Spec(
        "stay", "Stay", "Run something when its triggers hold, and change no state",
        STATES, Role.PART, model.Transition,
        tuple(replace(x, extra=x.name not in ("events", "body")) for x in _TRIGGERS),
        color=_TRANSITION,
    ),
    Spec(
        "history", "History", "A target that leads to the state here that was last active",
        STATES, Role.STATE, model.History,
        (
            s.title(),
            s.flag("deep", "Deep", "Remember all levels below", extra=False),
            s.maybe_named("default", "Else", "Where to go the first time", "states", Holds.PATHS),
        ),
        color=(0.27, 0.16, 0.33),
        icon="RECOVER_LAST",
    ),
    Spec(
        "start_in", "Start In", "Where its holder starts, in place of its first state",
        STATES, Role.PART, model.Initial,
        (s.named("targets", "", "States below it, or a history", "states", Holds.PATHS),),
        color=_TRANSITION,
    ),
    Spec(
        "run", "Run", "Hold a machine as a child, or a thread or relation, while it is active",
        STATES, Role.PART, model.Use,
        (
            s.named("name", "", "What to run", "runners"),
            s.maybe_named("alias", "As", "Another name for it here", ""),
            Field(
                "values", Holds.VALUES, "Input", "For one of its inputs or controls", offers="ports"
            ),
        ),
        color=STATE,
        caption=lambda node: f"Run {node.alias or node.subject}",
        width=200,
    ),
    Spec(
        "machine", "Machine", "The outermost state. The states in this tree are its children",
        STATES, Role.ITEM, model.Machine,
        (
            *(s.title(), s.OWNER, _PARALLEL, s.IDLE),
            s.flag("scxml", "SCXML Order", "Inner transitions beat outer ones, as the W3C has it"),
            *(replace(x, extra=x.socket == "transitions") for x in _MEMBERS),
            s.option("every", "Every", p.seconds("It steps and runs only this often")),
            s.GUARD,
        ),
        color=s.HEAD,
        icon="NODETREE",
        width=190,
    ),
    hook("entry", "On Entry", "Once, as a state or relation becomes active", HOOKS),
    hook("exit", "On Exit", "Once, as a state or relation ends", HOOKS),
    hook("suspend", "On Suspend", "Once, as a state is suspended", HOOKS),
    hook("resume", "On Resume", "Once, as a state resumes", HOOKS),
    hook("then", "Then", "On every tick, after a state's children", HOOKS),
    _data(
        "var", "Variable", "A state's own value", model.Variable, s.title(),
        s.flag("kept", "Kept", "It is not reset when the state starts again"),
        s.needed("value", "Value", p.amount("What it starts as", 0)),
    ),
    _data(
        "input", "Machine Input", "A value that follows what Run gives it", model.Input,
        s.title(), s.needed("default", "Default", p.amount("If it is given none", 0)),
    ),
    _data(
        "control", "Machine Control", "A bounded value that others set", model.ControlParameter,
        s.title(), s.needed("default", "Default", p.amount("What it starts as", 0)),
        s.option("minimum", "Min", p.number("Its lower bound")),
        s.option("maximum", "Max", p.number("Its upper bound")),
    ),
    _data(
        "output", "Machine Output", "A value that each state may set", model.Output, s.title(),
        s.choice("kind", "", "What it holds", model.OUTPUT_KINDS),
    ),
    _data(
        "integrate_as", "Integrate As", "A state's output, by a formula", model.Integrate,
        _OUTPUT, s.needed("value", "Value", s.anything("From its children's outputs")),
    ),
    _data(
        "integrate", "Integrate By", "How a state's output or motion comes from its children's",
        model.Integrate, _OUTPUT, s.choice("by", "", "The rule", model.INTEGRATIONS),
    ),
)
# fmt: on
