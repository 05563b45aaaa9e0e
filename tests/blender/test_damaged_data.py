"""JSON that another tool cut short or edited gives one message, and never a traceback."""

import bpy
import pytest

import behavior_addon as behavior
from behavior_addon import BehaviorError
from behavior_addon import scene as api
from behavior_addon.blender.session import end_sessions
from blender import scenes as s

DOTS = "format 1\nactor Dot\npopulate 2 Dot\nbehavior Roaming:\n    wander()\n"
SPARKS = "format 1\nactor Gun\nactor Spark\nthread Firing for Gun:\n    create Spark\n"


@pytest.fixture(autouse=True)
def _short_shot(scene):
    scene.frame_end = 3


def bird(_):
    actor = s.flock(2)[0]
    s.go_to(1)
    return actor.behavior, api.simulate


def baked(field):
    actor = s.flock(2)[0]
    api.bake()
    if field == "own_blending":
        return actor.behavior.bake, api.clear
    api.settings(bpy.context.scene).show = "LIVE"
    return actor.behavior.bake, lambda: setattr(actor.users_scene[0].behavior, "show", "BAKED")


def population(_):
    actor = s.flock(2)[0]
    api.populate(actor, 2, inside=s.cube("Box", size=9))
    return actor.behavior.population, lambda: api.regenerate(actor)


def layer(_):
    added = api.add_scene(behavior.parse(DOTS))
    return added.settings, added.rebuild_set


def dot(_):
    api.add_scene(behavior.parse(DOTS))
    return bpy.data.objects["Dot.001"].behavior, api.simulate


def spark(_):
    api.add(s.cube(), behavior.parse(SPARKS))
    api.simulate()
    return next(x.behavior for x in bpy.data.objects if x.behavior.created), api.simulate


def character(_):
    api.add(fish := api.add_character("fish").object, "wander")
    return fish.behavior.character, api.simulate


def note(_):
    api.add_note(behavior.notes.hold(actors=s.flock(2)[:1]))
    return api.notes()[0].settings, api.simulate


def hand_over(_):
    return api.hand_over(s.flock(2)[:1]).settings.keys_given[0], api.simulate


def take(field):
    s.flock(2)
    api.bake()
    api.keep_take("First")
    api.clear()
    kept = bpy.context.scene.behavior.takes[0]
    return kept.parts[0] if field == "fields" else kept, lambda: api.switch_take("First")


FIELDS = {
    bird: ("home", "shown"),
    baked: ("paths", "still", "own_blending"),
    population: ("unscattered",),
    layer: ("defaults", "markers"),
    dot: ("generated",),
    spark: ("generated", "when_present"),
    character: ("body",),
    note: ("actors",),
    hand_over: ("name",),
    take: ("settings", "fields"),
}


@pytest.mark.parametrize(
    ("build", "field"),
    [pytest.param(x, y, id=f"{x.__name__} {y}") for x, fields in FIELDS.items() for y in fields],
)
def test_damaged_json_gives_one_message(build, field, capfd):
    holder, use = build(field)
    whole = getattr(holder, field) or "{}"
    for damaged in (whole[:-1], "[7]"):
        setattr(holder, field, damaged)
        end_sessions()  # as in a file that has just been opened
        try:
            use()
            said = [x.message for x in api.problems()]
        except BehaviorError as error:
            said = [error.problem.message]
        assert ["is damaged" in each for each in said] == [True]
    s.go_to(2)
    assert "Traceback" not in "".join(capfd.readouterr())


def test_a_damaged_take_leaves_the_present_bake_alone(scene):
    kept, switch = take("settings")
    api.bake()
    before, kept.settings = s.keys_of(*scene.objects), "{"
    with pytest.raises(BehaviorError, match=r"Take 'First': .* is damaged. Remove this take"):
        switch()
    assert s.keys_of(*scene.objects) == before


def test_setting_up_again_mends_a_damaged_character():
    own, simulate = character("body")
    own.body = own.body[:-1]
    api.set_up_character(own.id_data)
    simulate()


def test_damaged_poses_of_instances_give_one_message():
    api.add_scene(behavior.parse(DOTS), form="instances")
    next(x for x in bpy.data.collections if "behavior_layout" in x)["behavior_layout"] = "{"
    end_sessions()
    assert ["is damaged" in x.message for x in api.problems()] == [True]


def test_a_tree_means_the_same_without_the_record_of_how_it_was_written():
    tree = api.add(s.cube(), "wander").to_nodes()
    before = api.simulate().positions(3)
    for each in (tree, *tree.nodes):
        each.written = "{"
    tree.name = "Damaged"
    assert api.problems() == []
    assert (api.simulate().positions(3) == before).all()
    assert "wander(" in api.nodes.to_text(tree).as_string()
