"""Overall standings, in which a difference within the noise is a tie.

Local entries play the same deals, so much of their luck is shared. Two are therefore compared by
the noise in their difference, which is smaller than either's own.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hatgame.verifier.intervals import Interval, Z, shared_ranks
from hatgame_server.tournament.ledger import Ledger
from hatgame_server.tournament.matches import Match
from hatgame_server.tournament.results import Result
from hatgame_server.tournament.yardsticks import perfect

FORMULA = (
    "An entry's overall score is the mean of its scores in the games, each as a share of a "
    "perfect score: the rounds won, or the guesses that were right."
)
_SLICE = 4096


class Standing(NamedTuple):
    entry: str
    rank: int
    score: Fraction
    interval: Interval | None
    """None if every part of the score is exact."""


def standings(results: Sequence[Result], ledger: Ledger) -> list[Standing]:
    names = sorted({result.match.entries[0].name for result in results})
    places = {name: place for place, name in enumerate(names)}
    games = len(results) // len(names)
    scores = [Fraction(0)] * len(names)
    covariance = np.zeros((len(names), len(names)))
    unseen = np.zeros(len(names))
    same_deals: dict[bytes, list[Match]] = defaultdict(list)
    for result in results:
        match, place = result.match, places[result.match.entries[0].name]
        scores[place] += _as_fraction(result) / (perfect(match.game) * games)
        if result.sampled:
            same_deals[match.secret].append(match)
            # An outcome rarer than about 3 in N may well not have come up in N rounds.
            unseen[place] += (3 / (match.rounds * games)) ** 2
    for matches in same_deals.values():
        rows = [places[match.entries[0].name] for match in matches]
        scale = perfect(matches[0].game) * games
        covariance[np.ix_(rows, rows)] += _covariance_of_means(matches, ledger) / scale**2

    def really_differ(one: int, other: int) -> bool:
        variance = covariance[one, one] + covariance[other, other] - 2 * covariance[one, other]
        return abs(scores[one] - scores[other]) > _margin(variance, unseen[one] + unseen[other])

    def interval(place: int) -> Interval | None:
        score, margin = float(scores[place]), _margin(covariance[place, place], unseen[place])
        return (max(0.0, score - margin), min(1.0, score + margin)) if margin else None

    order = sorted(range(len(names)), key=lambda place: -scores[place])
    return [
        Standing(names[place], rank, scores[place], interval(place))
        for place, rank in zip(order, shared_ranks(order, really_differ), strict=True)
    ]


def _as_fraction(result: Result) -> Fraction:
    """A sample's mean too is a fraction, so that equal scores are equal however they add up."""
    if not result.sampled:
        return Fraction(result.score)
    tally = result.tally
    total = tally.won if result.match.game.score == "win" else sum(tally.seat_right)
    return Fraction(total, tally.deals)


def _margin(variance: float, unseen: float) -> float:
    return math.sqrt(Z**2 * max(0.0, variance) + unseen)


def _covariance_of_means(matches: Sequence[Match], ledger: Ledger) -> NDArray[np.float64]:
    """Read the matches side by side. The sums are of whole numbers, so no order changes them."""
    rounds = matches[0].rounds
    sums, products = np.zeros(len(matches)), np.zeros((len(matches), len(matches)))
    for chunk in range(0, rounds, matches[0].terms.chunk_for(matches[0].game)):
        scores = np.array([ledger.scores(match, chunk + 1) for match in matches])
        for start in range(0, scores.shape[1], _SLICE):
            some = scores[:, start : start + _SLICE].astype(np.float64)
            sums += some.sum(axis=1)
            products += some @ some.T
    return np.asarray((products / rounds - np.outer(sums, sums) / rounds**2) / rounds)
