"""Dealing. Deal number i depends only on the rules, the deal secret and i."""

import hashlib
import secrets
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from hatgame.dealing.choose import sampler_for
from hatgame.dealing.samplers import Independent, Sampler
from hatgame.dealing.stream import Stream
from hatgame.layout import layout_of
from hatgame.rules import Game
from hatgame.views import Coins, Small

_COIN_BLOCK = 1024


class Deals(NamedTuple):
    rows: Small
    """Those of the game's `Layout`, with a column per deal. In a classic game, the hats."""
    coins: Coins

    def first(self, count: int) -> "Deals":
        return Deals(self.rows[:, :count], self.coins[:count])

    def but_with(self, chosen: Small) -> "Deals":
        """Put in chosen hats and unknowns. Nobody chooses the coins or the noise."""
        rows, coins = self.first(chosen.shape[1])
        return Deals(np.vstack([chosen, rows[len(chosen) :]]), coins)


def deal_secret(seed: int | str | None = None) -> bytes:
    """Make 256 random bits or, for practice, derive them from a seed that anyone could guess."""
    if seed is None:
        return secrets.token_bytes(32)
    return hashlib.sha256(f"hatgame seed {seed}".encode(errors="backslashreplace")).digest()


class Dealing(Protocol):
    instant: bool
    """Whether it is quick enough for an event loop."""

    def deal(self, numbers: range) -> Deals:
        """Return the deals with these numbers, or at least the first of them."""


class Dealer:
    """The deals of one secret. With `chosen` ones, those in rotation, and fresh coins and noise."""

    def __init__(self, game: Game, secret: bytes, chosen: Small | None = None) -> None:
        def coins(block: int) -> Coins:
            return np.frombuffer(Stream(secret, "coin", block).read(4 * _COIN_BLOCK), "<u4")

        def drawn(purpose: str, sampler: Sampler, size: int) -> _Blocks:
            return _Blocks(lambda block: sampler.draw(Stream(secret, purpose, block), size), size)

        self._coins = _Blocks(coins, _COIN_BLOCK)
        if chosen is not None:
            self._facts, self.instant = _Blocks(lambda block: chosen, chosen.shape[1]), True
        else:
            sampler, size, self.instant = sampler_for(game)
            self._facts = drawn("hats", sampler, size)
        layout, self._noise = layout_of(game), None
        if rows := layout.rows[layout.facts :] if game.noise else ():
            self._noise = drawn("noise", Independent(rows), min(1024, 32768 // len(rows)))
            self.instant &= game.noise.denominator < 1 << 40

    def deal(self, numbers: range) -> Deals:
        """Return the deals with these consecutive numbers, which count from 0."""
        rows = self._facts.columns(numbers)
        if self._noise:
            rows = np.vstack([rows, self._noise.columns(numbers)])
        return Deals(rows, self._coins.columns(numbers))


class _Blocks:
    """An endless array, made a fixed block of columns at a time."""

    def __init__(self, make: Callable[[int], NDArray[Any]], size: int) -> None:
        self._block = lru_cache(maxsize=1)(make)
        self._size = size

    def columns(self, numbers: range) -> NDArray[Any]:
        first, skip = divmod(numbers.start, self._size)
        last = (numbers.stop - 1) // self._size
        if first == last:
            return self._block(first)[..., skip : skip + len(numbers)]
        blocks = [self._block(block) for block in range(first, last + 1)]
        return np.concatenate(blocks, axis=-1)[..., skip : skip + len(numbers)]
