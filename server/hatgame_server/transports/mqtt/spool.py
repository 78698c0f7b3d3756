"""Messages on their way to the broker. When too many wait, the oldest are dropped."""

import asyncio
from collections import deque

MAX_BYTES = 8 << 20
_OVERHEAD = 300


class Spool:
    def __init__(self, wake: asyncio.Event) -> None:
        self.dropped = 0
        self._waiting: deque[tuple[str, bytes]] = deque()
        self._bytes = 0
        self._wake = wake

    def add(self, topic: str, payload: bytes) -> None:
        self._waiting.append((topic, payload))
        self._bytes += len(payload) + _OVERHEAD
        while self._bytes > MAX_BYTES:
            self.dropped += len(self.take(1))
        self._wake.set()

    def take(self, most: int) -> list[tuple[str, bytes]]:
        taken = [self._waiting.popleft() for _ in range(min(most, len(self._waiting)))]
        self._bytes -= sum(len(payload) + _OVERHEAD for _, payload in taken)
        return taken

    def put_back(self, taken: list[tuple[str, bytes]]) -> None:
        self._waiting.extendleft(reversed(taken))
        self._bytes += sum(len(payload) + _OVERHEAD for _, payload in taken)
