"""Which of a shot's actors are which character."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from ...rigs import gaits
from ...rigs.character import Casting, Character
from ...rigs.plan import ON_FOOT
from ...space.arrays import Array, Floats, Indices, Mask, Vectors
from ..shot import Population, Shot

_SIZES_A_SECOND = dict(zip(ON_FOOT, (0.75, 1.3, 2.0, 3.0), strict=True))
_HURRIED = 1.3  # how much faster than its clip a character that can only walk goes for a run


@dataclass(frozen=True, eq=False)
class Group:
    """All the actors of one character that are instances, or all that are not."""

    character: Character
    rows: Indices
    scale: Vectors
    keys: Array
    instanced: bool

    @cached_property
    def metres(self) -> Floats:
        """For each unit of body space."""
        result: Floats = np.abs(self.scale @ self.character.space[2])
        return result

    def speed_of(self, gait: str) -> Floats:
        """That of each actor's own clip for a gait, or for the nearest."""
        character, wanted = self.character, ON_FOOT.index(gait)
        own = [role for role in character.ladder if role in ON_FOOT]
        role = min(own, key=lambda each: abs(ON_FOOT.index(each) - wanted - 0.1))
        hurry = _HURRIED if wanted and own == [ON_FOOT[0]] else 1
        clips = gaits.own_clips(character, self.keys, role)
        return character.speeds[clips] * self.metres * hurry


class Ensemble:
    def __init__(self, shot: Shot, first_rows: Indices, keys: Array, sizes: Floats) -> None:
        found: dict[tuple[str, bool], tuple[Character, list[Indices], list[Vectors]]] = {}
        for population, first in zip(shot.populations, first_rows.tolist(), strict=False):
            casting, instanced = population.casting, population.instanced
            if casting is None:
                continue
            for (at, character), light in product(enumerate(casting.characters), (False, True)):
                alike = (False if instanced is None else instanced) == light
                if len(own := np.flatnonzero((casting.which == at) & alike)):
                    key = character.digest, light
                    _, rows, scales = found.setdefault(key, (character, [], []))
                    rows.append(own + first)
                    scales.append(casting.scale[own])
        self.groups = [
            Group(character, x := np.concatenate(rows), np.concatenate(scales), keys[x], light)
            for (_, light), (character, rows, scales) in found.items()
        ]
        self.group_of = np.full(len(keys), -1)
        for at, group in enumerate(self.groups):
            self.group_of[group.rows] = at
        self._sizes = sizes
        self._speeds: dict[str, Floats] = {}

    @cached_property
    def walkers(self) -> Mask:
        walks = [each.character.walks for each in self.groups]
        return np.array([*walks, False]).take(self.group_of)

    @cached_property
    def instanced(self) -> Mask:
        """The characters whose bearings have no feet or gaze."""
        return np.array([*(each.instanced for each in self.groups), False]).take(self.group_of)

    @cached_property
    def legs(self) -> Indices:
        counts = [len(each.character.legs) for each in self.groups]
        result: Indices = np.array([*counts, 0])[self.group_of] * self.walkers
        return result

    def speeds(self, gait: str) -> Floats:
        if gait not in self._speeds:
            speeds = self._speeds[gait] = self._sizes * _SIZES_A_SECOND[gait]
            for group in self.groups:
                if ON_FOOT[0] in group.character.ladder or (
                    group.character.walks and group.character.ladder
                ):
                    speeds[group.rows] = group.speed_of(gait)
        return self._speeds[gait]

    def defaults(self) -> dict[str, tuple[Mask, Array]]:
        """The attributes that suit a walker better than the built-in ones, and who gets each."""
        walkers, count = self.walkers, len(self.group_of)
        if not walkers.any():
            return {}
        return {
            "max_speed": (walkers, self.speeds(ON_FOOT[-1])),
            "turn_rate": (walkers, np.full(count, 180.0)),
            "planar": (walkers, walkers),
            "tilt": (walkers & (self.legs <= 2), np.zeros(count)),
        }


def with_casting(population: Population, casting: Casting) -> Population:
    """The population with the axes and measures of its characters, as they stand."""
    names = ("forward", "up", "size", "radius", "foot", "bounds")
    columns: dict[str, Any] = {name: np.array(getattr(population, name)) for name in names}
    for at, character in enumerate(casting.characters):
        rows, space = casting.which == at, character.space
        scale = casting.scale[rows]
        metres = np.abs(scale @ space[2])
        sides = character.bounds[1] - character.bounds[0]
        _, middle, longest = np.sort(sides)
        columns["forward"][rows], columns["up"][rows] = (x * np.sign(scale) for x in space[::2])
        columns["size"][rows] = longest * metres
        room = np.sqrt(sides[0] * sides[1] if character.walks else middle * longest) / 2
        columns["radius"][rows] = room * metres
        columns["foot"][rows] = -character.plan.floor * metres
        columns["bounds"][rows] = np.sort(character.bounds @ space * scale[:, None], axis=1)
    return replace(population, casting=casting, **columns)
