"""In a two-colour line, the back says whether it sees an odd number of colour 1.

Everyone else sees the hats ahead and has heard the true hats behind, so their own is whatever
makes that parity come out. Only the back can be wrong.
"""

from hatgame import Game, View
from hatgame_clients.strategies.shapes import A_LINE, all_colours_allowed, is_line


def suits(game: Game) -> bool | str:
    if game.colours != 2 or not all_colours_allowed(game):
        return "it needs exactly two colours at every seat"
    return is_line(game) or f"it needs {A_LINE}"


def guess(view: View) -> int:
    ones_ahead = view.hats[view.seat + 1 :].count(1)
    ones_heard = sum(call == 1 for _, call in view.heard)
    return (ones_ahead + ones_heard) % 2
