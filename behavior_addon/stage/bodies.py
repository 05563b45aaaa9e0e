"""The body that an unrigged actor is drawn with: an animal, a vehicle, a toy or a plain figure."""

from dataclasses import dataclass

from ..space.arrays import Vectors
from .shapes import Shape


@dataclass(frozen=True)
class Part:
    """A piece of a body that is an object of its own, so that it can turn or light up."""

    name: str
    shape: Shape
    at: tuple[float, float, float]
    glows: bool = False


@dataclass(frozen=True)
class Creature:
    """A shape and how it moves: its two strokes are added by the sine and cosine of the beat."""

    shape: Shape
    strokes: tuple[Vectors, ...] = ()  # none, or two (n, 3) displacements of the vertices
    beat: float = 0.0  # beats a second
    glows: bool = False
    parts: tuple[Part, ...] = ()
