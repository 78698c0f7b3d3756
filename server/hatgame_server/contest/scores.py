"""Scores: each match's result, what it is held against, and the overall standings.

In the standings, a difference within the noise is a tie. Local entries play the same deals, so much
of their luck is shared. Two are therefore compared by the noise in their difference, which is
smaller than either's own.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hatgame.dealing.odds import uneven
from hatgame.rules import Game
from hatgame.verifier.baseline import Baseline, random_baseline
from hatgame.verifier.intervals import Interval, Z, shared_ranks
from hatgame.verifier.tally import Tally
from hatgame.verifier.verdict import Verdict
from hatgame_server.contest.folder import MatchLog, MatchState
from hatgame_server.contest.matches import Match, Method
from hatgame_server.contest.plan import Plan

WHY_UNPROVED = (
    "The worst case is taken over the hats and the team's own chances together, as if the "
    "executioner knew the coin, so a team that leaves anything to chance guarantees nothing. To "
    "score it against an executioner who chooses the hats but cannot see the coin, hold duels: "
    'executioners = ["learner"].'
)
_FLAG_ODDS = 1e-6
_SLICE = 4096
_FOLDS = 1024


@dataclass(frozen=True)
class Result:
    match: Match
    method: Method
    state: MatchState
    score: Fraction
    """By the objective. A sample's mean too is a fraction, so that equal scores add up equal."""
    worst: int | None
    """The score on the worst deal, if every deal was played."""
    tally: Tally
    interval: Interval | None

    @property
    def faults(self) -> int:
        return self.tally.faults

    @property
    def entry(self) -> str:
        return self.match.line_up[0].name

    @property
    def sampled(self) -> bool:
        return self.method.kind == "sampled"

    def beats(self, bound: Fraction) -> bool:
        if self.sampled:
            return beyond_luck(self.match.game, float(self.score), self.tally.deals, bound)
        return self.method.kind == "exact" and self.score > bound


def result_of(match: Match, log: MatchLog, objective: str) -> Result:
    """Add up a finished match from the log, a block at a time."""
    game, state = match.game, log.state(match)
    objective = "average" if match.executioner else objective
    method = state.method
    assert method
    tally = Tally(game.players)
    for first_round, block in log.blocks(match):
        tally.add(game, block, first_round, weighted=method.kind == "exact" and uneven(game))
    if not tally.deals:
        declined = method.kind == "unsuited"
        score, interval = random_baseline(game, objective) if declined else Baseline(Fraction(0))
        return Result(match, method, state, score, None, tally, interval)
    verdict = Verdict.of(game, match.label, tally, method.why, None)
    total = tally.won if game.score == "win" else sum(tally.seat_right)
    lowest = int(not verdict.losing_deal) if game.score == "win" else verdict.fewest_right
    score = Fraction(lowest) if objective == "worst" else Fraction(total, sum(tally.spread))
    worst = lowest if verdict.exact else None
    return Result(match, method, state, score, worst, tally, verdict.interval)


def perfect(game: Game) -> int:
    """Give the score of a round in which everything goes right."""
    return 1 if game.score == "win" else game.players


def beyond_luck(game: Game, score: float, rounds: int, bound: Fraction) -> bool:
    """Whether a sample beats a bound by more than an honest team would, once in a million.

    This is the Chernoff-Hoeffding bound, which holds for any score with a known range.
    """
    got, most = score / perfect(game), float(bound / perfect(game))
    if got <= most or not most:
        return got > most
    surprise = got * math.log(got / most)
    if got < 1:
        surprise += (1 - got) * math.log((1 - got) / (1 - most))
    return rounds * surprise > -math.log(_FLAG_ODDS)


class Event(NamedTuple):
    """One game of the tournament, with all that turns a score in it into a mark."""

    game: Game
    family: str | None
    counts_for: Fraction
    baseline: Baseline
    bound: Fraction
    reason: str
    """For the bound."""

    def scale(self, scoring: str) -> tuple[Fraction, Fraction]:
        """Give the scores that earn marks of 0 and 1. If they are equal, the game cannot count."""
        if scoring == "gain":
            return self.baseline.score, max(self.baseline.score, self.bound)
        return Fraction(0), Fraction(perfect(self.game))


class Part(NamedTuple):
    """One result, as a part of someone's overall score."""

    name: str
    result: Result
    weight: Fraction
    zero: Fraction
    one: Fraction

    @property
    def mark(self) -> Fraction:
        """Held between 0 and 1, so that trying is never worse than declining."""
        mark = (self.result.score - self.zero) / (self.one - self.zero)
        return min(max(mark, Fraction(0)), Fraction(1))


def formula(plan: Plan) -> str:
    words = "An entry's overall score is the mean of its scores in the games, each "
    if plan.scoring == "gain":
        words += "on a scale from guessing at random, at 0%, to the proved limit, at 100%."
    else:
        words += "as a share of a perfect score: the rounds won, or the guesses that were right."
    if any(item.counts_for != 1 for item in plan.games):
        words += " Some games count for more than others."
    if plan.executioners:
        words += " In each game, the fair deals count for half, and the duels for the other half."
    return words


def entries_parts(
    plan: Plan, events: Mapping[str, Event], results: Iterable[Result]
) -> Iterator[Part]:
    for result in results:
        event = events[result.match.game.name]
        zero, one = event.scale(plan.scoring)
        shared_by = len(plan.executioners) if result.match.executioner else 1
        if one > zero:
            yield Part(result.entry, result, event.counts_for / shared_by, zero, one)


def executioners_parts(events: Mapping[str, Event], duels: Iterable[Result]) -> Iterator[Part]:
    """An executioner earns the share of a perfect score that he denies to the teams that play."""
    for result in duels:
        match = result.match
        if match.executioner and result.faults < result.tally.deals * match.game.players:
            weight, zero = events[match.game.name].counts_for, Fraction(perfect(match.game))
            yield Part(match.executioner.name, result, weight, zero, Fraction(0))


class Standing(NamedTuple):
    name: str
    rank: int
    score: Fraction
    interval: Interval | None
    """None if every part of the score is exact."""


def standings(parts: Iterable[Part], log: MatchLog) -> list[Standing]:
    parts = list(parts)
    names = sorted({part.name for part in parts})
    places = {name: place for place, name in enumerate(names)}
    weights = dict.fromkeys(names, Fraction(0))
    for part in parts:
        weights[part.name] += part.weight
    scores = [Fraction(0)] * len(names)
    covariance = np.zeros((len(names), len(names)))
    unseen = np.zeros(len(names))
    same_deals: dict[bytes, list[tuple[Match, int, float]]] = defaultdict(list)
    for part in parts:
        match, place, share = part.result.match, places[part.name], part.weight / weights[part.name]
        scores[place] += share * part.mark
        if part.result.sampled:
            slope = float(share / (part.one - part.zero))
            same_deals[match.secret].append((match, place, slope))
            unseen[place] += _unseen(match, slope)
    for group in same_deals.values():
        matches, rows, slopes = zip(*group, strict=True)
        among = _covariance_of_means(matches, log) * np.outer(slopes, slopes)
        np.add.at(covariance, np.ix_(rows, rows), among)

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


class Luck(NamedTuple):
    """Enough of one entry's rounds to compare it later with another that had the same deals."""

    folds: NDArray[np.float32]
    """Its overall score's departures from the mean, added up over every `_FOLDS`th round."""
    unseen: float

    @classmethod
    def of(cls, parts: Sequence[Part], log: MatchLog) -> Self:
        folds, unseen, weight = np.zeros(_FOLDS), 0.0, sum(part.weight for part in parts)
        for part in (part for part in parts if part.result.sampled):
            match, slope = part.result.match, float(part.weight / weight / (part.one - part.zero))
            unseen += _unseen(match, slope)
            for first, block in log.blocks(match):
                scores = block.won if match.game.score == "win" else block.right
                departures = (scores - float(part.result.score)) * slope / match.rounds
                np.add.at(folds, np.arange(first, first + block.rounds) % _FOLDS, departures)
        return cls(folds.astype(np.float32), unseen)

    def margin(self, other: Self) -> float:
        """Say how far apart the two scores must be, to be no tie."""
        apart = self.folds - other.folds
        return _margin(float(apart @ apart), self.unseen + other.unseen)


def _unseen(match: Match, slope: float) -> float:
    """An outcome rarer than about 3 in N may well not have come up in N rounds."""
    return (3 * slope * perfect(match.game) / match.rounds) ** 2


def _margin(variance: float, unseen: float) -> float:
    return math.sqrt(Z**2 * max(0.0, variance) + unseen)


def _scores_in(deals: range, match: Match, log: MatchLog) -> NDArray[Any]:
    """These may span several blocks, if a release with other chunks began the match."""
    parts = []
    for first, block in log.blocks(match, deals.start + 1):
        scores = block.won if match.game.score == "win" else block.right
        parts.append(scores[max(0, deals.start + 1 - first) : deals.stop + 1 - first])
        if first + block.rounds > deals.stop:
            break
    return np.concatenate(parts)


def _covariance_of_means(matches: Sequence[Match], log: MatchLog) -> NDArray[np.float64]:
    """Read the matches side by side. The sums are of whole numbers, so no order changes them."""
    rounds = matches[0].rounds
    sums, products = np.zeros(len(matches)), np.zeros((len(matches), len(matches)))
    for deals in matches[0].chunks():
        scores = np.array([_scores_in(deals, match, log) for match in matches])
        for start in range(0, scores.shape[1], _SLICE):
            some = scores[:, start : start + _SLICE].astype(np.float64)
            sums += some.sum(axis=1)
            products += some @ some.T
    return np.asarray((products / rounds - np.outer(sums, sums) / rounds**2) / rounds)
