import json
from html.parser import HTMLParser
from urllib.parse import unquote

import pytest

import behavior_addon
from behavior_addon.cli import take_page, values
from behavior_addon.cli.variations import Record, variations
from cli.test_commands import SMALL, baked, behavior
from cli.test_rendering import pixels

QUICK = ("--size", 64, "--frames", "1..4", "--json")


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [unquote(value) for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_each_take_is_baked_rendered_and_reported_and_not_made_twice(tmp_path):
    text = SMALL.replace("actor Dot:", "actor Dot:\n    radius = 3")
    (source := tmp_path / "R&D <1>.behavior").write_text(text)
    words = ("takes", source, "--out", out := tmp_path / "takes", "--sweep", "count=1,3", *QUICK)
    listed = json.loads(behavior(*words, "--seeds", "7").stdout)["takes"]
    assert [each["report"]["overlap"] > 0 for each in listed] == [False, True]
    before = {each: each.stat().st_mtime_ns for each in out.glob("count*")}
    listed = json.loads(behavior(*words, "--seeds", "7..8").stdout)["takes"]
    assert before == {each: each.stat().st_mtime_ns for each in before}
    assert [(x["values"]["count"], x["seed"]) for x in listed[1:3]] == [("1", 8), ("3", 7)]
    motion = behavior_addon.simulate(source, seed=8, params={"count": 3})
    found = baked(out / "count-3_seed-8.blend", 4)[0]
    assert found[motion.actors[2]] == pytest.approx(motion.positions(4)[2], abs=1e-5)
    page = Page((out / "index.html").read_text("utf-8"))
    assert page.tags.count("video") == 4
    assert [each for each in page.links if not (out / each).is_file()] == []
    assert all(each in page.text for each in ("R&D <1>.behavior", "seed 8, count = 3", "Frame 1"))
    sheet, strip = pixels(out / "contact_sheet.png"), pixels(out / "count-1_seed-7.png")
    assert len(sheet) > 4 * len(strip)
    assert (sheet[: len(strip), : strip.shape[1]] == strip).all()
    assert (strip[:24] > 200).any(), "The caption is missing."
    assert not list(out.glob(".*"))


def test_a_take_that_fails_does_not_stop_the_others(tmp_path):
    (source := tmp_path / "s.behavior").write_text(SMALL.replace("(6, 0", "(sqrt(count - 2), 0"))
    done = behavior(
        "takes", source, "--out", tmp_path, "--sweep", "count=1,3", "--no-video", *QUICK
    )
    assert (done.returncode, "line 7: With count = 1" in done.stderr) == (1, True)
    assert [each["name"] for each in json.loads(done.stdout)["takes"]] == ["count-3"]
    assert "line 7" in Page((tmp_path / "index.html").read_text("utf-8")).text
    assert not list(tmp_path.glob("*.mp4"))
    done = behavior("takes", source, "--out", tmp_path / "none", "--sweep", "cuont=1,3")
    assert (done.returncode, done.stderr.count("Did you mean 'count'")) == (1, 1)


def test_names_stay_text_on_the_page_and_in_file_names():
    every = variations(None, [values.sweep('mood="../<b>",(1, 2, 3),"a,b","A b"')])
    assert [x.name for x in every] == ["mood-..-b", "mood-1-2-3", "mood-a-b", "mood-A-b_4"]
    name = "<script>alert(1)</script>"
    record = Record("", 1, name, {}, [name], [name])
    page = Page(take_page.page(name, dict.fromkeys(every, record), movies=False))
    assert {"script", "b"}.isdisjoint(page.tags)
    assert page.text.count(name) == 14
