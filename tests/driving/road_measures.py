"""Measures of traffic from poses alone. None of them uses the road map or a driver's sensors."""

from dataclasses import dataclass

import numpy as np

from runs import axes, positions

SIZES = {"Car": (4, 1.8), "Van": (4.6, 1.9), "Ambulance": (4.6, 1.9)}


def on_map(vectors):
    return vectors[..., 0] + 1j * vectors[..., 1]


@dataclass
class Tracks:
    """Places and headings are complex, as (frames, vehicles)."""

    place: np.ndarray
    heading: np.ndarray
    length: np.ndarray
    width: np.ndarray
    fps: float

    @staticmethod
    def of(simulation, fps=24):
        rows = [at for at, name in enumerate(simulation.classes) if name != "Light"]
        sizes = np.array([SIZES.get(simulation.classes[at], SIZES["Car"]) for at in rows])
        place, heading = on_map(positions(simulation)), on_map(axes(simulation))
        return Tracks(place[:, rows], heading[:, rows], *sizes.T, fps)

    @property
    def nose(self):
        return self.place + self.heading * self.length / 2

    @property
    def speed(self):
        return np.abs(np.diff(self.place, axis=0)) * self.fps

    @property
    def covered(self):
        return self.speed.sum(axis=0) / self.fps

    def longest_wait(self):
        """The most seconds on end that any vehicle spends below 0.5 m/s."""
        frames = np.arange(1, len(self.place))[:, None]
        return (frames - np.maximum.accumulate(frames * (self.speed >= 0.5))).max() / self.fps

    def least_gap(self):
        """The least distance by which an edge's normal parts two boxes; 0 or less is a touch."""
        first, second = np.triu_indices(len(self.length), 1)
        frame, pair = np.nonzero(np.abs(self.place[:, first] - self.place[:, second]) < 9)
        a, b = first[pair], second[pair]
        offset, gaps = self.place[frame, b] - self.place[frame, a], []
        for normal in (turn * self.heading[frame, x] for x in (a, b) for turn in (1, 1j)):
            gap = np.abs((offset / normal).real)
            for x in (a, b):
                own = self.heading[frame, x] / normal
                gap -= (np.abs(own.real) * self.length[x] + np.abs(own.imag) * self.width[x]) / 2
            gaps.append(gap)
        return np.max(gaps, axis=0).min(initial=np.inf)

    def most_slip(self, behind):
        """The fastest that a point this far behind each origin moves sideways, in m/s."""
        step = np.diff(self.place - behind * self.heading, axis=0)
        course = self.heading[1:] + self.heading[:-1]
        return np.abs((step * np.abs(course) / course).imag).max() * self.fps


def lamps_passed(simulation, points, heading):
    """The lamp that was lit each time that a point of a vehicle went past a light that faces it."""
    first, passed = simulation.frames[0], []
    places, facings = on_map(simulation.positions(first)), on_map(axes(simulation)[0])
    for light in np.flatnonzero(np.array(simulation.classes) == "Light"):
        seen = (points - places[light]) / facings[light]
        crosses = (seen.real[:-1] > 0) & (seen.real[1:] <= 0) & (np.abs(seen.imag[1:]) < 10)
        for frame in np.nonzero(crosses & ((heading[1:] / facings[light]).real < -0.5))[0]:
            passed.append(simulation.attribute("lamp", first + frame + 1)[light])
    return passed
