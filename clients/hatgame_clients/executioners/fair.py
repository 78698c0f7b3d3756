"""Deal by the game's own odds, as every table does, and take no notice of the team."""

import random
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count
from typing import Any

from hatgame import Game
from hatgame.dealing import Dealer
from hatgame.layout import layout_of

Hats = tuple[Any, ...]
"""And then any unknowns."""


def deal(game: Game, history: Sequence[object] = ()) -> Hats:
    return next(_deals(game))


@cache
def _deals(game: Game) -> Iterator[Hats]:
    dealer = Dealer(game, random.randbytes(32))
    for number in count():
        yield layout_of(game).values_in(dealer.deal(range(number, number + 1)).rows[:, 0].tolist())
