import numpy as np
import pytest

from runs import fault, positions, run

_ = None


def series(name, values):
    """An equation that gives these values on the first ticks, and is absent for None."""
    text = "when(0, false)"
    for tick, value in enumerate(values):
        text = text if value is None else f"{value} if frame == {tick + 1} else {text}"
    return f"{name} = {text}"


def at(name, *ticks):
    return f"{name} = event({' or '.join(f'frame == {tick + 1}' for tick in ticks)})"


def traces(ticks, *lines):
    motion = run("signals:\n" + "".join(f"    {line}\n" for line in lines), (ticks + 1) / 24)
    return lambda name: [motion.signal(name, frame + 1).tolist()[0] for frame in range(ticks)]


def ticks_where(trace):
    return [tick for tick, value in enumerate(trace) if value]


def test_the_table_of_section_5_1():
    trace = traces(
        10,
        "Z = default(PY, when(0, event(X)))",
        "PY = when(ZY, ZY > 0)",
        "ZY = delay(Y, 0)",
        "Y = X + 1",
        series("X", [-1, 2, 6, 3, -5, 12, 7, -3, -8, 13]),
    )
    assert trace("X") == [-1, 2, 6, 3, -5, 12, 7, -3, -8, 13]
    assert trace("Y") == [0, 3, 7, 4, -4, 13, 8, -2, -7, 14]
    assert trace("ZY") == [0, 0, 3, 7, 4, -4, 13, 8, -2, -7]
    assert trace("PY") == [_, _, 3, 7, 4, _, 13, 8, _, _]
    assert trace("Z") == [0, 0, 3, 7, 4, 0, 13, 8, 0, 0]


def test_delays_and_windows_keep_to_their_signals_own_clock():
    trace = traces(
        7,
        series("x", [3, _, 6, _, _, 12, 0]),
        "one = delay(x)",
        "two = delay(x, -1, steps=2)",
        "filtered = (x + delay(x, 0) + delay(x, 0, 2)) / 3",
        "mean = window(x, 3)",
        'total = window(x, 2, "sum")',
        'least = window(x, 2, "min")',
        'most = window((x, -x, 0), 2, "max")',
    )
    assert trace("one") == [_, _, 3, _, _, 6, 12]
    assert trace("two") == [-1, _, -1, _, _, 3, 6]
    assert trace("filtered") == [1, _, 3, _, _, 7, 6]
    assert trace("mean") == [3, _, 4.5, _, _, 7, 6]
    assert trace("total") == [3, _, 9, _, _, 18, 12]
    assert trace("least") == [3, _, 3, _, _, 6, 0]
    assert trace("most")[5] == [12, -6, 0]


def test_a_cell_equals_the_papers_expansion_of_it():
    trace = traces(
        6,
        series("x", [_, _, 5, _, _, 8]),
        at("ask", 0, 3),
        "v = cell(x, ask, init=1)",
        "held = default(x, delay(held, 1))",
        "paper = when(held, present(x) or present(ask))",
        "always = cell(x)",
    )
    assert trace("v") == trace("paper") == [1, _, 5, 5, _, 8]
    assert trace("always") == [_, _, 5, 5, 5, 8]


def test_an_interval_is_open_on_the_left_and_closed_on_the_right():
    trace = traces(
        12,
        at("b", 1, 2, 7),
        at("e", 0, 4, 7, 9),
        "i = interval(b, e)",
        "opens = open(i)",
        "closes = close(i)",
        "b_out = out(b, i)",
        "e_in = in(e, i)",
        "starts_inside = interval(b, e, inside=true)",
    )
    assert ticks_where(trace("i")) == [2, 3, 4, 8, 9]
    assert ticks_where(trace("opens")) == ticks_where(trace("b_out")) == [1, 7]
    assert ticks_where(trace("closes")) == ticks_where(trace("e_in")) == [4, 9]
    assert ticks_where(trace("starts_inside")) == [0, 2, 3, 4, 8, 9]


def test_intervals_combine_and_the_results_have_bounds_of_their_own():
    trace = traces(
        9,
        "i = interval(frame == 2, frame == 6)",
        "j = interval(frame == 4, frame == 8)",
        "either = union(i, j)",
        "both = intersection(i, j)",
        "neither = complement(either)",
        "edges = default(open(either), close(either))",
        "inner = default(open(both), close(intersection(i, j)))",
        "gap = open(neither)",
    )
    assert ticks_where(trace("either")) == [2, 3, 4, 5, 6, 7]
    assert ticks_where(trace("both")) == [4, 5]
    assert ticks_where(trace("neither")) == [0, 1, 8]
    assert [ticks_where(trace(x)) for x in ("edges", "inner", "gap")] == [[1, 7], [3, 5], [7]]


def test_the_counter_of_figure_9_is_started_suspended_resumed_and_interrupted():
    trace = traces(
        17,
        "X = event(frame != 4)",
        at("B", 1, 12),
        at("S", 4, 9),
        at("R", 6),
        at("E", 10, 15),
        "each interval(B, E):",
        "    on interval(R, S, inside=true):",
        "        C = counter(X)",
    )
    # It is suspended when E comes, and still counts from 1 after the next B.
    assert trace("C") == [_, _, 1, _, 2, _, _, 3, 4, 5, _, _, _, 1, 2, 3, _]


@pytest.mark.parametrize(
    ("e", "c", "second", "third"), [(3, 5, True, False), (5, 3, False, True), (3, 3, True, True)]
)
def test_the_places_of_figure_10(e, c, second, third):
    trace = traces(
        11,
        at("A", 1, 8),
        at("B", 6),
        at("E", e),
        at("C", c),
        "each interval(A, B):",
        "    S1 = interval(false, default(E, C), inside=true)",
        "    S2 = interval(in(E, S1), false)",
        "    S3 = interval(in(C, S1), false)",
    )
    assert ticks_where(trace("S1")) == [2, 3, 9, 10]
    assert ticks_where(trace("S2")) == [4, 5, 6] * second
    assert ticks_where(trace("S3")) == [4, 5, 6] * third


def test_intervals_may_hand_over_to_each_other_in_a_ring_and_share_an_output():
    trace = traces(
        7,
        "day = interval(close(night), counter_of_day == 2, inside=true)",
        "night = interval(in(counter_of_day == 2, day), true)",
        "each day:",
        "    counter_of_day = counter(true)",
        "    light = 1",
        "on night:",
        "    light = 0",
    )
    assert trace("light") == [1, 1, 0, 1, 1, 0, 1]


def test_a_slow_signal_is_used_five_times_by_a_fast_one():
    text = """
        signals:
            every 0.1 s:
                decided = delay(decided, 0) + dt
            used = cell(decided)
    """
    motion = run(text, 0.25, fps=50)
    assert [motion.signal("used", x)[0] for x in range(1, 12)] == pytest.approx(
        [0.1] * 5 + [0.2] * 5 + [0.3]
    )
    assert [x for x in range(1, 12) if motion.signal("decided", x).count()] == [1, 6, 11]


def test_each_actor_has_its_own_signals_which_act_set_attributes_and_are_seen_by_others():
    text = """
        actor A:
            glow = 0
            theirs = -1
        actor B
        populate 2 A, spacing 9
        populate 1 B
        signals for A:
            hops = counter(happened(hop))
            glow = hops * 10
            on interval(hops == 2, false):
                drift((0, 0, 24))
        thread Hopping for A:
            repeat serial + 1 times:
                wait 0.25 s
                request hop
        behavior Watching for A:
            theirs = nearest(A).hops
    """
    motion = run(text, 1)
    assert motion.attribute("glow", 24)[:2].tolist() == [10, 20]
    assert motion.attribute("theirs", 24)[:2].tolist() == [2, 1]
    assert positions(motion)[-1, :, 2] == pytest.approx([0, 9, 0])
    assert np.ma.getmaskarray(motion.signal("hops", 8)).tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("lines", "line", "words"),
    [
        ("a = b + 1\n  c = a\n  b = cell(c)", 3, "a -> b -> c -> a"),
        ("a = a + 1", 3, "a -> a"),
        ("on big:\n    n = 1\n  big = n > 0", 3, "->"),
        ("a = delay(a) + 1", 3, "first value"),
        ("a = delay((1, 2, 3), 0)", 3, "same kind"),
        ("a = default(1, true)", 3, "one kind"),
        ("a = open(speed > 1)", 3, "interval(begin, end)"),
        ("a = 1\n  a = 2", 4, "line 3"),
        ("a = window(1, serial)", 3, "plain number"),
        ("if true:\n    a = 1", 3, "equations"),
        ("a = 1\nbehavior B:\n  a = 2", 5, "its equation"),
        ("a = 1\nbehavior B:\n  let b = delay(a)", 5, "signals:"),
    ],
)
def test_a_fault_gives_its_line_and_a_mend(lines, line, words):
    problem = fault(f"signals:\n  {lines}")
    assert (problem.origin.line, words in problem.message) == (line, True), problem.message
    if "->" in words:
        assert "same tick" in problem.message
