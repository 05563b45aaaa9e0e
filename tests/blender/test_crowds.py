"""Crowds on the user's own meshes."""

import bpy
import numpy as np
import pytest

from behavior_addon.blender import scene_api as api
from blender import scenes as s
from crowds.sets import closest, crossings
from runs import norm, positions


def triangles(obj):
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = np.array([obj.matrix_world @ each.co for each in evaluated.data.vertices])
    return points[[each.vertices[:] for each in evaluated.data.loop_triangles]]


@pytest.mark.parametrize("weight", [1, 10, 100])
@pytest.mark.parametrize("gives_way", [False, True])
def test_m1_no_weight_pushes_through_thin_walls_with_unapplied_scale(scene, weight, gives_way):
    scene.frame_end = 120
    corners = [(x, y, z) for y in (-1, 1) for x, z in ((-1, 0), (1, 0), (1, 1), (-1, 1))]
    walls = s.mesh("Walls", corners, [(0, 1, 2, 3), (4, 5, 6, 7)])
    walls.scale, walls.rotation_euler = (30, 0.8, 2.5), (0, 0, 0.1)
    walker = s.cube("Walker", (0, 0, 0.2), size=0.4)
    lines = [f"seek((6, 20, 0), weight={weight})", "keep_out(Walls)", *["give_way()"] * gives_way]
    api.add(walker, s.text(*lines, head="actor:\n    planar = true\n    max_speed = 6"))
    places = positions(api.simulate())
    assert crossings(places, triangles(walls)) == 0
    assert places[-1, 0, 0] > 3


def test_d1_a_keyed_hero_crosses_twenty_who_make_way_and_return(scene):
    scene.frame_end = 400
    hero = api.add_character("mannequin").object
    s.key(hero, "location", {1: (-4, 0.1, 0), 100: (1.8, 0.1, 0), 220: (8, 2, 0)})
    keys = s.keys_of(hero)
    head = "slot hero: object\nactor:\n    planar = true\n    radius = 0.25\n    max_speed = 1.3"
    text = s.text("arrive(home)", "give_way(hero)", head=head)
    crowd = [s.cube("Extra", (0.9 * (x % 5), 0.9 * (x // 5) - 0.9, 0), 0.5) for x in range(20)]
    for extra in crowd:
        api.add(extra, text, hero=hero)
    api.bake()
    places = s.matrices([*crowd, hero])[..., :3, 3]
    assert s.keys_of(hero) == keys
    assert closest(places) > 0.48
    assert norm(places - places[0])[:, :20].max() > 0.3
    assert norm(places[-1] - places[0])[:20].max() < 0.3


def test_d3_thirty_walkers_who_do_not_collide_in_three_actions(scene):
    scene.frame_end = 240
    bpy.ops.behavior.add_character(kind="MANNEQUIN")
    bpy.ops.behavior.add(preset="mill_about")
    bpy.context.object.behavior.population.count = 30
    motion = api.simulate()
    places = positions(motion)
    assert places.shape[1] == 30
    assert norm(np.diff(places, axis=0)).sum(axis=0).min() > 1.5
    assert closest(places) > 0.4
    assert api.problems() == []


def _lawn():
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=24, y_subdivisions=24, size=12)
    lawn, walker = bpy.context.object, s.cube("Walker", (-5, 0, 0.2), size=0.4)
    api.add(walker, "walk_to_goal", goal=s.thing("Goal", (5, 0, 0)), pace=4)
    walker.behavior.ground.object = lawn
    bpy.context.scene.frame_end = 400
    return lawn


@pytest.mark.parametrize("name", ["Keep Out", "Prefer"])
def test_painted_ground_bends_the_way(scene, name):
    lawn = _lawn()
    assert np.abs(positions(api.simulate())[..., 1]).max() < 0.5
    x, y, _ = np.array([each.co for each in lawn.data.vertices]).T
    painted = np.hypot(x, y) < 2.6 if name == "Keep Out" else np.abs(np.hypot(x, y) - 4.5) < 0.8
    lawn.vertex_groups.new(name=name).add(np.flatnonzero(painted).tolist(), 1, "REPLACE")
    places = positions(api.simulate())[:, 0]
    assert norm(places[:, :2]).min() > 2.4
    assert places[-1, 0] > 3.9


def test_stairs_made_by_a_modifier_are_climbed(scene):
    scene.frame_end = 300
    step = s.cube("Step", (0, 0, 0.075))
    step.scale = (0.3, 2, 0.15)
    array = step.modifiers.new("Flight", "ARRAY")
    array.count, array.relative_offset_displace = 12, (1, 0, 1)
    floor = s.mesh("Floor", [(-9, -9, 0), (9, -9, 0), (9, 9, 0), (-9, 9, 0)], [(0, 1, 2, 3)])
    man = api.add_character("mannequin").object
    man.location = (3, 3, 0)
    goal = s.thing("Goal", (3.2, 0, 1.8))
    goal.empty_display_size = 0.2
    everything = s.collection("Set", step, floor)
    api.add(man, "walk_to_goal", goal=goal, walls=everything)
    man.behavior.ground.collection, man.behavior.ground.use_collection = everything, True
    places = positions(api.simulate())[:, 0]
    assert norm(places[-1] - (3.2, 0, 1.8)) < 0.4
    assert np.abs(np.diff(places[:, 2])).max() < 0.31
