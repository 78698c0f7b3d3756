"""A call in words, for the strategies that play any game."""

from hatgame import Game
from hatgame.calls import Call


def saying(game: Game, call: Call, verb: str = "say") -> str:
    from hatgame.words import call_in_words  # only now, since most seats never explain

    return "pass" if call is None else f"{verb} {call_in_words(game, call)}"
