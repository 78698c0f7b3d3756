"""How likely each legal deal is, in whole numbers."""

import math
from collections import Counter
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from hatgame.columns import as_keys, distinct
from hatgame.layout import Deal, layout_of
from hatgame.rules import Game
from hatgame.views import Small


def uneven(game: Game) -> bool:
    """Whether some legal deals may be likelier than others."""
    return max(game.supply, default=1) > 1 or bool(_rows_by_odds(game))


def deal_odds(game: Game, deals: Small) -> list[int]:
    """Give each legal deal a whole number in proportion to its probability."""
    odds, kinds = odds_by_kind(game, deals)
    each: list[int] = odds[kinds].tolist()
    return each


def odds_by_kind(game: Game, deals: Small) -> tuple[NDArray[np.object_], NDArray[np.intp]]:
    """Return the odds of each kind of deal, and each deal's kind. The noise may be left off.

    Odds can outgrow any array's integers, but they depend only on how often each value occurs
    among rows that are drawn alike.
    """
    counts = [np.zeros((0, deals.shape[1]), np.int16)]
    if game.supply:
        counts.append(_tally(deals[: game.players], game.colours))
    for odds, rows in _rows_by_odds(game).items():
        ranks = np.unique(np.array(odds, object), return_inverse=True)[1].astype(np.int16)
        drawn = deals[[row for row in rows if row < len(deals)]]
        counts.append(_tally(ranks.take(drawn), int(ranks.max()) + 1))
    firsts, kinds = distinct(as_keys(np.vstack(counts), max(game.players, game.colours)))
    return np.array([_odds(game, deal) for deal in deals[:, firsts].T.tolist()], object), kinds


def _tally(rows: Small, values: int) -> Small:
    """Forget which row has which value."""
    if values > len(rows):
        return np.sort(rows, axis=0)
    return np.array([(rows == value).sum(axis=0, dtype=np.int16) for value in range(values)])


def _odds(game: Game, deal: Deal) -> int:
    worn = Counter(deal[: game.players] if game.supply else ())
    bag = (math.perm(game.supply[colour], count) for colour, count in worn.items())
    rows = zip(layout_of(game).rows, deal, strict=False)
    return math.prod(bag) * math.prod(row.odds[place] for row, place in rows if row.odds)


@lru_cache(maxsize=16)
def _rows_by_odds(game: Game) -> dict[tuple[int, ...], list[int]]:
    groups: dict[tuple[int, ...], list[int]] = {}
    for number, row in enumerate(layout_of(game).rows):
        if row.odds:
            groups.setdefault(row.odds, []).append(number)
    return groups
