"""Slow, obvious versions of the verifier and the logician, built on the one-round engine."""

import random
from collections import defaultdict

from hatgame.round import Round
from tests.support.games import odds


def play_one(game, hats, guess, coin=0):
    play = Round(game, hats, coin)
    while not play.over:
        play.advance({seat: guess(play.view(seat)) for seat in play.asked()})
    return play.outcome()


def arbitrary_strategy(seed):
    """Make a function of the view, and of nothing else, that looks random."""

    def guess(view):
        calls = [*view.choices, *[None] * 2 * view.game.may_pass]
        known = (seed, view.seat, view.seen, view.hats, view.heard, view.asking)
        known += (view.told,) * bool(view.game.told)
        return random.Random(repr(known)).choice(calls)

    return guess


def logicians(game):
    """Map each legal deal to its outcome, when seats guess just when all like views agree."""
    plays = {deal: Round(game, deal, 0) for deal in odds(game)}
    while going := {deal: play for deal, play in plays.items() if not play.over}:
        colours = defaultdict(set)
        for deal, play in going.items():
            for seat in play.asked():
                colours[play.view(seat)].add(deal[seat])
        for deal, play in going.items():
            knows = {seat: len(colours[play.view(seat)]) == 1 for seat in play.asked()}
            play.advance({seat: deal[seat] if sure else None for seat, sure in knows.items()})
    return {deal: play.outcome() for deal, play in plays.items()}
