import numpy as np
import pytest

from runs import run


def hits(text, seconds=1):
    motion = run(text, seconds)
    return motion.attribute("hits", motion.frames[-1]).tolist()


@pytest.mark.parametrize("speed", [6, 5000])
@pytest.mark.parametrize(("aside", "expected"), [(1.9, 1), (2.1, 0)])
def test_proximity_fires_once_for_a_pass_however_fast(speed, aside, expected):
    text = f"""
        actor A:
            hits = 0
            velocity = ({speed}, 0, 0)
        actor Post
        populate 1 A at (-3, 0, 0)
        populate 1 Post at (0, {aside}, 0)
        script S for A:
            on proximity of Post within 2 m:
                hits += 1
    """
    assert hits(text)[0] == expected


def test_a_handler_is_for_one_class_with_its_subclasses_or_for_any():
    text = """
        actor A:
            hits = (0, 0, 0)
        actor Bird
        actor Hawk(Bird)
        populate 1 A
        populate 2 Bird
        populate 3 Hawk
        populate 1 A, named Second
        script S for A:
            on proximity of Hawk within 50 m:
                hits.x += 1
            on proximity of Bird within 50 m:
                hits.y += 1
            on proximity of any within 50 m:
                hits.z += 1
    """
    assert hits(text)[0] == [3, 5, 6]


def test_higher_priority_runs_first_and_a_jump_disarms_the_rest():
    text = """
        actor A:
            hits = 0
        populate 2 A at (0, 0, 0)
        script S:
            on collision, priority 1:
                hits = 10 * hits + 1
            on proximity of A within 9 m, priority 3:
                hits = 10 * hits + 3
            on collision with A, priority 2:
                hits = 10 * hits + 2
                if serial == 0:
                    jump to Gone
        script Gone:
    """
    assert hits(text) == [32, 321]


def test_a_bullet_hits_a_thin_wall_once_and_is_told_which_way_it_faces():
    text = """
        actor A:
            hits = (0, 0, 0)
            velocity = (0, 0, -2000)
        populate 1 A at (0, 0, 100)
        script S:
            on collision with Floor:
                hits += normal
        set:
            Floor = plane(size=9)
    """
    assert hits(text) == [pytest.approx([0, 0, 1])]


def test_a_teleport_sweeps_nothing():
    text = """
        actor A:
            hits = 0
        populate 1 A at (0, 0, 5)
        script S:
            teleport((0, 0, -5))
            on collision with Floor:
                hits += 1
        set:
            Floor = plane(size=9)
    """
    assert hits(text) == [0]


@pytest.mark.parametrize(
    ("shape", "point", "expected"),
    [
        ("sphere", (0.3, 0, 0), 1),
        ("sphere", (2, 2, 0), 0),
        ("capsule", (2, 2, 0), 1),
        ("capsule", (2, -2, 0), 0),
        ("box", (2, 2, 0), 1),
        ("box", (2, -2, 0), 0),
    ],
)
def test_collision_uses_the_turned_shape_and_not_its_axis_aligned_bounds(shape, point, expected):
    text = f"""
        actor Rod:
            shape = "{shape}"
            scale = {1 if shape == "sphere" else (1, 8, 1)}
            heading = (1, 1, 0)
        actor Probe:
            hits = 0
            radius = 0.05
            velocity = (0, 0, -99)
        populate 1 Probe at ({point[0]}, {point[1]}, 9)
        populate 1 Rod
        script S for Probe:
            on collision with Rod:
                hits += 1
    """
    assert hits(text)[0] == expected


def test_a_swung_rod_hits_what_it_passes_between_two_ticks():
    text = """
        actor Rod:
            shape = "box"
            scale = (0.6, 8, 1)
            heading = (1, 0, 0)
        actor Probe:
            hits = 0
        populate 1 Probe at (2, 2, 0)
        populate 1 Rod
        script Swing for Rod:
            orientation.z = 88
        script S for Probe:
            on collision with Rod:
                hits += 1
    """
    assert hits(text)[0] == 1


def test_a_message_arrives_on_the_next_tick_with_its_text_its_attributes_and_its_sender():
    text = """
        actor A:
            position = (serial, 0, 0)
            worth = 10 + serial
            hits = (0, 0, 0)
            missing = 0
        populate 4 A
        script S:
            if serial == 1:
                send "gift" to A within 1.5 m with worth
                send "other" to nearest(A)
            on message "gift" from A:
                hits += (message.worth, other.serial, frame)
                if message.text != "gift" or present(message.missing):
                    hits = (-1, -1, -1)
    """
    assert hits(text) == [[11, 1, 2], [0, 0, 0], [11, 1, 2], [0, 0, 0]]


def test_every_message_of_a_tick_is_handled_and_only_from_the_class_named():
    text = """
        actor A:
            hits = 0
        actor B
        actor C
        populate 1 A
        populate 7 B
        populate 2 C
        thread Talking:
            send "hi" to A
        thread Announcing for world:
            send "hi" to everyone
        script S for A:
            on message from B:
                hits += 1
            on message:
                hits += 100
    """
    assert hits(text)[0] == 1007


def test_presence_fires_once_for_each_new_actor_of_the_class():
    text = """
        actor A:
            hits = 0
        actor Egg
        actor Stone
        populate 1 A
        script S for A:
            create 3 Egg
            create Stone
            create Egg
            on presence of Egg:
                hits += 1 + 10 * other.serial
    """
    assert np.array_equal(hits(text)[0], 64)


@pytest.mark.parametrize("target", ["On", "Off"])
def test_a_script_that_is_jumped_to_does_not_handle_the_same_message_again(target):
    text = f"""
        actor:
            hits = 0
        thread Switching for world:
            send "toggle" to everyone
        script Off:
            on message, priority 1:
                hits += 1
                jump to {target}
            on message:
                hits += 10
        script On:
            on message:
                hits += 100
    """
    assert hits(text) == [1]
