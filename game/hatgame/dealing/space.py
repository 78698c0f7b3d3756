"""Number a game's legal deals, so that any stretch of them can be made without the rest."""

import math
from functools import cached_property, lru_cache
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from hatgame.dealing.counted import Choices, Counted, TooManyStatesError
from hatgame.dealing.legal import legal, listed_deals
from hatgame.errors import GameError
from hatgame.rules import Game
from hatgame.views import Small

MAX_LISTED = 1 << 20
_TAIL = 4096


class Space(Protocol):
    size: int
    """How many numbers there are. Some may stand for illegal deals, which are left out."""

    def deals(self, numbers: range) -> Small: ...


@lru_cache(maxsize=4)
def deal_space(game: Game) -> Space:
    if game.deals:
        return _Listed(game)
    if game.conditioned or game.supply:
        try:
            return _Walked(Counted(game).start)
        except TooManyStatesError:
            pass
    return _Product(game)


def every_deal(game: Game, most: int = MAX_LISTED) -> Small:
    """List each legal deal once."""
    space = deal_space(game)
    if space.size > most:
        raise GameError(f"{game.name} has too many deals to list: over {most:,}")
    return space.deals(range(space.size))


class _Listed:
    def __init__(self, game: Game) -> None:
        self._hats = listed_deals(game)
        self.size: int = self._hats.shape[1]

    def deals(self, numbers: range) -> Small:
        return np.ascontiguousarray(self._hats[:, numbers.start : numbers.stop])


class _Product:
    """Every way to put on the hats, counted like an odometer."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self.size = math.prod(game.seat_colours)
        # The last few seats repeat one pattern, and copying it is far cheaper than dividing.
        self._head, self._period = game.players, 1
        while self._head and self._period * game.seat_colours[self._head - 1] <= _TAIL:
            self._head -= 1
            self._period *= game.seat_colours[self._head]
        self._tail = _digits(range(self._period), game.seat_colours[self._head :])

    def deals(self, numbers: range) -> Small:
        game, (first, skip) = self._game, divmod(numbers.start, self._period)
        heads = range(first, (numbers.stop - 1) // self._period + 1)
        blocks = np.empty((game.players, len(heads), self._period), np.int16)
        blocks[: self._head] = _digits(heads, game.seat_colours[: self._head])[:, :, None]
        blocks[self._head :] = self._tail[:, None, :]
        hats = blocks.reshape(game.players, -1)[:, skip : skip + len(numbers)]
        return hats.compress(legal(game, hats), axis=1) if game.conditioned or game.supply else hats


def _digits(numbers: range, bases: tuple[int, ...]) -> Small:
    digits = np.empty((len(bases), len(numbers)), np.int16)
    rest = np.arange(numbers.start, numbers.stop)
    for place in reversed(range(len(bases))):
        rest, digits[place] = np.divmod(rest, bases[place])
    return digits


class _Moves(NamedTuple):
    """One seat's moves from every state, end to end, each as wide as the deals that it leads to."""

    starts: NDArray[np.int64]
    hats: Small
    jumps: NDArray[np.int64]
    """Add this to a position here to get the position among the next seat's moves."""


class _Walked:
    """Only the legal deals, however rare, found by walking the states that count them."""

    def __init__(self, start: Choices) -> None:
        self._start = start
        self.size = start.deals

    def deals(self, numbers: range) -> Small:
        hats = np.empty((len(self._seats), len(numbers)), np.int16)
        positions = np.arange(numbers.start, numbers.stop)
        for seat, moves in enumerate(self._seats):
            move = moves.starts.searchsorted(positions, "right") - 1
            hats[seat] = moves.hats[move]
            positions += moves.jumps[move]
        return hats

    @cached_property
    def _seats(self) -> list[_Moves]:
        seats, states = [], [self._start]
        while states[0].moves:
            rows, position, end = [], 0, 0
            later: dict[int, tuple[int, Choices]] = {}
            for hat, _, rest in (move for state in states for move in state.moves):
                if id(rest) not in later:
                    later[id(rest)] = end, rest
                    end += rest.deals
                rows.append((position, hat, later[id(rest)][0] - position))
                position += rest.deals
            starts, hats, jumps = np.array(rows, np.int64).T.copy()
            seats.append(_Moves(starts, hats.astype(np.int16), jumps))
            states = [rest for _, rest in later.values()]
        return seats
