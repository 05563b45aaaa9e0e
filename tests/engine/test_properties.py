"""What holds for any program: it repeats, seeks in any order, stays finite, and never crashes."""

import os
import random

import numpy as np
import pytest

import behavior_addon as behavior
from behavior_addon.api.history import events_on, states_of
from behavior_addon.api.sources import Options, shot_of
from behavior_addon.engine.compiler import Program
from behavior_addon.engine.timeline import Timeline
from engine.programs import program
from runs import fault, positions, run

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

FIRST, LAST = map(int, os.environ.get("BEHAVIOR_FUZZ_SEEDS", "0..29").split(".."))
FRAMES = range(-18, 0)  # past the second checkpoint, and no part of the text's own range


def timeline_of(document, **options):
    return Timeline(Program(shot_of(document, Options((FRAMES[0], FRAMES[-1])))), **options)


def refusal(timeline):
    try:
        timeline.poses(FRAMES[-1])
    except behavior.BehaviorError as error:
        return error.problem
    return None


def seen(timeline, frame):
    poses = timeline.poses(frame)
    columns = (poses.position, poses.rotation, poses.velocity, *poses.attributes.values())
    assert all(np.isfinite(column).all() for column in columns)
    np.testing.assert_allclose(np.linalg.norm(poses.rotation, axis=1), 1, atol=1e-6)
    return [x.tobytes() for x in (*columns, poses.present)], states_of(timeline, poses)


@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
def test_a_made_up_scene_is_finite_and_the_same_when_printed_and_sought_in_any_order(seed):
    document = behavior.parse(program(seed))
    played = timeline_of(document)
    if problem := refusal(played):
        assert problem.origin.line
        assert refusal(timeline_of(document)) == problem
        return
    expected = {frame: seen(played, frame) for frame in FRAMES}
    # So small a budget keeps next to nothing, and each step back is a replay.
    sought = timeline_of(behavior.parse(behavior.to_text(document)), budget=1)
    luck = random.Random(seed)
    for frame in (FRAMES[-1], *luck.sample(FRAMES, 3)):
        assert seen(sought, frame) == expected[frame]
        assert list(events_on(sought, frame)) == list(events_on(played, frame))


def test_most_made_up_scenes_run_and_move():
    sound = [
        x for x in (timeline_of(behavior.parse(program(y))) for y in range(6)) if not refusal(x)
    ]
    assert sum(seen(x, FRAMES[0]) != seen(x, FRAMES[-1]) for x in sound) >= 4


FINDINGS = {
    "a spacing too fine for a grid": "actor A\npopulate 3 A at (1, 0, 0), spacing 1e-320",
}


@pytest.mark.parametrize("finding", FINDINGS)
def test_what_the_fuzzer_found_now_runs(finding):
    assert np.isfinite(positions(run(FINDINGS[finding], seconds=0.2))).all()


REFUSED_FINDINGS = {
    "a branch in a set": ("set:\n    if true:\n        box()", "A set has no 'if'"),
}


@pytest.mark.parametrize("finding", REFUSED_FINDINGS)
def test_what_the_fuzzer_found_now_gets_a_message(finding):
    text, message = REFUSED_FINDINGS[finding]
    assert message in fault(text).message
