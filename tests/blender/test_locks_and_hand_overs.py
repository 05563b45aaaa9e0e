import bpy
import numpy as np
import pytest

from behavior_addon import BehaviorError
from behavior_addon import scene as api
from behavior_addon.blender.notes.api import add_lock
from behavior_addon.blender.session import prepared
from behavior_addon.engine.notes import storage
from blender import scenes as s

pytestmark = pytest.mark.usefixtures("scene")


def test_a_stored_lock_gives_the_same_curves_with_a_new_seed_after_reopening(scene, tmp_path):
    birds = s.flock(5)
    api.bake()
    names, locked, free = [x.name for x in birds], s.keys_of(*birds[:2]), s.keys_of(*birds[2:])
    add_lock(scene, prepared(scene).timeline.recording(np.arange(2)), "Leaders")
    assert api.is_stale()
    s.reopen(tmp_path / "locked.blend").behavior.seed = 2
    api.bake()
    birds = [bpy.data.objects[name] for name in names]
    assert s.keys_of(*birds[:2]) == locked
    assert s.keys_of(*birds[2:]) != free
    assert api.problems() == []


def test_an_edit_does_not_read_a_recording_again(scene, monkeypatch):
    s.flock(3)
    add_lock(scene, prepared(scene).timeline.recording(np.arange(1)), "Leader")
    before = prepared(scene).reading.shot.notes[0].recording
    monkeypatch.delattr(storage, "unpacked")
    scene.behavior.seed = 2
    assert prepared(scene).reading.shot.notes[0].recording is before


def walkers(scene):
    scene.frame_end = 40
    api.add_scene("counterflow", params={"count": 6})
    return prepared(scene).reading.objects


def test_locked_walkers_keep_their_bones_curves_with_another_seed(scene):
    people = walkers(scene)
    api.bake()
    locked, free = s.keys_of(*people[:2]), s.keys_of(*people[2:])
    s.select(*people[:2])
    bpy.ops.behavior.add_note(kind="LOCK")
    scene.behavior.seed = 5
    api.bake()
    assert any("bones" in path for _, path, _ in locked)
    assert s.keys_of(*people[:2]) == locked
    assert s.keys_of(*people[2:]) != free


def test_a_lock_outlasts_another_behavior_and_removing_it_frees_its_recording(scene):
    birds = s.flock(4)
    api.bake()
    locked, meshes, note = s.keys_of(birds[1]), len(bpy.data.meshes), api.lock([birds[1]])
    api.layers(birds[0])[0].remove()
    api.add(birds[0], "wander")
    api.bake()
    assert s.keys_of(birds[1]) == locked
    note.remove()
    api.bake()
    assert s.keys_of(birds[1]) != locked
    assert len(bpy.data.meshes) == meshes


def test_what_cannot_be_locked_is_refused(scene):
    birds = s.flock(3)
    with pytest.raises(BehaviorError, match="No actor is chosen"):
        api.lock([])
    api.bake()
    scene.behavior.seed = 2
    with pytest.raises(BehaviorError, match="The bake is stale"):
        api.lock(birds)
    assert api.notes() == []


def test_a_damaged_recording_gives_one_warning(scene):
    api.lock(s.flock(2), name="Both").settings.recording = None
    assert [str(x) for x in api.problems()] == [
        "Note 'Both': Its recorded motion is damaged. Remove it."
    ]


@pytest.mark.parametrize("baked", [False, True])
def test_a_handed_over_walker_has_keys_that_bakes_leave_and_others_follow(scene, baked, tmp_path):
    hero, *others = walkers(scene)
    path = s.path_of(hero)
    if baked:
        api.bake()
    api.hand_over([hero])
    assert scene.behavior.show == ("BAKED" if baked else "LIVE")
    assert any("bones" in x.data_path for x in s.curves(hero))
    np.testing.assert_allclose(s.path_of(hero), path, atol=1e-5)
    for curve in (x for x in s.curves(hero) if (x.data_path, x.array_index) == ("location", 1)):
        for point in curve.keyframe_points:
            point.co.y += 0.5
    edited, name = s.keys_of(hero), hero.name
    np.testing.assert_allclose(s.simulated([hero])[0][:, 0], np.add(path, (0, 0.5, 0)), atol=1e-5)
    assert api.bake() == len(others)
    hero = s.reopen(tmp_path / "handed.blend").objects[name]
    api.clear()
    assert s.keys_of(hero) == edited
    np.testing.assert_allclose(s.path_of(hero), np.add(path, (0, 0.5, 0)), atol=1e-5)
    api.notes()[0].mute()
    assert np.array_equal(s.path_of(hero), path)
    api.bake()
    api.notes()[0].mute(False)
    assert s.keys_of(hero) == edited


def test_the_others_react_to_edited_keys_even_of_a_locked_actor(scene):
    hero = s.cube("Hero")
    s.mover(hero)
    shadow = s.shadower(hero)
    api.lock([hero])
    api.hand_over([hero])
    hero.location = 0, 7, 0
    hero.keyframe_insert("location", frame=10)
    assert s.path_of(shadow, [11])[0] == pytest.approx((0, 7, 0))


def test_a_hand_over_keeps_the_users_action_and_removing_it_gives_that_back(scene):
    hero = s.cube("Hero")
    theirs = s.key(hero, "scale", {1: (1, 1, 1), 24: (2, 2, 2)})
    before = s.keys_of(hero)
    s.mover(hero)
    note = api.hand_over([hero], tolerance=0.01)
    handed = hero.animation_data.action
    assert handed != theirs
    assert before.items() < s.keys_of(hero).items()
    assert len(s.keys_of(hero)["Hero", "location", 0]) < 8
    with pytest.raises(BehaviorError, match="It is handed over"):
        api.hand_over([hero])
    note.remove()
    assert (hero.animation_data.action, s.keys_of(hero)) == (theirs, before)
    assert handed.use_fake_user


def test_copies_of_a_handed_over_original_do_not_get_its_keys(scene):
    rig = api.add_character("mannequin").object
    api.add(rig, "wander")
    api.hand_over([rig])
    assert s.keys_of(rig)
    assert s.keys_of(*api.populate(rig, 3)[1:]) == {}


def test_an_instance_is_promoted_to_be_handed_over(scene):
    api.populate(s.flock(1)[0], 6, form="instances")
    run = api.simulate()
    last = run.positions(24)[run.actors.index("Bird.004")]
    api.hand_over(["Bird.004"])
    assert s.path_of(scene.objects["Bird.004"], [24])[0] == pytest.approx(last, abs=1e-5)
    assert api.bake() == 5


def edited_hand_over(actor):
    api.hand_over([actor])
    actor.location = 0, 7, 0
    actor.keyframe_insert("location", frame=10)
    return actor.name, s.keys_of(actor), s.path_of(actor)


def lower_and_raise(bird, tmp_path):
    name = bird.name
    api.populate(bird, 3)
    api.populate(s.reopen(tmp_path / "fewer.blend").objects[name], 5)


def regenerate(bird, _):
    s.select(bird)
    bpy.ops.behavior.regenerate()


def make_instances(bird, _):
    api.populate(bird, 5, form="instances")


@pytest.mark.parametrize("change", [lower_and_raise, regenerate, make_instances])
def test_an_animators_keys_outlive_changes_to_the_population(change, tmp_path):
    birds = s.flock(5)
    name, keys, path = edited_hand_over(birds[4])
    change(birds[0], tmp_path)
    assert api.problems() == []
    assert s.keys_of(bpy.data.objects[name]) == keys
    np.testing.assert_allclose(s.path_of(bpy.data.objects[name]), path, atol=1e-5)
    assert api.bake() == 4


def test_a_texts_walker_gets_its_keys_back_with_the_count(scene):
    last = walkers(scene)[-1]
    name, keys, path = edited_hand_over(last)
    for count in (2, 6):
        api.layers(scene)[0]["count"] = count
        api.simulate()
        assert (name in scene.objects) == (count == 6)
    assert s.keys_of(scene.objects[name]) == keys
    np.testing.assert_allclose(s.path_of(scene.objects[name]), path, atol=1e-5)


def test_one_that_returns_as_an_instance_gets_its_keys_once_it_is_promoted():
    birds = s.flock(5)
    name, keys, _ = edited_hand_over(birds[4])
    api.populate(birds[0], 3, form="instances")
    api.populate(birds[0], 5, form="instances")
    (warning,) = api.problems()
    assert "is an instance now" in warning.message
    bird = api.promote(name)
    assert (api.problems(), s.keys_of(bird)) == ([], keys)


def test_the_keys_of_an_actor_that_is_gone_stay_when_its_note_is_removed():
    birds = s.flock(5)
    edited_hand_over(birds[4])
    action = birds[4].animation_data.action
    api.populate(birds[0], 3)
    api.notes()[0].remove()
    assert action.use_fake_user
