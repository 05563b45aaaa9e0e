"""Machines on the user's own objects: the sidebar, the starter, and the two presets."""

from itertools import groupby

import bpy
import numpy as np
import pytest

from behavior_addon import scene as api
from behavior_addon.blender.session import end_sessions, session_of
from blender import scenes as s
from runs import axes, norm, positions, velocities

pytestmark = pytest.mark.usefixtures("scene")


def shown_state(obj):
    return session_of(bpy.context.scene).states_of(obj, bpy.context.scene.frame_current)


def starter():
    s.select(actor := s.cube())
    bpy.ops.behavior.new(kind="MACHINE")
    return actor


def visitor(at, first, last):
    """An empty that is far away, except between two frames."""
    obj, away = s.thing("Visitor"), (0, 500, 0)
    s.key(obj, "location", {first - 1: away, first: at, last: at, last + 1: away})
    return obj


def states(motion):
    return np.array([motion.states(frame)[0] for frame in motion.frames])


def story(motion):
    return [name for name, _ in groupby(states(motion).tolist()) if name]


def test_a_cue_button_changes_a_machines_state(scene):
    actor, scene.frame_end = starter(), 120
    s.go_to(20)
    assert shown_state(actor) == "Roaming"
    bpy.ops.behavior.cue(name="home")
    assert norm(s.path_of(actor, [20])[0]) > 0.8
    assert norm(s.path_of(actor, [120])[0]) < 0.1
    assert shown_state(actor) == "Home"


def test_the_sidebar_names_the_states_of_the_selected_copy_in_every_region(scene):
    text = s.notes("""
        machine Both, parallel:
            state Legs:
                state Waiting:
                    go to Going when serial == 1
                state Going
            state Eyes
    """)
    api.add(actor := s.cube(), text)
    shown = []
    for each in api.populate(actor, 2):
        s.select(each)
        s.go_to(5)
        shown.append(shown_state(each))
    assert shown == ["Waiting+Eyes", "Going+Eyes"]


def test_the_sidebar_lists_a_machine_and_mutes_it(scene):
    actor = starter()
    assert norm(s.path_of(actor, [20])[0]) > 0.8
    api.layers(actor)[0].settings.threads["Day"].mute = True
    assert norm(s.path_of(actor, [21])[0]) == 0
    assert session_of(scene).states_of(actor, 21) == ""


@pytest.mark.parametrize(
    ("preset", "slot"), [("patrol_and_chase", "intruder"), ("graze_and_flee", "threat")]
)
def test_a_machine_from_the_menu_plays_scrubs_and_bakes_alike(scene, preset, slot):
    s.select(actor := s.cube())
    bpy.ops.behavior.add(preset=preset)
    scene.frame_end, other = 90, visitor((3, -1, 0), 10, 25)
    api.layers(actor)[0][slot] = other
    assert api.problems() == []
    assert len(story(api.simulate())) >= 4
    played = s.matrices([actor])
    end_sessions()
    np.testing.assert_array_equal(s.matrices([actor], [80, 3, 30]), played[[79, 2, 29]])
    bpy.ops.behavior.bake()
    bpy.ops.behavior.remove()
    np.testing.assert_allclose(s.matrices([actor]), played, atol=1e-5)


@pytest.mark.parametrize("size", [0.1, 3])
def test_a_guard_with_empty_slots_walks_a_square_that_fits_its_size(scene, size):
    scene.frame_end = 180
    api.add(s.cube(size=size), "patrol_and_chase", pace=4 * size)
    motion = api.simulate()
    assert story(motion)[:5] == ["Outward", "Across", "Back", "Homeward", "Outward"]
    assert np.ptp(positions(motion)[:, 0, :2], axis=0) / size == pytest.approx(6, abs=0.7)


def test_a_guard_chases_looks_about_and_resumes_the_side_that_it_was_on(scene):
    scene.frame_end, spot = 330, (3, -10, 0)
    api.add(s.cube(), "patrol_and_chase", intruder=visitor(spot, 130, 180))
    motion = api.simulate()
    assert story(motion)[:6] == ["Outward", "Across", "Chasing", "Looking", "Returning", "Across"]
    track, speed, state = positions(motion)[:, 0], norm(velocities(motion))[:, 0], states(motion)
    assert speed[:129].max() < 1.41 < 2.2 < speed[state == "Chasing"].max()
    assert 0.5 < norm(track[178] - spot) < 2
    assert np.ptp(np.unwrap(np.arctan2(*axes(motion)[state == "Looking", 0, :2].T))) > 0.5
    assert norm(track[state == "Returning"][-1] - track[129]) < 1.1


def test_a_guard_with_a_route_keeps_to_it(scene):
    scene.frame_end, angles = 120, np.linspace(0, 2 * np.pi, 32, endpoint=False)
    route = s.line("Route", [(4 * np.cos(a), 4 * np.sin(a), 0) for a in angles])
    route.data.splines[0].use_cyclic_u = True
    api.add(s.cube(at=(4, 0, 0)), "patrol_and_chase", route=route)
    track = positions(api.simulate())[:, 0]
    assert norm(track) == pytest.approx(4, abs=0.7)
    assert track[-1, 1] > 3


def test_a_grazer_with_empty_slots_ambles_and_stands_by_turns(scene):
    scene.frame_end = 200
    api.add(s.cube(), "graze_and_flee")
    motion = api.simulate()
    speed = norm(velocities(motion))[:, 0]
    assert story(motion)[:3] == ["Ambling", "Grazing", "Ambling"]
    assert speed.max() == pytest.approx(0.7, abs=0.05)
    assert speed[states(motion) == "Grazing"].min() < 0.02


@pytest.mark.parametrize(("frame", "doing"), [(10, "Ambling"), (90, "Grazing")])
def test_a_grazer_bolts_watches_and_goes_back_to_what_it_was_doing(scene, frame, doing):
    scene.frame_end, spot = frame + 130, np.array([2, -1, 0])
    api.add(s.cube(), "graze_and_flee", threat=visitor(spot, frame, 400), grazing=9)
    motion = api.simulate()
    told, watching = story(motion), np.flatnonzero(states(motion) == "Watching")[-1]
    assert told[told.index("Fleeing") - 1 :][:4] == [doing, "Fleeing", "Watching", doing]
    assert norm(velocities(motion)).max() > 4.5
    back = spot - positions(motion)[watching, 0]
    assert norm(back) > 9
    assert axes(motion)[watching, 0] @ back > 0.9 * norm(back)
