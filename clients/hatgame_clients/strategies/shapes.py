"""The shapes of game that the built-in strategies rely on."""

from functools import lru_cache

from hatgame import Game

A_LINE = "a line, where each seat sees all ahead and hears all behind, in turn"
NOT_COLOURS = "it needs each seat to guess its own hat, in colours that may be repeated"


def guesses_colours(game: Game) -> bool:
    return game.guesses_own_colour and game.repeats


@lru_cache(maxsize=8)
def is_line(game: Game) -> bool:
    schedule = game.schedule
    return game.order == "in-turn" and all(
        schedule.hears(seat).issuperset(range(seat))
        and set(schedule.sees(seat)).issuperset(range(seat + 1, game.players))
        for seat in range(game.players)
    )


def see_each_other(game: Game, seats: range) -> bool:
    return all({seat, *game.schedule.sees(seat)}.issuperset(seats) for seat in seats)


def all_colours_allowed(game: Game) -> bool:
    return min(game.seat_colours) == game.colours
