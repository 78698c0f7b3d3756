"""In a two-colour line, the back says whether it sees an odd number of colour 1.

Everyone else sees the hats ahead and has heard the true hats behind, so their own is whatever
makes that parity come out. Only the back can be wrong.
"""

from typing import TYPE_CHECKING, Any

from hatgame import Game, View
from hatgame.text import counted
from hatgame_clients.strategies.arrays import add_up
from hatgame_clients.strategies.shapes import (
    A_LINE,
    NOT_COLOURS,
    all_colours_allowed,
    guesses_colours,
    is_line,
)

if TYPE_CHECKING:
    from hatgame import Views

_PARITIES = ("even", "odd")


def suits(game: Game) -> bool | str:
    if not guesses_colours(game):
        return NOT_COLOURS
    if game.colours != 2 or not all_colours_allowed(game):
        return "it needs exactly two colours at every seat"
    return is_line(game) or f"it needs {A_LINE}"


def guess(view: View) -> int:
    ones_ahead = view.hats[view.seat + 1 :].count(1)
    ones_heard = sum(call == 1 for _, call in view.heard)
    return (ones_ahead + ones_heard) % 2


def guess_many(views: "Views") -> Any:
    ones_ahead = add_up(views, views.hats[views.seat + 1 :])
    ones_heard = add_up(views, (calls == 1 for _, calls in views.heard))
    return (ones_ahead + ones_heard) & 1


def plan(game: Game) -> str:
    even, odd = game.colour_names
    return (
        f"Count the {odd} hats that you see ahead of you, and add each call of {odd} that you have "
        f"heard. If the count is odd, say {odd}. If it is even, say {even}."
    )


def explain(view: View) -> str:
    names, ones_ahead = view.game.colour_names, view.hats[view.seat + 1 :].count(1)
    sight = f"I see {counted(ones_ahead, f'{names[1]} hat')} ahead of me."
    call = names[guess(view)]
    if not view.heard:
        return f"{sight}\nThat is {_PARITIES[ones_ahead % 2]}, so I say {call} to tell the others."
    (_, back), *behind = view.heard
    ones_behind = sum(said == 1 for _, said in behind)
    others = ones_ahead + ones_behind
    steps = [
        f"The back {'passed' if back is None else f'said {names[back]}'}, so it sees an "
        f"{_PARITIES[back == 1]} number of {names[1]} hats.",
        sight,
        *[f"Of the seats between the back and me, {ones_behind} said {names[1]}."] * bool(behind),
        f"Without mine that makes {others}, which is {_PARITIES[others % 2]}, so I say {call}.",
    ]
    return "\n".join(steps)
