import numpy as np
import pytest

from behavior_addon.rigs import layers
from behavior_addon.rigs.anatomy import HEAD, LEGS, PARTS, RIGHT_ARM
from behavior_addon.rigs.skeleton import rotation_of
from behavior_addon.space import rotations
from rigs.figures import figure

_WALK = "behavior Go for Man:\n    forward(1.3)\n"


def playing(man, part):
    """The clip's name on each frame; "" for the gait."""
    clips = man.column("layers.plays")[:, part, 0, layers.CLIP].astype(int)
    return [man.character.clips[x].name if x >= 0 else "" for x in clips]


def seconds_of(man, name):
    return man.character.clips[man.character.matching(name)[0]].seconds


def ends(man):
    return [at for at, x in enumerate(man.poses) if any(y.event == "clip_end" for y in x.firings)]


def gaze(man):
    """Degrees to the left of +X."""
    turns = rotation_of(man.joint("Head"))
    x, y, _ = rotations.rotate(turns, np.tile(man.character.gaze, (len(turns), 1))).T
    return np.degrees(np.arctan2(y, x))


def test_a_state_plays_a_clip_once_and_leaves_when_it_ends():
    man = figure("""
        machine Greet for Man:
            state Waving:
                play_clip("Wave")
                go to Done on clip_end
            state Done
        """)
    (end,) = ends(man)
    assert end == pytest.approx(24 * seconds_of(man, "Wave"), abs=2)
    assert set(playing(man, RIGHT_ARM)[2:end]) == {"Wave"}
    assert playing(man, RIGHT_ARM)[-1] == ""


def test_a_script_waits_for_each_clip():
    man = figure('script Act for Man:\n    play_clip("Flinch")\n    play_clip("Wave")', 6)
    first, second = ends(man)
    assert second - first == pytest.approx(24 * seconds_of(man, "Wave"), abs=2)
    assert [playing(man, LEGS)[at - 3] for at in (first, second)] == ["Flinch", "Wave"]


def test_a_relation_loops_a_clip_while_it_is_active():
    text = """
        relation Greet from Post to Man:
            when sight.distance < 3
            play_clip("Wave", "right arm", loop=true)
        """
    man = figure(_WALK + text.replace("\n        ", "\n"), 8, pieces="Post = box(at=(5, 1.5, 0))")
    names = playing(man, RIGHT_ARM)
    assert (names[24], names[80], names[-1]) == ("", "Wave", "")
    assert not ends(man)


def test_a_longer_blend_turns_the_joints_more_gently():
    def fastest(blend):
        text = (
            f'behavior Act for Man:\n    if time > 1:\n        play_clip("WaltzBox", blend={blend})'
        )
        return figure(text, 2).turns()[20:].max()

    assert fastest(0.8) < fastest(0) / 3


def test_a_suspended_clip_resumes_where_it_was():
    man = figure("""
        machine Dance for Man:
            state Dancing:
                play_clip("WaltzBox")

        relation Halt from self to Man:
            when abs(time - 2) < 1
            suspend Dance while active
        """)
    names = np.array(playing(man, LEGS))
    times = man.column("layers.plays")[names == "WaltzBox", LEGS, 0, layers.TIME]
    assert set(names[30:68]) == {""}
    assert np.diff(times) == pytest.approx(1 / 24)


def test_legs_walk_while_an_arm_waves_and_the_head_looks():
    plain = figure(_WALK, 3)
    busy = figure(
        _WALK + '    play_clip("Wave", "right arm", loop=true)\n    look_at((50, 50, 1.6))', 3
    )
    assert busy.joint("Foot.L") == pytest.approx(plain.joint("Foot.L"), abs=1e-5)
    assert busy.joint("Hand.L") == pytest.approx(plain.joint("Hand.L"), abs=1e-5)
    assert busy.joint("Hand.R")[:, 2, 3].max() > plain.joint("Hand.R")[:, 2, 3].max() + 0.5
    assert gaze(busy)[24:48] == pytest.approx(46, abs=4)


def test_a_head_turns_no_further_than_its_limit():
    man = figure("behavior Look for Man:\n    look_at((-5, 1, 1.6), limit=50)", 2)
    assert gaze(man)[-1] == pytest.approx(50, abs=2)


def test_priority_settles_each_part_by_itself():
    man = figure(
        """
        behavior Act for Man:
            play_clip("Wave", "arms", loop=true)
            play_clip("WaltzBox", loop=true, priority=1)
            play_clip("HeadRight", "head", hold=true, priority=2)
        """,
        1,
    )
    winners = {PARTS[x]: playing(man, x)[-1] for x in (LEGS, RIGHT_ARM, HEAD)}
    assert winners == {"legs": "WaltzBox", "right arm": "WaltzBox", "head": "HeadRight"}


def test_a_clip_with_root_motion_carries_its_actor_on_feet_that_hold():
    man = figure('behavior Act for Man:\n    play_clip("WaltzProgressive")', 6)
    assert man.poses[-1].position[0, 0] == pytest.approx(1, abs=0.1)
    assert man.drifts().max() < 0.01


def test_neighbours_pick_different_clips_that_fit_a_pattern():
    man = figure('behavior Act for Man:\n    play_clip("Waltz*")', 1, count=20)
    clips = man.poses[-1].bearings[0].layers.plays[:, LEGS, 0, layers.CLIP].astype(int)
    assert {man.character.clips[x].name for x in clips} == {"WaltzBox", "WaltzProgressive"}
