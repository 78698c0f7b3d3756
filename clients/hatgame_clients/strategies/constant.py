"""A baseline: always make the first legal guess, which in most games is colour 0."""

from typing import TYPE_CHECKING, Any

from hatgame import Game, View
from hatgame_clients.strategies.saying import saying

if TYPE_CHECKING:
    from hatgame import Views


def guess(view: View) -> Any:
    return next(iter(view.choices), None)


def guess_many(views: "Views") -> Any:
    import numpy as np  # here, since a bot that plays live needs only the standard library

    from hatgame.rounds import nth_legal

    return nth_legal(views, np.zeros(views.rounds, np.int16))


def plan(game: Game) -> str:
    if not game.repeats:
        return "Everyone makes the first guess that is left."
    return f"Everyone {saying(game, game.calls.values[0], 'says')}, whatever they see or hear."


def explain(view: View) -> str:
    if not view.game.repeats:
        return f"I take the first guess that is left.\nI {saying(view.game, guess(view))}."
    return f"I ignore what I see and hear.\nI {saying(view.game, guess(view))}, as always."
