"""Fade the clips that behaviors play in and out, on each body part."""

from dataclasses import dataclass

import numpy as np

from ..space.arrays import Floats, Indices
from .anatomy import PARTS
from .character import Character
from .gaits import eased

# What a part plays. A CLIP of -1 is the gait. SITE tells one line's playing from another's.
CLIP, TIME, RATE, LOOPS, TRAVELS, BLEND, SITE = range(7)
NOTHING = np.array([-1.0, 0, 0, 0, 0, 0, 0])
_DEPTH = 3


@dataclass(frozen=True)
class Layers:
    plays: Floats  # (n, parts, depth, 7), the newest first
    rest: Floats  # (n, parts, depth): how the others share what the newest has not yet taken
    fade: Floats  # (n, parts)

    @property
    def weights(self) -> Floats:
        newest = eased(self.fade)
        result = self.rest * (1 - newest)[..., None]
        result[..., 0] = newest
        return result


def first_layers(count: int) -> Layers:
    shape = count, len(PARTS), _DEPTH
    return Layers(np.tile(NOTHING, (*shape, 1)), np.zeros(shape), np.ones(shape[:2]))


def advanced(old: Layers, wanted: Floats, dt: float) -> Layers:
    """One frame on, given the (n, parts, 7) that won. A clip that fades out plays on meanwhile."""
    plays, rest, fade = old.plays.copy(), old.rest.copy(), old.fade.copy()
    newest = old.plays[:, :, 0]
    changed = (wanted[..., [CLIP, SITE]] != newest[..., [CLIP, SITE]]).any(axis=2)
    changed |= wanted[..., TIME] < newest[..., TIME] - 1e-9
    plays[..., TIME] += plays[..., RATE] * dt
    blend = np.where(wanted[..., CLIP] < 0, newest[..., BLEND], wanted[..., BLEND])
    if changed.any():
        weights = old.weights[changed]
        kept = np.argsort(-weights, axis=1, kind="stable")[:, :-1]
        plays[changed, 1:] = np.take_along_axis(plays[changed], kept[..., None], axis=1)
        weights = np.take_along_axis(weights, kept, axis=1)
        rest[changed, 1:], fade[changed] = weights / weights.sum(axis=1, keepdims=True), 0
    plays[:, :, 0] = wanted
    plays[:, :, 0, BLEND] = blend
    return Layers(plays, rest, np.minimum(fade + dt / np.maximum(blend, 1e-9), 1))


def places_in(character: Character, plays: Floats) -> tuple[Indices, Floats]:
    """The clips of some (n, 7) plays, and how far through each is."""
    clips = np.maximum(plays[:, CLIP], 0).astype(np.intp)
    shares = plays[:, TIME] / character.column("seconds")[clips]
    return clips, np.where(plays[:, LOOPS] > 0, shares % 1, np.minimum(shares, 1))
