"""One seat's views in many rounds at once, as arrays."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hatgame.rules import Game
from hatgame.view import Call, View

Small = NDArray[np.int16]
Coins = NDArray[np.uint32]


@dataclass(eq=False)
class Views:
    """What `guess_many` is given: a `View` with, for each number, an array of one per round."""

    game: Game
    seat: int
    hats: tuple[Small | None, ...]
    heard: tuple[tuple[int, Small], ...]
    """Calls are colours, PASS, or NO_CALL where the seat had already guessed."""
    asking: int
    coin: Coins
    huddle: Any = None

    @cached_property
    def seen(self) -> Small:
        """The visible hats, a row per seat."""
        return np.array(self.visible, np.int16).reshape(-1, self.rounds)

    @property
    def visible(self) -> list[Small]:
        """The rows of `seen`, without the cost of copying them."""
        return [row for row in self.hats if row is not None]

    @property
    def rounds(self) -> int:
        return len(vars(self)["coin"])  # the verifier watches the attribute

    def take(self, rounds: NDArray[np.intp]) -> Self:
        hats = tuple(None if row is None else row.take(rounds) for row in self.hats)
        heard = tuple((who, calls.take(rounds)) for who, calls in self.heard)
        return replace(self, hats=hats, heard=heard, coin=self.coin.take(rounds))

    def each(self, kind: type[View] = View) -> Iterator[View]:
        """Yield the view of each round. No Python runs per view, which halves the cost."""
        narrow = self.game.colours <= 256  # then bytes serve, and are quicker to make than lists
        seen = [bytes(row.astype(np.uint8)) if narrow else row.tolist() for row in self.visible]
        visible = iter(seen)
        hats = [repeat(None) if row is None else next(visible) for row in self.hats]
        heard = [_as_pairs(who, calls.tolist()) for who, calls in self.heard]
        all_heard: Iterator[Iterable[object]] = zip(*heard, strict=True) if heard else repeat(())
        if self.asking > 1:  # a seat that has guessed is not heard again
            all_heard = map(tuple, map(partial(filter, None), all_heard))
        fields = zip(
            repeat(self.game),
            repeat(self.seat),
            zip(*seen, strict=True) if seen else repeat(()),
            zip(*hats, strict=False),
            all_heard,
            repeat(self.asking),
            self.coin.tolist(),
            repeat(self.huddle),
            strict=False,
        )
        return map(tuple.__new__, repeat(kind), fields)


def _as_pairs(speaker: int, calls: list[int]) -> Iterator[tuple[int, Call] | None]:
    """Spell each call as `View.heard` does. NO_CALL and PASS index the list from its end."""
    pairs = [*zip(repeat(speaker), range(max(calls) + 1)), None, (speaker, None)]
    return map(pairs.__getitem__, calls)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
