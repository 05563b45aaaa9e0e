"""Memory over a long playback."""

import numpy as np

from behavior_addon import scene as api
from behavior_addon.blender.session import session_of
from blender import scenes as s
from blender.memory import held_by

MB = 2**20


def _play(scene, frames):  # every frame between two of them is simulated and cached too
    """Gives by how much the session's memory grew at most."""
    scene.frame_set(1)
    start, most = held_by(session_of(scene)), 0
    for frame in frames:
        scene.frame_set(frame)
        if frame % (scene.frame_end // 10) == 0:
            most = max(most, held_by(session_of(scene)) - start)
    return most


def test_ten_thousand_frames_stay_within_the_cache_and_replay_the_same(scene):
    scene.frame_end, scene.behavior.cache_size = 10_000, 1
    api.add(actor := s.cube(), s.text("move((time(), 0, 1))"))
    early = s.path_of(actor, [100, 400])
    # The floor only shows that the cache is measured. Frames share what does not change.
    assert MB / 5 < _play(scene, range(20, 10_001, 20)) < MB
    assert actor.location.z > 400
    np.testing.assert_array_equal(s.path_of(actor, [100, 400]), early)


def test_frames_full_of_events_count_for_what_they_hold(scene):
    scene.frame_end, scene.behavior.cache_size = 250, 1
    text = """
        thread Chatter for world:
            repeat 500 times:
                repeat 50 times:
                    request word
                wait for tick

        behavior Going:
            move((1, 0, 0))
    """
    api.add(s.cube(), s.notes(text))
    assert MB / 4 < _play(scene, range(5, 251, 5)) < MB
    assert len(api.simulate().events(frame=100)) == 50
