"""The words of a `set` block. Each function gets the stage, then its arguments as plain values."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from ..engine.props import PropShape
from ..engine.shot import MAX_PRE_ROLL, refuse_too_long_tracks
from ..model.expressions import Number, Text
from ..space import chance, rotations
from ..space import vectors as v
from ..space.arrays import Floats, Vectors
from ..space.surfaces import Joined, Mesh
from ..vocabulary import parameters as p
from ..vocabulary.parameters import Kind, Parameter
from . import landscape, shapes
from .budget import MAX_PIECES
from .looks import LOOKS
from .pieces import Camera, Label, Look, Piece, Sky, Stage
from .puppets import PUPPETS
from .puppets.curves import keyed
from .shapes import Shape

_Function = Callable[..., list[Piece] | None]
MAX_SCATTERED = 5000
_SMALLEST_LOOK = 1e-4


class SetError(Exception):
    """A word cannot do what it was asked. The set's reader adds the line."""


@dataclass(frozen=True)
class SetWord:
    function: _Function
    parameters: Mapping[str, Parameter]
    doc: str
    many: Parameter | None = None  # what any number of unnamed values are, passed as `items`


SET_WORDS: dict[str, SetWord] = {}
# For the words that can make much: the pieces and triangles, given a way to ask for an argument.
FORECASTS: dict[str, Callable[[Callable[[str], Any]], tuple[int, int]]] = {}


def set_word(
    many: Parameter | None = None, /, **parameters: Parameter
) -> Callable[[_Function], _Function]:
    def declare(function: _Function) -> _Function:
        doc = " ".join((inspect.getdoc(function) or "").split())
        SET_WORDS[function.__name__] = SetWord(function, parameters, doc, many)
        return function

    return declare


NO_PIECE = Parameter(Kind.GROUP, "A piece to stand on. Heights then count from its top.", Number(0))
_COLOR = p.vector("A linear colour.", (0.6, 0.6, 0.6))
_VISIBLE = p.truth("False for a region that only guides.", default=True)
_SIZE = p.amount("Its extent, in metres: one number, or one for each axis.", 1)
_SEED = p.number("Picks one of its variants.", 0, low=0)
_PLAIN = {
    "box": shapes.box,
    "sphere": shapes.sphere,
    "cylinder": shapes.cylinder,
    "cone": shapes.cone,
    "plane": shapes.plane,
}
_PAINTED = {
    "rock": landscape.rock,
    "tower": landscape.tower,
    "tree": landscape.tree,
    "kelp": landscape.kelp,
    "terrain": landscape.terrain,
    "valley": landscape.valley,
}


def _piece(kind: str, at: Floats, size: Any, turn: float, color: Floats, seed: float) -> Piece:
    shape: Shape = _PLAIN[kind]() if kind in _PLAIN else _PAINTED[kind](color, int(seed))
    spin = rotations.to_matrix(rotations.about(v.UP, np.radians(turn)))
    shape = replace(shape, vertices=v.transformed(shape.vertices * size, spin))
    return Piece(kind.title(), np.array([at]), color, shape)


@cache
def _triangles_of(kind: str) -> int:
    shape = _PLAIN[kind]() if kind in _PLAIN else _PAINTED[kind](np.ones(3), 0)
    return len(shape.triangles)


def _stand(pieces: list[Piece], on: list[Piece]) -> None:
    if not on:
        return
    floor = Joined([Mesh(PropShape(each.prop()).corners(0)) for each in on])
    points = np.array([piece.position[0] for piece in pieces]).reshape(-1, 3)
    tops = floor.ground(points, np.full(len(points), 1e6)).point[:, 2]
    for piece, top in zip(pieces, tops, strict=True):
        assert piece.shape is not None
        piece.position[:, 2] += top - piece.shape.vertices[:, 2].min()


def _declare_shape(kind: str) -> None:
    def make(
        _: Stage,
        at: Floats,
        size: Any,
        turn: float,
        color: Floats,
        on: list[Piece],
        seed: float,
        visible: bool,
    ) -> list[Piece]:
        piece = _piece(kind, at, size, turn, color, seed)
        piece.visible = visible
        _stand([piece], on)
        return [piece]

    parameters = {
        "at": p.vector("Its centre; for terrain or a valley, the middle of its base.", (0, 0, 0)),
        "size": _SIZE,
        "turn": p.number("About the vertical.", 0, "deg"),
        "color": _COLOR,
        "on": NO_PIECE,
        "seed": _SEED,
        "visible": _VISIBLE,
    }
    SET_WORDS[kind] = SetWord(make, parameters, "A mesh.")
    FORECASTS[kind] = lambda _: (1, _triangles_of(kind))


for _kind in (*_PLAIN, *_PAINTED):
    _declare_shape(_kind)


@set_word(
    shape=p.choice("What to scatter.", "tree", "rock", "kelp", "tower", *_PLAIN),
    count=p.number("How many.", 10, low=0, high=MAX_SCATTERED),
    at=p.vector("The ring's centre.", (0, 0, 0)),
    inner=p.metres("The ring's inner radius.", 0),
    outer=p.metres("The ring's outer radius.", 10),
    size=_SIZE,
    color=_COLOR,
    on=NO_PIECE,
    seed=_SEED,
)
def scattered(
    _: Stage,
    shape: str,
    count: float,
    at: Floats,
    inner: float,
    outer: float,
    size: Any,
    color: Floats,
    on: list[Piece],
    seed: float,
) -> list[Piece]:
    """Many meshes of varied size and shade, in a ring."""
    keys = chance.keys_for(chance.key_of(shape, int(seed)), np.arange(int(count)))
    angle, ring, scale, turn, shade = (chance.uniform(keys, draw) for draw in range(5))
    reach, angle = np.sqrt(inner**2 + (outer**2 - inner**2) * ring), 2 * np.pi * angle
    points = at + v.stack(reach * np.cos(angle), reach * np.sin(angle), 0 * reach)
    pieces = [
        _piece(
            shape,
            point,
            size * (0.6 + 0.8 * scale[i]),
            360 * turn[i],
            color * (0.75 + shade[i] / 2),
            i,
        )
        for i, point in enumerate(points)
    ]
    _stand(pieces, on)
    return pieces


FORECASTS["scattered"] = lambda given: (
    int(given("count")),
    int(given("count")) * _triangles_of(given("shape")),
)


@set_word(
    p.vector("The points that it passes through."),
    closed=p.truth("Whether it returns to its first point.", default=False),
    thickness=p.metres("Its drawn width; 0 is not rendered.", 0),
    color=_COLOR,
)
def curve(
    _: Stage, items: list[Floats], closed: bool, thickness: float, color: Floats
) -> list[Piece]:
    """A smooth curve."""
    if len(items) < 2:
        raise SetError("A curve needs two points or more. Add some, like: (0, 0, 0), (5, 0, 0)")
    line = _spline(np.array(items), closed=closed)
    return [Piece("Curve", np.zeros((1, 3)), color, line=line, closed=closed, thickness=thickness)]


def _spline(points: Vectors, *, closed: bool) -> Vectors:
    """A Catmull-Rom spline, as a polyline."""
    padded = np.pad(points, ((1, 2 if closed else 1), (0, 0)), "wrap" if closed else "edge")
    a, b, c, d = (padded[at : len(padded) - 3 + at, None] for at in range(4))
    t = np.linspace(0, 1, 16, endpoint=False)[:, None]
    spans = b + t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))) / 2
    return np.concatenate([spans.reshape(-1, 3), points[:0] if closed else points[-1:]])


@set_word(
    along=p.group("A curve, which its foot follows."),
    offset=p.number("How far to the curve's left it stands; below 0 is to the right.", 0, "m"),
    height=p.number("How tall.", 1, "m", low=1e-4),
    thickness=p.number("How thick.", 0.2, "m", low=1e-4),
    color=_COLOR,
)
def wall(
    _: Stage, along: list[Piece], offset: float, height: float, thickness: float, color: Floats
) -> list[Piece]:
    """A mesh that stands along a curve, or beside it."""
    if not along or along[0].line is None:
        raise SetError("The along of 'wall' is not a curve. Give the name of a curve(...).")
    sides = (offset - thickness / 2, offset + thickness / 2)
    shape = shapes.wall(along[0].line, sides, height, closed=along[0].closed)
    return [Piece("Wall", along[0].position[:1].copy(), color, shape)]


@set_word(p.group("The pieces."))
def group(_: Stage, items: list[list[Piece]]) -> list[Piece]:
    """Several pieces under one name: a collection."""
    if sum(map(len, items)) > MAX_PIECES:
        raise SetError(f"A group holds {MAX_PIECES:,} pieces. Name each one once.")
    return [piece for pieces in items for piece in pieces]


@set_word(
    piece=p.group("What to move."), time=p.seconds("Since the first frame."), at=p.vector("Where.")
)
def key(stage: Stage, piece: list[Piece], time: float, at: Floats) -> None:
    """Key a piece's position. It moves straight from key to key."""
    refuse_too_long_tracks(len(stage.pieces), len(stage.timing.frames))
    for each in piece:
        each.keys[time] = at
        times = sorted(each.keys)
        axes = np.array([each.keys[moment] for moment in times]).T
        each.position = v.stack(*(np.interp(_seconds(stage), times, axis) for axis in axes))


@set_word(piece=p.group("What has been keyed above."))
def ease(stage: Stage, piece: list[Piece]) -> None:
    """Have a piece start and stop gently, and pass through its keys with no jolt."""
    for each in piece:
        if len(each.keys) < 2:
            raise SetError(
                "To 'ease' a piece needs two keys or more. Put its key(...) lines first."
            )
        times = sorted(each.keys)
        axes = np.array([each.keys[moment] for moment in times]).T
        seconds = _seconds(stage).clip(times[0], times[-1])
        each.position = v.stack(*(keyed(seconds, *zip(times, x, strict=True)) for x in axes))


@set_word(piece=p.group("What to move."), along=p.group("A curve."), speed=p.speed("How fast.", 1))
def travel(stage: Stage, piece: list[Piece], along: list[Piece], speed: float) -> None:
    """Key a piece so that it runs along a curve."""
    if not along or along[0].line is None:
        raise SetError("The along of 'travel' is not a curve. Give the name of a curve(...).")
    refuse_too_long_tracks(len(stage.pieces), len(stage.timing.frames))
    for each in piece:
        each.position = PropShape(along[0].prop()).path(0).at(_seconds(stage) * speed)[0]


@set_word(name=Parameter(Kind.TEXT, "The event."), time=p.seconds("Since the first frame."))
def cue(stage: Stage, name: str, time: float) -> None:
    """A timeline marker, which fires the world's event of its name."""
    stage.cues.append((stage.timing.start + round(time * stage.timing.fps), name))


def _seconds(stage: Stage) -> Floats:
    return np.arange(len(stage.timing.frames)) / stage.timing.fps


@set_word(
    actor=Parameter(Kind.TEXT, "The class. Its subclasses share the look unless they have one."),
    creature=p.choice(
        "Its shape.", *sorted(dict.fromkeys((*LOOKS, *PUPPETS)), key=lambda name: name != "dart")
    ),
    size=p.amount("In metres: its largest dimension, or its width, length and height.", 1),
    color=p.vector("Its main colour, unless the class sets `color`.", (0.9, 0.25, 0.05)),
    hues=p.number("The share of the colour wheel that its actors spread over.", 0, low=0, high=1),
    rigged=p.truth("Whether a bird, hawk, fish or shark has bones and clips.", default=False),
)
def look(
    stage: Stage, actor: str, creature: str, size: Any, color: Floats, hues: float, rigged: bool
) -> None:
    """Say how a class is drawn. The mannequin, quadruped, wolf and pigeon are always rigged."""
    if np.min(size) < _SMALLEST_LOOK:
        raise SetError(f"The size of 'look' is too small. Give {_SMALLEST_LOOK:g} m or more.")
    largest = float(np.max(size))
    proportions = tuple((size / largest).tolist()) if np.ndim(size) else None
    puppet = creature if rigged or creature not in LOOKS else ""
    if puppet and (puppet not in PUPPETS or proportions):
        raise SetError(f"A rigged look is one of {', '.join(PUPPETS)}. Give one, with one size.")
    stage.looks[actor] = Look(creature, largest, tuple(color), proportions, hues, puppet)


@set_word(
    text=Parameter(Kind.TEXT, "What it says."),
    at=p.vector("Its centre."),
    size=p.metres("The height of a line.", 1),
    color=p.vector("A linear colour.", (0.02, 0.02, 0.03)),
)
def label(stage: Stage, text: str, at: Floats, size: float, color: Floats) -> None:
    """Words that lie flat on the ground."""
    stage.labels.append(Label(text, at, size, color))


@set_word(
    at=p.vector("Where it starts."),
    toward=p.vector("What it looks at.", (0, 0, 0)),
    lens=p.number("The focal length, in millimetres.", 35, low=1),
    orbit=p.number("How far it circles what it looks at during the shot.", 0, "deg"),
    shadows=p.truth("Whether Workbench draws shadows, which slows a large set.", default=False),
    actor=Parameter(
        Kind.TEXT, "A class of one actor, which is then this camera and moves it.", Text("")
    ),
)
def camera(
    stage: Stage, at: Floats, toward: Floats, lens: float, orbit: float, shadows: bool, actor: str
) -> None:
    """The shot's camera. Without one, a camera frames all the motion."""
    if actor and orbit:
        raise SetError("A camera that is an actor moves by its behaviors. Remove the orbit.")
    if actor and (at == toward).all():
        raise SetError("The camera looks at its own place. Move `at` or `toward`.")
    stage.camera = Camera(at, toward, lens, orbit, shadows, actor)


@set_word(
    top=p.vector("The colour overhead."),
    horizon=p.vector("The colour at the horizon."),
    haze=p.metres("The distance at which scenery is half hidden; 0 is clear air.", 0),
)
def sky(stage: Stage, top: Floats, horizon: Floats, haze: float) -> None:
    """The backdrop, for air or water."""
    stage.sky = Sky(tuple(top), tuple(horizon), haze)


@set_word(
    seconds=p.number("The shot's length.", 10, "s", low=0, high=36000),
    fps=p.number("Frames a second.", 24, low=1, high=1000),
    tick_rate=p.number("Ticks a second; 0 is one a frame.", 0, "Hz", low=0, high=10000),
    seed=p.number("Picks the take.", 1, low=0, high=2**31 - 1),
    pre_roll=p.number("How long to simulate before the first frame.", 0, "s", 0, MAX_PRE_ROLL),
)
def timing(
    stage: Stage, seconds: float, fps: float, tick_rate: float, seed: float, pre_roll: float
) -> None:
    """The shot's length, rates and seed, which the command line can override."""
    end = max(round(seconds * fps), 1)
    stage.timing = replace(
        stage.timing, end=end, fps=fps, tick_rate=tick_rate, seed=int(seed), pre_roll=pre_roll
    )
