"""The time by which players are judged. It stands still while the server cannot attend to them."""

import asyncio

_BEAT = 0.05
_COUNTED_OF_A_STALL = 0.01  # so that even a swamped server's clocks run out in the end


class Uptime:
    """Seconds, without those in which the process was stalled, swamped or asleep."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._seen = self._loop.time()
        self._lost = 0.0
        self._beat()

    def now(self) -> float:
        real = self._loop.time()
        if (gap := real - self._seen) > 2 * _BEAT:
            self._lost += gap - _COUNTED_OF_A_STALL
        self._seen = real
        return real - self._lost

    def close(self) -> None:
        self._timer.cancel()

    def _beat(self) -> None:
        self.now()
        self._timer = self._loop.call_later(_BEAT, self._beat)
