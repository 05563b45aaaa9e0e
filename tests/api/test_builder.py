import subprocess
import sys
from pathlib import Path

import pytest

import behavior_addon as behavior
from behavior_addon import Builder, assign, call, let, name, quantity, when, words
from runs import document


def test_python_builds_the_same_document_as_the_text():
    build = Builder("Birds")
    count = build.param("count", 20)
    speed = build.param("speed", quantity(4, "m/s"), minimum=0, fits_size=True, tooltip="Top")
    goal = build.slot("goal", "objects", "Where")
    bird = build.actor("Bird", max_speed=speed, nerve=words.random(4, 7))
    hawk = build.actor("Hawk", bird, tint=(1, -0.5, 0))
    build.populate(count, bird, inside=name("Sky"), spacing=1, named="Flock")
    gap = name("gap")
    build.behavior(
        "Flying",
        let("gap", words.distance(hawk)),
        when(
            (gap < name("nerve")) & ~words.present(goal),
            words.evade(hawk, weight=2 / gap),
            otherwise=[
                when(name("position")["z"] > 9, words.level(), otherwise=[words.wander()]),
            ],
        ),
        assign("nerve", gap.equals(0).choose(1, -gap % 3)),
        actor=bird,
    )
    build.set(assign("Sky", call("box", size=30)))
    assert build.document() == document("""
        about "Birds"
        param count = 20
        param speed = 4 m/s, min 0, fits size, "Top"
        slot goal: objects, "Where"
        actor Bird:
            max_speed = speed
            nerve = random(4, 7)
        actor Hawk(Bird):
            tint = (1, -0.5, 0)
        populate count Bird inside Sky, spacing 1, named Flock
        behavior Flying for Bird:
            let gap = distance(Hawk)
            if gap < nerve and not present(goal):
                evade(Hawk, weight=2 / gap)
            elif position.z > 9:
                level()
            else:
                wander()
            nerve = 1 if gap == 0 else -gap % 3
        set:
            Sky = box(size=30)
    """)
    assert behavior.simulate(build.document(), params={"count": 4}).positions(5).shape == (4, 3)


def test_mistakes_in_python_are_explained():
    with pytest.raises(AttributeError, match="Did you mean 'seek'"):
        words.seeek  # noqa: B018
    with pytest.raises(TypeError, match="when"):
        bool(name("a") < 1)
    with pytest.raises(behavior.BehaviorError, match="finite"):
        words.seek((1, 2))
    build = Builder()
    build.behavior("B", words.separate(radius=True))
    with pytest.raises(behavior.BehaviorError, match=r"Python, line 4: .* must be a number"):
        behavior.simulate(build.document())


def test_frames_inside_a_shot_are_a_part_of_it_and_others_move_it():
    whole = behavior.simulate("wander")
    part, moved = (behavior.simulate("wander", frames=each) for each in ((6, 10), (1001, 1010)))
    assert part.frames == range(6, 11)
    assert (part.positions(10) == whole.positions(10)).all()
    assert (moved.positions(1010) == whole.positions(10)).all()


def test_importing_and_simulating_do_not_load_blender():
    code = "import sys, behavior_addon as b; b.simulate('flock').positions(2)"
    code += "; print('bpy' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout.strip() == "False"
