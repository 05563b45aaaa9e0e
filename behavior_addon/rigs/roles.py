"""What clips are for, going by their names."""

import re
from collections.abc import Sequence

from .plan import FLY, GLIDE, IDLE, RUN, SPRINT, SWIM, TROT, WALK

_WORDS = {
    IDLE: "idle idling stand standing breathe breathing",
    WALK: "walk walking walkcycle",
    TROT: "trot trotting jog jogging",
    RUN: "run running runcycle gallop galloping",
    SPRINT: "sprint sprinting",
    FLY: "fly flying flight flap flapping",
    GLIDE: "glide gliding soar soaring",
    SWIM: "swim swimming",
}
_ROLE_OF = {word: role for role, words in _WORDS.items() for word in words.split()}
_IDLE_TALK = "loop cycle forward forwards fwd in place inplace anim animation action armature rig"
_OTHERWISE = "back backward backwards left right strafe side turn to start stop jump crouch up"


def words_of(name: str) -> list[str]:
    """`Rig|fastWalk_02` gives fast and walk."""
    found = re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name.rpartition("|")[2])
    return [word.lower() for word in found]


def named_roles(names: Sequence[str]) -> dict[str, str]:
    """Each role goes to the names that say it with the least besides: Idle, and not Sit_Idle."""
    words = {name: {x for x in words_of(name) if len(x) > 1} for name in names}
    everywhere = set.intersection(*words.values()) - set(_ROLE_OF) if len(words) > 1 else set()
    claims: dict[str, dict[str, int]] = {}
    for name, own in words.items():
        said = {_ROLE_OF[word] for word in own if word in _ROLE_OF}
        rest = own - set(_ROLE_OF) - everywhere - set(_IDLE_TALK.split())
        if said == {SWIM} and "fast" in rest:
            said, rest = {SPRINT}, rest - {"fast"}
        rest |= own & {"stand", "standing"}  # which may as well be standing up
        if len(said) == 1 and rest.isdisjoint(_OTHERWISE.split()):
            claims.setdefault(said.pop(), {})[name] = len(rest)
    return {
        name: role
        for role, rivals in claims.items()
        for name, besides in rivals.items()
        if besides == min(rivals.values())
    }


def is_special(name: str) -> bool:
    """Whether a name says that its clip is no plain gait, however it moves."""
    return not set(words_of(name)).isdisjoint((*_OTHERWISE.split(), *_ROLE_OF))
