"""The attributes that every actor has."""

from ..model.expressions import Binary, Expression, Name, Number
from .aspects import Policy
from .parameters import Kind, Parameter, choice, metres, number, own, seconds, speed, truth, vector

LAMPS = ("off", "red", "amber", "green")
ENTRANCE = "enters_at"
DRIVEN = ("steering_angle", "odometer")  # what `drive` sets


def _sizes(times: float) -> Expression:
    return Binary("*", Number(times), Name("size"))


# An attribute with no default starts from the object or population.
ATTRIBUTES = {
    "size": metres("The largest dimension of the actor's object or look."),
    "radius": metres("The room that the actor takes up. It starts from the object's bounds."),
    "max_speed": speed("Top speed. Limits bind an actor that steers or sets one.", _sizes(3)),
    "min_speed": speed("The actor never goes slower while a behavior runs, as a bird cannot.", 0),
    "max_acceleration": number(
        "The most force that steering gets.", own("max_speed", 2), "m/s2", 0
    ),
    "turn_rate": number("How fast the heading can turn.", 360, "deg/s", 0),
    "reaction": seconds("The time that steering takes to mend a wrong velocity.", 0.3),
    "banking": number("How far it leans into turns; 1 is 45 degrees at full force.", 0, low=0),
    "planar": truth("Whether it keeps to the height at which it starts.", default=False),
    "ground": Parameter(Kind.GROUP, "Meshes to walk on. An actor with ground is planar."),
    "max_slope": number(
        "The steepest ground it walks. Below 90, it also keeps from edges.", 90, "deg", 0, 90
    ),
    "step_height": metres("The highest step it takes, if that is over its radius.", _sizes(0.2)),
    ENTRANCE: Parameter(
        Kind.GROUP, "Meshes or empties to come in at. Until then, and once eliminated, it waits."
    ),
    "entry_rate": number("How many of its kin come in each second.", 1, "Hz", low=0),
    "entry_group": number("How many come in together.", 1, low=1),
    "entry_limit": number("How often it may come in; 0 is without end.", 0, low=0),
    "tilt": number("How far it tilts with the ground's slope.", 1, low=0, high=1),
    "combine": choice("How steering forces combine.", *(policy.value for policy in Policy)),
    "time_scale": number("How fast its own clock runs, for its motion and its waits.", 1, low=0),
    "shape": choice("What it collides as, fitted to its bounds.", "sphere", "capsule", "box"),
    "orientation": vector("A further turn about its own X, Y and Z, in degrees.", (0, 0, 0)),
    "scale": vector("A factor on the object's own scale.", (1, 1, 1)),
    "color": vector("The object's colour."),
    "visible": truth("Whether it is drawn. A hidden actor still acts and is seen.", default=True),
    "lamp": choice("Which of a traffic light's lamps is lit.", *LAMPS),
    "steering_angle": number("How far `drive` has turned its wheels to the left.", 0, "deg"),
    "odometer": metres("How far `drive` has rolled its rear axle.", 0),
    "position": vector("Where it is."),
    "velocity": vector("How it moves.", (0, 0, 0)),
    "heading": vector("The unit direction that it faces."),
    "home": vector("Where it started."),
    "serial": number("Its number within its population, from 0."),
}

MOTION = ("position", "velocity", "heading")

# Attributes that cannot be assigned, and what to do instead.
READ_ONLY = {
    "size": "Scale the object or its look, or set 'scale'.",
    "home": "Declare an attribute of your own.",
    "serial": "Declare an attribute of your own.",
    "steering_angle": "Steer with 'drive'.",
    "odometer": "Declare an attribute of your own.",
}
