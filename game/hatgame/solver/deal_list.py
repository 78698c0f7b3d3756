"""Every legal deal of a game, with what the rules core says of it: what the searches work on.

The searches number a seat's guesses by their places in `game.calls.values`, and a pass is PASS.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hatgame.columns import as_keys, distinct
from hatgame.compiled import compiled
from hatgame.dealing import Dealer, deal_secret
from hatgame.dealing.odds import odds_by_kind
from hatgame.dealing.space import MAX_LISTED, deal_space, digits, every_deal
from hatgame.plans.lookup import Case, Lookup
from hatgame.plans.policy import Policy
from hatgame.referees import Flags, Referees, deals_at_once
from hatgame.rounds import Outcomes, Rounds
from hatgame.rules import Game
from hatgame.solver import scope
from hatgame.solver.goal import Goal
from hatgame.view import PASS, Call
from hatgame.views import Small, Views

Indices = NDArray[np.intp]
Floats = NDArray[np.float64]
Answer = Callable[[Views, Indices], Any]
"""Gives the code of a call for each view. It is also told which deals they come from."""

MOST_WORK = 10**8
FEWEST_SAMPLES, MOST_SAMPLES = 16, 20_000
_MOST_POINTS = 1 << 22


class Classes(NamedTuple):
    """The columns of an array, sorted into classes of equal ones."""

    firsts: Indices
    ids: Indices

    def __len__(self) -> int:
        return len(self.firsts)


class Guesses(NamedTuple):
    """Some of one seat's guesses, each in some deal."""

    deals: Indices
    places: Small


def classify(rows: NDArray[Any]) -> Classes:
    """Classify columns of numbers from 0 up, in order of their first row, then the second, ..."""
    base = int(rows.max(initial=0)) + 1
    if base ** len(rows) >> 63:
        return Classes(*distinct(as_keys(rows, base)))
    keys = np.zeros(rows.shape[1], np.int64)  # numbers sort several times faster than strings
    for row in rows:
        keys *= base
        keys += row
    return Classes(*distinct(keys))


def classify_pairs(ids: Indices, others: NDArray[Any]) -> Classes:
    return Classes(*distinct(ids * (int(others.max(initial=0)) + 1) + others))


def classify_views(views: Views) -> Classes:
    return classify(views.keys().view(np.uint8).reshape(views.rounds, -1).T.copy())


def play(game: Game, deals: Small, answer: Answer) -> Outcomes:
    rounds = _rounds(game, deals)
    while not rounds.over:
        asked = rounds.asked()
        rounds.advance({s: answer(rounds.views(s), rounds.open_rounds(s)) for s in asked})
    return rounds.outcome()


def _rounds(game: Game, deals: Small) -> Rounds:
    return Rounds(game, deals, np.zeros(deals.shape[1], np.uint32))


def following(policy: Policy) -> Answer:
    return lambda views, deals: policy.guess_many(views)


def scores_of(game: Game, rounds: Outcomes) -> NDArray[Any]:
    return rounds.right if game.score == "right" else rounds.won.view(np.int8)


def formula_steps(game: Game) -> int:
    """Give the most work that formulas add to one round."""
    return 0 if scope.CLASSIC.covers(game) else compiled(game).steps


def work_per_deal(game: Game) -> int:
    """Estimate the work to play one deal, or to try each guess on it if that is more."""
    tries = 1 if game.guesses_own_colour else len(game.calls.values)
    return max((game.players * game.askings) ** 2, tries * formula_steps(game))


def sample_of(game: Game, size: int) -> Small:
    return Dealer(game, deal_secret("solver")).deal(range(size)).rows


def listable(game: Game) -> bool:
    size = deal_space(game).size
    small = size <= MAX_LISTED and size * work_per_deal(game) <= MOST_WORK
    return small and scope.GENERAL.covers(game)


class DealList:
    def __init__(self, goal: Goal, sample: Small | None = None) -> None:
        """A `sample` of deals, each as likely as the next, can stand in for the whole list."""
        self.goal, self.game = goal, goal.game
        self.deals = every_deal(self.game) if sample is None else sample
        self.size: int = self.deals.shape[1]
        self.codes = np.array([*self.game.calls.codes, PASS], np.int16)
        """The code of the call at each place."""
        # Odds can outgrow any array's integers, but only a few different ones occur.
        odds, kinds = np.ones(1, object), np.zeros(self.size, np.intp)
        if sample is None:
            odds, kinds = odds_by_kind(self.game, self.deals)
        different, ranks = np.unique(odds, return_inverse=True)
        self.odds: list[int] = different.tolist()
        self.ranks: Indices = ranks[kinds]
        """For each deal, the place of its odds in `odds`."""
        self.total = self.weigh(np.ones(self.size))
        self.shares: Floats = np.array([each / self.total for each in self.odds])[self.ranks]

    def weigh(self, counts: NDArray[Any]) -> int:
        """Add up each deal's odds so many times."""
        times = np.bincount(self.ranks, counts, len(self.odds)).tolist()
        return sum(odds * int(count) for odds, count in zip(self.odds, times, strict=True))

    def figures(self, scores: NDArray[Any]) -> tuple[Fraction, Fraction]:
        """Return the objective's value and the mean, given each deal's score."""
        mean = Fraction(self.weigh(scores), self.total)
        return Fraction(int(scores.min())) if self.goal.worst else mean, mean

    def play(self, answer: Answer) -> Outcomes:
        return play(self.game, self.deals, answer)

    def replay(self, places: Small) -> Outcomes:
        """Play a silent game in which each seat makes these calls at its first asking."""
        return _judged(self.game, self.deals, self.codes[places])

    def scores_if(self, places: NDArray[Any]) -> NDArray[Any]:
        """Score legal calls in a silent game, on as many copies of the deals as they fill."""
        deals = np.tile(self.deals, places.shape[1] // self.size)
        _, right, _, won = Referees(self.game, deals).judge(self.codes[places])
        return right if self.game.score == "right" else won

    def places(self, seat: int) -> list[int]:
        """List a seat's calls. A pass comes last, where PASS indexes it."""
        return [*range(self.game.calls.counts[seat]), *[PASS] * self.game.may_pass]

    def first_views(self, seat: int) -> Views:
        """Give a seat's view of each deal, before it has heard anything."""
        return self._unplayed.views(seat)

    @cached_property
    def _unplayed(self) -> Rounds:
        return _rounds(self.game, self.deals)

    @cached_property
    def sights(self) -> list[Classes]:
        """For each seat, the deals that it cannot tell apart before it has heard anything."""
        return [classify_views(self.first_views(seat)) for seat in range(self.game.players)]

    @cached_property
    def hits(self) -> list[Guesses]:
        """For each seat, the guesses that are right, if that turns on no other seat's call."""
        assert self.goal.separate
        if self.game.guesses_own_colour:  # one in each deal, so there is no need to try the rest
            every = np.arange(self.size)
            return [Guesses(every, hats) for hats in self.deals[: self.game.players]]
        return self.hits_by_trial()

    def hits_by_trial(self) -> list[Guesses]:
        counts, marks = np.array(self.game.calls.counts)[:, None], []
        for deals, tried in self._pairings((int(counts.max()),)):
            calls = self.codes[np.where(tried < counts, tried, PASS)]
            marks.append(Referees(self.game, deals).marks(calls))
        found = (np.nonzero(row.reshape(self.size, -1)) for row in np.hstack(marks))
        return [Guesses(deals, places.astype(np.int16)) for deals, places in found]

    @property
    def work_to_judge(self) -> int:
        """Count the guesses, in all deals, that a model of the game has to tell apart."""
        if self.goal.simple:
            return sum(max(self.size, len(hits.deals)) for hits in self.hits)
        return self.size * sum(self.goal.options)

    @property
    def can_try_all_calls(self) -> bool:
        rounds = self.size * math.prod(self.goal.options)
        work = rounds * (self.game.players + formula_steps(self.game))
        return rounds * self.goal.top <= _MOST_POINTS and work <= 10 * MOST_WORK

    @cached_property
    def points(self) -> Flags:
        """Judge every way for the seats to call, on every deal.

        There is an axis for the points that can be scored, one for the deals, and one for each
        seat's calls, where a pass comes last.
        """
        counts, points = np.array(self.game.calls.counts)[:, None], []
        for deals, tried in self._pairings(self.goal.options):
            rounds = _judged(self.game, deals, self.codes[np.where(tried < counts, tried, PASS)])
            points.append(rounds.marks if self.game.score == "right" else rounds.won[None])
        return np.hstack(points).reshape(-1, self.size, *self.goal.options)

    def _pairings(self, sizes: tuple[int, ...]) -> Iterator[tuple[Small, Indices]]:
        """Pair each deal with each way to fill rows of these sizes, some at a time."""
        numbers = range(self.size * math.prod(sizes))
        step = deals_at_once(self.game.players + formula_steps(self.game))
        for start in numbers[::step]:
            rows = digits(numbers[start : start + step], (self.size, *sizes), np.intp)
            yield self.deals.take(rows[0], axis=1), rows[1:]

    @cached_property
    def rules(self) -> int:
        """Bound the number of rules in a strategy that looks everything up."""
        if self.goal.silent:
            return sum(map(len, self.sights))
        return self.size * self.game.players * self.game.askings

    def tabulate(self, calls: NDArray[Any], askings: NDArray[Any]) -> Policy:
        """Find the rules behind the code of each seat's last call, made at these askings."""
        game, listens = self.game, not self.goal.silent
        rules: list[dict[Case, Call]] = [{} for _ in range(game.players)]

        def answer(views: Views, deals: Indices) -> Any:
            seat = views.seat
            said = np.where(askings[seat, deals] == views.asking, calls[seat, deals], PASS)
            firsts = classify_views(views).firsts
            if len(firsts := firsts[said[firsts] != PASS]):
                cases = map(Case.of, views.take(firsts).each())
                guesses = map(game.calls.call, said[firsts].tolist())
                rules[seat].update(zip(cases, guesses, strict=True))
            return said

        self.play(answer)
        sees = game.schedule.sees
        return Policy(Lookup((s,), sees(s), listens, own) for s, own in enumerate(rules) if own)


def _judged(game: Game, deals: Small, calls: Small) -> Outcomes:
    """Have each seat make these calls at its first asking, whatever it sees and hears."""
    rounds = _rounds(game, deals)
    while not rounds.over:
        first, seats = rounds.step.asking == 1, rounds.step.seats
        rounds.advance({s: calls[s] if first else calls[s, rounds.open_rounds(s)] for s in seats})
    return rounds.outcome()
