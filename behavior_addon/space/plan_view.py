"""Places and directions as seen from above: complex numbers x + iy, so turning is multiplying."""

import numpy as np

from .arrays import Array, Vectors


def flat(points: Vectors) -> Array:
    """(..., 3) points as places on the map, in their own precision."""
    result: Array = points[..., 0] + 1j * points[..., 1]
    return result


def level(vectors: Vectors, kind: type = np.complex64) -> Array:
    """As `flat`, but only for (n, 3), and by default in single precision."""
    result: Array = np.empty(len(vectors), kind)
    result.real, result.imag = vectors[:, 0], vectors[:, 1]
    return result


def upright(values: Array) -> Vectors:
    """Back to vectors, at height 0."""
    return np.array([values.real, values.imag, np.zeros(len(values))], float).T
