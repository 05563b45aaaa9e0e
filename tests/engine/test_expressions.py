import numpy as np
import pytest
from numpy.testing import assert_allclose

from behavior_addon import BehaviorError
from runs import norm, run

# Three actors, so that a row of numbers cannot be mistaken for a vector.
TEXT = """
slot empty: object
actor A:
    out = {blank}
    position = (serial * serial, 0, 0)
actor Other:
    secret = 7
populate 3 A, facing (1, 0, 0)
populate 1 Other at (0, 50, 0)
behavior B for A:
    out = {expression}
set:
    Floor = plane(at=(0, 0, -2), size=6)
    Wall = box(at=(10, 0, 0), size=2)
"""
ABSENT = -99


def evaluate(expression, blank=ABSENT):
    return run(TEXT.format(expression=expression, blank=blank)).attribute("out", 2)[:3]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("1 + 2 * 3 ** 2 - 7 // 2 + 7 % 4", 19),
        ("50 cm + 36 km/h * 500 ms", 5.5),
        ("-position.x", (0, -1, -4)),
        ("length((3, 4, 0) * serial)", (0, 5, 10)),
        ("mix(10, 20, serial / 2)", (10, 15, 20)),
        ("clamp(serial, 0.5, 1.5) + min(serial, 1) + max(serial, 1)", (1.5, 3, 4.5)),
        ("sin(30 deg) + cos(60) + sqrt(4) + abs(-1) + floor(1.7)", 5),
        ("angle_between(heading, cross(heading, (0, 0, 1))) + dot(unit((2, 0, 0)), heading)", 91),
        ("1 / serial if serial > 0 else 0", (0, 1, 0.5)),
        ("1 if serial > 0 and 1 / serial < 1 else 0", (0, 0, 1)),
        ("1 if serial == 0 or 1 / serial < 1 else 0", (1, 0, 1)),
        ("1 if position != (1, 0, 0) else 0", (1, 0, 1)),
        ("distance(nearest(A))", (1, 1, 3)),
        ("nearest(kin).serial", (1, 0, 1)),
        ("crowd(radius=3.5)", (1, 2, 1)),
        ("crowd(radius=1.5 + serial, among=everyone)", (1, 1, 1)),
        ("crowd(radius=9, angle=90)", (2, 1, 0)),
        ("centre(A).x + direction(Wall).x", 5 / 3 + 1),
        ("Other.secret + Wall.position.x + Wall.speed", 17),
        ("ray(Wall)", (9, 8, 5)),
        ("ray(Wall, reach=8.5) * ray_normal(Wall).x", (ABSENT, -8, -5)),
        ("nearest_point(Wall).x", 9),
        ("ground_height(Floor)", (-2, -2, ABSENT)),
        ("1 if inside(Floor) else 0", (1, 1, 0)),
        ("1 if sees((20, 0, 0), Wall) or not sees((5, 0, 0), Wall) else 0", 0),
        ("frame + time + dt * 24", 2),
        ("distance(empty) + 1", ABSENT),
        ("secret", ABSENT),
        ("Wall.max_speed", ABSENT),
        ("1 if distance(empty) < 5 else 2", 2),
        ("1 if not distance(empty) < 5 else 2", 2),
        ("1 if distance(empty) < 5 or serial == 1 else 2", (2, 1, 2)),
        ("1 if present(empty) else 2 if present(ground_height(Floor)) else 3", (2, 2, 3)),
    ],
)
def test_an_expression_has_the_right_value_for_each_actor(expression, expected):
    assert_allclose(evaluate(expression), np.broadcast_to(expected, 3))


def test_a_number_scales_each_actors_own_vector():
    assert_allclose(evaluate("(1, 2, 3) * serial", (0, 0, 0)), [(0, 0, 0), (1, 2, 3), (2, 4, 6)])


def test_variables_follow_each_actors_branch():
    motion = run("""
        actor A:
            out = 0
        populate 3 A
        behavior B:
            let x = 1
            if serial == 0:
                x = 10
            elif serial == 1:
                let y = x + 1
                x = y * y
            out = x
    """)
    assert_allclose(motion.attribute("out", 2), (10, 4, 1))


def test_actors_read_each_other_as_they_were_at_the_start_of_the_tick():
    motion = run("""
        actor A:
            token = serial
        populate 2 A
        behavior B:
            token = 50
            token = nearest(A).token
    """)
    assert [motion.attribute("token", frame).tolist() for frame in (2, 3)] == [[1, 0], [0, 1]]


def test_the_nearest_of_a_large_group_matches_brute_force():
    motion = run("""
        actor A:
            gap = distance(nearest(A))
        populate 600 A inside Pen
        set:
            Pen = box(size=20)
    """)
    at = motion.positions(1)
    assert_allclose(motion.attribute("gap", 1), np.sort(norm(at - at[:, None]), axis=1)[:, 1])


def test_the_users_names_shadow_the_vocabulary_but_not_its_defaults():
    motion = run("""
        param speed = 7
        param size = 1000
        actor A:
            out = speed + self.size + crowd()
        populate 2 A, spacing 20
    """)
    assert_allclose(motion.attribute("out", 1), 8)


def test_classes_inherit_override_and_count_as_their_parents():
    motion = run("""
        actor Animal:
            max_speed = 2
            tint = (1, 0, 0)
            sprint = 3 * max_speed
            ticks = 0
        actor Fox(Animal):
            max_speed = 5
            tint = tint + (0, 1, 0)
        actor Cub(Fox)
        populate 1 Animal
        populate 1 Cub
        behavior Counting for Fox:
            ticks = crowd(among=Animal) + max_acceleration
    """)
    assert motion.classes == ("Animal", "Cub")
    assert_allclose(motion.attribute("sprint", 1), (6, 15))
    assert_allclose(motion.attribute("tint", 1), [(1, 0, 0), (1, 1, 0)])
    assert_allclose(motion.attribute("ticks", 2), (0, 11))


def test_variation_covers_its_range_and_is_drawn_once():
    motion = run("actor A:\n    n = random(4, 7)\n    v = random((0, 0, 0), 1)\npopulate 500 A")
    drawn = motion.attribute("n", 1)
    assert 4 <= drawn.min() < 4.1 < 6.9 < drawn.max() < 7
    assert (drawn == motion.attribute("n", 9)).all()
    assert abs(np.corrcoef(motion.attribute("v", 1).T)[0, 1]) < 0.15


def behaving(line):
    cast = "actor Bird:\n    hunger = 0\npopulate 3 Bird"
    return f"{cast}\nbehavior B:\n    {line}\nset:\n    Goal = box()"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (behaving("seeek(Goal)"), 6, "Did you mean 'seek'?"),
        (behaving("seek(Gaol)"), 6, "Did you mean 'Goal'?"),
        (behaving('seek(object("Zebra 1"))'), 6, "no object or collection named 'Zebra 1'"),
        (behaving("separate(raduis=1)"), 6, "Did you mean 'radius'?"),
        (behaving("hungr = 1"), 6, "Did you mean 'hunger'?"),
        (behaving("hunger = Bird.hungr"), 6, "Did you mean 'hunger'?"),
        (behaving("hunger = true"), 6, "must be a number, but this is true or false"),
        (behaving('seek("Goal")'), 6, "without quotes"),
        (behaving("seek()"), 6, "needs 'target'"),
        (behaving("seek(Goal, 2)"), 6, "too many values"),
        (behaving("seek(Goal, target=Goal)"), 6, "twice"),
        (behaving("separate(3 s)"), 6, "is in m, not s"),
        (behaving("separate(-1)"), 6, "at least 0"),
        (behaving("hunger = position + 1"), 6, "cannot join a vector and a number"),
        (behaving("if Goal:\n        wander()"), 6, "present("),
        (behaving("home = (0, 0, 0)"), 6, "of your own"),
        (behaving("hunger = wander()"), 6, "is an action"),
        (behaving("distance(Goal)"), 6, "nothing uses"),
        (behaving('combine = "best"'), 6, '"budget"'),
        (behaving("follow_path(Goal)"), 6, "not a curve"),
        (behaving("hunger = 1 / (serial - 1)"), 6, "frame 1, for 'Bird.001', the result of '/'"),
        (behaving("hunger = sqrt(3 - frame)"), 6, "On frame 4"),
        (behaving("hunger = hunger * 1e9 + 1"), 6, "keeps growing"),
        ("actor A:\n    max_speed = max_acceleration\npopulate 1 A", 3, "depend on each other"),
        ("actor A(B)", 2, "no class 'B' above"),
        ("actor Bird\npopulate 1 Brid", 3, "Did you mean 'Bird'?"),
        ("param a = 1\nparam a = 2", 3, "already declared on line 2"),
        ("param a = time", 2, "no fixed value"),
        ("param a = 1 / 0", 2, "not a number"),
        ("param a = 5, max 3", 2, "at most 3"),
        ("actor A\npopulate 1e9 A", 3, "at most"),
        ("actor A\npopulate 1 A\npopulate 1 A", 4, "named"),
        ("actor A\npopulate 50 A inside P, spacing 1\nset:\n    P = box()", 3, "no room"),
        ("actor A\npopulate 5 A along P\nset:\n    P = box()", 3, "Give a curve"),
        ("set:\n    P = bx()", 3, "Did you mean 'box'?"),
        ("set:\n    P = curve((0, 0, 0))", 3, "two points"),
    ],
)
def test_a_fault_gives_its_line_and_a_mend(text, line, words):
    with pytest.raises(BehaviorError) as caught:
        run(text).positions(10)
    assert str(caught.value).startswith(f"test, line {line}: ")
    assert words in str(caught.value)


def test_frames_before_a_run_time_fault_can_still_be_read():
    motion = run(behaving("hunger = sqrt(3 - frame)"))
    with pytest.raises(BehaviorError):
        motion.positions(50)
    assert_allclose(motion.attribute("hunger", 3), 1)
