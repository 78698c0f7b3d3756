"""Every legal deal of a game, with its odds: what the searches work on."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hatgame.columns import as_keys, distinct
from hatgame.dealing.odds import deal_odds
from hatgame.dealing.space import MAX_LISTED, deal_space, every_deal
from hatgame.rounds import Outcomes, Rounds
from hatgame.rules import Game
from hatgame.solver.counting import from_mean_right
from hatgame.solver.goal import Bound, Goal
from hatgame.strategy.policy import Case, Lookup, Policy
from hatgame.view import NO_CALL, PASS
from hatgame.views import Small, Views

Indices = NDArray[np.intp]
Floats = NDArray[np.float64]
Answer = Callable[[Views, Indices], Any]
"""Makes a call for each view. It is also told which deals they come from."""

_MOST_WORK = 10**8


class Classes(NamedTuple):
    """The columns of an array, sorted into classes of equal ones."""

    firsts: Indices
    ids: Indices

    def __len__(self) -> int:
        return len(self.firsts)


def classify(rows: NDArray[Any], game: Game) -> Classes:
    """Classify columns of hats or calls, in order of their first row, then their second, ..."""
    base = game.colours - NO_CALL
    if base ** len(rows) >> 63:
        return Classes(*distinct(as_keys(rows - NO_CALL, base)))
    keys = np.zeros(rows.shape[1], np.int64)  # numbers sort several times faster than strings
    for row in rows:
        keys = keys * base + (row - NO_CALL)
    return Classes(*distinct(keys))


def view_rows(views: Views, listens: bool = True) -> Small:
    return np.vstack([views.seen, *(calls for _, calls in views.heard if listens)])


def play(game: Game, hats: Small, answer: Answer) -> Outcomes:
    rounds = Rounds(game, hats, np.zeros(hats.shape[1], np.uint32))
    while not rounds.over:
        asked = rounds.asked()
        rounds.advance({s: answer(rounds.views(s), rounds.open_rounds(s)) for s in asked})
    return rounds.outcome()


def following(policy: Policy) -> Answer:
    return lambda views, deals: policy.guess_many(views)


def scores_of(game: Game, rounds: Outcomes) -> NDArray[Any]:
    return rounds.right if game.score == "right" else rounds.won.view(np.int8)


def listable(game: Game) -> bool:
    size = deal_space(game).size
    return size <= MAX_LISTED and size * (game.players * game.askings) ** 2 <= _MOST_WORK


class DealList:
    def __init__(self, goal: Goal) -> None:
        self.goal, self.game = goal, goal.game
        self.hats = every_deal(self.game)
        self.size: int = self.hats.shape[1]
        # Odds can outgrow any array's integers, but only a few different ones occur.
        firsts, kinds = classify(np.sort(self.hats, axis=0), self.game)
        odds = deal_odds(self.game, self.hats[:, firsts])
        self.odds = sorted(set(odds))
        ranks = {each: rank for rank, each in enumerate(self.odds)}
        self.ranks: Indices = np.array([ranks[each] for each in odds])[kinds]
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
        return play(self.game, self.hats, answer)

    def replay(self, calls: Small) -> Outcomes:
        """Play a silent game in which each seat makes these calls at its first asking."""
        return self.play(lambda views, deals: calls[views.seat] if views.asking == 1 else PASS)

    @cached_property
    def sights(self) -> list[Classes]:
        """For each seat, the deals that look the same to it."""
        sees = map(self.game.schedule.sees, range(self.game.players))
        return [classify(self.hats[list(seats)], self.game) for seats in sees]

    @cached_property
    def rules(self) -> int:
        """Bound the number of rules in a strategy that looks everything up."""
        if self.goal.silent:
            return sum(map(len, self.sights))
        return self.size * self.game.players * self.game.askings

    def tabulate(self, calls: NDArray[Any], askings: NDArray[Any]) -> Policy:
        """Find the rules behind each seat's last call in each deal, made at these askings."""
        game, listens = self.game, not self.goal.silent
        rules: list[dict[Case, int]] = [{} for _ in range(game.players)]

        def answer(views: Views, deals: Indices) -> Any:
            seat, asking = views.seat, views.asking
            now = askings[seat, deals] == asking
            said, rows = np.where(now, calls[seat, deals], PASS), view_rows(views, listens)
            firsts, seen = classify(rows, game).firsts, len(views.visible)
            firsts = firsts[said[firsts] != PASS]
            for row, call in zip(rows[:, firsts].T.tolist(), said[firsts].tolist(), strict=True):
                heard = tuple(each for each in row[seen:] if each != NO_CALL)
                rules[seat][Case(asking, tuple(row[:seen]), heard)] = call
            return said

        self.play(answer)
        sees = game.schedule.sees
        return Policy(Lookup(s, sees(s), listens, own) for s, own in enumerate(rules) if own)

    def likeliest(self, patient: bool) -> Outcomes:
        """Let each seat say its likeliest colour. If patient, it passes until it is sure."""

        def answer(views: Views, deals: Indices) -> Any:
            hats, game = self.hats[views.seat, deals], self.game
            ids = classify(view_rows(views), game).ids
            cells = classify_pairs(ids, hats)
            odds = np.bincount(cells.ids, self.shares[deals])
            order = cells.firsts[np.argsort(odds, kind="stable")]
            best = np.zeros(len(deals), np.int16)
            best[ids[order]] = hats[order]  # the last to be written is the likeliest
            last_chance = views.asking == game.askings and not self.goal.wrong_matters
            if not patient or last_chance:
                return best[ids]
            return np.where(np.bincount(ids[cells.firsts])[ids] == 1, best[ids], PASS)

        return self.play(answer)

    def bounds(self) -> Iterator[Bound]:
        """Count as `counting` does, but view by view, which needs no independence."""
        goal, game, rights = self.goal, self.game, 0
        # A guarantee holds whatever the odds, and even ones usually give the most away.
        odds, total = ([1] * len(self.odds), self.size) if goal.worst else (self.odds, self.total)
        weights = np.array(odds, object if total >> 62 else np.int64)[self.ranks]
        for seat in goal.blind:
            known = [other for other in range(game.players) if goal.learns[seat] >> other & 1]
            ids = classify(self.hats[known], game).ids
            cells = classify_pairs(ids, self.hats[seat])
            sums, most = np.zeros((2, len(cells)), weights.dtype)
            np.add.at(sums, cells.ids, weights)
            np.maximum.at(most, ids[cells.firsts], sums)
            rights += int(most.sum())
        why = "a seat's best guess in each view makes too few right on average to do better"
        told = game.players - len(goal.blind)
        for value, reason in from_mean_right(goal, Fraction(rights, total), told, why):
            step = 1 if goal.worst else total
            yield Bound(Fraction(int(value * step), step), reason)


def classify_pairs(ids: Indices, hats: Small) -> Classes:
    return Classes(*distinct(ids * (int(hats.max()) + 1) + hats))
