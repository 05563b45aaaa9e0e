"""Between a character's stored settings and its plan."""

import re
from collections.abc import Iterator
from typing import Any

from bpy.types import Object

from ...model.problems import BehaviorError, Origin, suggest
from ...rigs.plan import ClipPlan, LegPlan, Plan, Spans
from ..actors.bodies import AXES
from ..properties import settings
from .finding import Source
from .recordings import frames_of
from .stored import NO_ROLE

_NUMBER = r"\s*(-?\d+(?:\.\d*)?)\s*"
_SPAN = re.compile(f"{_NUMBER}-{_NUMBER}")


def sources_of(clip: Any) -> list[Source]:
    return [Source(each.name, each.action, each.slot) for each in clip.sources if each.action]


def role_of(clip: Any) -> str:
    return "" if clip.role == NO_ROLE else str(clip.role).lower()


def body_plan(model: Object, joints: tuple[str, ...]) -> Plan:
    """With no clips. Raises `BehaviorError` for a setting that cannot hold."""
    own, here = settings(model).character, Origin(model.name)
    forward, up = AXES[settings(model).forward.replace("AUTO", "-Y")], own.up[:]
    if forward @ up:
        raise BehaviorError(
            here, "Its Forward axis points up or down. Pick another, under Character."
        )
    legs = tuple(LegPlan(x.upper, x.lower, x.foot if x.lower else "") for x in own.legs if x.upper)
    for name in filter(None, (own.head, *(x for leg in legs for x in vars(leg).values()))):
        if name not in joints:
            mend = suggest(name, joints, "Pick another, under Character.")
            raise BehaviorError(here, f"It has no bone or moving part '{name}'. {mend}")
    return Plan(
        tuple(forward.tolist()), up, own.own_floor, max(own.own_height, 1e-9), legs, own.head
    )


def clip_plan(clip: Any) -> ClipPlan:
    own = settings(clip.id_data).character
    first = frames_of(sources_of(clip))[0]
    start, end = ((x - first) / own.fps for x in (clip.frame_start, clip.frame_end))
    contacts = tuple(tuple(_spans(clip, each.frames, first, own.fps)) for each in clip.contacts)
    role = role_of(clip)
    return ClipPlan(
        clip.name,
        role,
        clip.loop or bool(role),
        start,
        end,
        clip.own_speed,
        clip.root_motion,
        contacts,
    )


def _spans(clip: Any, written: str, first: float, fps: float) -> Iterator[tuple[float, float]]:
    for part in filter(str.strip, written.split(",")):
        if not (match := _SPAN.fullmatch(part)):
            message = (
                f"'{part.strip()}' is no contact of the clip '{clip.name}'. "
                "Write frames like: 0-12, 20-24"
            )
            raise BehaviorError(Origin(clip.id_data.name), message)
        yield (float(match[1]) - first) / fps, (float(match[2]) - first) / fps


def store_body(model: Object, plan: Plan) -> None:
    own = settings(model).character
    settings(model).forward = next(name for name, x in AXES.items() if x @ plan.forward > 0.9)
    own.up, own.own_floor, own.own_height, own.head = plan.up, plan.floor, plan.height, plan.head
    own.legs.clear()
    for leg in plan.legs:
        stored = own.legs.add()
        stored.upper, stored.lower, stored.foot = leg.upper, leg.lower, leg.foot


def store_clip(clip: Any, plan: ClipPlan) -> None:
    first, fps = frames_of(sources_of(clip))[0], settings(clip.id_data).character.fps

    def written(spans: Spans) -> str:
        return ", ".join("-".join(f"{round(first + x * fps, 2):g}" for x in span) for span in spans)

    clip.role, clip.loop = plan.role.upper() or NO_ROLE, plan.loops
    clip.frame_start, clip.frame_end = first + plan.start * fps, first + plan.end * fps
    clip.own_speed, clip.root_motion = plan.speed, plan.root_motion
    clip.contacts.clear()
    for spans in plan.contacts:
        clip.contacts.add().frames = written(spans)
