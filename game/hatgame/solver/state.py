"""The state that all methods share: the best strategy so far, the best bound, and the time."""

import threading
import time
from collections.abc import Callable, Generator
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from hatgame.rounds import Outcomes
from hatgame.solver import greedy, scope
from hatgame.solver.counting import counting_bound
from hatgame.solver.deal_list import DealList, following, listable, scores_of
from hatgame.solver.goal import Bound, Goal
from hatgame.strategy.policy import Policy

Steps = Generator[Any, None, None]
"""A method at work. It yields often, to give the others a turn: True if it is only waiting."""

MOST_RULES = 300_000
_SECONDS_PER_RULE = 2e-5  # to write it out and verify it


class Candidate(NamedTuple):
    value: Fraction
    """What it is proved to score, at the least."""
    mean: Fraction
    """Its average score, unless `estimated`."""
    method: str
    policy: Callable[[], Policy]
    """Most finds are soon beaten, so are never spelt out."""
    rules: int = 0
    estimated: bool = False


class SearchState:
    def __init__(self, goal: Goal, deadline: float, stop: threading.Event | None = None) -> None:
        self.goal, self.game = goal, goal.game
        self.deadline = deadline
        self.stop = stop or threading.Event()
        self.bound = counting_bound(goal)
        self.best = Candidate(Fraction(-1), Fraction(-1), "", lambda: Policy([]))
        self._lock = threading.Lock()

    def nested(self, goal: Goal) -> "SearchState":
        return SearchState(goal, self.deadline, self.stop)

    @cached_property
    def listed(self) -> DealList | None:
        return DealList(self.goal) if listable(self.game) else None

    @property
    def settled(self) -> bool:
        return self.best.value >= self.bound.value

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic() - self.best.rules * _SECONDS_PER_RULE

    @property
    def over(self) -> bool:
        return self.settled or self.stop.is_set() or self.seconds_left <= 0

    @property
    def target(self) -> int:
        """The next guarantee to try for."""
        return min(int(self.best.value) + 1, self.goal.top)

    def prove(self, bound: Bound) -> None:
        with self._lock:
            if bound.value < self.bound.value:
                self.bound = bound

    def count_views(self) -> None:
        """Where hats are linked or the rules are newer, a list of the deals may give a bound."""
        counted_already = scope.CLASSIC.covers(self.game) and self.goal.independent
        if not counted_already and self.listed:
            for bound in greedy.bounds(self.listed):
                self.prove(bound)

    def offer(self, found: Candidate) -> None:
        def rank(each: Candidate) -> tuple[Fraction, Fraction]:
            return (each.value, each.mean) if self.goal.worst else (each.mean, each.value)

        with self._lock:
            if rank(found) > rank(self.best):
                self.best = found

    def offer_policy(self, policy: Policy, method: str) -> None:
        """Score a strategy on the listed deals, and keep it if it is the best."""
        assert self.listed
        rounds = self.listed.play(following(policy))
        figures = self.listed.figures(scores_of(self.game, rounds))
        self.offer(Candidate(*figures, method, lambda: policy, policy.rules))

    def offer_rounds(self, rounds: Outcomes, method: str) -> None:
        """Keep the strategy behind these calls on the listed deals, if it is the best."""
        listed = self.listed
        assert listed
        calls, askings = rounds.last_calls, rounds.last_askings
        figures = listed.figures(scores_of(self.game, rounds))
        self.offer(
            Candidate(*figures, method, lambda: listed.tabulate(calls, askings), listed.rules)
        )
