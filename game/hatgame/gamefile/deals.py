"""Deals that someone has chosen. Unlike the rest of a game file, reading them needs numpy."""

from collections.abc import Sequence

from hatgame.dealing.legal import as_columns, conditions
from hatgame.errors import GameError
from hatgame.gamefile import values
from hatgame.rules import Game
from hatgame.text import brief
from hatgame.views import Small


def read_deals(game: Game, deals: Sequence[object]) -> Small:
    """Read deals in colour names or numbers, and refuse an illegal one."""
    colour = values.colour_reader(game.colour_names)
    try:
        rows = [values.items(deal, colour, game.players, "seat") for deal in deals]
    except GameError as error:
        raise GameError(f"hats: {error}") from None
    hats = as_columns(game, rows)
    for key, kept in conditions(game, hats):
        if not kept.all():
            raise GameError(f"hats: {brief(rows[kept.argmin()])} breaks this game's {key} rule")
    return hats
