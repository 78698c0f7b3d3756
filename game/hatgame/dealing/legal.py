"""Which deals the rules allow."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from hatgame.formulas.arrays import Budget
from hatgame.layout import layout_of
from hatgame.referees import Flags, Referees
from hatgame.rules import Game
from hatgame.views import Small


def as_columns(game: Game, deals: Sequence[Sequence[int]]) -> Small:
    """Lay out deals that have no noise yet."""
    return np.array(deals, np.int16).reshape(-1, layout_of(game).facts).T


def legal(game: Game, deals: Small, budget: Budget | None = None, *, strict: bool = True) -> Flags:
    """Mark the legal deals. One on which `where` fails is an error or, unless `strict`, illegal."""
    allowed = np.ones(deals.shape[1], bool)
    for _, kept in conditions(game, deals):
        allowed &= kept
    return Referees(game, deals, budget, strict=strict).allowed(allowed)


def listed_hats(game: Game) -> Small:
    """Give the game's `deals`, with each hat as its place among the colours or numbers."""
    places = {hat: place for place, hat in enumerate(game.numbers or range(game.colours))}
    return np.array([[places[hat] for hat in deal] for deal in game.deals], np.int16).T


def listed_deals(game: Game) -> Small:
    """List those of the game's `deals` that its other rules allow. It must have only hats."""
    hats = listed_hats(game)
    return hats[:, legal(game, hats)]


def only_hats(game: Game) -> Game:
    """Give the game whose deals are this one's hats, before `where` has had its say."""
    plain = not (game.where or game.unknowns or game.noise)
    return game if plain else replace(game, where="", unknowns=(), noise=Fraction(0))


def conditions(game: Game, deals: Small) -> Iterator[tuple[str, Flags | np.bool_]]:
    """Yield each classic key that restricts the hats, with the columns that obey it."""
    hats = deals[: game.players]
    if min(game.seat_colours) < game.colours:
        yield "seat_colours", (hats < np.array(game.seat_colours)[:, None]).all(axis=0)
    if game.supply or any(game.at_least):
        count = hats.shape[1]
        cells = hats.astype(np.intp) * count + np.arange(count)
        worn = np.bincount(cells.ravel(), minlength=game.colours * count).reshape(-1, count).T
        yield "at_least", (worn >= game.at_least).all(axis=1)
        if game.supply:
            yield "supply", (worn <= game.supply).all(axis=1)
    if game.total:
        yield "total", np.isin(hats.sum(axis=0), game.total)
    if game.neighbours_differ:
        for seat, own in enumerate(hats):
            yield "neighbours_differ", (hats[list(game.schedule.sees(seat))] != own).all(axis=0)
    if game.deals:
        listed = set(map(tuple, listed_hats(game).T.tolist()))
        yield "deals", np.array([tuple(deal) in listed for deal in hats.T.tolist()])
