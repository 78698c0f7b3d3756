"""Dealing. Deal number i depends only on the rules, the deal secret and i."""

import hashlib
import secrets
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from hatgame.dealing.choose import sampler_for
from hatgame.dealing.stream import Stream
from hatgame.rules import Game
from hatgame.views import Coins, Small

_COIN_BLOCK = 1024


class Deals(NamedTuple):
    hats: Small
    """A row per seat and a column per deal."""
    coins: Coins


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
    """The deals of one secret. With `chosen` hats, those in rotation, and still fresh coins."""

    def __init__(self, game: Game, secret: bytes, chosen: Small | None = None) -> None:
        def coins(block: int) -> Coins:
            return np.frombuffer(Stream(secret, "coin", block).read(4 * _COIN_BLOCK), "<u4")

        self._coins = _Blocks(coins, _COIN_BLOCK)
        if chosen is not None:
            self._hats, self.instant = _Blocks(lambda block: chosen, chosen.shape[1]), True
        else:
            sampler, size, self.instant = sampler_for(game)
            self._hats = _Blocks(
                lambda block: sampler.draw(Stream(secret, "hats", block), size), size
            )

    def deal(self, numbers: range) -> Deals:
        """Return the deals with these consecutive numbers, which count from 0."""
        return Deals(self._hats.columns(numbers), self._coins.columns(numbers))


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
