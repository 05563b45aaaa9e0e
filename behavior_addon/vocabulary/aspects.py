"""The aspects of an actor that actions make proposals about, and how rivals are settled."""

from dataclasses import dataclass
from enum import Enum


class Policy(Enum):
    BUDGET = "budget"  # each priority in turn spends what is left of the limit
    SUM = "sum"  # add everything, then limit it
    PRIORITY = "priority"  # add the highest priority that asks for anything, then limit it
    BLEND = "blend"  # the weighted mean of the highest priority


@dataclass(frozen=True)
class Aspect:
    name: str
    policy: Policy


FORCE = Aspect("force", Policy.BUDGET)  # (n, 3) m/s2; `combine` picks each actor's policy
VELOCITY = Aspect("velocity", Policy.BLEND)  # (n, 3) m/s
POSITION = Aspect("position", Policy.BLEND)  # (n, 3) m
FACING = Aspect("facing", Policy.BLEND)  # (n, 3) direction
ACCELERATION = Aspect("acceleration", Policy.SUM)  # (n, 3) m/s2
DRIFT = Aspect("drift", Policy.SUM)  # (n, 3) m/s, for this tick only
DIRECTION = Aspect("direction", Policy.SUM)  # (n, 3); here priorities are weights, as Cohen has it
ROLL = Aspect("roll", Policy.BLEND)  # (n, 1) radians a metre
LIMITS = Aspect("limits", Policy.BLEND)  # (n, 4), in the order of LIMIT_NAMES
# (n, 5): m/s2; the curvature wanted and the most, in 1/m; the front and rear axle, in m ahead
WHEELS = Aspect("wheels", Policy.BLEND)
ROUTE = Aspect("route", Policy.BLEND)  # its words act at once, and leave nothing to settle
# (n, 7): the numbers of a field and of a site, its axes; rate, half-life, spread and grain
DEPOSIT = Aspect("deposit", Policy.SUM)
SOUND = Aspect("sound", Policy.SUM)  # (n, 4): the number of its name; loudness, reach and speed
REST = Aspect("rest", Policy.BLEND)  # (n, 1); only who asks for it matters
CLIP = Aspect("clip", Policy.PRIORITY)  # settled for each body part; see `engine.characters`
GAZE = Aspect("gaze", Policy.BLEND)  # (n, 4): the point, and the limit in radians
ROOM = Aspect("room", Policy.BLEND)  # (n, 5): the id of a group; sight, ahead, margin and headway
# Each actor's highest request for a place is settled as the tick ends; see `engine.stations`.
SPOT = Aspect("spot", Policy.PRIORITY)  # (n, 6): a group; spacing, vertices, pick, number and turn
QUEUE = Aspect("queue", Policy.PRIORITY)  # (n, 2): a group, and the spacing
# (n, 8): the leader or -1; a party's size and number; shape, abreast, spots, walls and spacing
FORMATION = Aspect("formation", Policy.PRIORITY)

LIMIT_NAMES = ("max_speed", "min_speed", "max_acceleration", "turn_rate")
