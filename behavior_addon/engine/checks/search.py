"""Visit a system's situations, those with the most usual and shortest traces first."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import count

from .findings import Step
from .interpreter import MOST_QUEUED
from .moves import Moves
from .situations import UNUSUAL, USUAL, Mark, Move, Situation
from .system import System

Trace = tuple[Step, ...]
Cost = tuple[int, int]  # the highest level of any move, and the number of steps


class Search:
    """It can be taken up again. `marks` has the cheapest way to each, and may be shared."""

    def __init__(
        self, system: System, first: Situation, budget: int, marks: dict[Mark, tuple[Cost, Trace]]
    ) -> None:
        self.system, self._budget, self._marks = system, budget, marks
        self.seen: set[Mark] = set()
        self.visited: dict[Situation, int] = {}  # numbered in the order of their cost
        self._costs: dict[Situation, Cost] = {first: (USUAL, 0)}
        self._parents: dict[Situation, tuple[Situation, Trace]] = {}
        self._order = count(1)
        self._heap = [((USUAL, 0), 0, first)]
        self._sources: defaultdict[Situation, list[int]] = defaultdict(list)
        self._moved: list[int] = []  # by number: the threads that a single move can move on
        self._overflowed = False

    @property
    def is_complete(self) -> bool:
        return not self._heap and not self._overflowed

    @property
    def is_spent(self) -> bool:
        return bool(self._heap) and len(self.visited) >= self._budget

    def run(self, is_enough: Callable[[], bool]) -> None:
        news = True
        while self._heap and not (news and is_enough()):
            cost, _, situation = self._heap[0]
            if situation not in self.visited and len(self.visited) >= self._budget:
                return
            heapq.heappop(self._heap)
            known = len(self.seen)
            if situation not in self.visited:
                self._visit(situation, cost)
            news = len(self.seen) > known

    def _visit(self, situation: Situation, cost: Cost) -> None:
        number = self.visited[situation] = len(self.visited)
        self._moved.append(0)
        for move in Moves(self.system, situation):
            after, onward = move.situation, (max(cost[0], move.level), cost[1] + len(move.steps))
            self._mark(situation, move, onward)
            if max(len(after.raised), *(len(x.inbox) for x in after.locals)) > MOST_QUEUED:
                self._overflowed, self._moved[number] = True, -1
                continue
            if move.level <= UNUSUAL:
                self._sources[after].append(number)
                self._moved[number] |= move.moved
            if after not in self.visited and onward < self._costs.get(after, (onward[0] + 1, 0)):
                self._costs[after], self._parents[after] = onward, (situation, move.steps)
                heapq.heappush(self._heap, (onward, next(self._order), after))

    def _mark(self, situation: Situation, move: Move, cost: Cost) -> None:
        self.seen.update(move.marks)
        for mark in move.marks:
            if mark not in self._marks or cost < self._marks[mark][0]:
                self._marks[mark] = cost, self.trace(situation) + move.steps

    def trace(self, situation: Situation) -> Trace:
        steps: Trace = ()
        while situation in self._parents:
            situation, last = self._parents[situation]
            steps = last + steps
        return steps

    def usual(self) -> Iterator[Situation]:
        """Those that the engine's own order leads to, the nearest first."""
        return (each for each in self.visited if self._costs[each][0] == USUAL)

    def hopeful(self, thread: int) -> set[int]:
        """The situations from which a thread may yet move on. What is unvisited leaves hope."""
        situations = list(self.visited)
        pending = [number for number, moved in enumerate(self._moved) if moved >> thread & 1]
        pending += [x for at, each in self._sources.items() if at not in self.visited for x in each]
        found = set(pending)
        while pending:
            new = set(self._sources.get(situations[pending.pop()], ())) - found
            found |= new
            pending += new
        return found
