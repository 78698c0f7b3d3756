"""Work with the sum of the hats, modulo the number of colours.

In a line, the back announces the sum that it sees, and each other seat subtracts the hats that it
sees and those that it has heard. Only the back can be wrong.

With full sight, seat i bets that the whole sum is i. One of any k consecutive bets must be true.
"""

from collections.abc import Callable

from hatgame import Game, View
from hatgame_clients.strategies.shapes import A_LINE, all_colours_allowed, is_line


def suits(game: Game) -> bool | str:
    if not all_colours_allowed(game):
        return "it needs every seat to be allowed every colour"
    return game.sight == "all" or is_line(game) or f"it needs full sight, or {A_LINE}"


def setup(game: Game, seat: int) -> Callable[[View], int]:
    if not is_line(game):
        return _bet_on_the_total
    return _announce if seat == 0 else _subtract


def _bet_on_the_total(view: View) -> int:
    return (view.seat - sum(view.seen)) % view.game.colours


def _announce(view: View) -> int:
    return _sum_ahead(view) % view.game.colours


def _subtract(view: View) -> int:
    announced, *behind = (call or 0 for _, call in view.heard)
    return (announced - sum(behind) - _sum_ahead(view)) % view.game.colours


def _sum_ahead(view: View) -> int:
    return sum(filter(None, view.hats[view.seat + 1 :]))
