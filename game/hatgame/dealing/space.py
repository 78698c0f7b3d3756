"""Number a game's legal deals, so that any stretch of them can be made without the rest."""

import math
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from hatgame.compiled import compiled
from hatgame.dealing.counted import Choices, Counted, TooManyStatesError
from hatgame.dealing.legal import as_columns, legal, listed_deals, only_hats
from hatgame.errors import GameError
from hatgame.formulas.arrays import Budget, TooMuchWorkError
from hatgame.layout import layout_of
from hatgame.referees import Referees, deals_at_once
from hatgame.rules import Game
from hatgame.views import Small

MAX_LISTED = 1 << 20
_TAIL = 4096
_LISTING_WORK = 4 * 10**8
_MOST_CELLS = 1 << 24


class Space(Protocol):
    size: int
    """How many numbers there are. Some may stand for illegal deals, which are left out."""

    def deals(self, numbers: range) -> Small: ...


@lru_cache(maxsize=4)
def deal_space(game: Game) -> Space:
    """Number the deals, with every way in which noise can fall."""
    layout = layout_of(game)
    deals = legal_deals(game) if game.where else None
    space = _candidates(game) if deals is None else _Listed(deals)
    return _Extended(space, layout.sizes[layout.facts :]) if layout.noise else space


@lru_cache(maxsize=4)
def legal_deals(game: Game) -> Small | None:
    """List the legal deals, without noise, if that takes well under a second and little memory."""
    budget, parts, cells = Budget(_LISTING_WORK), [as_columns(game, [])], 0
    space = _candidates(game, budget)
    try:
        budget.spend(4 * space.size * layout_of(game).facts)
        for start in range(0, space.size, step := 1 + (1 << 18) // layout_of(game).facts):
            parts.append(space.deals(range(start, min(start + step, space.size))))
            if (cells := cells + parts[-1].size) > _MOST_CELLS:
                return None
    except TooMuchWorkError:
        return None
    return np.concatenate(parts, axis=1)


def _candidates(game: Game, budget: Budget | None = None) -> Space:
    layout = layout_of(game)
    space = _hats(only_hats(game)) if game.colours else _Listed(np.zeros((0, 1), np.int16))
    if game.unknowns:
        space = _Extended(space, layout.sizes[layout.hats : layout.facts])
    return _Allowed(game, space, budget) if game.where else space


@lru_cache(maxsize=4)
def _hats(game: Game) -> Space:
    if game.deals:
        return _Listed(listed_deals(game))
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
    def __init__(self, deals: Small) -> None:
        self._deals = deals
        self.size: int = deals.shape[1]

    def deals(self, numbers: range) -> Small:
        return np.ascontiguousarray(self._deals[:, numbers.start : numbers.stop])


class _Extended:
    """Each of another space's deals, with every way to fill some more rows."""

    def __init__(self, space: Space, sizes: tuple[int, ...]) -> None:
        self._space = space
        self._more = _Odometer(sizes)
        self.size = space.size * self._more.size

    def deals(self, numbers: range) -> Small:
        """Take the numbers in up to three stretches, so that each is every pairing of two parts."""
        period, start = self._more.size, numbers.start
        parts: list[Small] = []
        while start < numbers.stop or not parts:
            first, skip = divmod(start, period)
            whole = 0 if skip else (numbers.stop - start) // period
            length = period if whole else min(period - skip, numbers.stop - start)
            heads = self._space.deals(range(first, first + max(whole, 1)))
            tails = self._more.deals(range(skip, skip + length))
            parts.append(np.vstack([heads.repeat(length, 1), np.tile(tails, heads.shape[1])]))
            start += max(whole, 1) * length
        return np.concatenate(parts, axis=1) if parts[1:] else parts[0]


class _Allowed:
    """Another space's deals, less those that `where` forbids."""

    def __init__(self, game: Game, space: Space, budget: Budget | None) -> None:
        self._game = game
        self._space = space
        self._budget = budget
        self.size = space.size

    def deals(self, numbers: range) -> Small:
        where, parts = compiled(self._game).where, [as_columns(self._game, [])]
        step = deals_at_once(where.root.steps if where else 1, most=1 << 18)
        for start in numbers[::step]:
            if (deals := self._space.deals(range(start, min(start + step, numbers.stop)))).size:
                referees = Referees(self._game, deals, self._budget)
                parts.append(deals.compress(referees.allowed(np.ones(deals.shape[1], bool)), 1))
        return np.concatenate(parts, axis=1)


class _Odometer:
    """Every way to fill rows of these sizes."""

    def __init__(self, sizes: tuple[int, ...]) -> None:
        self._sizes = sizes
        self.size = math.prod(sizes)
        # The last few rows repeat one pattern, and copying it is far cheaper than dividing.
        self._head, self._period = len(sizes), 1
        while self._head and (self._period == 1 or self._period * sizes[self._head - 1] <= _TAIL):
            self._head -= 1
            self._period *= sizes[self._head]
        self._tail = digits(range(self._period), sizes[self._head :])

    def deals(self, numbers: range) -> Small:
        first, skip = divmod(numbers.start, self._period)
        heads = range(first, (numbers.stop - 1) // self._period + 1)
        blocks = np.empty((len(self._sizes), len(heads), self._period), np.int16)
        blocks[: self._head] = digits(heads, self._sizes[: self._head])[:, :, None]
        blocks[self._head :] = self._tail[:, None, :]
        return blocks.reshape(len(self._sizes), -1)[:, skip : skip + len(numbers)]


class _Product(_Odometer):
    """Every way to put on the hats, less the illegal ones."""

    def __init__(self, game: Game) -> None:
        super().__init__(game.seat_colours)
        self._game = game

    def deals(self, numbers: range) -> Small:
        game, hats = self._game, super().deals(numbers)
        return hats.compress(legal(game, hats), axis=1) if game.conditioned or game.supply else hats


def digits(numbers: range, bases: tuple[int, ...], width: Any = np.int16) -> NDArray[Any]:
    places = np.empty((len(bases), len(numbers)), width)
    rest = np.arange(numbers.start, numbers.stop)
    for place in reversed(range(len(bases))):
        rest, places[place] = np.divmod(rest, bases[place])
    return places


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
