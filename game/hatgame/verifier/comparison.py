"""Rank strategies on the same deals, and say which differences are real."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hatgame.errors import InputError, StrategyError
from hatgame.rules import Game
from hatgame.strategy.base import Strategy
from hatgame.verifier import budget, intervals
from hatgame.verifier.scoring import Method, Scored, score
from hatgame.verifier.verdict import Verdict

MAX_SAMPLES = 10**7
"""Each strategy's score on each deal is kept."""


class Standing(NamedTuple):
    rank: int
    """Shared by those that cannot be told from the best of them."""
    verdict: Verdict
    beats_next: bool | None
    """Whether its lead over the next row is real. None for the last."""


class Comparison(NamedTuple):
    standings: list[Standing]
    unranked: list[tuple[str, str]]
    """The names of strategies that do not suit the game or that failed, with the reasons."""


def compare(game: Game, strategies: Sequence[Strategy], method: Method) -> Comparison:
    if (method.samples or 0) > MAX_SAMPLES:
        raise InputError(f"a comparison takes at most {MAX_SAMPLES:,} samples")
    samples = min(budget.usual_samples(game, [each] * game.players) for each in strategies)
    results, unranked = [], []
    for strategy in strategies:
        try:
            if objection := strategy.objection(game):
                unranked.append((strategy.name, f"does not suit {game.name}: {objection}"))
            else:
                results.append(score(game, [strategy], method, paired=samples))
        except StrategyError as error:
            unranked.append((strategy.name, str(error)))
    results.sort(key=lambda result: result.verdict.score, reverse=True)
    leads = [*(really_differ(*pair) for pair in pairwise(results)), None]
    ranks = intervals.shared_ranks(results, really_differ)
    rows = zip(ranks, (result.verdict for result in results), leads, strict=False)
    return Comparison([Standing(*row) for row in rows], unranked)


def really_differ(one: Scored, other: Scored) -> bool:
    if one.verdict.interval and other.verdict.interval:
        return intervals.differ(
            np.concatenate(one.tally.scores), np.concatenate(other.tally.scores)
        )
    for sampled, exact in ((one.verdict, other.verdict), (other.verdict, one.verdict)):
        if sampled.interval:
            return not sampled.interval[0] <= exact.score <= sampled.interval[1]
    return one.verdict.score != other.verdict.score
