"""Parameters that are one of some words."""

import json

import pytest

import behavior_addon as behavior
from behavior_addon.cli.main import main
from runs import document, fault, run

WAYS = """
    param way = "east", one of ("west", "east", "still"), "Where to go"
    param pace = 0 if way == "still" else 2
    actor Dot
    populate 1 Dot at Start
    behavior Going:
        move((pace if way == "east" else -pace, 0, 0))
    set:
        Start = box(at=(0, 5 if way == "west" else 0, 0))
"""


@pytest.mark.parametrize(
    ("params", "end"), [({}, (2, 0)), ({"way": "west"}, (-2, 5)), ({"way": "still"}, (0, 0))]
)
def test_a_choice_reaches_behaviors_later_parameters_and_the_set(params, end):
    assert run(WAYS, params=params).positions(25)[0, :2] == pytest.approx(end)


def test_the_builder_writes_the_same_line_as_the_text():
    build = behavior.Builder()
    build.param("way", "east", one_of=("west", "east"), tooltip="Where")
    line = 'param way = "east", one of ("west", "east"), "Where"'
    assert build.document() == document(line)
    assert line in behavior.to_text(build.document())


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('param way = "east"', "needs its choices"),
        ('param way = "up", one of ("west", "east")', 'Use one of "west", "east"'),
        ('param way = 1, one of ("west", "east")', "A choice is a text"),
        ('param way = "west", one of ("west", "east"), min 0', "no range"),
        ('param way = "west", one of ("west", "west")', "twice"),
        ('param way = "west", one of ("west", "far east")', "one word in quotes"),
        ('param way = "west", one of ()', "one word in quotes"),
    ],
)
def test_a_faulty_choice_is_refused_with_its_mend(line, said):
    problem = fault(f"{line}\nactor Dot\npopulate 1 Dot")
    assert said in problem.message
    assert problem.origin.line == 2


def test_a_comparison_with_a_word_that_is_no_choice_is_refused():
    assert 'never "eats"' in fault(WAYS.replace('way == "east"', 'way == "eats"')).message


def test_the_command_line_takes_a_bare_word_and_lists_the_choices(tmp_path, capsys):
    path, tracks = tmp_path / "ways.behavior", tmp_path / "tracks.csv"
    path.write_text(behavior.to_text(document(WAYS)))
    words = ["simulate", str(path), "--frames", "1..25", "--tracks", str(tracks), "--set"]
    for setting in ("way=west", 'way="west"'):
        assert main([*words, setting]) == 0
        assert float(tracks.read_text().splitlines()[-1].split(",")[3]) == pytest.approx(-2)
    assert main([*words, "way=north"]) == 1
    assert '"west", "east", "still"' in capsys.readouterr().err

    assert main(["presets", "--json"]) == 0
    ballroom = next(
        x for x in json.loads(capsys.readouterr().out)["presets"] if x["name"] == "ballroom"
    )
    (choice,) = (x for x in ballroom["parameters"] if "choices" in x)
    assert (choice["default"], choice["choices"]) == ("both", ["timid", "patient", "both"])
