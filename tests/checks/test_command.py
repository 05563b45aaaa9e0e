"""`behavior check`, and broken rules in the other commands."""

import json

import pytest

from behavior_addon.cli.main import main

_JAM = """thread Left:
    wait for cue go
    request left, block right
thread Right:
    wait for cue go
    request right, block left
"""
_SPEEDING = """actor Car
populate 1 Car
behavior Driving:
    position.x += 0.1
never position.x > 0.95 m for Car, "Stay near"
set:
    timing(seconds=1)
"""


@pytest.fixture
def command(tmp_path, capsys):
    def run(name, text, *options):
        (path := tmp_path / "shot.behavior").write_text(f"format 1\n{text}")
        return main([name, str(path), *options]), *capsys.readouterr()

    return run


def test_a_finding_is_a_warning_with_its_trace(command):
    status, out, err = command("check", _JAM)
    assert status == 0
    assert "no errors" in out
    assert "1 finding in the logic" in out
    assert "line 4: These threads can come to a deadlock" in err
    assert err.startswith("warning: ")
    assert err.endswith("\n  1. the cue 'go' fires\n")


def test_a_misspelt_event_is_told_of_once(command):
    status, _, err = command("check", "thread A:\n    request hop\nthread B:\n    wait for hopp")
    assert (status, err.count("Did you mean 'hop'?")) == (0, 1)


@pytest.mark.parametrize("options", [(), ("--budget", "1")])
def test_strict_fails_on_what_is_found_or_unexplored(command, options):
    assert command("check", _JAM, *options)[0] == 0
    status, _, err = command("check", _JAM, "--strict", *options)
    assert status == 1
    assert err.startswith("error: ")


def test_a_spent_budget_is_in_the_summary_and_the_json(command):
    assert "went unexplored" in command("check", _JAM, "--budget", "1")[1]
    assert json.loads(command("check", _JAM, "--budget", "1", "--json")[1])["complete"] is False


def test_json_has_findings_and_their_traces(command):
    result = json.loads(command("check", _JAM, "--json")[1])
    (finding,) = result["findings"]
    assert (result["ok"], result["complete"]) == (True, True)
    assert (finding["kind"], finding["line"]) == ("deadlock", 4)
    assert [(x["kind"], x["subject"]) for x in finding["trace"]] == [("cue", "go")]


def test_a_broken_rule_fails_check_with_the_frame_and_the_actor(command):
    status, out, err = command("check", _SPEEDING, "--json")
    result = json.loads(out)
    (breach,) = result["breaches"]
    assert (status, result["ok"], breach["frame"], breach["line"]) == (1, False, 11, 6)
    assert err.startswith("error: ")
    assert f"line 6: On frame 11, '{breach['actor']}' breaks the rule \"Stay near\"" in err
    assert breach["actor"].startswith("Car")


def test_check_watches_only_as_far_as_the_frames_go(command):
    status, out, _ = command("check", _SPEEDING, "--frames", "1..10")
    assert status == 0
    assert "0 of 1 rule broken by frame 10" in out


def test_simulate_warns_of_a_broken_rule(command):
    status, _, err = command("simulate", _SPEEDING)
    assert (status, err.count("On frame 11")) == (0, 1)


def test_bake_warns_of_a_broken_rule_and_its_file_fails_check(command, tmp_path, capsys):
    status, _, err = command("bake", _SPEEDING, "--out", str(out := tmp_path / "baked.blend"))
    assert (status, err.count("On frame 11")) == (0, 1)
    assert main(["check", str(out)]) == 1
    assert capsys.readouterr().err.count("On frame 11") == 1
