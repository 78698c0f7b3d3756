"""Guess only when the hat follows from the rules, the hats in sight and what others have said.

It takes everyone else to be a logician too. If no deal fits what it hears, it passes.
"""

from typing import Any

from hatgame import Game, GameError, View, Views
from hatgame.knowledge.dialogue import dialogue_for
from hatgame.knowledge.reasons import reasons
from hatgame.view import PASS


def suits(game: Game) -> bool | str:
    try:
        dialogue_for(game)
    except GameError as error:
        return str(error)
    return True


def guess(view: View) -> int | None:
    call = int(dialogue_for(view.game).calls(view)[0])
    return None if call == PASS else call


def guess_many(views: Views) -> Any:
    return dialogue_for(views.game).calls(views)


def plan(game: Game) -> str:
    return (
        "Say your colour as soon as you can be certain of it, and pass until then. Everyone else "
        "does the same, so a pass tells you something too."
    )


def explain(view: View) -> str:
    return "\n".join(reasons(dialogue_for(view.game), view))
