"""The set's keyed characters, whose bodies and legs follow from where their keys take them."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..engine.body import attitude
from ..engine.props import PropShape
from ..rigs import posing
from ..rigs.animator import Animator, Bearing, Orders
from ..space import chance, rotations
from ..space import vectors as v
from ..space.arrays import Floats, Quaternions, Vectors
from ..space.surfaces import Joined, Mesh
from ..vocabulary import parameters as p
from . import shapes
from .casting import character_of
from .pieces import Performer, Piece, Stage
from .words import NO_PIECE, set_word

_TURNING = 0.2  # seconds before and after a corner over which a body takes it
_AT_REST = 1e-4  # metres in a frame
_ABOVE_ALL = 1e6


@dataclass(frozen=True)
class Performance:
    scale: float  # metres in a unit of the puppet
    rotation: Quaternions  # for each frame
    poses: Floats  # (frames, joints, 10)


@set_word(
    creature=p.choice("Its shape.", "mannequin", "quadruped", "wolf"),
    at=p.vector("Where its feet are, until it is keyed.", (0, 0, 0)),
    size=p.number("Its largest dimension.", 1.75, "m", low=0.01),
    turn=p.number("About the vertical, if it never moves.", 0, "deg"),
    color=p.vector("Its main colour.", (0.9, 0.25, 0.05)),
    on=replace(NO_PIECE, doc="Meshes to walk on. Its keys then give no height."),
)
def character(
    _: Stage, creature: str, at: Floats, size: float, turn: float, color: Floats, on: list[Piece]
) -> list[Piece]:
    """A rigged figure that is no actor. Move it with `key` or `travel`: it faces the way that it
    goes, and its gait is keyed to match. Actors see it as an upright cylinder."""
    sides = np.ptp(character_of(creature).bounds, axis=0)
    long, wide, tall = sides * size / sides.max()
    girth, post = np.sqrt(long * wide), shapes.cylinder()
    post = replace(post, vertices=(post.vertices + v.UP / 2) * (girth, girth, tall))
    performer = Performer(creature, size, turn, tuple(x for x in on if x.shape is not None))
    return [Piece("Character", np.array([at]), color, post, visible=False, performer=performer)]


def set_down(piece: Piece) -> None:
    """Put a character's whole track on its ground."""
    if piece.performer is not None and piece.performer.ground:
        hits = _floor(piece.performer).ground(
            piece.position, np.full(len(piece.position), _ABOVE_ALL)
        )
        piece.position = v.where(hits.found, hits.point, piece.position)


def performance(piece: Piece, frames: int, fps: float) -> Performance:
    performer = piece.performer
    assert performer is not None
    body, floor = character_of(performer.creature), _floor(performer)
    scale = performer.size / float(np.ptp(body.bounds, axis=0).max())
    position = np.array(np.broadcast_to(piece.position, (frames, 3)))
    steps = np.diff(position, axis=0, append=position[-1:])
    heading, up = _headings(steps, performer.turn, fps), v.zeros(frames) + v.UP
    if performer.ground and len(body.legs) > 2:  # it pitches with the slope, but never rolls
        hits = floor.ground(position, np.full(frames, performer.size))
        normal = _eased(v.where(hits.found, hits.normal, up), fps)
        up = v.unit(v.across(normal, v.left_of(heading)))
    at_rest = rotations.inverse(rotations.from_facing(*body.space[::2]))
    rotation = rotations.multiply(attitude(heading, up), at_rest)
    identity = chance.keys_for(chance.key_of(piece.name), np.arange(1))
    animator = Animator(body, np.full((1, 3), scale), identity, fps)
    ground = partial(_under, floor if performer.ground else None, body.leg_length * scale)
    bearings: list[Bearing] = []
    for at in range(frames):
        now, never = slice(at, at + 1), np.zeros(1, bool)
        state = position[now], rotation[now], steps[now] * fps
        orders = Orders(*state, np.array([not at]), never, ground, None, None)
        bearings.append(animator.advanced(bearings[-1] if bearings else None, orders))
    return Performance(scale, rotation, posing.posed(body, bearings)[0][:, 0])


def _floor(performer: Performer) -> Joined:
    return Joined([Mesh(PropShape(each.prop()).corners(0)) for each in performer.ground])


def _under(floor: Joined | None, leg: float, feet: Floats) -> tuple[Floats, Floats]:
    """The ground's heights and normals under (1, legs, 3) points."""
    if floor is None:
        return np.full(feet.shape[:2], np.nan), np.zeros(feet.shape)
    hits = floor.ground(np.asfortranarray(feet[0]), np.full(feet.shape[1], 0.6 * leg))
    return np.where(hits.found, hits.point[:, 2], np.nan)[None], np.array(hits.normal)[None]


def _headings(steps: Vectors, turn: float, fps: float) -> Vectors:
    """The way that it last moved, or before that, the way that it first will."""
    yaw = np.full(len(steps), np.radians(turn - 90))
    if len(moving := np.flatnonzero(np.hypot(steps[:, 0], steps[:, 1]) > _AT_REST)):
        latest = np.maximum(moving.searchsorted(np.arange(len(steps)), "right") - 1, 0)
        yaw = np.unwrap(np.arctan2(steps[moving, 1], steps[moving, 0]))[latest]
    yaw = _eased(yaw[:, None], fps)[:, 0]
    return v.stack(np.cos(yaw), np.sin(yaw), 0 * yaw)


def _eased(track: Floats, fps: float) -> Floats:
    reach = int(3 * _TURNING * fps)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / (_TURNING * fps)) ** 2)
    padded = np.pad(track, ((reach, reach), (0, 0)), "edge")
    return np.column_stack([np.convolve(x, weights / weights.sum(), "valid") for x in padded.T])
