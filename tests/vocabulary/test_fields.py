"""Fields: what actors lay, and how it fades, spreads and is sensed."""

import numpy as np
import pytest

from behavior_addon.engine import fields
from behavior_addon.engine.birth import first_world
from behavior_addon.engine.tick import tick
from runs import fault, norm, run, timeline


def scene(source, sensed='field_level("a")', *, planar=True, at="(0, 0, 0)", more=""):
    """A source at the origin that runs a thread's lines, and a nose that keeps what it senses."""
    lines = "".join(f"    {line}\n" for line in source.split("\n"))
    return (
        f"actor Source:\n    planar = {str(planar).lower()}\nactor Nose:\n    sensed = {sensed}\n"
        f"populate 1 Source at (0, 0, 0)\npopulate 1 Nose at {at}\nthread Laying for Source:\n"
        f"{lines}behavior Sensing for Nose:\n    sensed = {sensed}\n{more}"
    )


def sensed(text, seconds, fps=24):
    """What the nose senses in the tick that starts at that time."""
    frame = round(seconds * fps) + 2
    return run(text, frame / fps, fps).attribute("sensed", frame)[1]


def grids(text, ticks):
    program = timeline(text).program
    world = first_world(program)
    for _ in range(ticks):
        world = tick(program, world).world
    return [layer.grid for layer in world.fields.values()]


@pytest.mark.parametrize("fps", [6, 24, 96])
def test_a_deposit_builds_up_and_halves_in_each_half_life_at_any_tick_rate(fps):
    text = scene('do for 1 s:\n    deposit("a", 3, half_life=0.5 s, grain=0.5)')
    built = 3 * 0.5 / np.log(2) * (1 - 0.25) / 0.5**2
    assert sensed(text, 1, fps) == pytest.approx(built, rel=0.003)
    assert sensed(text, 2, fps) == pytest.approx(built / 4, rel=0.003)


@pytest.mark.parametrize(("fps", "planar"), [(6, True), (48, True), (6, False), (24, False)])
def test_a_deposit_spreads_as_the_diffusion_equation_says(fps, planar):
    source = 'do for 0.5 s:\n    deposit("a", half_life=1e9, spread=1, grain=0.3)'
    variance = np.linspace(1, 1.5, 200)  # a square metre for each second of age
    bell = np.exp(-(1.2**2) / (2 * variance)) / (2 * np.pi * variance) ** (1 if planar else 1.5)
    text = scene(source, planar=planar, at="(0, 1.2, 0)" if planar else "(0, 0, 1.2)")
    assert sensed(text, 1.5, fps) == pytest.approx(0.5 * bell.mean(), rel=0.03)


@pytest.mark.parametrize("planar", [True, False])
def test_the_gradient_points_at_the_source_and_on_the_ground_ignores_height(planar):
    source = 'do for ever:\n    deposit("a", spread=1.5, grain=0.5)'
    at = np.array([1.1, -0.7, 0.9])
    place = {"planar": planar, "at": tuple(at.tolist())}
    found = sensed(scene(source, 'field_gradient("a")', **place), 1)
    way = -at * (1, 1, not planar) / norm(at * (1, 1, not planar))
    assert found / norm(found) == pytest.approx(way, abs=0.06)
    step = tuple((0.25 * way).tolist())
    feelers = f'field_level("a", position + {step}) - field_level("a", position - {step})'
    assert norm(found) == pytest.approx(sensed(scene(source, feelers, **place), 1) / 0.5, rel=0.1)


@pytest.mark.parametrize("x", [3, 3.4, 4.1])
def test_a_fast_actor_leaves_an_even_line(x):
    source = 'do for ever:\n    move((12, 0, 0))\n    deposit("a", 6, half_life=1e9, grain=0.2)'
    assert sensed(scene(source, at=(x, 0, 0)), 1, fps=6) == pytest.approx(6 / 12 / 0.2, rel=0.02)


def test_a_jump_leaves_no_line():
    source = 'do for ever:\n    teleport((8, 0, 0))\n    deposit("a")'
    assert [sensed(scene(source, at=(x, 0, 0)), 0.5) > 0 for x in (0, 4, 8)] == [True, False, True]


def test_the_lines_of_a_field_add_up_each_at_its_own_rates_and_other_fields_stay_apart():
    lasting, brief = 'deposit("a", half_life=9)', 'deposit("a", 5, half_life=0.2, spread=1)'
    first, second, both = (
        sensed(scene("\n    ".join(["do for 0.5 s:", *lines])), 1)
        for lines in ([lasting], [brief], [lasting, brief, 'deposit("b")'])
    )
    assert min(first, second) > 0.01
    assert both == pytest.approx(first + second)


def test_a_far_away_actor_costs_only_its_own_cells():
    source = 'do for ever:\n    deposit("a", spread=0.5)'
    far = "populate 1 Source at (3e5, -7e5, 0), named Far"
    (alone,), (both,) = (grids(scene(source, more=more), 12) for more in ("", far))
    assert len(both.keys) == 2 * len(alone.keys) < 200


def test_what_has_faded_is_dropped():
    text = scene('do for 0.1 s:\n    deposit("a", half_life=0.1, spread=1)')
    assert [len(grids(text, ticks)) for ticks in (12, 48)] == [1, 0]


def test_a_thread_can_block_a_deposit():
    more = "thread Holding for Source:\n    block deposit for 0.5 s"
    text = scene('do for ever:\n    deposit("a", half_life=1e9)', more=more)
    assert sensed(text, 1) == pytest.approx(0.5)


@pytest.mark.parametrize("header", ["parallel", "parallel, every 0.25 s"])
def test_a_machine_lays_the_full_amount_whatever_its_rate_and_its_integration(header):
    laying = '        deposit("a", half_life=1e9)\n'
    more = f"machine M for Source, {header}:\n    integrate motion by mean\n"
    more += f"    state A:\n{laying}    state B:\n{laying}"
    assert sensed(scene("stop", more=more), 1) == pytest.approx(2)


def test_scrubbing_replays_a_field_bit_for_bit():
    text = """
        actor A
        populate 12 A
        behavior B:
            deposit("a", spread=0.5)
            wander()
            steer(20 * field_gradient("a"))
    """
    played, scrubbed = timeline(text), timeline(text, budget=1)
    expected = {frame: played.poses(frame).position for frame in range(1, 41)}
    for frame in (40, 9, 31, 2):
        np.testing.assert_array_equal(scrubbed.poses(frame).position, expected[frame])
    assert 40 not in scrubbed.cached_frames
    assert norm(timeline(text.replace("20", "0")).poses(40).position - expected[40]).max() > 0.1


def test_a_misspelt_field_gets_a_warning_and_reads_zero():
    text = scene('deposit("trail")', 'field_level("trial")')
    warning = run(text).warnings[0]
    assert (warning.origin.line, warning.severity) == (5, "warning")
    assert "Did you mean 'trail'?" in warning.message
    assert sensed(text, 0.5) == 0


def test_too_much_work_is_refused_with_its_line_and_a_mend(monkeypatch):
    problem = fault(scene('deposit("a", spread=1, grain=1 cm)'))
    assert (problem.origin.line, "grain=0.5 m" in problem.message) == (9, True)
    monkeypatch.setattr(fields, "MAX_CELLS", 50)
    assert "Raise its 'grain'" in fault(scene('deposit("a", spread=4)')).message
