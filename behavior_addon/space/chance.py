"""Random numbers as hashes, so that a draw depends on nothing but what it is about."""

import hashlib

import numpy as np

from .arrays import Array, Floats, Vectors
from .vectors import stack

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_ROUNDS = (
    (np.uint64(30), np.uint64(0xBF58476D1CE4E5B9)),
    (np.uint64(27), np.uint64(0x94D049BB133111EB)),
)
_LAST_SHIFT = np.uint64(31)


def key_of(*parts: object) -> int:
    """A 64-bit key for names and numbers, the same in every process."""
    digest = hashlib.blake2b("\0".join(map(str, parts)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little")


def combine(keys: Array, other: Array | int) -> Array:
    """New (n,) keys from old ones and integers, scrambled by SplitMix64's finaliser."""
    if isinstance(other, int | np.integer):
        mixed = keys + np.uint64((int(other) + 1) * int(_GOLDEN) % 2**64)
    else:
        mixed = keys + (other.astype(np.uint64) + np.uint64(1)) * _GOLDEN
    for shift, factor in _ROUNDS:
        mixed ^= mixed >> shift
        mixed *= factor
    result: Array = mixed ^ (mixed >> _LAST_SHIFT)
    return result


def keys_for(name: int, serials: Array) -> Array:
    """One key for each member of a population."""
    return combine(np.full(len(serials), name, np.uint64), serials)


def uniform(keys: Array, draw: Array | int) -> Floats:
    """Numbers from 0 up to 1."""
    result: Floats = (combine(keys, draw) >> np.uint64(11)).view(np.int64) * 2.0**-53
    return result


def direction(keys: Array) -> Vectors:
    """Unit vectors, even over the sphere."""
    z, angle = 2 * uniform(keys, 0) - 1, 2 * np.pi * uniform(keys, 1)
    ring = np.sqrt(1 - z * z)
    return stack(ring * np.cos(angle), ring * np.sin(angle), z)


def noise(keys: Array, time: Floats) -> Floats:
    """Smooth noise from -1 to 1 that takes a new value for each unit of `time`."""
    shifted = time + uniform(keys, -1)  # so that actors do not all change course together
    step = np.floor(shifted)
    share = shifted - step
    share = share * share * (3 - 2 * share)
    index = step.astype(np.int64)
    before, after = uniform(keys, np.array([index, index + 1]))
    value: Floats = before * (1 - share) + after * share
    return 2 * value - 1
