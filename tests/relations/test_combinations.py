"""Features of relations used together."""

import bpy
import numpy as np
import pytest

from behavior_addon import scene as api
from blender import scenes as s
from blender.conftest import scene  # noqa: F401
from relations.standing import last, letters, values, walker
from runs import norm, positions

in_blender = pytest.mark.usefixtures("scene")


def among_others(text, *places, seconds=0.2):
    others = [f"populate 1 Other at ({x}, 0, 0), named At{x}" for x in places]
    return walker("\n".join(["actor Other", *others, text]), seconds)


def resting(name, at=(0, 0, 0), size=1.0):
    api.add(actor := s.cube(name, at, size), s.text("settle()"))
    return actor


def test_a_cue_cannot_trigger_a_relation_again_until_it_has_rested():
    cues = "".join(f'    cue("bang", {x} s)\n' for x in (0.1, 0.3, 0.5, 0.7))
    found = walker(f"relation R from cue bang, for 0.2 s, again after 0.4 s:\nset:\n{cues}", 1.1)
    assert letters(found, "R") == "paappppaap"


@pytest.mark.parametrize("condition", ["sight.distance <= 50 m", "50 m >= sight.distance"])
def test_an_inclusive_bound_on_distance_sets_the_range_of_sight(condition):
    found = among_others(f"relation R from Other to Walker:\n    when {condition}", 30)
    assert letters(found, "R") == "a"


@pytest.mark.parametrize("places", [(60,), (60, 70)])
def test_a_limit_in_the_response_binds_the_finalization(places):
    text = (
        "relation R from Other to Walker:\n    limit(max_speed=2 * max_speed)\n"
        "    finally:\n        seek(source)"
    )
    track = positions(among_others(text, *places, seconds=5))[:, 0]
    assert norm(track[-1] - track[-2]) * 10 == pytest.approx(4, abs=0.01)


def test_a_reduction_reads_a_let_of_its_block():
    text = """
world:
    spread = 0
relation R from Other:
    finally:
        let middle = mean_of(source.position)
        seen = max_of(length(source.position - middle))
    finally for world:
        let least = min_of(source.position.x)
        world.spread = max_of(source.position.x - least)
actor:
    seen = 0
behavior Telling for Walker:
    a = world.spread
"""
    found = among_others(text, 2, 4, 12, seconds=0.3)
    assert last(found, "seen") == [6, 4, 5, 1]
    assert values(found, "a")[-1] == 10


@in_blender
@pytest.mark.parametrize("other_acts", [True, False])
def test_an_actor_that_everyone_fears_still_fears_another_that_everyone_does(other_acts):
    one, other = resting("One"), (resting if other_acts else s.cube)("Other", (2, 0, 0))
    for each in (one, other):
        api.add_relation([], "fears", each)
    assert s.path_of(one)[-1, 0] < -1
    assert (s.path_of(other)[-1, 0] > 3) == other_acts


@in_blender
def test_a_custom_property_does_not_replace_a_built_in_attribute():
    actor, marked, plain = s.cube(), s.cube("Marked"), s.cube("Plain")
    marked["velocity"], marked["radius"] = 2.0, 7.0
    text = (
        "\nslot rocks: objects\nactor:\n    seen = 0\nrelation R from rocks:\n"
        "    finally:\n        seen = sum_of(source.radius + source.velocity.x)"
    )
    api.add(actor, s.notes(text), rocks=s.collection("Rocks", marked, plain))
    assert api.simulate().attribute("seen", 2)[0] == pytest.approx(1)


@in_blender
def test_a_source_that_keys_hide_until_after_the_shot_is_gone():
    actor, ghost = s.cube(), s.cube("Ghost", (2, 0, 0))
    s.key(ghost, "hide_render", {1: True, 500: False})
    api.add_relation([actor], "fears", ghost)
    assert not s.path_of(actor).any()


@in_blender
def test_the_sources_as_a_group_leave_out_those_that_keys_hide():
    actor, rock, ghost = s.cube(), s.cube("Rock"), s.cube("Ghost")
    s.key(ghost, "hide_render", {1: False, 10: True})
    text = (
        "\nslot rocks: objects\nactor:\n    seen = 0\n"
        "relation R from rocks:\n    seen = count(source)"
    )
    api.add(actor, s.notes(text), rocks=s.collection("Rocks", rock, ghost))
    assert [api.simulate().attribute("seen", x)[0] for x in (5, 15)] == [2, 1]


@in_blender
def test_the_nearest_source_is_the_nearest_that_keys_do_not_hide():
    actor, near, far = s.cube(), s.cube("Near", (2, 0, 0)), s.cube("Far", (5, 0, 0))
    s.key(near, "hide_render", {1: False, 10: True})
    s.key(far, "hide_render", {1: False, 20: True})
    text = (
        "\nslot food: objects\nactor:\n    seen = 0\n"
        "relation R from nearest(food):\n    seen = source.position.x"
    )
    api.add(actor, s.notes(text), food=s.collection("Food", near, far))
    assert [api.simulate().attribute("seen", x)[0] for x in (5, 15)] == [2, 5]
    assert api.simulate().status("R", 23) == ("terminated",)


@in_blender
@pytest.mark.parametrize("size", [1, 4])
def test_seeks_stops_beside_a_source_that_is_an_actor(size):
    bpy.context.scene.frame_end = 120
    actor, source = s.cube(), resting("Source", (7, 0, 0), size)
    api.add_relation([actor], "seeks", source)
    gaps = np.abs(s.path_of(actor) - (7, 0, 0)).max(axis=1) - (size + 1) / 2
    assert gaps.min() > 0
    assert gaps[-1] < 0.5
