"""A character that is ready to play: its joints in body space, and all its clips in tables."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property

import numpy as np

from ..space import rotations
from ..space.arrays import Array, Floats, Indices, Mask
from . import anatomy
from .clips import Clip, clip_of, stilled
from .legs import Leg
from .plan import FLY, GLIDE, IDLE, ON_FOOT, SPRINT, SWIM, ClipPlan, Plan
from .skeleton import LOCATION, Recording, Rig, Skeleton, rotation_of
from .study import Body, at_rest, model_of
from .tracks import BASE


@dataclass(frozen=True, eq=False)
class Character:
    """Body space is the object's own, turned so that X is ahead and Z is up."""

    digest: str
    plan: Plan = field(repr=False)
    skeleton: Skeleton = field(repr=False)
    space: Floats = field(repr=False)  # 3x3, from the object's space to body space
    bounds: Floats = field(repr=False)  # (2, 3), in body space
    legs: tuple[Leg, ...] = field(repr=False)
    head: int = field(repr=False)
    stance: Floats = field(repr=False)  # (joints, 4, 4), standing
    parts: Indices = field(repr=False)  # of each joint
    clips: tuple[Clip, ...] = field(repr=False)
    titles: tuple[str, ...] = field(repr=False)  # of every clip that it could have been given

    def playing(self, role: str) -> list[int]:
        return [at for at, clip in enumerate(self.clips) if clip.role == role]

    def matching(self, wanted: str) -> list[int]:
        """The clips of a name, whatever its case; else of a role; else of a pattern with *."""
        names = [clip.name.lower() for clip in self.clips]
        exact = [at for at, name in enumerate(names) if name and name == wanted.lower()]
        like = [at for at, name in enumerate(names) if name and fnmatchcase(name, wanted.lower())]
        return exact or (self.playing(wanted.lower()) if wanted else []) or like

    @cached_property
    def ladder(self) -> tuple[str, ...]:
        """Its gaits from the slowest up: on foot, or else in water."""
        on_foot = [x for x in ON_FOOT if self.playing(x)]
        swims = bool(self.playing(SWIM)) and set(on_foot) <= {SPRINT}
        roles = [x for x in (SWIM, SPRINT) if self.playing(x)] if swims else on_foot
        return tuple(sorted(roles, key=lambda role: self.speeds[self.playing(role)[0]]))

    @property
    def walks(self) -> bool:
        """Whether it keeps to the ground, unless told otherwise."""
        return bool(self.ladder or self.legs) and not (SWIM in self.ladder or self.playing(FLY))

    @cached_property
    def locks(self) -> bool:
        return bool(self.legs) and all(leg.locks for leg in self.legs)

    @cached_property
    def leg_length(self) -> float:
        return float(np.mean([leg.length for leg in self.legs] or [self.plan.height / 2]))

    @cached_property
    def gaze(self) -> Floats:
        """Straight ahead, in the head's own space."""
        turn = rotations.inverse(rotation_of(self.stance[self.head][None]))
        return np.asarray(rotations.rotate(turn, np.array([[1.0, 0, 0]]))[0])

    @cached_property
    def slides(self) -> Mask:
        """The joints whose location some clip changes."""
        neutral = self.skeleton.neutral[:, LOCATION]
        strays = [np.abs(x.poses[..., LOCATION] - neutral).max(axis=(0, 2)) for x in self.clips]
        result: Mask = np.max(strays, axis=0) > 1e-4 * np.abs(self.skeleton.offsets[:, :3, 3]).max()
        return result

    @cached_property
    def moving(self) -> Mask:
        """The joints that may ever leave their neutral pose."""
        skeleton = self.skeleton
        strays = [
            np.abs(x.poses - skeleton.neutral).max(axis=(0, 2), initial=0) for x in self.clips
        ]
        result: Mask = (np.max(strays, axis=0) > 1e-7) | (self.parts == anatomy.HEAD)
        for leg in self.legs if self.locks else ():
            result[[*self.hips, leg.upper, leg.lower, leg.end]] = True
        return result

    @cached_property
    def hips(self) -> list[int]:
        """The joints that carry the whole body up and down, if we can bend its legs."""
        skeleton = self.skeleton
        if not all(leg.bends for leg in self.legs):
            return []
        hips = skeleton.above([*(leg.upper for leg in self.legs), *[self.head] * (self.head >= 0)])
        line = [x for x in skeleton.line_to(hips) if self.slides[x]] if hips >= 0 else []
        return line[-1:] or skeleton.topmost(skeleton.parents < 0)

    def column(self, name: str) -> Array:
        """One field of every clip."""
        if name not in self._columns:
            self._columns[name] = np.array([getattr(clip, name) for clip in self.clips])
        return self._columns[name]

    @cached_property
    def speeds(self) -> Floats:
        """A gait that shows none is taken to cover most of the body's span a cycle."""
        periods, speeds = self.column("seconds") / self.column("cycles"), self.column("speed")
        assumed = 0.75 * np.ptp(self.bounds, axis=0).max() / periods
        is_gait = np.isin(self.column("role"), (*ON_FOOT, SWIM))
        return np.where(is_gait & (speeds < 0.02 * assumed), assumed, speeds)

    @cached_property
    def treads(self) -> Floats:
        """(clips, legs, 2): the middle of each foot's way to and fro."""
        bases = (clip.feet[..., BASE] for clip in self.clips)
        return np.array([(each.min(axis=0) + each.max(axis=0)) / 2 for each in bases])

    def sample(
        self, track: str, clips: Indices, shares: Floats, of: Indices | None = None
    ) -> Floats:
        """`poses`, `dials`, `feet` or `path`, some way through some clips, for some joints."""
        key = track, None if of is None else of.tobytes()
        if key not in self._tables:
            table = np.concatenate([getattr(clip, track) for clip in self.clips])
            self._tables[key] = table if of is None else np.ascontiguousarray(table[:, of])
        table, (firsts, steps) = self._tables[key], self._spans
        place = np.clip(shares, 0, 1) * steps[clips]
        whole = np.minimum(place.astype(np.intp), steps[clips] - 1)
        before, after = (table.take(firsts[clips] + whole + x, axis=0) for x in (0, 1))
        after -= before
        after *= (place - whole).reshape(-1, *(1,) * (table.ndim - 1))
        after += before
        return np.asarray(after)

    @cached_property
    def _spans(self) -> tuple[Indices, Indices]:
        counts = np.array([len(clip.poses) for clip in self.clips])
        return counts.cumsum() - counts, counts - 1

    @cached_property
    def _tables(self) -> dict[object, Floats]:
        return {}

    @cached_property
    def _columns(self) -> dict[str, Array]:
        return {}


def build(
    rig: Rig, plan: Plan, recordings: Sequence[Recording], titles: Sequence[str] = ()
) -> Character:
    """It has those of the plan's clips that there are recordings for. `titles` names all."""
    by_name = {each.name: each for each in recordings}
    plans = [each for each in plan.clips if each.name in by_name]
    cut = [by_name[each.name].between(each.start, each.end) for each in plans]
    body = Body.of(rig, plan, model_of(rig, cut, {each.name: each.role for each in plans}))
    clips = [clip_of(body, plan, each, by_name[each.name]) for each in plans]
    first = {clip.role: clip for clip in reversed(clips)}
    if FLY in first and GLIDE not in first:
        clips.append(stilled(first[FLY], GLIDE))
    if IDLE not in first:
        gait = next((first[x] for x in (*ON_FOOT, SWIM, FLY) if x in first), None)
        rest = ClipPlan("", IDLE, True, 0, 1, 0, False, (((0, 1),),) * len(plan.legs))
        clips.append(stilled(gait, IDLE) if gait else clip_of(body, plan, rest, at_rest(rig)))
    skeleton = body.rig.skeleton
    shown = next(x for role in (GLIDE, IDLE) for x in clips if x.role == role)
    stance = skeleton.placed(shown.poses[0])
    outline = body.rig.outline(
        stance if rig.plain[rig.bearing].all() else skeleton.placed(skeleton.neutral)
    )
    head = skeleton.names.index(plan.head) if plan.head else -1
    tops = [leg.upper for leg in body.legs]
    parts = anatomy.parts_of(skeleton, skeleton.placed(skeleton.neutral), tops, head)
    for leg in body.legs:
        parts[skeleton.within[leg.end]] = anatomy.LEGS
    if head >= 0 and not rig.plain[head]:  # constraints may undo the neck's share of a look
        parts[(parts == anatomy.HEAD) & ~skeleton.within[head]] = anatomy.TORSO
    bounds = np.array([outline.min(axis=0), outline.max(axis=0)])
    bounds[:, 2] = plan.floor, plan.floor + plan.height
    held = np.isin(parts[rig.bearers], (anatomy.LEFT_ARM, anatomy.RIGHT_ARM))
    if body.legs and not held.all():  # a lance does not make a knight any larger
        bounds[:, 0] = outline[~held, 0].min(), outline[~held, 0].max()
    digest = hashlib.blake2b(repr(replace(plan, clips=(*plans,))).encode(), digest_size=16)
    for array in (skeleton.offsets, *(x for clip in clips for x in (clip.poses, clip.dials))):
        digest.update((np.round(array, 4) + 0.0).tobytes())
    space, legs = body.space[:3, :3], tuple(body.legs)
    return Character(
        digest.hexdigest(),
        plan,
        skeleton,
        space,
        bounds,
        legs,
        head,
        stance,
        parts,
        tuple(clips),
        (*titles,) or (*by_name,),
    )


@dataclass(frozen=True, eq=False)
class Casting:
    """Which character each actor of a population is."""

    characters: tuple[Character, ...]
    which: Indices  # -1 for an actor that is none
    scale: Floats  # (n, 3): metres for each unit of its own space, below 0 if mirrored
