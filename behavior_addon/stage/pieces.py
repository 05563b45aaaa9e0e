"""What a `set` block describes."""

from dataclasses import dataclass, field

import numpy as np

from ..engine.shot import Prop, Timing
from ..space.arrays import Floats, Vectors
from .shapes import Shape


@dataclass(frozen=True)
class Performer:
    """The rigged figure that a piece carries."""

    creature: str
    size: float
    turn: float  # degrees, if it never moves
    ground: tuple["Piece", ...]


@dataclass(eq=False)
class Piece:
    """A mesh or a curve. Its shape has its true size, so it is only ever moved and turned."""

    name: str
    position: Vectors  # a track
    color: Floats
    shape: Shape | None = None
    line: Vectors | None = None
    closed: bool = False
    thickness: float = 0.0
    visible: bool = True
    keys: dict[float, Floats] = field(default_factory=dict)  # positions by time
    performer: Performer | None = None

    def prop(self) -> Prop:
        """As Blender would give it back, so that a scene runs the same in Blender and out."""
        matrices = np.tile(np.eye(4), (len(self.position), 1, 1))
        matrices[:, :3, 3] = _as_stored(self.position)
        matrices = matrices[:1] if (matrices == matrices[:1]).all() else matrices
        attributes = {"color": _as_stored(np.array([self.color]))}
        if self.shape is not None:
            vertices = _as_stored(self.shape.vertices)
            return Prop(self.name, matrices, vertices, self.shape.triangles, attributes=attributes)
        assert self.line is not None
        line = _as_stored(self.line)
        return Prop(self.name, matrices, line, line=line, closed=self.closed, attributes=attributes)


def _as_stored(values: Floats) -> Floats:
    return values.astype(np.float32).astype(float)


@dataclass(frozen=True)
class Look:
    creature: str = "dart"
    size: float = 1.0
    color: tuple[float, ...] = (0.9, 0.25, 0.05)
    proportions: tuple[float, ...] | None = None  # of `size`, along each axis; None keeps its own
    hues: float = 0.0  # the share of the colour wheel that its actors spread over
    puppet: str = field(default="", repr=False)  # the rigged creature that stands for `creature`
    view: "tuple[Camera, Sky] | None" = field(default=None, repr=False, compare=False)  # a camera's


@dataclass(frozen=True)
class Label:
    text: str
    position: Floats
    size: float
    color: Floats


@dataclass(frozen=True)
class Camera:
    position: Floats
    toward: Floats
    lens: float
    orbit: float  # degrees travelled round the point it looks at, over the whole shot
    shadows: bool = False  # in the fast renderer
    actor: str = ""  # the class whose actor it is


@dataclass(frozen=True)
class Sky:
    top: tuple[float, ...] = (0.16, 0.36, 0.75)
    horizon: tuple[float, ...] = (0.75, 0.8, 0.85)
    haze: float = 0.0  # the distance at which still scenery is half hidden; 0 is clear air


@dataclass
class Stage:
    timing: Timing
    named: dict[str, list[Piece]] = field(default_factory=dict)
    pieces: list[Piece] = field(default_factory=list)
    looks: dict[str, Look] = field(default_factory=dict)
    labels: list[Label] = field(default_factory=list)
    cues: list[tuple[int, str]] = field(default_factory=list)  # frame and name
    camera: Camera | None = None
    sky: Sky = field(default_factory=Sky)
