"""Score one team: on every deal if that can be exact and is affordable, or else on samples."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from hatgame.dealing import Deals, deal_secret
from hatgame.dealing.space import deal_space
from hatgame.errors import InputError, StrategyError
from hatgame.rounds import Outcomes
from hatgame.rules import Game
from hatgame.scoring import Outcome
from hatgame.strategy.base import Strategy
from hatgame.verifier import budget
from hatgame.verifier.answers import play
from hatgame.verifier.determinism import cross_check, require_repeatable
from hatgame.verifier.exact import PILOT, InexactError
from hatgame.verifier.jobs import Job, Progress, run
from hatgame.verifier.pool import Workers
from hatgame.verifier.tally import Tally
from hatgame.verifier.team import Team, seated
from hatgame.verifier.verdict import Verdict

MAX_SAMPLES = 10**10
MAX_DEALS = 10**12
_RETRIES = 64


class Method(NamedTuple):
    samples: int | None = None
    """Sample this many deals, however few the game has."""
    exact: bool = False
    """Play every deal, however long it takes."""
    seed: str = "0"
    workers: int | None = None
    progress: Progress = lambda done, total: None
    cluster: Workers | None = None
    """Takes the place of local workers."""

    def check(self) -> None:
        if self.exact and self.samples is not None:
            raise InputError("exact plays every deal and samples plays only some; keep one")
        for name, value, most in (
            ("samples", self.samples, MAX_SAMPLES),
            ("workers", self.workers, 1024),
        ):
            if value is not None and (type(value) is not int or not 1 <= value <= most):
                raise InputError(f"{name} must be a whole number from 1 to {most:,}")


class Scored(NamedTuple):
    verdict: Verdict
    tally: Tally


def score(
    game: Game, strategies: Sequence[Strategy], method: Method, paired: int | None = None
) -> Scored:
    """Score the team in which these strategies are seated in rotation.

    With `paired`, any sample has that many deals, and keeps its score on each.
    """
    method.check()
    seats, name = seated(game, strategies), " + ".join(each.name for each in strategies)
    if method.samples:
        why = "samples were asked for"
    elif not method.exact and not budget.affordable(game, seats):
        why = "there are too many deals to play each one"
    else:
        try:
            tally = _every_deal(game, strategies, method)
            return Scored(Verdict.of(game, name, tally, None, None), tally)
        except InexactError as error:
            if method.exact and not paired:
                raise StrategyError(f"{name} has no exact score: {error}") from None
            why = str(error)
    samples = method.samples or paired or budget.usual_samples(game, seats)
    job = Job(game, samples, deal_secret(method.seed), keep_scores=bool(paired))
    tally = run(job, strategies, method.progress, method.cluster or method.workers)
    with suppress(InexactError):
        cross_check(game, strategies, Outcomes.join(tally.kept))
    return Scored(Verdict.of(game, name, tally, why, method.seed), tally)


def _every_deal(game: Game, strategies: Sequence[Strategy], method: Method) -> Tally:
    size = deal_space(game).size
    if size > MAX_DEALS:
        raise InputError(f"{game.name} has too many deals to play each one: over {MAX_DEALS:,}")
    if size > 100 * PILOT and not all(each.guess_many for each in strategies):
        pilot = run(Job(game, PILOT), strategies, lambda done, total: None)
        if pilot.kept:
            require_repeatable(game, strategies, Outcomes.join(pilot.kept), repeat=False)
    tally = run(Job(game, size), strategies, method.progress, method.cluster or method.workers)
    played = Outcomes.join(tally.kept)
    require_repeatable(game, strategies, played)
    cross_check(game, strategies, played)
    return tally


def chance_matters(game: Game, strategies: Sequence[Strategy], loss: Outcome) -> bool:
    """Whether a round goes differently with other coins, so that its hats do not reproduce it."""
    coins = np.random.default_rng(0).integers(1 << 32, size=_RETRIES, dtype=np.uint32)
    again = Outcomes.of(loss).take([0] * _RETRIES)
    with Team(game, *strategies) as team:
        rounds = play(game, Deals(again.hats, coins), team.answer)
    return bool((rounds.last_calls != again.last_calls).any())
