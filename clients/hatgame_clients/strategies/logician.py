"""Guess only when the answer follows from the rules, what it sees or is told, and others' calls.

It takes everyone else to be a logician too. If no deal fits what it hears, it passes.
"""

from typing import Any

from hatgame import Game, GameError, View, Views
from hatgame.knowledge.logicians import logicians_of
from hatgame.knowledge.reasons import reasons
from hatgame.view import Call


def suits(game: Game) -> bool | str:
    try:
        logicians_of(game)
    except GameError as error:
        return str(error)
    return True


def guess(view: View) -> Call:
    return logicians_of(view.game).call(view)


def guess_many(views: Views) -> Any:
    return logicians_of(views.game).calls(views)


def plan(game: Game) -> str:
    what = "your colour" if game.guesses_own_colour else "a right answer"
    rule = ""
    open_to_all = (game.sight, game.order, game.hearing) == ("all", "together", "all")
    if open_to_all and game.guesses_own_colour and sum(game.at_least) == 1 < game.askings:
        name = game.colour_names[game.at_least.index(1)]
        rule = f" If you see k {name} hats and all pass k times, then yours is {name} too."
    return (
        f"Say {what} as soon as you can be certain of it, and pass until then. Everyone else "
        f"does the same, so a pass tells you something too.{rule}"
    )


def explain(view: View) -> str:
    return "\n".join(reasons(logicians_of(view.game), view))
