"""Spots, queues, entries and pre-roll on ordinary objects and characters."""

import bpy
import numpy as np
import pytest

from behavior_addon import scene as api
from blender.scenes import collection, cube, line, mesh, text, thing
from runs import axes, closest, degrees_between, norm, positions


def plane(name, at, half=1.0):
    corners = [(-half, -half, 0), (half, -half, 0), (half, half, 0), (-half, half, 0)]
    return mesh(name, corners, [(0, 1, 2, 3)], at)


def shown(scene, objects, frame):
    scene.frame_set(frame)
    return np.array([x.matrix_world.translation for x in objects])


def test_two_texts_share_no_spot_and_take_its_objects_facing(scene):
    scene.frame_end = 150
    seats = [thing(f"Seat{n}", (3, 2 * n, 0)) for n in range(3)]
    for seat in seats:
        seat.rotation_euler.z = np.pi / 2
    for n, spots in enumerate((collection("All", *seats), collection("Some", *seats[:2]))):
        actor = cube(f"Actor{n}", (0, 3 * n, 0), size=0.5)
        api.add(
            actor, text("claim_spot(seats)", "hold_spot()", head="slot seats: objects"), seats=spots
        )
        api.populate(actor, 2)
    motion = api.simulate()
    last = motion.positions(scene.frame_end)
    seated = np.abs(last[:, 0] - 3) < 1e-6
    assert sorted(last[seated, 1]) == pytest.approx([0, 2, 4])
    assert degrees_between(axes(motion)[-1, seated], (1, 0, 0)).max() < 0.1


@pytest.mark.parametrize(
    ("faces", "vertices", "count"), [(0, "false", 3), (1, "false", 1), (1, "true", 3)]
)
def test_a_mesh_offers_its_origin_or_its_vertices(scene, faces, vertices, count):
    marks = mesh("Marks", [(1, 0, 0), (2, 0, 0), (2, 2, 0)], [(0, 1, 2)] * faces)
    head = "slot marks: objects\nactor:\n    free = 0"
    api.add(cube(), text(f"free = free_spots(marks, vertices={vertices})", head=head), marks=marks)
    assert api.simulate().attribute("free", 2) == count


def test_birds_land_on_perches_of_their_own_and_take_off_again(scene):
    scene.frame_end = 330
    bird = api.add_character("bird").object
    perches = [thing(f"Perch{n}", (2 * n, 0, 1 + n / 4)) for n in range(4)]
    api.add(bird, "land_and_perch", perches=collection("Perches", *perches), flight=2, rest=3)
    api.populate(bird, 6)
    motion = api.simulate()
    states = np.array([motion.states(frame) for frame in motion.frames])
    sits = np.isin(states, ("Sitting", "Pecking"))
    track, tops = positions(motion), np.array([x.location for x in perches])
    offsets = track[:, :, None] - tops
    perch = norm(offsets[..., :2]).argmin(axis=2)
    assert norm(offsets[..., :2]).min(axis=2)[sits].max() < 0.01
    assert np.ptp((track[..., 2] - tops[perch, 2])[sits]) < 0.01
    assert all(len(set(x[y])) == y.sum() for x, y in zip(perch, sits, strict=True))
    assert sits.sum(axis=1).max() >= 3
    assert {"Flaring", "Pecking", "TakingOff"} <= set(states.ravel())
    assert not api.problems()


def test_a_queue_feeds_two_tills(scene):
    scene.frame_end = 480
    actor, tills = cube(at=(-6, 2, 0.25), size=0.5), [thing(f"Till{y}", (2, y, 0)) for y in (-1, 1)]
    curve, way_out = line("Line", [(-4, 0, 0), (0, 0, 0)]), plane("Exit", (6, 0, 0), 2)
    layer = {"line": curve, "tills": collection("Tills", *tills), "exit": way_out}
    api.add(actor, "queue", service=1, pace=3, **layer)
    api.populate(actor, 5)
    motion = api.simulate()
    assert max(motion.states(frame).count("AtTill") for frame in motion.frames) == 2
    assert not motion.present(480).any()
    frames = [x for x in motion.frames if motion.present(x).any()]
    assert min(closest(motion.positions(x)[motion.present(x)]) for x in frames) > 0.45


def test_a_stream_with_a_pre_roll_plays_and_bakes_in_full_flow(scene):
    scene.frame_end = 48
    actor = cube(at=(0, 9, 0.25), size=0.5)
    ends = {"entrance": plane("In", (0, 0, 0)), "exit": plane("Out", (5, 0, 0))}
    api.add(actor, "come_and_go", rate=2, pace=3, **ends)
    api.populate(actor, 12)
    assert not api.simulate().present(1).any()
    scene.behavior.pre_roll = 6
    motion = api.simulate()
    actors = [bpy.data.objects[name] for name in motion.actors]
    assert 3 <= motion.present(1).sum() < 12
    for baked in (False, True):
        if baked:
            api.bake()
        for frame in (30, 1, 48):
            here = motion.present(frame)
            assert shown(scene, actors, frame)[here] == pytest.approx(
                motion.positions(frame)[here], abs=1e-4
            )
            assert [not x.hide_render for x in actors] == here.tolist()
    assert not api.is_stale()
    scene.behavior.pre_roll = 5
    assert api.is_stale()
