"""The shipped presets check clean, and faults planted in copies of them are found."""

import pytest

import behavior_addon as behavior
from behavior_addon.api.sources import Options, shot_of
from behavior_addon.engine.checks.exploring import explore
from behavior_addon.engine.compiler import Program
from behavior_addon.language.files import presets
from checks.replaying import assert_replays
from runs import few


def _planted(name, old, new):
    text = next(x for x in presets() if x.name == name).path.read_text("utf-8")
    assert text.count(old) == 1
    return text.replace(old, new)


@pytest.mark.parametrize("preset", presets(), ids=lambda x: f"{x.kind}/{x.name}")
def test_a_shipped_preset_checks_clean(preset):
    report = behavior.check(preset.document(), frames=(1, 3), params=few(preset.name))
    assert report.is_clean, (report.findings, report.unexplored, report.breaches)


_STIRRING = """request addCold
        request mixed, block addHot
thread Stir for world:
    repeat 2 times:
        wait for addHot, block mixed"""
_DITHERING = """thread Pouncing for Cat:
    wait for cue cat
    request pounce, block purr
thread Purring for Cat:
    wait for cue cat
    request purr, block pounce
thread Prowling for Cat:"""
_FRAMES = {"all_together": 48, "bouncing_ball": 96}
# The preset, what is changed in it, the kind of finding, the line that it names, and its trace.
_FAULTS = {
    "a state that no transition leads to": (
        ("patrol_and_chase", "go to Homeward when", "go to Outward when"),
        ("unreachable", "state Homeward:", ""),
    ),
    "a state behind a transition that another always beats": (
        ("traffic_light", "go to Red after amber_time", "go to Green\n        go to Red after 1 s"),
        ("unreachable", "state Red:", "Green Amber"),
    ),
    "a state that a thread always blocks": (
        (
            "all_together",
            "thread Prowling",
            "thread Glum:\n    block Merry for ever\nthread Prowling",
        ),
        ("unreachable", "state Merry:", "Awake"),
    ),
    "a misspelt event": (
        ("bouncing_ball", "wait for hitGround", "wait for hitGrund"),
        ("unrequested", "wait for hitGrund", ""),
    ),
    "an event whose request is never reached": (
        ("bouncing_ball", "    request hitGround", "    break\n            request hitGround"),
        ("unrequested", "wait for hitGround", ""),
    ),
    "a request that is blocked after a while": (
        ("water_tap", "3 times:\n        request addHot", "5 times:\n        request addHot"),
        ("blocked", "request addHot", "addHot addCold addHot addCold addHot addCold addHot"),
    ),
    "two threads that block each other": (
        ("water_tap", "request addCold", _STIRRING),
        ("deadlock", "request addHot", "addHot addCold"),
    ),
    "a deadlock that a cue brings on": (
        ("all_together", "thread Prowling for Cat:", _DITHERING),
        ("deadlock", "request pounce, block purr", "cat"),
    ),
    "a relation that nothing arms": (
        ("all_together", "arm Ring, Twirl while active", "arm Ring while active"),
        ("unwakeable", "relation Twirl to Mouse, suspended:", ""),
    ),
}


@pytest.mark.parametrize(("change", "expected"), _FAULTS.values(), ids=_FAULTS)
def test_a_planted_fault_is_found_with_a_trace_that_replays(change, expected):
    text, (kind, line, steps) = _planted(*change), expected
    document = behavior.parse(text, change[0])
    findings = explore(Program(shot_of(document, Options()))).findings
    places = [(x.kind, text.splitlines()[x.origin.line - 1].strip()) for x in findings]
    assert (kind, line) in places
    finding = findings[places.index((kind, line))]
    named = (x.subject for x in finding.trace if x.kind in ("cue", "fires", "goes"))
    assert " ".join(named) == steps
    assert_replays(document, finding, frames=_FRAMES.get(change[0], 400))


def test_cars_that_ignore_the_lights_break_traffics_rule():
    reckless = _planted("traffic", '(lit == "red" or lit == "amber")', 'lit == "blue"')
    (breach,) = behavior.simulate(behavior.parse(reckless), frames=(1, 150)).breaches()
    assert breach.rule.about == "No car enters on red"
    assert breach.actor.startswith(("Car", "Van", "Ambulance"))
