from dataclasses import replace

import numpy as np
import pytest

from behavior_addon.engine.compiler import Program
from behavior_addon.engine.timeline import Timeline
from runs import fired, norm, positions, run, timeline

BURSTS = """
    actor Pad:
        velocity = (24, 0, 0)
    actor Spark:
        life = 0.25
        tint = (1, 0, 0)
        color = tint
    populate 1 Pad
    script Firing for Pad:
        repeat {bursts} times:
            wait 0.25 s
            create 300 Spark with velocity = 2 * random_direction(), tint = (0, 1, 0)
    script Fading for Spark:
        wait life
        eliminate
"""


def test_created_actors_appear_where_their_creator_was_with_values_of_their_own():
    motion = run(BURSTS.format(bursts=1), 1)
    assert motion.actors[:3] == ("Pad", "Spark.000", "Spark.001")
    assert [motion.present(frame).sum() for frame in (7, 8, 14, 15)] == [1, 301, 301, 1]
    assert np.array_equal(motion.attribute("visible", 15), motion.present(15))
    assert motion.positions(8)[1:] == pytest.approx(np.tile([6, 0, 0], (300, 1)))
    assert norm(motion.velocities(9)[1:]) == pytest.approx(2)
    assert norm(motion.velocities(9)[1:].mean(axis=0)) < 0.3
    assert motion.attribute("color", 8)[1].tolist() == [0, 1, 0]
    assert set(fired(motion)) == {(8, "create"), (15, "eliminate")}


def test_later_creations_change_nothing_before_them():
    few, many = (positions(run(BURSTS.format(bursts=n), 2)) for n in (1, 5))
    assert many.shape[1] == 1501
    assert np.array_equal(few, many[:, :301])


def test_absent_actors_are_not_sensed():
    text = """
        actor Fox:
            seen = (0, 0, 0)
        actor Hen
        populate 1 Fox
        behavior Watching for Fox:
            seen = (count(Hen), crowd(99, among=Hen), 1 if present(nearest(Hen)) else 0)
            cohere(among=Hen, weight=0)
        script Laying for Fox:
            wait 0.25 s
            create 2 Hen at (3, 0, 0)
        script Leaving for Hen:
            wait (serial + 1) * 0.25 s
            eliminate
    """
    motion = run(text, 2)
    seen = [motion.attribute("seen", frame)[0].tolist() for frame in (5, 12, 18, 30)]
    assert seen == [[0, 0, 0], [2, 2, 1], [1, 1, 1], [0, 0, 0]]


def test_an_eliminated_actor_stops_blocking_and_references_to_it_go_absent():
    text = """
        actor Guard
        actor Thief:
            feared = nearest(Guard)
        populate 1 Guard
        populate 1 Thief
        thread Guarding for Guard:
            block world.steal for ever
        thread Dying for Guard:
            wait 0.5 s
            eliminate
            request ghost
        thread Stealing for Thief:
            request world.steal
            wait until not present(feared)
            request relax
    """
    assert fired(run(text, 1)) == [(13, "steal"), (14, "eliminate"), (14, "relax")]


def test_offspring_are_kin_and_the_world_can_create_too():
    text = """
        actor Cell:
            family = 0
        populate 1 Cell
        behavior Counting:
            family = count(kin)
        thread Seeding for world:
            create 2 Cell at (5, 0, 0)
    """
    motion = run(text, 0.2)
    assert motion.actors == ("Cell", "New Cell.000", "New Cell.001")
    assert motion.attribute("family", 4).tolist() == [3, 3, 3]


def test_threads_messages_pairs_and_births_replay_exactly_from_checkpoints():
    text = """
        actor A:
            heard = 0
            velocity = 3 * random_direction()
        populate 6 A, spacing 1
        behavior Staying:
            accelerate(-position)
        thread Knocking for A and A:
            loop:
                wait for contact
                velocity = reflect(velocity, normal)
                other.velocity = reflect(other.velocity, -normal)
        script Living:
            loop:
                wait random(0.1, 0.9)
                send "hi" to A within 3 m
                request shuffled left, right
                if happened(left) and random() < 0.3:
                    create A at position + (0, 0, 2)
            on message:
                heard += 1
            on collision:
                if heard > 9:
                    eliminate
        set:
            timing(seconds=4)
    """
    straight, seeking = timeline(text), timeline(text, budget=150_000)
    frames = [straight.poses(frame) for frame in range(1, 97)]
    assert 0 < frames[-1].present.sum() < len(frames[-1].present) > 6
    for frame in (96, 40, 3, 70, 33, 17):
        poses, expected = seeking.poses(frame), frames[frame - 1]
        assert np.array_equal(poses.position, expected.position)
        assert np.array_equal(poses.attributes["heard"], expected.attributes["heard"])
        assert [x.event for x in poses.firings] == [x.event for x in expected.firings]
    assert seeking.ticks_run > 95


def test_a_later_cue_keeps_the_frames_before_it():
    text = "thread T:\n    wait for cue go\n    uniform(1, 9 s)\nset:\n    timing(seconds=3)\n"
    old = timeline(text)
    cued = replace(old.program.shot, cues=((49, "go"),))
    new, fresh = Timeline(Program(cued)), Timeline(Program(cued))
    old.poses(72)
    new.carry_over(old)
    assert np.array_equal(new.poses(72).position, fresh.poses(72).position)
    assert new.poses(72).position.any()
    assert new.ticks_run == 23
