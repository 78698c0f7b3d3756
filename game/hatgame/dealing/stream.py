"""Unbiased random integers from SHAKE-256, the same on every platform and numpy version."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Stream:
    """The randomness for one purpose in one block of deals."""

    def __init__(self, secret: bytes, purpose: str, block: int) -> None:
        self._prefix = secret + f"/{purpose}/{block}/".encode()
        self._reads = 0
        self._buffer = b""
        self._used = 0

    def read(self, size: int) -> bytes:
        self._reads += 1
        return hashlib.shake_256(self._prefix + b"%d" % self._reads).digest(size)

    def below(self, bound: int) -> int:
        """Draw one integer from 0 to `bound` - 1, however large."""
        bits = (bound - 1).bit_length()
        size = (bits + 7) // 8
        while True:
            if self._used + size > len(self._buffer):
                self._buffer, self._used = self.read(max(size, 4096)), 0
            start, self._used = self._used, self._used + size
            value = int.from_bytes(self._buffer[start : self._used], "little") >> (-bits % 8)
            if value < bound:
                return value

    def integers(self, bound: int, count: int) -> NDArray[Any]:
        """Draw `count` integers from 0 to `bound` - 1."""
        if bound >= 1 << 60:
            return np.array([self.below(bound) for _ in range(count)], object)
        width = next(width for width in (1, 2, 4, 8) if bound <= 1 << (8 * width - 4))
        # Values past the last whole multiple of the bound would favour small results.
        largest = (1 << 8 * width) // bound * bound - 1
        kept = np.empty(0, f"<u{width}")
        while len(kept) < count:
            raw = np.frombuffer(self.read((count - len(kept)) * width), kept.dtype)
            kept = np.concatenate([kept, raw[raw <= largest]])
        values: NDArray[Any] = (kept - kept // bound * bound).astype(f"i{width}")
        return values

    def shuffle(self, items: list[int]) -> None:
        for last in range(len(items) - 1, 0, -1):
            other = self.below(last + 1)
            items[last], items[other] = items[other], items[last]
