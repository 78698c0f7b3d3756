"""What a score is held against: guessing at random, and the best that is possible."""

import math
from fractions import Fraction

from hatgame.rules import Game
from hatgame.scoring import wins

FLAG_ODDS = 1e-6


def perfect(game: Game) -> int:
    """Give the score of a round in which everything goes right."""
    return 1 if game.score == "win" else game.players


def random_baseline(game: Game, objective: str) -> Fraction:
    """Score a team that guesses at random. Whatever the hats, each seat is right 1 time in k."""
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
    return rounds * surprise > -math.log(FLAG_ODDS)
