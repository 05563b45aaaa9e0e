import numpy as np
import pytest

from behavior_addon.api.sources import Options, shot_of
from runs import document, fault, norm

KEYED = """
actor A
populate 1 A
behavior Chase for A:
    seek(Ball)
set:
    timing(seconds=6)
    Ball = sphere()
    key(Ball, 1 s, (0, 0, 0))
    key(Ball, 3 s, (2, 0, 0))
    key(Ball, 5 s, (8, 3, 0))
    ease(Ball)
"""


def test_an_eased_piece_meets_its_keys_with_no_jolt():
    track = shot_of(document(KEYED), Options()).props[0].matrices[:, :3, 3]
    keys = [(0, 0, 0), (0, 0, 0), (2, 0, 0), (8, 3, 0), (8, 3, 0)]
    assert track[[0, 24, 72, 120, -1]] == pytest.approx(np.array(keys))
    assert norm(np.diff(track, 2, axis=0)).max() * 24 < 0.5  # metres a second, in a frame
    assert np.diff(track, axis=0).min() >= 0


def test_a_piece_without_keys_cannot_be_eased():
    assert "needs two keys" in fault("actor A\nset:\n    Ball = sphere()\n    ease(Ball)").message
