"""A baseline: always guess colour 0."""

from hatgame import Game, View


def guess(view: View) -> int:
    return 0


def guess_many(views: object) -> int:
    return 0


def plan(game: Game) -> str:
    return f"Everyone says {game.colour_names[0]}, whatever they see or hear."


def explain(view: View) -> str:
    return f"I ignore what I see and hear.\nI say {view.game.colour_names[0]}, as always."
