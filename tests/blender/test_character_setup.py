"""Set Up Character, its corrections, and clips that are added later."""

import math

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose

from behavior_addon import BehaviorError
from behavior_addon import scene as api
from behavior_addon.blender import versions
from behavior_addon.blender.characters.importing import import_character
from blender import casts as c
from blender import rig_files as r
from blender import scenes as s

pytestmark = pytest.mark.usefixtures("scene")
LEGS = {(f"Thigh.{x}", f"Shin.{x}", f"Foot.{x}") for x in "LR"}
FRAMES = range(1, 49)


def legs_of(character):
    return {(leg.upper, leg.lower, leg.foot) for leg in character.settings.legs}


def roles_of(character):
    return {clip.name: clip.role for clip in character.settings.clips if clip.role != "NONE"}


def findings(character):
    own = character.settings
    speeds = {clip.name: round(clip.speed, 3) for clip in own.clips}
    return character.object, legs_of(character), own.head, round(own.height, 3), speeds


def rig_of(character):
    return next(x for x in (character.object, *character.object.children_recursive) if x.pose)


def assert_walks(character, feet=c.FEET):
    bpy.context.scene.frame_end = FRAMES[-1]
    c.walking(character.object)
    api.bake()
    c.assert_steps(c.bones(rig_of(character), feet))


def toy():
    """Parented boxes: a body on two stiff legs, which swing in a clip called Walk."""
    top, body = s.thing("Toy"), s.cube("Trunk", (0, 0, 1.3), 0.6)
    body.parent, s.cube("Nose", (0, -0.3, 0), 0.1).parent = top, body
    for name, side in (("LegL", 1), ("LegR", -1)):
        leg = s.cube(name, (0.2 * side, 0, -0.3))
        for vertex in leg.data.vertices:
            vertex.co = (vertex.co.x / 5, vertex.co.y / 5, vertex.co.z - 0.5)
        leg.parent = body
        swing = {x: (0.4 * side * math.sin(x * math.pi / 12), 0, 0) for x in range(25)}
        s.key(leg, "rotation_euler", swing)
        s.push_down(leg)
        track = leg.animation_data.nla_tracks[0]
        track.name, track.mute = "Walk", True


def jelly():
    """One mesh, whose only clip works a shape key."""
    obj = s.cube("Jelly")
    obj.shape_key_add(name="Basis")
    pulse = obj.shape_key_add(name="Pulse")
    for point in pulse.data:
        point.co.x *= 2
    for frame, pulse.value in ((0, 0), (6, 1), (12, 0)):
        pulse.keyframe_insert("value", frame=frame)
    obj.data.shape_keys.animation_data.action.name = "Swim"
    return obj


def test_any_part_of_a_character_stands_for_it():
    rig = c.mannequin("Idle", "Walk", "Run", "Wave")
    hat = s.cube("Hat", size=0.1)
    hat.parent, hat.parent_type, hat.parent_bone = rig, "BONE", "Head"
    start, actions = c.belongings(rig), c.library()
    first, *others = (findings(api.set_up_character(x)) for x in (hat, *rig.children, rig))
    assert first[:3] == (rig, LEGS, "Head")
    assert others == [first] * 3
    assert roles_of(api.character(hat)) == {"Idle": "IDLE", "Walk": "WALK", "Run": "RUN"}
    assert (c.belongings(rig), c.library()) == (start, actions)


@pytest.mark.parametrize("suffix", [".fbx", ".glb", ".blend"])
def test_a_character_is_the_same_after_a_trip_through_a_file(tmp_path, suffix):
    *_, height, speeds = findings(api.set_up_character(rig := c.mannequin()))
    rig.property_unset("behavior")
    options = {"bake_anim_use_nla_strips": True} if suffix == ".fbx" else {}
    for track in rig.animation_data.nla_tracks if options else ():
        track.mute = False
    path = r.write(tmp_path / f"ann{suffix}", **options)
    r.start_again().render.fps = 30
    character = api.add_character(path)
    by_role = {clip.role: clip for clip in character.settings.clips}
    assert (legs_of(character), by_role.keys()) == (LEGS, {"IDLE", "WALK"})
    assert character.settings.height == pytest.approx(height, rel=0.01)
    assert by_role["WALK"].speed == pytest.approx(speeds["Walk"], rel=0.03)
    assert_walks(character)


@pytest.mark.parametrize(
    ("name", "legs"),
    [("fox/Fox.glb", 4), ("robot_expressive/RobotExpressive.glb", 2), ("cmu/02_01.bvh", 2)],
)
def test_outside_characters_are_found_alike_from_any_part_and_through_fbx(tmp_path, name, legs):
    imported = import_character(r.real(name), bpy.context.scene.collection)
    rig = next(x for x in imported.objects if x.pose)
    parts = [rig, *[x for x in imported.objects if x.modifiers][-1:]]
    first, *others = (findings(api.set_up_character(x)) for x in parts)
    assert others == [first] * len(others)
    walk = next(x for x in api.character(rig).settings.clips if x.role == "WALK")
    speed, source = walk.speed, next(x for x in walk.sources if "shapes" not in x.name)
    versions.assign(rig, source.action, source.slot)
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = (round(x) for x in source.action.frame_range)
    path = r.write(tmp_path / "Walking.fbx")
    r.start_again()
    again = api.add_character(path)
    assert len(first[1]) == len(legs_of(again)) == legs
    assert again.settings.height == pytest.approx(first[3], rel=0.05)
    (clip,) = again.settings.clips
    assert (clip.role, clip.speed) == ("WALK", pytest.approx(speed, rel=0.1))


@pytest.mark.parametrize("part", ["Toy", "Trunk", "LegR", "Nose"])
def test_parented_objects_are_a_character(scene, part):
    toy()
    top = scene.objects["Toy" if part == "Toy" else "Trunk"]
    start, scene.frame_end = c.belongings(top), 48
    character = api.set_up_character(scene.objects[part])
    assert (character.object, roles_of(character)) == (top, {"Walk": "WALK"})
    assert character.settings.height == pytest.approx(1.6, abs=0.06)
    live = c.points(c.skins(c.walking(top)))
    api.bake()
    assert_allclose(c.points(c.skins(top)), live, atol=1e-4)
    swings = [s.go_to(x) or scene.objects["LegL"].rotation_euler.x for x in FRAMES]
    assert -0.41 < min(swings) < -0.2 < 0.2 < max(swings) < 0.41
    api.clear()
    assert c.belongings(top) == start


def test_shape_keys_alone_are_a_character(scene):
    scene.frame_end = 48
    character = api.set_up_character(obj := jelly())
    assert roles_of(character) == {"Swim": "SWIM"}
    actors = api.populate(c.walking(obj), 2)
    live = c.points(actors)
    api.bake()
    assert_allclose(c.points(actors), live, atol=1e-4)
    widths = np.ptp(live.reshape(48, 2, -1, 3)[24:, :, :, 1], axis=2)
    assert np.ptp(widths, axis=0).min() > 0.5
    assert np.abs(widths[:, 0] - widths[:, 1]).max() > 0.2


@pytest.mark.parametrize("turn", [90, -90])
def test_a_scaled_and_turned_armature_without_a_root_sways_on_feet_that_stay(scene, turn):
    """Case C3."""
    c.in_other_units(rig := c.mannequin(), turn=math.radians(turn))
    idle = c.action_of(rig, "Idle")
    r.play(rig, idle)
    names = ("Hips", "Head", *c.FEET)
    own = c.bones(rig, names, range(round(idle.frame_range[1])))
    rig.animation_data.action = None
    character = api.set_up_character(rig)
    assert character.settings.height == pytest.approx(1.75, abs=0.05)
    scene.frame_end = len(own)
    api.add(rig, s.text("brake()"))
    api.bake()
    baked = c.bones(rig, names)
    assert np.ptp(own[:, 0, 0]) > 0.01
    assert_allclose(np.ptp(baked[:, :2], axis=0), np.ptp(own[:, :2], axis=0), atol=0.003)
    assert np.ptp(baked[:, 2:], axis=0).max() < 0.001
    assert_allclose(baked.mean(axis=0), own.mean(axis=0), atol=0.005)
    assert_allclose(rig.scale, 0.01, rtol=1e-5)
    api.layers(rig)[0].remove()
    assert_walks(character)


@pytest.mark.parametrize(
    ("prefix", "given"),
    [("mixamorig:", "action"), ("mixamorig7:", "action"), ("", "action"), ("mixamorig7:", ".fbx")],
)
def test_rigs_whose_bones_have_other_prefixes_share_a_clip(tmp_path, prefix, given):
    """Case C4."""
    donor = c.mannequin("Walk", name="Donor")
    r.play(donor, clip := c.action_of(donor, "Walk"))
    for bone in donor.data.bones:
        bone.name = f"mixamorig:{bone.name}"
    if given != "action":
        bpy.context.scene.frame_start, bpy.context.scene.frame_end = map(round, clip.frame_range)
        clip = r.write(tmp_path / f"Walking{given}")
        r.start_again()
    rig = c.mannequin("Idle")
    r.play(rig, c.action_of(rig, "Idle"))
    for bone in rig.data.bones:
        bone.name = prefix + bone.name
    character = api.set_up_character(rig)
    (name,) = character.add_clips(clip)
    assert roles_of(character) == {"Idle": "IDLE", name: "WALK"}
    assert not api.problems()
    assert_walks(character, [prefix + x for x in c.FEET])


@pytest.mark.parametrize("given", ["action", ".fbx", ".bvh"])
def test_a_clip_for_another_skeleton_is_refused_by_the_missing_bone(tmp_path, given):
    clip = r.dance(r.humanoid())
    if given != "action":
        clip = r.write(tmp_path / f"dance{given}")
    character = api.set_up_character(c.mannequin())
    before = findings(character), r.inventory()
    with pytest.raises(BehaviorError, match=r"another skeleton: 'Ann' has no bone '(Left|Right)"):
        character.add_clips(clip)
    assert (findings(character), r.inventory()) == before


def test_a_dance_from_a_file_plays_on_the_walker(scene):
    character = api.add_character(r.real("cmu/02_01.bvh"))
    rig, roles = character.object, roles_of(character)
    assert character.add_clips(r.real("cmu/05_06.bvh")) == ["05_06"]
    assert roles_of(character) == roles == {"02_01": "WALK"}
    clip, scene.frame_end = character.settings.clips["05_06"], 96
    first, pairs = round(clip.frame_start), ("LeftHand", "RightHand", "Head", "Hips")
    walk = rig.animation_data.action
    r.play(rig, clip.sources[0].action)
    own = c.bones(rig, pairs, range(first, first + 96))
    r.play(rig, walk)
    api.add(rig, s.text('play_clip("05_06", blend=0)'))
    api.bake()
    baked = c.bones(rig, pairs)
    spans = [np.linalg.norm(x[:, :2] - x[:, 2:], axis=2) for x in (baked[1:], own[1:])]
    height = character.settings.height
    assert np.ptp(spans[1], axis=0).max() > 0.1 * height
    assert_allclose(*spans, atol=0.02 * height)


def test_a_rig_without_clips_says_so_and_moves_in_its_pose():
    rig = r.humanoid()
    rig.pose.bones["LeftArm"].rotation_quaternion = (0.8, 0.6, 0, 0)
    reach = np.linalg.norm(np.diff(c.bones(rig, ["LeftHand", "Hips"], [1]), axis=1))
    c.walking(rig)
    (message,) = c.messages()
    assert "no clips" in message
    api.bake()
    baked = c.bones(rig, ["LeftHand", "Hips"])
    assert baked[-1, 1, 0] > 0.3
    assert_allclose(np.linalg.norm(np.diff(baked, axis=1), axis=2), reach, atol=0.02)


def test_the_first_walk_that_is_added_brings_the_gait(tmp_path):
    donor = c.mannequin("Walk")
    path = r.write(tmp_path / "walk.glb")
    bpy.data.actions.remove(c.action_of(donor, "Walk"))
    donor.animation_data_clear()
    character = api.set_up_character(donor)
    assert not character.settings.clips
    assert character.add_clips(path) == list(roles_of(character))
    assert_walks(character)


def test_a_clip_keeps_its_speed_if_it_is_added_at_another_frame_rate(tmp_path):
    speed = api.set_up_character(c.mannequin("Run")).settings.clips["Run"].speed
    path = r.write(tmp_path / "run.glb")
    scene = r.start_again()
    character = api.set_up_character(c.mannequin())
    scene.render.fps = 60
    (name,) = character.add_clips(path)
    assert character.settings.clips[name].speed == pytest.approx(speed, rel=0.05)


def test_a_skin_that_does_not_hang_from_its_rig_is_named_or_on_import_parented(tmp_path):
    rig = c.mannequin()
    (skin,) = rig.children
    skin.parent = None
    path = r.write(tmp_path / "ann.blend")
    assert c.walking(skin) == rig
    (message,) = c.messages()
    assert "'Ann Body' does not hang from it" in message
    r.start_again()
    rig = c.walking(api.add_character(path).object)
    assert not api.problems()
    assert [x.name for x in rig.children] == ["Ann Body"]


def test_a_walk_that_moves_the_armature_object_has_root_motion():
    r.play(rig := c.mannequin(), walk := c.action_of(rig, "Walk"))
    speed, last = api.set_up_character(rig).settings.clips["Walk"].speed, walk.frame_range[1]
    s.key(rig, "location", {0: (0, 0, 0), last: (0, -speed * last / 24, 0)})
    clip = (character := api.set_up_character(rig)).settings.clips["Walk"]
    assert (clip.root_motion, clip.speed) == (True, pytest.approx(speed, rel=0.02))
    assert_walks(character)


def test_a_walker_without_feet_says_so_and_still_plays_its_walk(scene):
    character = api.set_up_character(rig := c.mannequin())
    character.settings.legs.clear()
    scene.frame_end = 48
    c.walking(rig)
    (message,) = c.messages()
    assert "No feet" in message
    api.bake()
    c.assert_steps(c.bones(rig, c.FEET), within=0.5)


def test_something_that_is_no_character_is_refused_and_left_alone():
    cube = s.cube()
    with pytest.raises(BehaviorError, match="no armature, and no keyed parts or shape keys"):
        api.set_up_character(cube)
    assert api.character(cube) is None


def swap_gaits(own):
    own.clips["Walk"].role, own.clips["Run"].role = "NONE", "WALK"


@pytest.mark.parametrize(
    "correct",
    [
        swap_gaits,
        lambda own: setattr(own.clips["Walk"], "speed", 0.8),
        lambda own: setattr(own.clips["Walk"], "frame_end", 12),
        lambda own: setattr(own.clips["Walk"].contacts[0], "frames", "2-5"),
        lambda own: setattr(own, "head", "Neck"),
        lambda own: setattr(own, "floor", -0.1),
        lambda own: setattr(own.legs[0], "lower", ""),
        lambda own: setattr(own.id_data.behavior, "forward", "X"),
    ],
    ids=["role", "speed", "end", "contacts", "head", "floor", "knee", "forward"],
)
def test_a_correction_shows_at_once_and_setting_up_again_undoes_it(scene, correct):
    scene.frame_end = 36
    rig = c.mannequin("Idle", "Walk", "Run", "Wave")
    c.walking(rig, "look_at((0, 5, 3))", 'play_clip("Wave", part="arms", speed=3)')
    ground = s.mesh("Ground", [(-9, -9, 0), (9, -9, 0), (0, 19, 0)], [(0, 1, 2)])
    rig.behavior.ground.object = ground
    before = c.points(c.skins(rig), frames := (12, 24, 30, 36))
    correct(api.character(rig).settings)
    assert np.abs(c.points(c.skins(rig), frames) - before).max() > 0.005
    assert not [x for x in api.problems() if x.severity == "error"]
    api.set_up_character(rig)
    assert_allclose(c.points(c.skins(rig), frames), before, atol=1e-4)


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda own: setattr(own, "head", "Haed"), "no bone or moving part 'Haed'"),
        (lambda own: setattr(own.clips["Walk"].contacts[0], "frames", "a"), "'a' is no contact"),
        (lambda own: setattr(own.id_data.behavior, "forward", "Z"), "points up or down"),
        (lambda own: setattr(own.clips["Walk"], "role", "NONE"), "No clip is a gait"),
        (lambda own: bpy.data.actions.remove(own.clips["Idle"].sources[0].action), "is gone"),
        (lambda own: setattr(own.id_data.data.bones["Foot.L"], "name", "Paw"), "'Foot.L'"),
        (lambda own: setattr(own.id_data.data, "pose_position", "REST"), "in Rest Position"),
        (lambda own: setattr(own.id_data.children[0], "name", "Skin"), "'Ann Body' is gone or"),
    ],
    ids=["head", "contacts", "forward", "role", "action", "bone", "rest", "mesh"],
)
def test_a_setting_that_cannot_hold_gives_one_message(spoil, said):
    c.with_a_face(rig := c.mannequin())
    c.walking(rig)
    s.go_to(5)
    spoil(api.character(rig).settings)
    (message,) = c.messages()
    assert said in message


@pytest.mark.parametrize(
    "change",
    [
        lambda own: setattr(own.clips["Walk"], "frame_start", 500),
        lambda own: setattr(own.clips["Walk"], "frame_end", -5),
        lambda own: setattr(own.clips["Walk"], "speed", 0),
        lambda own: setattr(own.clips["Walk"], "root_motion", True),
        lambda own: setattr(own.clips["Walk"].contacts[0], "frames", ""),
        lambda own: setattr(own.clips["Walk"].contacts[0], "frames", "0-999"),
        lambda own: setattr(own.clips["Idle"], "name", "Walk"),
        lambda own: setattr(own.clips["Idle"], "name", ""),
        lambda own: setattr(own.clips["Idle"], "role", "FLY"),
        lambda own: setattr(own.clips["Idle"], "role", "RUN"),
        lambda own: setattr(own.legs[0], "lower", "Thigh.L"),
        lambda own: setattr(own.legs[0], "foot", "Hips"),
        lambda own: setattr(own.legs[0], "upper", ""),
        lambda own: setattr(own.legs.add(), "upper", "Neck"),
        lambda own: own.legs.remove(0),
        lambda own: setattr(own, "head", "Hips"),
        lambda own: setattr(own, "head", ""),
    ],
)
def test_odd_corrections_still_give_a_pose(scene, change):
    scene.frame_end = 12
    rig = c.walking(c.mannequin(), "look_at((0, 5, 3))")
    change((character := api.character(rig)).settings)
    for _ in range(2):
        api.bake()
        assert np.ptp(c.points(c.skins(rig), [2, 12]), axis=1).max() < 3
        character.measure()


def test_the_operators_do_what_the_api_does(scene, tmp_path):
    r.play(donor := c.mannequin("Wave"), c.action_of(donor, "Wave"))
    path = r.write(tmp_path / "Greeting.fbx")
    r.start_again()
    rig = c.mannequin()
    s.select(rig.children[0])
    bpy.ops.behavior.set_up_character()
    own = api.character(rig).settings
    assert bpy.context.object == rig
    bpy.ops.behavior.add_clips(filepath=str(path))
    assert own.clips[own.active_clip].name == "Greeting"
    bpy.ops.behavior.remove_clip()
    assert own.clips.keys() == ["Idle", "Walk"]
    bpy.ops.behavior.add_clip(action="Greeting")
    assert own.clips.keys() == ["Idle", "Walk", "Greeting"]
    walk, own.active_clip = own.clips["Walk"], 1
    speed, contacts, walk.speed = walk.speed, [x.frames for x in walk.contacts], 9
    bpy.ops.behavior.measure_clip()
    assert walk.speed == pytest.approx(speed)
    last = own.legs[1].upper, own.legs[1].lower, own.legs[1].foot
    bpy.ops.behavior.remove_leg(index=1)
    assert [x.frames for x in walk.contacts] == contacts[:1]
    bpy.ops.behavior.add_leg()
    own.legs[1].upper, own.legs[1].lower, own.legs[1].foot = last
    bpy.ops.behavior.measure_character()
    assert [x.frames for x in walk.contacts] == contacts
