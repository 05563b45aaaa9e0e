import pytest

from runs import fault, run

BIRDS = "actor Bird:\n    n = 0\npopulate 3 Bird\n"  # lines 2 to 4


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (
            "thread T:\n  if serial == 2:\n    loop:\n      n += 1",
            7,
            ["'Bird.002'", "without waiting"],
        ),
        ("thread T:\n  while serial == 1:\n    wander()", 6, ["'Bird.001'", "wait for tick"]),
        ("thread T for world:\n  loop:\n    let x = 1", 6, ["the world", "without waiting"]),
        ("thread T:\n  loop:\n    repeat 3 times:\n      wander()", 6, ["'Bird.000'", "100 times"]),
        ("thread T:\n  loop:\n    raise a\n    wait for a", 7, ["'Bird.000'", "storm"]),
        # Harel's listing in section 3.3, which never waits for its clock.
        ("thread T:\n  loop:\n    request takeStepY\n    n += 1", 7, ["'Bird.000'", "storm"]),
        ("thread T:\n  loop:\n    request world.go", 7, ["'Bird.000'", "storm"]),
        (
            "thread T for Bird and Bird within 9:\n  loop:\n    request a",
            7,
            ["' and 'Bird.", "storm"],
        ),
        ("script A:\n  jump to B\nscript B:\n  jump to A", 5, ["'Bird.000'", "without waiting"]),
        ("script A:\n  loop:\n    create 2 Bird", 7, ["Bird.", "runaway creation"]),
        ("script A:\n  create 1e20 Bird", 6, ["'Bird.000'", "runaway creation"]),
        (
            'script A:\n  send "a" to kin\n  on message:\n    send "a" to kin',
            8,
            ["'Bird.0", "storm"],
        ),
        (
            "actor Cow\nscript A:\n  jump to B\nscript B for Cow:",
            7,
            ["'Bird.000'", "another class"],
        ),
    ],
)
def test_a_runaway_stops_and_names_the_line_and_the_actor(text, line, words):
    problem = fault(BIRDS + text)
    assert problem.origin.line == line
    assert all(word in problem.message for word in words), problem.message


@pytest.mark.parametrize(
    ("text", "line", "mend"),
    [
        ("behavior B:\n  wait 1 s", 6, "thread or script"),
        ("behavior B:\n  launch()", 6, "script or a thread"),
        ("script S:\n  on collision:\n    uniform()", 7, "script or a thread"),
        ("thread T:\n  do for 1 s:\n    request a", 7, "cannot wait"),
        ("thread T:\n  break", 6, "'stop'"),
        ("thread T:\n  request tick", 6, "wait for tick"),
        ("thread T:\n  request cue go", 6, "request world.go"),
        ("thread T:\n  request Bird.go", 6, "Request world.go"),
        ("thread T:\n  wait for Brid.go", 6, "'Bird'"),
        ("thread T:\n  wait for other.go", 6, "Bird.go"),
        ("thread T:\n  start Tt", 6, "'T'"),
        ("thread T:\n  start S\nscript S:", 6, "jump to"),
        ("thread T:\n  start W\nthread W for world:", 6, "request"),
        ("thread T:\n  create Brid", 6, "'Bird'"),
        ("thread T:\n  create Bird like shell", 6, "slot shell"),
        ("thread T:\n  create Bird with nn = 1", 6, "'n'"),
        ("thread T:\n  other.n = 1", 6, "message"),
        ("thread T:\n  n = message.n", 6, "on message"),
        ("thread T:\n  n = next.speed", 6, "position"),
        ("thread T:\n  wait 3 m", 6, "in s"),
        ("thread T:\n  n = times(hop)", 6, "Nothing requests"),
        ("thread T, priority serial:", 5, "plain number"),
        ("thread T for Bird and Bird:\n  request a", 5, "within"),
        ("thread T for world:\n  wander()", 6, "needs an actor"),
        ("thread T for world:\n  let x = position", 6, "needs an actor"),
        ("world:\n  k = 0\nthread T:\n  world.k = 1", 8, "Request an event"),
        ("world:\n  k = 0\nthread T:\n  n = k", 8, "world.k"),
        ("signals:\n  g = 1\nthread T for world:\n  wait until g > 0", 8, "needs an actor"),
        ("signals for world:", 5, "machine"),
        ("machine M:\n  state Go\nthread T:\n  block M.Go for ever", 8, "Write: Go"),
        ('machine M:\n  state A:\n    go to A on message "x"', 7, "'raise'"),
        ("thread T:\nscript T:", 6, "already declared"),
    ],
)
def test_a_fault_gives_its_line_and_a_mend(text, line, mend):
    problem = fault(BIRDS + text)
    assert (problem.origin.line, mend in problem.message) == (line, True), problem.message


@pytest.mark.parametrize(
    ("text", "mend"),
    [
        ("thread T:\n  request hello\n  wait for helo", "'hello'"),
        ("thread T:\n  block coher for ever", "'cohere'"),
        ("thread T:\n  wait for go\nthread W for world:\n  request go", "world.go"),
        ("thread T:\n  request go\nthread W for world:\n  wait for go", "everyone.go"),
        ("thread T:\n  wait for alarm", "cue alarm"),
        (
            "populate 99 Bird, named More\nthread T:\n  request go\n  wait for Bird.go",
            "times(",
        ),
    ],
)
def test_an_event_that_cannot_come_or_is_slow_gets_one_warning(text, mend):
    (warning,) = run(BIRDS + text, 0.1).warnings
    assert mend in warning.message


def test_a_cue_with_no_marker_yet_gets_no_warning():
    assert not run(BIRDS + "thread T:\n  wait for cue alarm", 0.1).warnings
