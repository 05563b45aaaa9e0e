from behavior_addon import notes
from directing.test_notes import directed
from runs import run

_MAN = """
actor Man:
    planar = true
    radius = 0.25
    max_speed = 1.3
populate 1 Man at (-3, 0, 0), facing (1, 0, 0), named West
populate 1 Man at (3, 0, 0), facing (-1, 0, 0), named East
behavior Go:
    arrive(-home)
    {}
set:
    Wall = box(at=(-1, 0, 1), size=(0.2, 9, 2))
    look(Man, "mannequin", size=1.75)
"""


def flaws(line):
    return run(_MAN.format(line), 10).report().flaws


def test_a_clean_shot_has_none():
    report = run(_MAN.format("give_way()"), 10).report()
    assert report.flaws == ()
    assert str(report).startswith("No overlaps")


def test_an_overlap_names_both_and_the_frame():
    (flaw,) = flaws("level()")
    assert (flaw.kind, flaw.actor[:4]) == ("overlap", "West")
    assert "overlaps East" in flaw.message
    assert 55 < flaw.frame < 66


def test_one_held_by_a_wall_is_stuck_from_when_it_met_it():
    west, east = flaws("keep_out(Wall)")
    assert (west.kind, east.kind) == ("stuck", "stuck")
    assert 30 < west.frame < 45 < east.frame < 85


def test_a_clip_that_does_not_travel_slides():
    found = flaws('play_clip("Pause", loop=true, travel=false)\n    give_way()')
    assert [each.kind for each in found] == ["sliding feet"] * 2


def test_a_missed_mark_is_listed():
    report = directed(notes.go_to((40, 0, 0), by=60, actors=["Man.000"], name="Far")).report()
    assert [(x.kind, x.actor, x.frame) for x in report.flaws] == [("missed mark", "Man.000", 60)]
    assert str(report) == "Missed mark: 1"
