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
    return view.game.calls.call(int(logicians_of(view.game).calls(view)[0]))


def guess_many(views: Views) -> Any:
    return logicians_of(views.game).calls(views)


def plan(game: Game) -> str:
    what = "your colour" if game.guesses_own_colour else "a right answer"
    return (
        f"Say {what} as soon as you can be certain of it, and pass until then. Everyone else "
        "does the same, so a pass tells you something too."
    )


def explain(view: View) -> str:
    return "\n".join(reasons(logicians_of(view.game), view))
