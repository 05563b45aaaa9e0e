import numpy as np
import pytest

import behavior_addon as behavior
from behavior_addon.api.sources import Options, shot_of
from behavior_addon.model.expressions import Number
from runs import closest, norm, positions, velocities


def test_starlings_keep_together_in_thin_sheets_that_change_shape():
    motion = behavior.simulate("murmuration", params={"count": 1500}, frames=(1, 170))
    track = positions(motion)[48::24, :1500]
    offsets = track - track.mean(axis=1, keepdims=True)
    assert np.quantile(norm(offsets), 0.99) < 40
    assert track[..., 2].min() > 5
    for birds in offsets:
        patches = (birds[norm(birds - one).argsort()[:200]] for one in birds[:40])
        sides = np.array([np.linalg.svd(x - x.mean(axis=0), compute_uv=False) for x in patches])
        assert np.median(sides[:, 2] / sides[:, 0]) < 0.6  # a solid flock has about 0.8
    normals = np.array([np.linalg.svd(birds, full_matrices=False)[2][2] for birds in offsets])
    assert np.abs(normals @ normals.T).min() < 0.8


def test_the_plazas_people_walk_stand_and_wave_without_touching():
    motion = behavior.simulate("plaza", params={"count": 300}, frames=(1, 120))
    track = positions(motion)[::8]
    assert min(map(closest, track)) > 0.9 * 0.48
    assert np.abs(track[..., :2]).max(axis=2).min() > 8 * (300 / 5000) ** 0.5  # the pool
    assert 0.7 < np.median(norm(velocities(motion)[-1])) < 1.4
    assert set(motion.states(120)) == {"Crossing", "Standing", "Greeting"}


@pytest.mark.parametrize(("name", "axes"), [("plaza", 2), ("murmuration", 3)])
def test_a_large_set_grows_with_its_count(name, axes):
    def room_each(count):
        shot = shot_of(name, Options(params={"count": Number(count)}))
        start = shot.populations[0].position[0]
        return np.prod(start[:, :axes].std(axis=0)) / count

    assert room_each(2000) == pytest.approx(room_each(300), rel=0.1)


def test_a_terrace_with_no_length_is_refused():
    with pytest.raises(behavior.BehaviorError, match="less than 1 m apart"):
        behavior.simulate(behavior.parse("format 1\nset:\n    terrace((0, 0, 0), (0, 0, 5))\n"))
