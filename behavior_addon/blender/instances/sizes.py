"""How large a bake would be, in each of its forms, before it is made."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ...space.arrays import Mask
from ..session import Setup
from .crowd import Crowd

MAX_KEYS = 200_000_000  # about 15 GB
MAX_BYTES = 16e9  # of instances
_KEY_BYTES, _OBJECT_BYTES = 73, 10_000
_POINT_BYTES, _LOOK_BYTES = 33, 12  # the latter for a scale or a colour that changes
_HEAVY = 1e9


@dataclass(frozen=True)
class Size:
    """In memory, and without the poses, which do not grow with the count."""

    keyed: int  # actors
    keys: int
    instances: int
    instance_bytes: int

    @property
    def bytes(self) -> int:
        return self.keys * _KEY_BYTES + self.keyed * _OBJECT_BYTES + self.instance_bytes

    def __str__(self) -> str:
        parts = [f"{self.keys:,} keys"] * bool(self.keys or not self.instances)
        parts += [f"{self.instances:,} instances"] * bool(self.instances)
        amount = f"{self.bytes / 1e9:.1f} GB" if self.bytes >= 1e9 else f"{self.bytes / 1e6:.0f} MB"
        return f"{' and '.join(parts)}, {f'about {amount}' if self.bytes >= 1e6 else 'under 1 MB'}"


def size_of(
    setup: Setup, frames: int, instanced: Collection[Crowd], chosen: Mask | None = None
) -> Size:
    """With these crowds as instances, and keys for the other `chosen` actors, or all others."""
    program = setup.timeline.program
    keyed = np.ones(program.cast.count, bool) if chosen is None else chosen.copy()
    curves, points = np.full(len(keyed), 6), 0
    for group in program.cast.ensemble.groups:
        curves[group.rows] += 4 * int(group.character.moving.sum())
    looks = [rows for name, rows in program.outputs.items() if name in ("scale", "color")]
    for crowd in instanced:
        keyed[crowd.rows] &= ~crowd.drawn if crowd.is_instanced else False
        points += crowd.count * (
            _POINT_BYTES + _LOOK_BYTES * sum(bool(x[crowd.rows].any()) for x in looks)
        )
    count = sum(int(x.drawn.sum()) if x.is_instanced else x.count for x in instanced)
    return Size(int(keyed.sum()), int(curves[keyed].sum()) * frames, count, int(points) * frames)


def is_too_heavy(size: Size, as_instances: Size) -> bool:
    """Whether instances are worth suggesting."""
    return size.bytes > _HEAVY and size.bytes > 2 * as_instances.bytes
