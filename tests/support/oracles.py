"""Slow, obvious versions of the verifier and the logician, built on the one-round engine."""

import random
from collections import defaultdict

from hatgame.calls import PASS
from hatgame.referee import judge
from hatgame.round import Round
from tests.support.formula_games import deal_odds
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
    """Map each legal deal to its outcome, when seats make the first guess that must be right."""

    def is_right(deal, seat, guess):
        calls = [game.calls.code(guess) if each == seat else PASS for each in range(game.players)]
        return judge(game, deal, calls)[0][seat]

    plays = {deal: Round(game, deal, 0) for deal in (deal_odds if game.features else odds)(game)}
    while going := {deal: play for deal, play in plays.items() if not play.over}:
        alike = defaultdict(list)
        for deal, play in going.items():
            for seat in play.asked():
                alike[play.view(seat)].append(deal)
        calls = {}
        for view, deals in alike.items():
            sure = (g for g in view.choices if all(is_right(d, view.seat, g) for d in deals))
            calls[view] = next(sure, None)
        for play in going.values():
            play.advance({seat: calls[play.view(seat)] for seat in play.asked()})
    return {deal: play.outcome() for deal, play in plays.items()}
