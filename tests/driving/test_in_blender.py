"""The user's own cars, curves and lights, live and baked."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from behavior_addon import scene as api
from behavior_addon.stage import shapes
from blender import scenes as s
from blender.conftest import scene  # noqa: F401
from driving.road_measures import Tracks, on_map

pytestmark = pytest.mark.usefixtures("scene")
HUBS = [(x, y, 0.35) for y in (-1.6, 1.0) for x in (0.8, -0.8)]  # the front ones first


def own_car(style):
    """A car that faces -Y, and its wheels. Its rear axle is 1 m behind its origin."""
    body, disc, wheels = s.cube("Body", size=1), shapes.cylinder(), []
    if style == "scaled body":
        body.scale = (1.6, 4.2, 0.6)
        body.location.z = 0.7
    else:
        body.data.transform(Matrix.Translation((0, 0, 0.7)) @ Matrix.Diagonal((1.6, 4.2, 0.6, 1)))
    holder = body
    if style == "applied":
        holder = s.thing("Wheels")
        holder.parent = body
    for hub in HUBS:
        tyre = disc.vertices * (0.7, 0.7, 0.2)
        if style == "applied":
            wheel = s.mesh("Tyre", (tyre[:, [2, 0, 1]] + hub).tolist(), disc.triangles.tolist())
            wheel.rotation_mode = "QUATERNION"
        else:
            wheel = s.mesh("Cylinder", tyre.tolist(), disc.triangles.tolist(), hub)
            wheel.rotation_euler.y = np.pi / 2
        wheel.parent, wheel.matrix_parent_inverse = holder, body.matrix_basis.inverted()
        wheels.append(wheel)
    bpy.context.view_layer.update()
    return body, wheels


def assert_rolls(wheels, frames):
    """Each hub travels along its wheel's plane, and the tread under it stands nearly still."""
    found = s.matrices(wheels, frames)
    for wheel, track in zip(wheels, found.swapaxes(0, 1), strict=True):
        corners = np.array(wheel.bound_box)
        hub = track[:, :3, :3] @ corners.mean(axis=0) + track[:, :3, 3]
        turn, thin = s.turns(track), np.ptp(corners, axis=0).argmin()
        step, axle = np.diff(hub, axis=0), (turn[1:, :, thin] + turn[:-1, :, thin]) / 2
        travel = np.linalg.norm(step, axis=1)
        assert travel.sum() > 5
        assert np.ptp(hub[:, 2]) < 1e-3
        assert np.abs((step * axle).sum(axis=1)).sum() < 0.02 * travel.sum()
        change = turn[1:] @ turn[:-1].swapaxes(1, 2)
        tread = step + hub[0, 2] * (change[:, 2] - change[:, :, 2]) / 2
        assert np.linalg.norm(tread, axis=1).sum() < 0.15 * travel.sum()


def corner():
    """One object with two splines, which meet."""
    road = s.line("Road", [(0, 5, 0), (0, -16, 0)])
    spline = road.data.splines.new("BEZIER")
    spline.bezier_points.add(1)
    for point, x in zip(spline.bezier_points, (0, 26), strict=True):
        point.co, point.handle_left, point.handle_right = ((x + d, -16, 0) for d in (0, -5, 5))
    return road


@pytest.mark.parametrize("style", ["plain", "scaled body", "applied"])
def test_a_users_car_drives_on_their_curve_with_its_wheels_rolling_and_steering(style):
    bpy.context.scene.frame_end, frames = 150, range(1, 151)
    body, wheels = own_car(style)
    rest = [s.transform(wheel) for wheel in wheels]
    s.select(body)
    bpy.ops.behavior.add(preset="drive")
    layer = api.layers(body)[0]
    layer["lanes"], layer["cruise"] = corner(), 6
    live = s.matrices([body, *wheels], frames)
    api.bake()
    baked = s.matrices([body, *wheels], frames)
    assert baked == pytest.approx(live, abs=1e-3)
    assert_rolls(wheels, frames)
    place, heading = on_map(baked[:, :1, :3, 3]), -on_map(s.turns(baked)[:, :1, :, 1])
    assert (place[-1, 0].imag, heading[-1, 0]) == pytest.approx((-16, 1), abs=0.3)
    tracks = Tracks(place, heading, np.ones(1), np.ones(1), 24)
    assert tracks.most_slip(1.0) < 0.002 < 0.3 < tracks.most_slip(0)
    api.clear()
    layer.remove()
    assert [s.transform(wheel) for wheel in wheels] == rest


def test_a_users_light_holds_their_car_until_green_and_the_car_stops_at_the_lanes_end():
    bpy.context.scene.frame_end = 220
    car, post = s.cube("Car"), s.thing("Post", (-1, -5, 0))
    lamps = [s.cube(f"Lamp_{name}", size=0.2) for name in ("Red", "Yellow", "Green")]
    for lamp in lamps:
        lamp.parent = post
    api.add(post, "traffic_light", starts_green=False, green_time=4, amber_time=1, red_time=3)
    api.add(car, "drive", lanes=s.line("Lane", [(0, 1, 0), (0, -10, 0)]), lights=post)
    api.bake()
    found = s.matrices([car, *lamps], [95, 120, 205, 220])
    assert (np.abs(found[:3, 1:, 0, 0]) > 0.5).tolist() == np.eye(3, dtype=bool)[[0, 2, 1]].tolist()
    assert -4.5 < found[0, 0, 1, 3] < -3.5
    assert -9.5 < found[-1, 0, 1, 3] < -8.5


def test_objects_of_different_sizes_share_one_road_and_pass_each_other():
    bpy.context.scene.frame_end = 120
    road = s.line("Road", [(0, 40, 0), (0, -40, 0)])
    small, big = s.cube("Small", (0, 10, 0), size=1.5), s.cube("Big", (0, -14, 0), size=2)
    big.rotation_euler.z = np.pi
    for each in (small, big):
        api.add(each, "drive", roads=road)
    end = s.matrices([small, big], [120])[0, :, :2, 3]
    assert end[:, 0] == pytest.approx([-1.5, 1.5], abs=0.05)
    assert end[0, 1] < end[1, 1]


def test_the_generated_cars_and_lights_play_without_the_add_on(tmp_path):
    api.add_scene("platoon")
    bpy.context.scene.frame_end = 48
    objects = bpy.context.scene.objects
    api.bake()
    assert_rolls([x for x in objects if x.name.startswith("Crosser Wheel")], range(1, 49))
    assert len(objects["Crosser"].children) == 4
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    script = (
        "bpy.ops.wm.open_mainfile(filepath=os.path.abspath('shot.blend'))\nbpy.context.scene.frame_set(30)\n"
        "result = sorted(x.name.split()[-1] for x in bpy.data.objects"
        " if x.name.startswith('Light.') and x.parent and x.scale.x)"
    )
    assert s.in_new_process(script, tmp_path, with_add_on=False) == ["Green"] * 2 + ["Red"] * 2


def test_a_population_along_a_road_starts_apart_and_all_of_it_drives_off():
    bpy.context.scene.frame_end = 200
    bpy.ops.curve.primitive_bezier_circle_add(radius=30)
    road, car = bpy.context.object, s.cube("Car", size=2)
    api.add(car, "drive", roads=road)
    api.populate(car, 10, along=road)
    run = api.simulate()
    first, last = run.positions(1), run.positions(200)
    assert np.sort(np.linalg.norm(first[:, None] - first, axis=2))[:, 1].min() >= 2
    assert np.linalg.norm(last - first, axis=1).min() > 10


def test_two_cars_that_start_in_each_other_move_off_one_after_the_other():
    bpy.context.scene.frame_end = 200
    lane = s.line("Lane", [(0, 50, 0), (0, -200, 0)])
    for y in (0, -0.5):
        api.add(s.cube("Car", (0, y, 0), size=2), "drive", lanes=lane)
    behind, ahead = api.simulate().positions(200)[:, 1]
    assert ahead + 2 < behind < -10


def test_a_mesh_given_as_a_road_is_refused_by_the_slots_name():
    api.add(s.cube("Car"), "drive", roads=s.cube("Tarmac"))
    (problem,) = api.problems()
    assert "'roads'" in str(problem)
    assert "Pick a curve" in str(problem)
