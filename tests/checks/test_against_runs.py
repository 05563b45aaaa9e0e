"""On random programs, no run of the engine does what the search says can never happen."""

import os

import behavior_addon as behavior
from behavior_addon.api.sources import Options, shot_of
from behavior_addon.engine.checks.exploring import explore
from behavior_addon.engine.compiler import Program
from runs import document
from threads.random_programs import FPS, TICKS, program

_SEEDS = range(300 if os.environ.get("BEHAVIOR_LONG_TESTS") else 30)


def _with_witnesses(text, lines):
    """After each of these lines, a thread notes that it has got past."""
    result = []
    for number, line in enumerate(text.splitlines(), start=2):
        result.append(line)
        if number in lines:
            indent = line[: len(line) - len(line.lstrip())]
            result.append(f"{indent}raise got_past_{number}")
    return "\n".join(result)


def test_no_thread_gets_past_a_sync_that_is_said_never_to_end():
    claims, claimed = ("in vain", "never fires while it waits"), 0
    for seed in _SEEDS:
        text = program(seed)
        findings = explore(Program(shot_of(document(text), Options())), budget=300).findings
        lines = {x.origin.line for x in findings if any(claim in x.message for claim in claims)}
        witnessed = document(_with_witnesses(text, lines))
        fired = behavior.simulate(witnessed, frames=(1, TICKS), fps=FPS).events()
        assert [x.event for x in fired if x.event.startswith("got_past")] == [], seed
        claimed += len(lines)
    assert claimed
