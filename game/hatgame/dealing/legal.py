"""Which deals the rules allow."""

from collections.abc import Iterator, Sequence

import numpy as np

from hatgame.rounds import Flags
from hatgame.rules import Game
from hatgame.views import Small


def as_columns(game: Game, deals: Sequence[Sequence[int]]) -> Small:
    return np.array(deals, np.int16).reshape(-1, game.players).T


def legal(game: Game, hats: Small) -> Flags:
    """Mark the columns of `hats` that are legal deals."""
    allowed = np.ones(hats.shape[1], bool)
    for _, kept in conditions(game, hats):
        allowed &= kept
    return allowed


def listed_deals(game: Game) -> Small:
    """List those of the game's `deals` that its other rules allow."""
    hats = as_columns(game, game.deals)
    return hats[:, legal(game, hats)]


def conditions(game: Game, hats: Small) -> Iterator[tuple[str, Flags | np.bool_]]:
    """Yield each key that restricts the deals, with the columns that obey it."""
    if min(game.seat_colours) < game.colours:
        yield "seat_colours", (hats < np.array(game.seat_colours)[:, None]).all(axis=0)
    if game.supply or any(game.at_least):
        deals = hats.shape[1]
        cells = hats.astype(np.intp) * deals + np.arange(deals)
        worn = np.bincount(cells.ravel(), minlength=game.colours * deals).reshape(-1, deals).T
        yield "at_least", (worn >= game.at_least).all(axis=1)
        if game.supply:
            yield "supply", (worn <= game.supply).all(axis=1)
    if game.total:
        yield "total", np.isin(hats.sum(axis=0), game.total)
    if game.neighbours_differ:
        for seat, own in enumerate(hats):
            yield "neighbours_differ", (hats[list(game.schedule.sees(seat))] != own).all(axis=0)
    if game.deals:
        listed = set(game.deals)
        yield "deals", np.array([tuple(deal) in listed for deal in hats.T.tolist()])
