import json
import os
from pathlib import Path

import pytest

import behavior_addon as behavior
from machines.scxml import Converted

ROOT = Path(__file__).resolve().parents[2]
FOLDER = Path(os.environ.get("BEHAVIOR_TEST_DATA") or ROOT.parent / "shared" / "data") / "scxml"
CASES = [x for x in sorted(FOLDER.rglob("*.scxml")) if x.with_suffix(".json").exists()]
ABSENT = pytest.param(None, marks=pytest.mark.skip(reason=f"No statechart cases in {FOLDER}"))


def configurations(path, events):
    chart = Converted(path, events)
    motion = behavior.simulate(behavior.parse(chart.text), frames=(1, len(events) + 2))
    return [
        {chart.ids[x] for x in motion.states(frame)[0].split("+")} for frame in motion.frames[1:]
    ]


@pytest.mark.parametrize("path", CASES or [ABSENT], ids=lambda x: x and f"{x.parent.name}/{x.stem}")
def test_scxml_case(path):
    case = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
    expected = [case["initialConfiguration"], *(x["nextConfiguration"] for x in case["events"])]
    events = [step["event"]["name"] for step in case["events"]]
    assert configurations(path, events) == [set(each) for each in expected]


def test_scxml_queues_raised_events_matches_prefixes_and_ends_regions(tmp_path):
    path = tmp_path / "own.scxml"
    path.write_text("""
        <scxml xmlns="http://www.w3.org/2005/07/scxml">
          <state id="a">
            <onexit><raise event="first"/></onexit>
            <transition event="go" target="b"><raise event="second"/></transition>
          </state>
          <state id="b"><transition target="c"/><transition event="*" target="wrong"/></state>
          <state id="c">
            <transition event="second" target="wrong"/><transition event="first" target="d"/>
          </state>
          <state id="d"><transition event="second" target="p"/></state>
          <parallel id="p">
            <transition event="done.state.p" target="end"/>
            <state id="l">
              <initial><transition target="l1"/></initial>
              <final id="l2"/><state id="l1"><transition event="x" target="l2"/></state>
            </state>
            <state id="r">
              <state id="r1"><transition event="x" cond="In('l2')" target="r2"/></state>
              <final id="r2"/>
            </state>
          </parallel>
          <state id="wrong"/><state id="end"/>
        </scxml>""")
    expected = [{"a"}, {"a"}, {"l1", "r1"}, {"l2", "r1"}, {"end"}]
    assert configurations(path, ["gone", "go.now", "x", "x"]) == expected
