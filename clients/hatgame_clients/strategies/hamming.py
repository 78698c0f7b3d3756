"""In the two-colour pass game, bet that the hats are not a Hamming codeword.

Number the first 2^m - 1 seats from 1. The hats are a codeword if the numbers of those who wear
colour 1 XOR to zero. A seat that could complete a codeword guesses the other colour, and all others
pass. On a codeword, 1 deal in 2^m, all are wrong together. On any other, one speaks and is right.
"""

from hatgame import Game, View
from hatgame_clients.strategies.shapes import all_colours_allowed, see_each_other


def suits(game: Game) -> bool | str:
    if not game.may_pass:
        return "it needs a game in which seats may pass"
    if game.colours != 2 or not all_colours_allowed(game):
        return "it needs exactly two colours at every seat"
    team = _team(game)
    return see_each_other(game, team) or f"it needs the first {len(team)} seats to see each other"


def guess(view: View) -> int | None:
    team = _team(view.game)
    if view.seat not in team:
        return None
    syndrome = 0
    for seat in team:
        if view.hats[seat]:
            syndrome ^= seat + 1
    if syndrome == 0:  # colour 0 would complete a codeword
        return 1
    if syndrome == view.seat + 1:  # colour 1 would
        return 0
    return None


def _team(game: Game) -> range:
    m = (game.players + 1).bit_length() - 1
    return range(2**m - 1)
