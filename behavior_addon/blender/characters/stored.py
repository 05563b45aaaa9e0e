"""What a .blend stores of a character. Names here are part of the file format."""

from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Action, Context, PropertyGroup

from ...rigs.plan import ROLES
from .. import stored_json

NO_ROLE = "NONE"
_FIXED: Any = {"options": set()}
_ROLE_TIPS = {
    "idle": "Standing still",
    "sprint": "The fastest gait, on foot or in water",
    "fly": "Beating its wings",
    "glide": "Going down with still wings",
}


def _in_the_world(own: str) -> dict[str, Any]:
    """A length is kept in the object's own space, so that scaling the object keeps it true."""

    def factor(group: Any) -> float:
        return float(max(abs(x) for x in group.id_data.matrix_world.to_scale())) or 1.0

    return {
        "get": lambda group: getattr(group, own) * factor(group),
        "set": lambda group, value: setattr(group, own, value / factor(group)),
        **_FIXED,
    }


def _joints(group: Any, _: Context, typed: str) -> list[str]:
    body = stored_json.parsed(group.id_data.behavior.character.body, {"joints": [str]})
    return list(body["joints"]) if body else []


def _joint(name: str, description: str) -> Any:
    return StringProperty(name=name, description=description, search=_joints)


class BehaviorClipSource(PropertyGroup):
    """Its name is that of the member of the character that it moves."""

    action: PointerProperty(type=Action)
    slot: StringProperty()


class BehaviorContacts(PropertyGroup):
    frames: StringProperty(
        name="Contacts", description="When this foot is on the ground, such as: 0-12, 20.5-24"
    )


class BehaviorClip(PropertyGroup):
    sources: CollectionProperty(type=BehaviorClipSource)
    role: EnumProperty(
        name="Role",
        description="When it plays by itself. Actors pick among the clips of one role",
        items=[
            (NO_ROLE, "None", "Only when a behavior plays it"),
            *((x.upper(), x.title(), _ROLE_TIPS.get(x, "A gait")) for x in ROLES),
        ],
        **_FIXED,
    )
    loop: BoolProperty(name="Loop", description="Make its ends meet", **_FIXED)
    frame_start: FloatProperty(
        name="Start", description="The action's first frame to use", **_FIXED
    )
    frame_end: FloatProperty(name="End", description="The action's last frame to use", **_FIXED)
    own_speed: FloatProperty()
    speed: FloatProperty(
        name="Speed",
        description="How fast it covers the ground",
        min=0,
        unit="VELOCITY",
        **_in_the_world("own_speed"),
    )
    root_motion: BoolProperty(
        name="Root Motion", description="Whether the clip itself travels", **_FIXED
    )
    contacts: CollectionProperty(type=BehaviorContacts)


class BehaviorLeg(PropertyGroup):
    upper: _joint("Hip", "The joint that swings the whole leg")
    lower: _joint("Knee", "Without one, the foot is not held")
    foot: _joint("Foot", "The ankle, or the control that places it")


class BehaviorCharacter(PropertyGroup):
    body: StringProperty(description="Its members, neutral pose and outline, as JSON")
    fps: FloatProperty(
        name="Clip Rate",
        description="The frames a second that its actions are timed for. Measure after a change",
        default=24,
        min=0.01,
        **_FIXED,
    )
    up: FloatVectorProperty()
    bounds: FloatVectorProperty(size=6)
    own_floor: FloatProperty()
    own_height: FloatProperty()
    floor: FloatProperty(
        name="Floor",
        description="How far above its origin the soles are",
        unit="LENGTH",
        **_in_the_world("own_floor"),
    )
    height: FloatProperty(
        name="Height",
        description="How tall it stands",
        min=1e-4,
        unit="LENGTH",
        **_in_the_world("own_height"),
    )
    head: _joint("Head", "The joint that looks at things")
    legs: CollectionProperty(type=BehaviorLeg)
    clips: CollectionProperty(type=BehaviorClip)
    active_clip: IntProperty(name="Active Clip", **_FIXED)


CLASSES = (BehaviorClipSource, BehaviorContacts, BehaviorClip, BehaviorLeg, BehaviorCharacter)
