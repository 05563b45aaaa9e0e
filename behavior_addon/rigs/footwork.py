"""Where the clips that are playing want the feet."""

import numpy as np

from ..space import rotations
from ..space.arrays import Floats
from . import layers
from .anatomy import LEGS
from .character import Character
from .gaits import Motion, Stride
from .layers import Layers
from .steps import STEP_TIME
from .tracks import AIR, BASE, COLUMNS, LEFT, LONGEST, POSED, TURN


def wanted_feet(
    character: Character, stride: Stride, played: Layers | None, motion: Motion
) -> tuple[Floats, Floats]:
    """The clips' tracks, blended, with each stride laid along its foot's way. Also their twist."""
    count, legs = len(stride.phase), len(character.legs)
    total, twist = np.zeros((count, legs, COLUMNS)), np.zeros((count, legs))
    in_air = np.full((count, legs), 1e-9)

    def add(track: Floats, for_pose: Floats, for_steps: Floats) -> None:
        flipped = (track[..., TURN] * total[..., TURN]).sum(axis=2) < 0
        track[flipped, TURN] *= -1
        total[..., POSED] += track[..., POSED] * for_pose[:, None, None]
        total[..., BASE] += track[..., BASE] * for_steps[:, None, None]
        total[..., AIR] += track[..., AIR] * for_steps[:, None]
        lifted = for_steps[:, None] * (track[..., AIR] > 0)
        total[..., LEFT] += track[..., LEFT] * lifted
        in_air[...] += lifted

    own = np.ones(count)
    for at in range(played.plays.shape[2]) if played else ():
        assert played is not None
        plays = played.plays[:, LEGS, at]
        if (weight := played.weights[:, LEGS, at] * (plays[:, layers.CLIP] >= 0)).any():
            track = character.sample("feet", *layers.places_in(character, plays))
            track[..., LEFT] /= np.maximum(plays[:, layers.RATE, None], 0.1)
            free = plays[:, layers.TRAVELS] == 0
            track[free, :, AIR], track[free, :, LEFT] = LONGEST, STEP_TIME
            add(track, weight, weight)
            own = own - weight
    weights, stepping = stride.weights * own[:, None], stride.stepping * own[:, None]
    beat = np.maximum(stride.beat, 1e-6)[:, None]
    for at in np.flatnonzero((weights + stepping).any(axis=0)):
        clips = stride.clips[:, at]
        track = character.sample("feet", clips, stride.shares[:, at])
        if 0 < at <= len(character.ladder):
            period = (character.column("seconds") / character.column("cycles"))[clips, None]
            tread = character.treads[clips]
            lead = (track[..., 0] - tread[..., 0]) / (character.speeds[clips, None] * period * beat)
            round_ = np.dstack([-tread[..., 1], tread[..., 0]])
            way = motion.velocity[:, None, :2] + motion.spin[:, None, None] * round_
            track[..., 0] = tread[..., 0]
            track[..., BASE] += way * lead[..., None]
            track[..., LEFT] /= period * beat
            twist += motion.spin[:, None] * lead * stepping[:, at, None]
        add(track, weights[:, at], stepping[:, at])
    total[..., LEFT] /= in_air
    total[..., TURN] = rotations.normalized(total[..., TURN])
    return total, twist
