import pytest
from numpy.testing import assert_allclose

from behavior_addon.engine.birth import first_world
from behavior_addon.engine.tick import tick
from behavior_addon.vocabulary.aspects import FORCE, POSITION
from runs import run, timeline

TEXT = """
actor A:
    max_acceleration = 5
    max_speed = 100
    turn_rate = 1e6
    combine = "{combine}"
populate 2 A at (0, 0, 0), facing (1, 1, 0)
behavior B:
    {first}
    {second}
"""


def forces(first, second, combine="budget"):
    return run(TEXT.format(first=first, second=second, combine=combine)).velocities(2) * 24


@pytest.mark.parametrize(
    ("first", "second", "combine", "expected"),
    [
        ("(1, 0, 0), weight=2", "(0, 1, 0)", "budget", (2, 1, 0)),
        ("(6, 0, 0)", "(0, 8, 0)", "budget", (3, 4, 0)),
        ("(0, 9, 0)", "(3, 0, 0), priority=1", "budget", (3, 2, 0)),
        ("(0, 9, 0)", "(7, 0, 0), priority=1", "budget", (5, 0, 0)),
        ("(0, 8, 0)", "(6, 0, 0), priority=1", "sum", (3, 4, 0)),
        ("(0, 9, 0)", "(3, 0, 0), priority=1", "priority", (3, 0, 0)),
        ("(0, 2, 0)", "(0, 0, 0), priority=1", "priority", (0, 2, 0)),
        ("(4, 0, 0), weight=3", "(0, 4, 0)", "blend", (3, 1, 0)),
    ],
)
def test_forces_combine_by_weight_and_priority(first, second, combine, expected):
    assert_allclose(forces(f"steer({first})", f"steer({second})", combine)[0], expected, atol=1e-9)


def test_each_actor_may_have_its_own_priorities():
    found = forces("steer((9, 0, 0), priority=serial)", "steer((0, 9, 0), priority=0.5)")
    assert_allclose(found, [(0, 5, 0), (5, 0, 0)], atol=1e-9)


def test_forces_combine_by_selection():
    found = forces("if serial == 0:\n        steer((2, 0, 0))", "else:\n        steer((0, 2, 0))")
    assert_allclose(found, [(2, 0, 0), (0, 2, 0)], atol=1e-9)


def test_set_velocities_blend_by_weight_within_the_highest_priority():
    first = "move((4, 0, 0), weight=3)\n    move((0, 4, 0))"
    found = forces(first, "move((0, 0, 9), priority=serial * 2 - 1)") / 24
    assert_allclose(found, [(3, 1, 0), (0, 0, 9)], atol=1e-9)


def test_a_tick_records_which_line_won_for_each_actor():
    first, second = "steer((1, 0, 0), priority=serial)", "steer((0, 3, 0))"
    program = timeline(TEXT.format(first=first, second=second, combine="budget")).program
    record = tick(program, first_world(program))
    assert [record.winner(FORCE, row).origin.line for row in (0, 1)] == [10, 9]
    assert record.winner(POSITION, 0) is None
