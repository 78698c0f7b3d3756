"""The score of a team that guesses at random, against which others are measured."""

import math
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hatgame.dealing import Dealer, Deals, deal_secret
from hatgame.dealing.odds import uneven
from hatgame.dealing.space import deal_space, digits
from hatgame.dealing.stream import Stream
from hatgame.rounds import Outcomes, nth_legal
from hatgame.rules import Game
from hatgame.scoring import wins
from hatgame.verifier.answers import chunk_size, play
from hatgame.verifier.exact import with_fixed_coin
from hatgame.verifier.intervals import Interval
from hatgame.verifier.tally import Tally
from hatgame.verifier.verdict import Verdict
from hatgame.views import Small, Views

_MOST_CALLS = 1 << 22


class Baseline(NamedTuple):
    score: Fraction
    interval: Interval | None = None
    """None if the score is exact."""


@lru_cache(maxsize=64)
def random_baseline(game: Game, objective: str) -> Baseline:
    if game.features.isdisjoint({"question", "choices", "right_when", "win_when", "repeats"}):
        return Baseline(_by_counting(game, objective))
    tally, exact = _by_playing(game)
    verdict = Verdict.of(game, "random", tally, None if exact else "it is too big", None)
    if objective == "worst":
        lowest = Fraction(verdict.fewest_right if game.score == "right" else not tally.first_loss)
        return Baseline(lowest, None if exact or not lowest else (0, float(lowest)))
    total = tally.won if game.score == "win" else sum(tally.seat_right)
    return Baseline(Fraction(total, sum(tally.spread)), verdict.interval)


def _by_counting(game: Game, objective: str) -> Fraction:
    """Whatever the hats, a seat that guesses its own is right 1 time in k."""
    ways = [1]  # by the number right
    for colours in game.seat_colours:
        ways = [wrong * (colours - 1) + right for wrong, right in zip([*ways, 0], [0, *ways])]  # noqa: B905
    scores = [
        int(wins(game, right, game.players - right, 0)) if game.score == "win" else right
        for right in range(game.players + 1)
    ]
    if objective == "worst":
        return Fraction(min(score for score, count in zip(scores, ways, strict=True) if count))
    return Fraction(sum(map(int.__mul__, scores, ways)), sum(ways))


def _by_playing(game: Game) -> tuple[Tally, bool]:
    """Play every deal with every pick of guesses if those are few, and otherwise a sample."""
    space, options = deal_space(game), _options(game)
    tally, step, most = Tally(game.players), chunk_size(game), _MOST_CALLS // game.players
    if exact := bool(options) and space.size * math.prod(options) <= most:
        every = space.deals(range(space.size))
        sizes = (every.shape[1], *options)
        for start in range(0, total := math.prod(sizes), step):
            places = digits(range(start, min(start + step, total)), sizes, np.int32)
            deals = with_fixed_coin(every.take(places[0], axis=1))
            tally.add(game, _play(game, deals, places[1:]), start, weighted=uneven(game))
        return tally, exact
    dealer = Dealer(game, secret := deal_secret("baseline"))
    for start in range(0, min(most, 256 * step) // 4, step):
        picks = Stream(secret, "picks", start).integers(1 << 48, game.players * step)
        deals = dealer.deal(range(start, start + step))
        tally.add(game, _play(game, deals, picks.reshape(-1, step)), start, weighted=False)
    return tally, exact


def _options(game: Game) -> list[int]:
    """Count each seat's legal guesses, unless that depends on which were made before."""
    counts = list(game.calls.counts)
    if game.repeats:
        return counts
    for earlier, (seat,) in enumerate(game.schedule.groups):
        counts[seat] -= earlier
    return counts if len(set(game.calls.counts)) == 1 and min(counts) > 0 else []


def _play(game: Game, deals: Deals, picks: NDArray[Any]) -> Outcomes:
    def answer(views: Views) -> Small:
        # A seat that is asked again had no guess left, so any picks will do.
        return nth_legal(views, picks[views.seat][: views.rounds])

    return play(game, deals, answer, strict=False)
