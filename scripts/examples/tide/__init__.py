"""An add-on that gives Behavior two words: the sensor `tide__level` and the action `tide__drift`.

Zip this folder and drag it into Blender. It does not matter which add-on is enabled first.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import bpy
import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from behavior_addon import extending

    Floats = NDArray[np.floating[Any]]

BEHAVIOR_PREFIX = "tide"


def behavior_words(words: extending.Vocabulary) -> None:
    """Behavior looks for this name, and for the prefix, when it is enabled after us."""
    period = words.number("The time from one high tide to the next.", 4, unit="s", low=0.1)

    @words.sensor("number", period=period)
    def level(actors: extending.Actors, period: Floats) -> Floats:
        """How high the tide is, from -1 to 1."""
        return np.asarray(np.sin(2 * np.pi * actors.time / period))

    @words.action(
        "force",
        flow=words.vector("The way that the water flows.", (1, 0, 0)),
        speed=words.number("How fast it flows.", 2, unit="m/s"),
    )
    def drift(actors: extending.Actors, flow: Floats, speed: Floats) -> Floats:
        """Go along with the water."""
        return actors.steer(flow * speed[:, None])


def register() -> None:
    if behavior := getattr(bpy.types.WindowManager, "behavior_api", None):
        behavior.extending.add(BEHAVIOR_PREFIX, behavior_words)


def unregister() -> None:
    if behavior := getattr(bpy.types.WindowManager, "behavior_api", None):
        behavior.extending.remove(behavior_words)
