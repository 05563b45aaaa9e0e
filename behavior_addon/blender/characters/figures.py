"""A set-up character as it is in the file now, and the `Character` that is built from it."""

from collections import OrderedDict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...model.problems import BehaviorError, Origin
from ...rigs.character import Character, build
from ...rigs.skeleton import Recording, Rig
from .. import stored_json
from ..actors.bodies import Family
from ..properties import settings
from ..stored_json import NUMBER
from . import clip_edits, plans, recordings
from .constraints import with_constraints
from .finding import Source
from .joints import Joint, Layout, layout_of
from .members import members_of, recognised
from .recordings import Dial

_KEPT = 32
_POINT = (NUMBER,) * 3
_BODY = {
    "joints": [str],
    "armatures": [str],
    "moving": [str],
    "neutral": {str: (NUMBER,) * 10},
    "dials": [(str, str, NUMBER)],
    "flesh": {str: [_POINT]},
    "tips": {str: _POINT},
}
_BUILT: OrderedDict[object, Character] = OrderedDict()


@dataclass(frozen=True)
class Part:
    """A character, and the properties that play it."""

    character: Character
    joints: tuple[Joint, ...]
    dials: tuple[Dial, ...]
    armatures: tuple[str, ...] = ()


@lru_cache(maxsize=_KEPT)
def _parsed(body: str) -> Any:
    return stored_json.parsed(body, _BODY)


def body_of(model: Object) -> Any:
    """What Set Up Character found of its members, neutral pose and outline."""
    if (body := _parsed(settings(model).character.body)) is None:
        stored_json.refuse(model, "its character", "Press Set Up Again, under Anatomy.")
    return body


class Figure:
    """Bones are read as they are now. The neutral pose and the outline are those of the set-up."""

    def __init__(self, scene: Scene, model: Object, family: Family) -> None:
        self.scene, self.model, self.own = scene, model, settings(model).character
        body = body_of(model)
        self.armatures = tuple(body["armatures"])
        self.members = recognised(members_of(model, family), body["armatures"])
        dials = {Dial(member, path): value for member, path, value in body["dials"]}
        for name in (x for x in (*body["moving"], *self.armatures) if x not in self.members):
            message = f"Its part '{name}' is gone or renamed. Press Set Up Character again."
            raise BehaviorError(Origin(model.name), message)
        self.lost = sorted({dial.member for dial in dials} - self.members.keys())
        self.dials = tuple(dial for dial in dials if dial.member in self.members)
        self.layout: Layout = layout_of(self.members, body["moving"])
        skeleton = self.layout.skeleton
        neutral, tips = skeleton.neutral.copy(), skeleton.tips.copy()
        points, bearers = [], []
        for at, name in enumerate(skeleton.names):
            neutral[at] = body["neutral"].get(name, neutral[at])
            tips[at] = body["tips"].get(name, tips[at])
            points += (own := body["flesh"].get(name, []))
            bearers += [at] * len(own)
        skeleton = replace(
            skeleton, neutral=neutral, tips=tips, dials=np.array([dials[x] for x in self.dials])
        )
        self.rig = Rig(
            skeleton, np.reshape(points, (-1, 3)), np.array(bearers, np.intp), self.layout.plain
        )

    def recording(self, name: str, sources: Sequence[Source]) -> Recording:
        layout, rig = self.layout, self.rig
        sources = [x for x in sources if x.member in self.members]
        plain = recordings.sampled(name, layout, rig, self.dials, sources, self.own.fps)[0]
        return with_constraints(self.scene, layout, rig, self.members, self.dials, plain)

    def part(self, texts: Collection[str] = ()) -> Part:
        """With the clips that have a role, and those that any of these texts may name."""
        skeleton, patterns = self.rig.skeleton, [text.lower() for text in texts]
        plan = plans.body_plan(self.model, skeleton.names)
        stored = [x for x in self.own.clips if plans.sources_of(x)]
        used = [
            x
            for x in stored
            if plans.role_of(x)
            or any(x.name.lower() == y or fnmatchcase(x.name.lower(), y) for y in patterns)
        ]
        plan = replace(plan, clips=tuple(map(plans.clip_plan, used)))
        names = tuple(x.name for x in stored)
        key = (
            plan,
            names,
            self.own.body,
            self.own.fps,
            self.layout.joints,
            skeleton.offsets.tobytes(),
            self.rig.plain.tobytes(),
        )
        whole = key, tuple(map(_sources_signature, used))
        if whole not in _BUILT:
            for source in (x for clip in used for x in plans.sources_of(clip)):
                clip_edits.watch(source.action, source.slot)
            found = [self.recording(clip.name, plans.sources_of(clip)) for clip in used]
            _BUILT[whole] = build(self.rig, plan, found, names)
            while len(_BUILT) > _KEPT:
                _BUILT.popitem(last=False)
        _BUILT.move_to_end(whole)
        return Part(_BUILT[whole], self.layout.joints, self.dials, self.armatures)


def _sources_signature(clip: Any) -> object:
    return tuple(
        (member, action.session_uid, slot, clip_edits.count(action))
        for member, action, slot in plans.sources_of(clip)
    )


def signature(model: Object, family: Family) -> int:
    """Changes with all that a character is built from, but for keys that nobody reported."""
    own = settings(model).character
    found: list[object] = [
        settings(model).forward,
        own.body,
        own.fps,
        own.own_floor,
        own.own_height,
        own.head,
    ]
    found += [(leg.upper, leg.lower, leg.foot) for leg in own.legs]
    for clip in own.clips:
        found += [clip.name, clip.role, clip.loop, clip.frame_start, clip.frame_end, clip.own_speed]
        found += [clip.root_motion, *(x.frames for x in clip.contacts), _sources_signature(clip)]
    whole = model, *family.below(model)
    found += [x.data and x.data.session_uid for x in whole]
    for rig in (x for x in whole if x.pose):
        rest = np.empty(16 * len(rig.pose.bones), np.float32)
        rig.data.bones.foreach_get("matrix_local", rest)  # type: ignore[union-attr]
        found += [
            rest.tobytes(),
            rig.data.pose_position,  # type: ignore[union-attr]
            *((x.name, x.rotation_mode, len(x.constraints)) for x in rig.pose.bones),
        ]
    return hash(tuple(found))
