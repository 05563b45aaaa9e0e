"""The rigged creatures' bodies and clips."""

from functools import cache

import numpy as np
import pytest

from behavior_addon.rigs.skeleton import LOCATION, ROTATION
from behavior_addon.stage import shapes
from behavior_addon.stage.creatures import CREATURES
from behavior_addon.stage.puppets import PUPPETS, puppet

RED = np.array([0.9, 0.1, 0.1])
TRAVELS = {  # metres to the left and ahead
    "Pause": (0, 0),
    "WaltzBox": (0, 0),
    "WaltzProgressive": (0, 1),
    "FoxtrotBasic": (0.3, 1),
    "FoxtrotRock": (0.3, 0),
    "SideStep": (-0.35, 0),
    "ForwardStep": (0, 0.5),
    "BackStep": (0, -0.5),
    "CloseStep": (0, 0),
}
SPEEDS = {
    ("mannequin", "Walk"): 1.3,
    ("mannequin", "Run"): 3.5,
    ("quadruped", "Walk"): 0.9,
    ("quadruped", "Trot"): 2.4,
    ("quadruped", "Run"): 6.0,
    ("wolf", "Walk"): 0.9,
    ("wolf", "Trot"): 2.4,
    ("wolf", "Run"): 6.0,
    ("pigeon", "Walk"): 0.33,
}
CLIPS = [(kind, clip.name) for kind in PUPPETS for clip in puppet(kind).recordings]
ON_FOOT = [each for each in CLIPS if each[0] in ("mannequin", "quadruped", "wolf")]


def recording(kind, name):
    return next(clip for clip in puppet(kind).recordings if clip.name == name)


def bone(kind, name, joint):
    """(samples, 4, 4) matrices."""
    skeleton = puppet(kind).skeleton
    return skeleton.placed(recording(kind, name).poses)[:, skeleton.names.index(joint)]


@cache
def skin(kind, name):
    """(samples, vertices, 3) places."""
    made = puppet(kind)
    rest = made.skeleton.placed(made.skeleton.neutral)
    moves = made.skeleton.placed(recording(kind, name).poses) @ np.linalg.inv(rest)
    points = np.column_stack([made.shape.vertices, np.ones(len(made.weights))])
    return np.einsum("vj,sjab,vb->sva", made.weights, moves[..., :3, :], points, optimize=True)


def is_down(kind, name, foot):
    """For each sample, whether a foot or what hangs from it touches the floor."""
    made = puppet(kind)
    own = made.weights @ made.skeleton.within[made.skeleton.names.index(foot)] > 0.99
    return skin(kind, name)[:, own, 2].min(axis=1) < 1e-6


def landings(kind, name, feet):
    """The feet in the order in which they land, counting round the loop."""
    downs = np.array([is_down(kind, name, foot)[:-1] for foot in feet]).T
    return [feet[foot] for _, foot in np.argwhere(downs & ~np.roll(downs, 1, axis=0))]


@pytest.mark.parametrize("kind", PUPPETS)
def test_colors_change_the_paint_and_share_the_motion(kind):
    bare, red = puppet(kind), puppet(kind, RED)
    assert bare.shape.colors is None
    assert red.shape.colors.shape == red.shape.vertices.shape
    assert red.skeleton is bare.skeleton
    assert red.recordings is bare.recordings


@pytest.mark.parametrize("kind", PUPPETS)
@pytest.mark.parametrize("color", [None, RED, np.zeros(3), np.ones(3)])
def test_a_skin_is_light_faces_outwards_and_is_wholly_weighted(kind, color):
    made = puppet(kind, color)
    assert len(made.shape.vertices) < 1000
    assert shapes.volume(made.shape) > 0
    assert made.weights.shape == (len(made.shape.vertices), len(made.skeleton.names))
    assert made.weights.min() >= 0
    assert made.weights.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("kind", PUPPETS)
def test_bones_follow_their_parents_lie_along_y_and_have_the_left_at_plus_x(kind):
    skeleton = puppet(kind).skeleton
    assert (skeleton.parents < np.arange(len(skeleton.names))).all()
    assert not skeleton.tips[:, [0, 2]].any()
    rest = skeleton.placed(skeleton.neutral)
    assert np.linalg.det(rest) == pytest.approx(1)
    heads = dict(zip(skeleton.names, rest[:, :3, 3], strict=True))
    for name in (name for name in heads if name.endswith(".L")):
        assert heads[name][0] > 0
        assert heads[name[:-1] + "R"] == pytest.approx(heads[name] * (-1, 1, 1))


def test_walkers_have_their_real_size_and_stand_on_the_floor():
    man, deer = (puppet(kind).shape.vertices for kind in ("mannequin", "quadruped"))
    assert (man[:, 2].min(), man[:, 2].max(), deer[:, 2].min()) == pytest.approx((0, 1.75, 0))
    assert deer[np.abs(deer[:, 1] + 0.25) < 0.1, 2].max() == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(("kind", "size"), [("hawk", 1.2), ("fish", 0.4), ("shark", 3)])
def test_flyers_and_swimmers_keep_the_plain_creatures_bodies(kind, size):
    plain, rigged = CREATURES[kind](RED).shape, puppet(kind, RED).shape
    assert len(rigged.triangles) == len(plain.triangles)
    assert shapes.volume(rigged) == pytest.approx(shapes.volume(plain) * size**3)


def test_an_unknown_puppet_is_refused_with_the_choices():
    with pytest.raises(ValueError, match=r"'dragon'.*mannequin, quadruped"):
        puppet("dragon")


@pytest.mark.parametrize(("kind", "name"), CLIPS)
def test_a_clip_closes_exactly_and_has_no_jump_even_at_its_seam(kind, name):
    clip = recording(kind, name)
    turns = clip.poses[..., ROTATION]
    assert len(turns) - 1 >= 30 * clip.seconds
    assert not clip.poses[:, 1:, LOCATION].any()
    assert np.array_equal(clip.poses[0, :, 3:], clip.poses[-1, :, 3:])
    if not any(TRAVELS.get(name, ())):
        assert np.array_equal(clip.poses[0], clip.poses[-1])
    assert np.linalg.norm(turns, axis=-1) == pytest.approx(1)
    steps = np.linalg.norm(np.diff(turns, axis=0), axis=-1)
    assert np.degrees(2 * steps.max()) < 22
    assert (steps[-1] <= 1.5 * steps[:-1].max(axis=0) + 1e-9).all()


@pytest.mark.parametrize(("kind", "name"), ON_FOOT)
def test_what_touches_the_floor_moves_exactly_with_it_and_nothing_goes_under(kind, name):
    points = skin(kind, name)
    assert points[..., 2].min() > -1e-6
    touches = points[..., 2] < 1e-7
    rate = (len(points) - 1) / recording(kind, name).seconds
    velocities = np.diff(points, axis=0)[touches[1:] & touches[:-1]] * rate
    assert len(velocities) > len(points)
    assert np.abs(velocities - (0, SPEEDS.get((kind, name), 0), 0)).max() < 1e-3


@pytest.mark.parametrize(("kind", "name"), ON_FOOT)
def test_knees_neither_lock_nor_flip(kind, name):
    for side in "LR":
        thigh, shin = (bone(kind, name, f"{part}.{side}")[:, :3] for part in ("Thigh", "Shin"))
        bend = (np.cross(thigh[..., 1], shin[..., 1]) * thigh[..., 0]).sum(axis=1)
        assert bend.min() > np.sin(np.radians(10))
        assert thigh[:, 0, 0].min() > 0.8


@pytest.mark.parametrize(("kind", "name"), SPEEDS)
def test_only_gaits_faster_than_a_walk_leave_the_ground(kind, name):
    assert (skin(kind, name)[..., 2].min(axis=1).max() > 0.005) == (name != "Walk")


def test_the_quadruped_walks_in_lateral_sequence_and_trots_on_diagonals():
    hooves = ["Toe.L", "Finger.L", "Toe.R", "Finger.R"]
    assert landings("quadruped", "Walk", hooves) == hooves
    hind, fore = (is_down("quadruped", "Trot", hoof) for hoof in ("Toe.L", "Finger.R"))
    assert (hind == fore).mean() > 0.9


def test_the_quadruped_grazes_with_its_muzzle_at_the_grass():
    muzzle = puppet("quadruped").shape.vertices[:, 1].argmin()
    assert skin("quadruped", "Graze")[:, muzzle, 2].max() < 0.12


@pytest.mark.parametrize("name", ["Walk", "Run"])
def test_arms_swing_against_the_legs(name):
    arm, leg = (bone("mannequin", name, joint)[:, 1, 3] for joint in ("Hand.L", "Shin.L"))
    assert np.corrcoef(arm, leg)[0, 1] < -0.7


@pytest.mark.parametrize(
    ("name", "moved"),
    [
        ("Wave", {"Shoulder.R", "UpperArm.R", "Forearm.R", "Hand.R"}),
        ("HeadRight", {"Neck", "Head"}),
    ],
)
def test_a_gesture_moves_only_its_own_part_from_the_idle_stance(name, moved):
    poses, names = recording("mannequin", name).poses, np.array(puppet("mannequin").skeleton.names)
    assert set(names[np.ptp(poses, axis=0).max(axis=1) > 1e-9]) == moved
    assert poses[0] == pytest.approx(recording("mannequin", "Idle").poses[0])


def test_the_head_turns_to_the_right():
    nose = puppet("mannequin").shape.vertices @ (0, -1, 0.2)
    assert skin("mannequin", "HeadRight")[:, nose.argmax(), 0].min() < -0.08


@pytest.mark.parametrize(("name", "travel"), TRAVELS.items())
def test_a_dance_travels_in_its_hips_from_the_hold_to_the_hold(name, travel):
    hold, points = skin("mannequin", "Pause")[0], skin("mannequin", name)
    assert np.abs(points[0] - hold).max() < 1e-6
    assert np.abs(points[-1] - hold - (travel[0], -travel[1], 0)).max() < 1e-6


def test_the_waltz_box_has_six_steps_with_rise_and_fall():
    toes = {side: bone("mannequin", "WaltzBox", f"Toe.{side}")[:, :2, 3] for side in "LR"}
    beat = (len(toes["L"]) - 1) // 6
    places = [toes[side][(n + 1) * beat] - toes[side][0] for n, side in enumerate("LRLRLR")]
    box = [(0, -0.5), (-0.35, -0.5), (-0.35, -0.5), (-0.35, 0), (0, 0), (0, 0)]
    assert np.array(places) == pytest.approx(np.array(box), abs=0.01)
    height = bone("mannequin", "WaltzBox", "Hips")[:, 2, 3]
    assert height[beat // 2] + 0.02 < height[0] < height[5 * beat // 2] - 0.02


@pytest.mark.parametrize("kind", ["bird", "hawk", "pigeon"])
def test_wings_beat_together_in_flight_and_stay_spread_in_a_glide(kind):
    x = puppet(kind).shape.vertices[:, 0]
    left, right = (skin(kind, "Fly")[:, tip] for tip in (x.argmax(), x.argmin()))
    assert left * (-1, 1, 1) == pytest.approx(right, abs=1e-6)
    assert np.ptp(left[:, 2]) > 0.4 * np.ptp(x)
    assert np.ptp(skin(kind, "Glide")[..., 0], axis=1).min() > 0.95 * np.ptp(x)


@pytest.mark.parametrize("name", ["Idle", "Peck"])
def test_a_perched_bird_has_folded_wings_and_still_feet(name):
    rest, points = puppet("bird").shape.vertices, skin("bird", name)
    soles = rest[:, 2] < rest[:, 2].min() + 1e-9
    assert np.abs(points[:, soles] - rest[soles]).max() < 1e-6
    assert points[..., 2].min() > rest[:, 2].min() - 1e-6
    assert np.ptp(points[..., 0]) < 0.35 * np.ptp(rest[:, 0])


def test_a_pigeon_pecks_at_the_floor_bobs_its_head_and_flares_nose_up():
    beak = puppet("pigeon").shape.vertices[:, 1].argmin()
    assert abs(skin("pigeon", "Peck")[:, beak, 2].min()) < 0.015
    assert np.ptp(skin("pigeon", "Walk")[:, beak, 1]) > 0.02
    assert bone("pigeon", "Flare", "Body")[:, 2, 1].min() > 0.7


@pytest.mark.parametrize("kind", ["fish", "shark"])
@pytest.mark.parametrize("name", ["Swim", "SwimFast"])
def test_a_swimmers_wave_grows_as_it_runs_to_the_tail(kind, name):
    joints = ("Spine", "LowerSpine", "Tail", "TailFin")
    beats = np.array([np.fft.rfft(bone(kind, name, x)[:-1, 0, 3])[1] for x in joints])
    assert (np.diff(np.abs(beats)) > 0).all()
    assert (np.angle(beats[1:] / beats[:-1]) < 0).all()
