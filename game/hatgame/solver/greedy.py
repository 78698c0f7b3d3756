"""The guess that is likeliest to be right in each view: a quick strategy, and a bound on any."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hatgame.plans.policy import Policy, idle_calls
from hatgame.plans.wording import seats
from hatgame.rounds import Outcomes, illegal
from hatgame.solver import scope
from hatgame.solver.counting import at_most, from_mean_right, rounded
from hatgame.solver.deal_list import (
    DealList,
    Guesses,
    Indices,
    classify,
    classify_pairs,
    classify_views,
)
from hatgame.solver.goal import Bound, Goal
from hatgame.view import PASS
from hatgame.views import Small, Views


def likeliest(listed: DealList, patient: bool) -> Outcomes:
    """Let each seat make its likeliest legal guess. If patient, it passes until it is sure."""

    def answer(views: Views, asked: Indices) -> Any:
        ids, (deals, places) = classify_views(views).ids, listed.hits[views.seat]
        still_open = np.isin(deals, asked, kind="table")
        rounds, places = asked.searchsorted(deals[still_open]), places[still_open]
        legal = ~illegal(views.take(rounds), listed.codes[places])
        rounds, places = rounds[legal], places[legal]
        cells = classify_pairs(ids[rounds], places)
        order = np.argsort(np.bincount(cells.ids, listed.shares[asked[rounds]]), kind="stable")
        last_chance = views.asking == listed.game.askings and not listed.goal.wrong_matters
        if patient and not last_chance:
            sure = np.bincount(cells.ids) == np.bincount(ids)[ids[rounds[cells.firsts]]]
            order = order[sure[order]]
        best, firsts = np.full(len(asked), PASS), cells.firsts[order]
        best[ids[rounds[firsts]]] = places[firsts]  # the last to be written is the likeliest
        return np.where(best[ids] == PASS, idle_calls(views), listed.codes[best[ids]])

    return listed.play(answer)


def from_a_sample(goal: Goal, sample: Small) -> Policy:
    """Let each seat go by what it is told alone, since other views are too many to recur."""
    alone = replace(
        goal.game, sight="none", sight_lists=(), hearing="none", hearing_lists=(), repeats=True
    )
    listed = DealList(replace(goal, game=alone), sample)
    rounds = likeliest(listed, patient=False)
    return listed.tabulate(rounds.last_calls, rounds.last_askings)


class _Chances(NamedTuple):
    """What a seat could do with the view of every seat whose calls can reach it."""

    known: Indices
    """For each deal, a number for all that those seats know."""
    guesses: Guesses
    """Each guess that can be right with some such knowledge, with one deal in which it is."""
    odds: NDArray[Any]
    """Of each of those guesses being right with that knowledge."""
    best: NDArray[Any]
    """For each number in `known`, the best of those odds."""

    @classmethod
    def of(cls, listed: DealList, seat: int) -> "_Chances":
        sources, (deals, places) = listed.goal.informants[seat], listed.hits[seat]
        sights = [sight.ids for other, sight in enumerate(listed.sights) if sources >> other & 1]
        known = classify(np.array(sights)).ids if sights[1:] else sights[0]
        # A guarantee holds whatever the odds, and even ones usually give the most away.
        by_rank = [1] * len(listed.odds) if listed.goal.worst else listed.odds
        weights = np.array(by_rank, object if listed.total >> 62 else np.int64)
        firsts, cells = classify_pairs(known[deals], places)
        odds, best = np.zeros(len(firsts), weights.dtype), np.zeros(listed.size, weights.dtype)
        np.add.at(odds, cells, weights[listed.ranks[deals]])
        np.maximum.at(best, known[deals[firsts]], odds)
        return cls(known, Guesses(deals[firsts], places[firsts]), odds, best)


def best_informed(listed: DealList, seat: int) -> Guesses:
    """List, deal by deal, the guesses that would be likeliest if a seat knew all that it might."""
    known, (deals, places), odds, best = _Chances.of(listed, seat)
    tied = np.zeros((known.max() + 1, listed.game.calls.counts[seat]), bool)
    tied[known[deals], places] = odds == best[known[deals]]
    deals, guesses = np.nonzero(tied[known])
    return Guesses(deals, guesses.astype(np.int16))


def bounds(listed: DealList) -> Iterator[Bound]:
    """Count as `counting` does, but view by view, which needs no independence.

    No seat does better than if it had the view of every seat whose calls can reach it, with no
    guess forbidden. The noise would tell it nothing more, since that falls by itself.
    """
    goal, players = listed.goal, listed.game.players
    if not (goal.separate and goal.by_counts):
        return
    total = listed.size if goal.worst else listed.total
    # In a classic game, a seat that is not blind would know its hat, so there is nothing to count.
    unsure = goal.blind if scope.CLASSIC.covers(goal.game) else range(players)
    rights = sorted((int(_Chances.of(listed, seat).best.sum()), seat) for seat in unsure)
    right, some = 0, list[int]()
    alike = f"if all {total:,} deals count alike, " * (goal.worst and len(listed.odds) > 1)
    for own, seat in rights:
        right, some = right + own, sorted([*some, seat])
        mean = Fraction(right, total)
        why = f"{alike}even with the likeliest guess in every view, "
        why += at_most(seats(some), some, mean)
        for value, reason in from_mean_right(goal, mean, players - len(some), why):
            yield rounded(
                goal, Bound(value if goal.worst else Fraction(int(value * total), total), reason)
            )
