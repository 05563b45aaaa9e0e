"""The nodes for declarations and plain statements, which all three editors have."""

from ...model import document as model
from ...model import machines
from ...model import statements as st
from ...vocabulary import parameters as p
from ...vocabulary.parameters import Kind, Parameter
from . import specs as s
from .literals import summary
from .specs import Field, Holds, Role, Spec

INPUTS, ACTORS, LOGIC, EVENTS, SIGNALS = "Input", "Actors", "Logic", "Events", "Signals"
OPERATIONS = {"=": "Set", "+": "Add to", "-": "Subtract from", "*": "Multiply", "/": "Divide"}
_TOOLTIP = Field("tooltip", Holds.TEXT, "Tooltip", "What the sidebar says of it")
_ATTRIBUTES = Field("attributes", Holds.VALUES, "Attribute", "A first value", offers="attributes")
_WITH = Field("values", Holds.VALUES, "Attribute", "A value that goes with it", offers="attributes")
_EVENTS = s.named("events", "Events", "Events, with commas between them", "events", Holds.EVENTS)
_EQUATIONS = (
    s.chain("Equations", "Set nodes that name signals, and actions"),
    s.parts("tasks", "On, Each and Every nodes", machines.SignalTask, extra=True),
)

# fmt: off
DECLARATIONS = (
    Spec(
        "param", "Parameter", "A value in the sidebar, for each object, which can be keyed",
        INPUTS, Role.ITEM, model.Param,
        (
            s.title(),
            _TOOLTIP,
            s.flag("fits_size", "Fits Size", "It is for an object of 1 m, and scaled when added"),
            s.maybe_named("choices", "One Of", "The words of a menu, with commas", "", Holds.PATHS),
            s.needed("default", "Default", p.amount("Its value until it is changed", 1)),
            s.option("minimum", "Min", p.number("The least that it can be set to")),
            s.option("maximum", "Max", p.number("The most that it can be set to")),
        ),
        result=Kind.AMOUNT,
        caption=lambda node: f"{node.title} = {summary(node.inputs[0])}",
        width=210,
        color=s.DECLARED,
        icon="PROPERTIES",
    ),
    Spec(
        "slot", "Slot", "A place in the sidebar to pick an object or a collection",
        INPUTS, Role.ITEM, model.Slot,
        (
            s.title(),
            s.choice("kind", "Holds", "What it can be pointed at", model.SLOT_KINDS),
            _TOOLTIP,
        ),
        result=Kind.GROUP,
        width=210,
        color=s.DECLARED,
        icon="EYEDROPPER",
    ),
    Spec(
        "about", "About", "One line that says what this behavior does",
        INPUTS, Role.ITEM, model.About,
        (Field("text", Holds.TEXT, "", "Shown in menus"),),
        color=s.DECLARED,
        icon="INFO",
        width=260,
    ),
    Spec(
        "actor", "Actor", "The first values of attributes, for all actors or for a class",
        ACTORS, Role.ITEM, model.ActorClass,
        (
            s.title("The class; without one, it is for all", required=False),
            s.maybe_named("parent", "Kind Of", "The class that it inherits from", "classes"),
            _ATTRIBUTES,
        ),
        color=s.DECLARED,
        icon="OUTLINER_OB_ARMATURE",
        width=250,
    ),
    Spec(
        "world", "World", "Attributes that all can read, and only the world's threads can set",
        ACTORS, Role.ITEM, model.WorldAttributes, (_ATTRIBUTES,),
        color=s.DECLARED,
        icon="WORLD",
        width=250,
    ),
    Spec(
        "populate", "Populate", "Scatter actors of a class. For a behavior of the scene",
        ACTORS, Role.ITEM, model.Populate,
        (
            s.named("class_name", "Class", "What to make", "classes"),
            s.choice("placement", "Where", "How they lie to the place", model.PLACEMENTS),
            s.maybe_named("name", "Named", "Tells two populations of a class apart", ""),
            s.needed("count", "Count", p.number("How many", 10, low=0)),
            s.value("place", "Place", p.target("An object, or for At, a point")),
            s.option("spacing", "Spacing", p.metres("The least distance between two starts")),
            s.option("variation", "Variation", p.number("Of their size", low=0, high=0.99)),
            s.option("facing", "Facing", p.vector("The way that they start")),
        ),
        color=s.DECLARED,
        icon="OUTLINER_OB_POINTCLOUD",
    ),
    Spec(
        "set",
        "Scenery",
        "The text that builds a scene preset's set, in place of your own scene",
        ACTORS, Role.ITEM, model.Set,
        color=s.DECLARED,
        icon="SCENE_DATA",
        width=220,
    ),
    Spec(
        "events", "Event Set", "One name for several events",
        EVENTS, Role.ITEM, model.EventSet, (s.title(), _EVENTS),
        color=s.DECLARED,
    ),
)

LINES = (
    Spec(
        "behavior", "Always", "Actions that run on every tick",
        LOGIC, Role.ITEM, model.Behavior,
        (s.title(), s.CLASS, s.chain("Do", "What runs on every tick")),
        color=s.HEAD,
        icon="FORCE_BOID",
    ),
    Spec(
        "assign", "Set", "Give a value to an attribute, a part of one, an output or a signal",
        LOGIC, Role.LINE, st.Assign,
        (
            s.choice("operation", "", "How the value is applied", OPERATIONS),
            s.named("name", "", "What to set", "settable", Holds.PATH),
            s.needed("value", "Value", s.anything("The value")),
        ),
        caption=lambda node: f"{OPERATIONS[node.operation]} {node.subject}",
    ),
    Spec(
        "let", "Let", "Name a value for the nodes after this. In a thread it lasts across waits",
        LOGIC, Role.LINE, st.Let,
        (s.title(), s.needed("value", "Value", s.anything("The value"))),
    ),
    Spec(
        "if", "If", "Each actor goes one way or the other, and then on",
        LOGIC, Role.LINE, st.Branch,
        (
            s.chain("Then", "Where the condition holds"),
            Field("otherwise", Holds.CHAIN, "Else", "Where it is false or absent"),
            s.needed("condition", "Condition", s.condition("What to test")),
        ),
        color=(0.24, 0.19, 0.27),
    ),
    Spec(
        "raise", "Raise", "Fire an event once this chain is over, unless it is blocked",
        EVENTS, Role.LINE, st.Raise,
        (s.named("event", "", "The event", "events", Holds.EVENT),),
    ),
    Spec(
        "start", "Start", "Start a thread, machine or relation, unless it is running",
        EVENTS, Role.LINE, st.Start, (s.named("thread", "", "What to start", "runners"),),
    ),
    Spec(
        "stop", "Stop", "End a thread, machine or relation",
        EVENTS, Role.LINE, st.Stop,
        (Field("thread", Holds.NAME, "", "What to end; without one, this", offers="runners"),),
    ),
    Spec(
        "send", "Send", "Send a message, which arrives on the next tick",
        EVENTS, Role.LINE, st.Send,
        (
            s.needed("text", "Text", Parameter(Kind.TEXT, "What it says")),
            s.needed("to", "To", p.group("An actor or a group")),
            s.value("within", "Within", p.metres("Only to those this near")),
            _WITH,
        ),
        width=210,
    ),
    Spec(
        "create", "Create", "Make new actors, which are there from the next tick",
        ACTORS, Role.LINE, st.Create,
        (
            s.named("class_name", "Class", "What to make", "classes"),
            s.maybe_named("like", "Like", "The slot whose object they are copies of", "slots"),
            s.value("count", "Count", p.number("How many", 1, low=0)),
            _WITH,
        ),
        width=230,
    ),
    Spec(
        "eliminate", "Eliminate", "Take the actor out of the shot",
        ACTORS, Role.LINE, st.Eliminate,
        width=120,
    ),
    Spec(
        "signals", "Signals", "Values given by equations, for the behavior or for a state",
        SIGNALS, Role.ITEM_OR_PART, machines.Signals, (s.CLASS, *_EQUATIONS),
        color=s.HEAD,
        icon="FCURVE",
        width=130,
    ),
    *(
        Spec(
            f"task_{kind}", kind.title(), doc, SIGNALS, Role.PART, machines.SignalTask,
            (*_EQUATIONS, s.needed("value", label, parameter)),
            {"kind": kind},
            color=s.HEAD,
        )
        for kind, doc, label, parameter in (
            (
                "on",
                "Run inside an interval, and carry on when it next opens",
                "Interval",
                s.condition("When"),
            ),
            ("each", "Run inside an interval, afresh each time", "Interval", s.condition("When")),
            ("every", "Run only so often", "Period", p.seconds("The time between runs", 0.1)),
        )
    ),
)
# fmt: on
