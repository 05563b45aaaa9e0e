"""What the benchmarks share: the flock that they fly, a stopwatch, and the form of a result."""

import time
from collections.abc import Callable
from dataclasses import dataclass

DENSITY = 0.5  # actors per cubic metre
SIGHT = 1.9  # metres, which at that density holds about 15 neighbours
BIRD = """format 1
actor Bird:
    max_speed = 5
    banking = 1
    velocity = heading * 2
"""
RULES = f"""{BIRD}behavior Flocking:
    separate(radius=1, weight=2)
    align(radius={SIGHT})
    cohere(radius={SIGHT})
"""
SCENE = f"""param count = 1000
populate count Bird inside Sky
set:
    Sky = box(size=(count / {DENSITY}) ** (1 / 3))
"""


@dataclass(frozen=True)
class Comparison:
    """Seconds for the same work. `target` is the least that the peer's over ours may be."""

    what: str
    ours: float
    peer_name: str
    peer: float
    target: float | None = None

    @property
    def missed(self) -> bool:
        return self.target is not None and self.peer / self.ours < self.target

    def __str__(self) -> str:
        verdict = f" (target {self.target or 0:.3g}: {'MISSED' if self.missed else 'met'})"
        return (
            f"{self.what}: {self.ours * 1000:,.1f} ms; "
            f"{self.peer_name}: {self.peer * 1000:,.1f} ms; "
            f"ratio {self.peer / self.ours:.2f}{verdict if self.target else ''}"
        )


@dataclass(frozen=True)
class Tally:
    """A figure that may be no more than `most`."""

    what: str
    ours: float
    most: float
    limit_name: str = "target"

    @property
    def missed(self) -> bool:
        return self.ours > self.most

    def __str__(self) -> str:
        verdict = "MISSED" if self.missed else "met"
        return f"{self.what}: {self.ours:,.4g} ({self.limit_name} {self.most:,.6g}: {verdict})"


def timed(
    work: Callable[..., object], *arguments: object, clock: Callable[[], float] = time.perf_counter
) -> float:
    began = clock()
    work(*arguments)
    return clock() - began
