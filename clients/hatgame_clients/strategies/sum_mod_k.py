"""Work with the sum of the hats, modulo the number of colours.

In a line, the back announces the sum that it sees, and each other seat subtracts the hats that it
sees and those that it has heard. Only the back can be wrong.

With full sight, seat i bets that the whole sum is i. One of any k consecutive bets must be true.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from hatgame import Game, View
from hatgame_clients.strategies.arrays import add_up, modulo
from hatgame_clients.strategies.shapes import (
    A_LINE,
    NOT_COLOURS,
    all_colours_allowed,
    guesses_colours,
    is_line,
)

if TYPE_CHECKING:
    from hatgame import Views


def suits(game: Game) -> bool | str:
    if not guesses_colours(game):
        return NOT_COLOURS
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


def guess_many(views: "Views") -> Any:
    k = views.game.colours
    if not is_line(views.game):
        return modulo(views.seat - add_up(views, views.hats), k)
    ahead = add_up(views, views.hats[views.seat + 1 :])
    if views.seat == 0:
        return modulo(ahead, k)
    announced, *behind = (
        calls * (calls > 0) if views.game.may_pass else calls for _, calls in views.heard
    )
    return modulo(announced - add_up(views, behind) - ahead, k)


def plan(game: Game) -> str:
    k, names = game.colours, game.colour_names
    numbers = f"Take {names[0]} as 0 and {names[1]} as 1" if k == 2 else "Use each colour's number"
    if is_line(game):
        return (
            f"{numbers}, and count modulo {k}. The back says the sum of the hats "
            "that it sees. Everyone else takes that sum, subtracts the hats ahead of them and the "
            "calls that they have heard since, and says what is left."
        )
    return (
        f"{numbers}, and count modulo {k}. Bet that all the hats add up to your "
        "seat's number: subtract the hats that you see from it, and say what is left. No two "
        "totals can both be true, so the team spreads its bets over as many as it can."
    )


def explain(view: View) -> str:
    game, k = view.game, view.game.colours
    call = setup(game, view.seat)(view)
    result = f"{call} modulo {k}, so I say {game.colour_names[call]}"
    if not is_line(game):
        bet, seen = view.seat % k, sum(view.seen)
        return (
            f"As seat {view.seat}, I bet that all the hats add up to {bet} modulo {k}.\n"
            f"The hats that I see add up to {seen}.\n"
            f"Mine would then be {bet} - {seen}, which is {result}."
        )
    ahead = _sum_ahead(view)
    sight = f"The hats ahead of me add up to {ahead}."
    if view.seat == 0:
        return f"{sight}\nThat is {result} to tell the others."
    announced, *behind = (call or 0 for _, call in view.heard)
    return (
        f"The back says that the hats which it sees add up to {announced} modulo {k}.\n{sight}\n"
        f"The calls that I have heard since add up to {sum(behind)}.\n"
        f"Mine is {announced} - {ahead} - {sum(behind)}, which is {result}."
    )
