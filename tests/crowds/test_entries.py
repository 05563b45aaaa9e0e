"""Entries, exits and pre-roll."""

from dataclasses import replace

import numpy as np
import pytest

import behavior_addon as behavior
from behavior_addon.api.sources import Options, shot_of
from behavior_addon.engine.shot import Timing, digest_of
from runs import closest, document, fault, fired, norm, positions, run, timeline


def stream(count=12, first="entry_rate = 2 Hz", door=2, moves="walk_into(Exit)", timing=""):
    return f"""
        actor Walker:
            planar = true
            radius = 0.2
            max_speed = 2
            enters_at = Door
            steps = 0
            {first}
        populate {count} Walker
        machine Cross:
            state Waking:
                go to Walking after 0.1 s
            state Walking:
                steps += 1
                give_way()
                {moves}
                if inside(Exit):
                    eliminate
        set:
            timing({timing})
            Door = plane(size={door})
            Exit = plane(at=(5, 0, 0), size=(1, 6, 0))
        """


def presence(motion):
    return np.array([motion.present(frame) for frame in motion.frames])


def arrivals(motion):
    """Frames from 0, and actors."""
    frames, actors = np.nonzero(np.diff(presence(motion).astype(int), axis=0) > 0)
    return frames + 1, actors


def test_a_small_pool_makes_a_stream_at_its_rate_and_each_starts_afresh():
    motion = run(stream(), 20)
    frames, actors = arrivals(motion)
    assert not motion.present(1).any()
    assert abs(len(frames) - 40) <= 1
    assert len(set(np.diff(frames))) > 4
    assert np.abs(positions(motion)[frames, actors, :2]).max() <= 1
    for frame, actor in zip(frames[:-1] + 1, actors, strict=False):
        assert motion.attribute("steps", frame)[actor] == 0
        assert motion.states(frame + 1)[actor] == "Waking"
        assert motion.states(frame + 5)[actor] == "Walking"
        assert (
            motion.attribute("visible", frame)[actor]
            > motion.attribute("visible", frame - 1)[actor]
        )


def test_signals_threads_and_relations_start_afresh_too():
    text = stream(1, "lap = 0\n            hellos = 0").replace(
        "        set:",
        """        signals for Walker:
            ticks = default(delay(ticks, 0), 0) + 1
        thread Greet for Walker:
            hellos += 1
        relation Count from Door to Walker:
            lap = ticks
        set:""",
    )
    motion = run(text, 10)
    frames = arrivals(motion)[0]
    assert len(frames) > 2
    for name in ("lap", "hellos"):
        (value,) = {motion.attribute(name, frame + 6)[0] for frame in frames[:3]}
        assert 0 < value < 7


def test_nobody_comes_in_on_top_of_anybody():
    motion = run(stream(60, "entry_rate = 500 Hz", moves="brake()"), 2)
    inside = motion.positions(48)[motion.present(48)]
    assert 8 < len(inside) < 30
    assert closest(inside) > 0.49


def test_actors_as_an_entrance_are_refused_with_the_mend():
    problem = fault(stream().replace("enters_at = Door", "enters_at = kin"))
    assert "Give meshes or empties" in problem.message
    assert problem.origin.line == 6


def test_a_limit_ends_the_stream():
    motion = run(stream(3, "entry_limit = 2"), 14)
    assert np.bincount(arrivals(motion)[1]).tolist() == [2, 2, 2]
    assert not motion.present(336).any()


def test_groups_come_in_together():
    motion = run(stream(first="entry_group = 2", door=4), 12)
    frames, actors = arrivals(motion)
    places = positions(motion)[frames, actors]
    assert len(frames) == 12
    assert (frames[::2] == frames[1::2]).all()
    assert norm(places[::2] - places[1::2]).max() < 0.6


@pytest.mark.parametrize("rate", [0, 10])
def test_a_pre_roll_starts_in_full_flow_and_survives_scrubbing(rate):
    text = stream(timing=f"pre_roll=4.3, tick_rate={rate}")
    straight, scrubbed = timeline(text), timeline(text, budget=1)
    first = straight.poses(1)
    assert first.present.sum() >= 3
    assert first.position[first.present, 0].max() > 2
    assert straight.cached_frames == [1]
    for frame in (40, 1, 17):
        assert (straight.poses(frame).position == scrubbed.poses(frame).position).all()


SHOT = """
    actor Runner:
        now = 0
        ball = 0
    populate 1 Runner
    behavior Run:
        move((1, 0, 0))
        now = time
        ball = Ball.position.x + 100 * Ball.speed
    thread Listen:
        request early
        wait for cue go
        request heard
    set:
        Ball = sphere()
        key(Ball, 0, (0, 0, 0))
        key(Ball, 2, (2, 0, 0))
        cue("go", 1 s)
    """


def test_time_keys_cues_and_events_stay_on_their_frames():
    plain, rolled = run(SHOT, 2), run(SHOT, 2, pre_roll=3)
    assert positions(rolled) - positions(plain) == pytest.approx(np.tile((3, 0, 0), (48, 1, 1)))
    for name in ("now", "ball"):
        assert rolled.attribute(name, 30) == plain.attribute(name, 30)
    assert rolled.attribute("ball", 1) == 0
    assert fired(rolled, "heard") == fired(plain, "heard") == [(25, "heard")]
    assert fired(plain, "early")
    assert not fired(rolled, "early")


def test_actors_created_in_the_pre_roll_are_there_on_the_first_frame():
    text = """
        actor Drop:
            velocity = (1, 0, 0)
        thread Tap for world:
            loop:
                create Drop
                wait 0.5 s
        set:
            timing(seconds=1, pre_roll=2.2)
        """
    assert run(text, 1).present(1).sum() == 5


def test_no_pre_roll_leaves_the_digest_as_it_was():
    assert digest_of(Timing()) == digest_of((1, 250, 24.0, 0.0, 1))
    shot = shot_of(document(SHOT), Options())
    assert shot.digest() != replace(shot, timing=replace(shot.timing, pre_roll=1)).digest()


@pytest.mark.parametrize("seconds", [-1, float("nan"), 1e9])
def test_a_pre_roll_out_of_range_is_refused(seconds):
    with pytest.raises(behavior.BehaviorError, match="Give 0 to 3600 seconds"):
        run(SHOT, pre_roll=seconds)
