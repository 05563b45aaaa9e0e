"""A large crowd's faster search must not change who is chosen among equals."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import behavior_addon as behavior
from behavior_addon.space import neighbours

WANDERING = """populate 4000 A inside Pen
set:
    Pen = box(size=22)
actor A
behavior B for A:
    wander()"""
IN_ROWS = """populate 4096 A
actor A:
    position = (serial - 64 * floor(serial / 64), floor(serial / 64), 0)"""


@pytest.mark.parametrize(
    "text",
    [
        f"{WANDERING}\n    avoid_collisions(radius=2 m)",
        f"{WANDERING}\n    align(radius=2 m, weight=0)\n    avoid_collisions(radius=1.5 m)",
        f"{IN_ROWS}\nrelation R from A to A, strongest:\n    sense sight(3.1 m)\n    seek(source)",
    ],
    ids=["the most urgent", "within a wider search", "the strongest"],
)
def test_ties_fall_the_same_way_with_either_search(text, monkeypatch):
    def positions():
        return behavior.simulate(behavior.parse(f"format 1\n{text}\n")).positions(4)

    with monkeypatch.context() as patch:
        patch.setattr(neighbours, "MANY", np.inf)
        plain = positions()
    strips, calls = neighbours.close_in_strips, []
    monkeypatch.setattr(neighbours, "close_in_strips", lambda *x: calls.append(1) or strips(*x))
    assert_array_equal(positions(), plain)
    assert calls
