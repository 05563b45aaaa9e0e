import numpy as np
import pytest

import behavior_addon as behavior
from behavior_addon.api.sources import Options, shot_of
from behavior_addon.engine.props import PropShape
from behavior_addon.language.files import presets
from behavior_addon.model.expressions import Number
from behavior_addon.model.statements import Do, lines_of
from behavior_addon.space.surfaces import Mesh
from runs import closest, few, norm, positions, run, velocities


@pytest.mark.parametrize("preset", presets(), ids=lambda each: f"{each.kind}/{each.name}")
def test_a_preset_moves_as_it_comes_and_survives_printing(preset):
    document = preset.document()
    assert document.about
    assert behavior.parse(behavior.to_text(document)) == document
    last = 47 if preset.name == "walk" else 23  # it idles first
    motion = behavior.simulate(document, frames=(0, last), params=few(preset.name))
    assert not motion.warnings
    moved = norm(motion.positions(last) - motion.positions(0)) > 0.1
    is_fixture = preset.name == "traffic_light" or preset.kind == "relations"  # no source yet
    assert moved.mean() > 0.5 or (moved.any() and document.threads) or is_fixture


@pytest.mark.parametrize(
    ("name", "kind", "obstacles", "bounds"),
    [("flock", "Bird", "Towers", "Sky"), ("school", "Fish", "Reef", "Water")],
)
def test_a_flock_keeps_together_apart_in_bounds_and_out_of_obstacles(name, kind, obstacles, bounds):
    motion, shot = behavior.simulate(name), shot_of(name, Options())
    chosen = np.array(motion.classes) == kind
    track, velocity = positions(motion)[::4, chosen], velocities(motion)[::4, chosen]
    size, points = shot.populations[0].size.mean(), track.reshape(-1, 3)

    gaps = norm(track[:, :, None] - track[:, None]) + np.eye(chosen.sum()) * 1e9
    assert 0.7 * size < np.median(gaps.min(axis=2)) < 2 * size
    course = velocity / norm(velocity)[..., None]
    neighbours = np.take_along_axis(course, gaps.argmin(axis=2)[..., None], axis=1)
    assert (course * neighbours).sum(axis=2).mean() > 0.85

    region = PropShape(shot.props[shot.names[bounds].props[0]]).region(0)
    assert norm(region.inward(points, np.zeros(len(points)))).max() < 3 * size
    corners = [PropShape(shot.props[at]).corners(0) for at in shot.names[obstacles].props]
    assert (
        not Mesh(np.concatenate(corners))
        .nearest(points, np.full(len(points), 0.2 * size))
        .found.any()
    )
    assert norm(track - positions(motion)[::4, ~chosen]).min() < 3 * size


@pytest.mark.parametrize("name", ["flock", "school", "scared_flock", "fireflies"])
def test_a_scenes_set_grows_with_its_count(name):
    def room_each(count):
        start = behavior.simulate(name, params={"count": count}).positions(1)[:count]
        return np.prod(np.ptp(start, axis=0)) / count

    assert room_each(2000) == pytest.approx(room_each(200), rel=0.1)


def test_the_steering_scene_shows_and_labels_every_behavior_of_the_slides():
    document = behavior.load("steering")
    lines = [line for item in document.items for line in lines_of(getattr(item, "body", ()))]
    words = [line.call.name for line in lines if isinstance(line, Do)]
    assert set(words) >= {
        *("seek", "flee", "arrive", "pursue", "evade", "offset_pursue", "interpose", "hide"),
        *("forward", "wander", "avoid", "avoid_collisions", "follow_path", "follow_wall"),
        *("contain", "separate", "align", "cohere", "shadow", "follow_leader"),
    }
    assert words.count("label") == 20


@pytest.mark.parametrize(
    ("place", "holds"),
    [
        (
            "inside Ball",
            lambda at: norm(at - (0, 0, 9)).max() < 5 and norm(at - (0, 0, 9)).min() < 3,
        ),
        ("on Ball", lambda at: np.abs(norm(at - (0, 0, 9)) - 5).max() < 0.3),
        ("along Road", lambda at: not at[:, 1:].any() and np.ptp(at[:, 0]) > 80),
    ],
)
def test_a_population_is_scattered_in_its_place_with_its_spacing(place, holds):
    start = run(f"""
        actor A
        populate 40 A {place}, spacing 1.2
        set:
            Ball = sphere(at=(0, 0, 9), size=10)
            Road = curve((0, 0, 0), (100, 0, 0))
    """).positions(1)
    assert holds(start)
    assert closest(start) >= 1.2


@pytest.mark.parametrize("name", ["flock", "school", "scared_flock"])
def test_a_flock_is_rigged_until_it_is_too_large(name):
    def rigged(count):
        shot = shot_of(name, Options(params={"count": Number(count)}))
        return {each.casting is not None for each in shot.populations}

    assert (rigged(500), rigged(501)) == ({True}, {False})


def test_a_named_clip_on_an_actor_with_none_gets_a_warning():
    (warning,) = behavior.simulate(
        behavior.parse('format 1\nbehavior A:\n    play_clip("Bow")\n')
    ).warnings
    assert "Set Up Character" in warning.message
