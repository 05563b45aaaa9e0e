import json

import numpy as np
import pytest
from PIL import Image

from cli.test_commands import SMALL, behavior


@pytest.fixture
def dots(tmp_path):
    path = tmp_path / "dots.behavior"
    path.write_text(SMALL.replace(", spacing 1", ""))
    return path


def test_a_bake_as_instances_says_its_size_and_stays_instances_in_a_blend(dots, tmp_path):
    first, second, third = (tmp_path / f"{name}.blend" for name in "abc")
    done = behavior("bake", dots, "--as", "instances", "--out", first, "--json")
    assert "This bake takes 3 instances" in done.stderr
    assert json.loads(done.stdout)["instances"] == 3
    for out, words, instances in ((second, (), 3), (third, ("--as", "keys"), 0)):
        result = json.loads(behavior("bake", first, "--out", out, "--json", *words).stdout)
        assert (result["actors"], result["instances"]) == (3, instances)
    done = behavior("export", first, "--out", out := tmp_path / "dots.gltf")
    assert "3 were exported as objects" in done.stderr
    assert len(json.loads(out.read_text())["animations"][0]["channels"]) >= 3


def test_keys_that_would_be_too_heavy_get_a_suggestion_before_any_work(dots, tmp_path):
    words = "--set", "count=50000", "--frames", "1..1000"
    done = behavior("bake", dots, "--out", tmp_path / "dots.blend", *words)
    assert done.returncode == 1
    assert "300,000,000 keys" in done.stderr
    assert "With --as instances it would take 50,000 instances, about 2.2 GB" in done.stderr


def test_a_render_of_a_large_population_picks_instances_and_says_so(dots, tmp_path):
    out = tmp_path / "dots.png"
    done = behavior("render", dots, "--set", "count=1500", "--frames", "2", "--out", out)
    assert "a population is instances" in done.stderr
    red, green, _ = np.array(Image.open(out).convert("RGB"), int).T
    assert (red - green > 80).sum() > 2000
