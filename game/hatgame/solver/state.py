"""The state that all methods share: the best strategy so far, the best bound, and the time."""

import threading
import time
from collections.abc import Callable, Generator, Iterable
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from hatgame.plans.policy import Policy
from hatgame.rounds import Outcomes
from hatgame.solver import greedy, scope
from hatgame.solver.counting import counting_bound
from hatgame.solver.deal_list import (
    FEWEST_SAMPLES,
    MOST_SAMPLES,
    MOST_WORK,
    DealList,
    following,
    formula_steps,
    listable,
    play,
    sample_of,
    scores_of,
)
from hatgame.solver.goal import Bound, Goal
from hatgame.solver.prediction import predict_score
from hatgame.views import Small

Steps = Generator[Any, None, None]
"""A method at work. It yields often, to give the others a turn: True if it is only waiting."""

MOST_RULES = 300_000
_SECONDS_TO_SAMPLE = 5  # with less time left than this, fewer deals are sampled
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
    short: bool = False
    source: "Source | None" = None

    @classmethod
    def of(cls, policy: Policy, value: Fraction, mean: Fraction, method: str) -> "Candidate":
        return cls(value, mean, method, lambda: policy, policy.rules, short=policy.short)


class Source(NamedTuple):
    """The smaller search that a strategy came from, and how to bring back another from it."""

    state: "SearchState"
    adopt: Callable[[Candidate], None]


class SearchState:
    def __init__(self, goal: Goal, deadline: float, stop: threading.Event | None = None) -> None:
        self.goal, self.game = goal, goal.game
        self.deadline = deadline
        self.stop = stop or threading.Event()
        self.bound = counting_bound(goal)
        self.best = Candidate(Fraction(-1), Fraction(-1), "", lambda: Policy([]))
        self.short = self.best
        """The best of those that a person could remember."""
        self.given_a_start = False
        self._lock = threading.Lock()

    def nested(self, goal: Goal) -> "SearchState":
        return SearchState(goal, self.deadline, self.stop)

    @cached_property
    def listed(self) -> DealList | None:
        return DealList(self.goal) if listable(self.game) else None

    @property
    def searchable(self) -> DealList | None:
        """The list of deals, if a whole table of calls would not be too large."""
        return self.listed if self.listed and self.listed.rules <= MOST_RULES else None

    @property
    def settled(self) -> bool:
        return self.best.value >= self.bound.value

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic() - self.best.rules * _SECONDS_PER_RULE

    @property
    def over(self) -> bool:
        return self.settled or self.out_of_time

    @property
    def out_of_time(self) -> bool:
        return self.stop.is_set() or self.seconds_left <= 0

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
        def rank(each: Candidate) -> tuple[Fraction | int, ...]:
            plain = each.short, -each.rules
            if not self.goal.worst:
                return each.mean, each.value, *plain
            return (each.value, *plain, each.mean) if each.value else (0, each.mean, *plain)

        with self._lock:
            if rank(found) > rank(self.best):
                self.best = found
            if found.short and rank(found) > rank(self.short):
                self.short = found

    def offer_policy(self, policy: Policy, method: str) -> None:
        """Score a strategy on the listed deals, and keep it if it is the best."""
        assert self.listed
        rounds = self.listed.play(following(policy))
        figures = self.listed.figures(scores_of(self.game, rounds))
        self.offer(Candidate.of(policy, *figures, method))

    def offer_ideas(self, ideas: Iterable[tuple[str, Policy]]) -> None:
        """Score each by arithmetic if that is exact, and otherwise on every deal or on samples.

        Once there is a strategy, the time limit holds.
        """
        unsure = []
        for method, policy in ideas:
            guarantee, mean = predict_score(self.goal, policy.parts)
            sure = Fraction(guarantee)
            value = sure if self.goal.worst or mean is None else mean
            found = Candidate.of(policy, value, mean or sure, method)
            self.offer(found._replace(estimated=mean is None and sure < self.bound.value))
            if self.settled and value:
                return
            if mean is None:
                unsure.append(found)
        for found in reversed(unsure):  # the cleverest come last
            self._offer_played(found)
            if self.out_of_time:
                return

    def _offer_played(self, found: Candidate) -> None:
        if self.listed:
            self.offer_policy(found.policy(), found.method)
        else:
            scores = scores_of(self.game, play(self.game, self._samples, following(found.policy())))
            self.offer(
                found._replace(mean=Fraction(int(scores.sum()), len(scores)), estimated=True)
            )

    @cached_property
    def _samples(self) -> Small:
        work = (self.game.players * self.game.askings) ** 2 + formula_steps(self.game)
        affordable = int(MOST_WORK * min(1, max(0, self.seconds_left / _SECONDS_TO_SAMPLE)) / work)
        return sample_of(self.game, max(FEWEST_SAMPLES, min(MOST_SAMPLES, affordable)))

    def offer_rounds(self, rounds: Outcomes, method: str) -> None:
        """Keep the strategy behind these calls on the listed deals, if it is the best."""
        listed = self.listed
        assert listed
        calls, askings = rounds.last_calls, rounds.last_askings
        figures = listed.figures(scores_of(self.game, rounds))
        self.offer(
            Candidate(*figures, method, lambda: listed.tabulate(calls, askings), listed.rules)
        )
