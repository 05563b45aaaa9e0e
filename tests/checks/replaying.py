"""Play a finding's trace in the engine itself, which knows nothing of the search."""

from dataclasses import replace

import behavior_addon as behavior
from behavior_addon.api.sources import Options, shot_of
from behavior_addon.engine.activity import activity_of
from behavior_addon.engine.compiler import Program
from behavior_addon.engine.timeline import Timeline

_BETWEEN_CUES = 24  # frames
_SHOWN_AS_EVENTS = ("cue", "fires", "goes", "wakes")


def assert_replays(document, finding, frames=120):
    """With the trace's cues, some actor takes its steps in order, and then shows the fault."""
    cues = [step.subject for step in finding.trace if step.kind == "cue"]
    shot = shot_of(document, Options((1, frames)))
    shot = replace(shot, cues=tuple(((at + 1) * _BETWEEN_CUES, x) for at, x in enumerate(cues)))
    timeline = Timeline(Program(shot))
    motion = behavior.Simulation(timeline)
    fired = motion.events()
    wanted = [step.subject for step in finding.trace if step.kind in _SHOWN_AS_EVENTS]
    for row, actor in enumerate(motion.actors):
        own = (x for x in fired if x.actor in ("", actor))
        taken = [next((x for x in own if x.event == name), None) for name in wanted]
        if None in taken:
            continue
        statuses = [
            activity_of(timeline.program, timeline.poses(frame), row).statuses.get(finding.origin)
            for frame in motion.frames
        ]
        if finding.kind in ("unreachable", "unwakeable"):
            assert "active" not in statuses
            if actor == motion.actors[-1] or wanted:
                return
        elif set(statuses[frames * 3 // 4 :]) in ({"blocked"}, {"waiting"}):
            assert not taken or taken[-1].frame < frames * 3 // 4
            return
    raise AssertionError(f"No actor takes {wanted} to: {finding.message}")
