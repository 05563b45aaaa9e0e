"""Values over time, for authoring motion."""

from itertools import pairwise

import numpy as np

from ...space.arrays import Floats


def wave(phase: Floats, peak: float = 0.0, times: int = 1) -> Floats:
    """Between -1 and 1, so many times a cycle, and highest at the phase `peak`."""
    result: Floats = np.cos(2 * np.pi * times * (phase - peak))
    return result


def ramp(at: Floats, start: float, end: float) -> Floats:
    """Eases from 0 at `start` to 1 at `end`."""
    share = np.clip((at - start) / (end - start), 0, 1)
    result: Floats = share * share * (3 - 2 * share)
    return result


def swell(at: Floats, start: float, end: float) -> Floats:
    """Eases from 0 at `start` up to 1, and back to 0 at `end`."""
    result: Floats = np.sin(np.pi * np.clip((at - start) / (end - start), 0, 1)) ** 2
    return result


def keyed(at: Floats, *keys: tuple[float, float]) -> Floats:
    """A smooth curve through (time, value) keys that never overshoots, and is level at its ends."""
    times, values = np.array(keys, float).T
    rates = np.diff(values) / np.diff(times)
    product = rates[:-1] * rates[1:]
    inner = 2 * np.maximum(product, 0) / np.where(product > 0, rates[:-1] + rates[1:], 1)
    return _hermite(at, times, values[:, None], np.pad(inner, 1)[:, None])[:, 0]


def spline(at: Floats, times: Floats, values: Floats, leaving: Floats, arriving: Floats) -> Floats:
    """The smoothest curve through (keys, n) values, with given slopes at its ends."""
    gaps = np.diff(times)
    rates = np.diff(values, axis=0) / gaps[:, None]
    system, known = np.eye(len(times)), [leaving]
    for key, (before, after) in enumerate(pairwise(gaps), 1):
        system[key, key - 1 : key + 2] = after, 2 * (before + after), before
        known.append(3 * (after * rates[key - 1] + before * rates[key]))
    return _hermite(at, times, values, np.linalg.solve(system, np.array([*known, arriving])))


def _hermite(at: Floats, times: Floats, values: Floats, slopes: Floats) -> Floats:
    key = np.clip(np.searchsorted(times, at) - 1, 0, len(times) - 2)
    gap = np.diff(times)[key, None]
    u = np.clip((at - times[key])[:, None] / gap, 0, 1)
    eased = values[key] + (values[key + 1] - values[key]) * u * u * (3 - 2 * u)
    result: Floats = eased + gap * u * (1 - u) * (slopes[key] * (1 - u) - slopes[key + 1] * u)
    return result
