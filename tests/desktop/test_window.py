"""The add-on in a real window. The steps and most assertions are in `inside/`."""

import re
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.desktop

_MAIN_JOB = "foxes_chase_a_ball"
_FILES = sorted((Path(__file__).parent / "inside").glob("*scenarios.py"))
_SOURCE = "".join(path.read_text("utf-8") for path in _FILES)
_SCENARIOS = [x for x in re.findall(r"^def ([a-z]\w+)", _SOURCE, re.MULTILINE) if x != _MAIN_JOB]


@pytest.mark.parametrize("scenario", _SCENARIOS)
def test_in_a_window(desktop, scenario):
    desktop.run(scenario)


def _distances(first, second):
    return np.linalg.norm(first[:, :, None] - second[:, None], axis=-1)


def test_a_baked_herd_of_foxes_chases_round_obstacles_without_the_addon(desktop, fox):
    if not fox.is_file():
        pytest.skip("Set BEHAVIOR_TEST_DATA to a folder that holds characters/fox/Fox.glb.")
    desktop.run(_MAIN_JOB)
    desktop.run_without_addon(desktop.out / "foxes.blend", "without_addon.py")
    found = np.load(desktop.out / "foxes.npz")
    # (frames, objects, 2), in fox lengths. A pillar's radius is 1.
    foxes, pillars, ball = (
        found[name][..., :2, 3] / found["length"] for name in ("foxes", "pillars", "ball")
    )
    assert foxes.shape == (250, 50, 2)
    assert _distances(foxes, pillars).min() > 1
    assert (_distances(foxes, foxes) + np.eye(50)).min() > 0.4
    assert np.median(_distances(foxes, ball)[-1]) < 8 < np.linalg.norm(foxes[-1], axis=-1).min()

    axes = found["foxes"][..., :3, :3]
    axes = axes / np.linalg.norm(axes, axis=-2, keepdims=True)
    assert axes[..., 2, 2].min() > 0.99
    steps = np.diff(foxes, axis=0)
    strides = np.linalg.norm(steps, axis=-1)
    ahead = (steps * -axes[1:, :, :2, 1]).sum(axis=-1)
    running = strides > 0.05
    assert (ahead[running] > 0.9 * strides[running]).mean() > 0.95

    red, _, blue, alpha = found["pixels"].T
    assert ((alpha > 0.5) & (red > 2 * blue)).sum() > 500
