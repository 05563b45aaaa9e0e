"""Reading a run's relations."""

from itertools import groupby

from runs import run

WALKER = """
actor Walker:
    planar = true
    max_speed = 2
    a = 0
    b = 0
populate 1 Walker at (0, 0, 0), facing (1, 0, 0)
"""


def walker(text, seconds=2, **options):
    """One actor at the origin that faces +X, with two numbers to write to. A tick is 0.1 s."""
    lines = text.strip("\n").splitlines()
    margin = len(lines[0]) - len(lines[0].lstrip())
    return run(WALKER + "\n".join(line[margin:] for line in lines), seconds, fps=10, **options)


def letters(simulation, relation, actor=0):
    """Its status on each tick, by the first letter, as in the paper's diagrams."""
    return "".join(simulation.status(relation, x)[actor][0] for x in simulation.frames[1:])


def phases(simulation, relation, actor=0):
    return "".join(letter for letter, _ in groupby(letters(simulation, relation, actor)))


def values(simulation, name, actor=0):
    """After each tick."""
    return [round(float(simulation.attribute(name, x)[actor]), 6) for x in simulation.frames[1:]]


def last(simulation, name):
    return simulation.attribute(name, simulation.frames[-1]).round(6).tolist()
