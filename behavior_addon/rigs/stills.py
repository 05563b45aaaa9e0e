"""The one clip that shows best what a body does, for bodies that are drawn without blending."""

import numpy as np

from ..space.arrays import Floats, Indices, Mask
from . import layers
from .anatomy import LEGS, PARTS
from .animator import Bearing
from .character import Character


def showing(character: Character, bearing: Bearing, available: Mask) -> tuple[Indices, Floats]:
    """Each body's clip, among those `available` and its gaits, and how far through it is.

    A clip on the legs beats the gait. One on another part does so only while the body stands.
    """
    stride = bearing.stride
    rows, column = np.arange(len(stride.clips)), stride.weights.argmax(axis=1)
    clips, shares = stride.clips[rows, column], stride.shares[rows, column]
    if bearing.layers is None:
        return clips, shares
    heaviest = bearing.layers.weights.argmax(axis=2)
    plays = np.take_along_axis(bearing.layers.plays, heaviest[..., None, None], axis=2)[:, :, 0]
    played = plays[..., layers.CLIP].astype(np.intp)
    wins = (played >= 0) & available[played]
    wins &= (column == 0)[:, None] | (np.arange(len(PARTS)) == LEGS)
    rows = np.flatnonzero(wins.any(axis=1))
    clips[rows], shares[rows] = layers.places_in(character, plays[rows, wins[rows].argmax(axis=1)])
    return clips, shares
