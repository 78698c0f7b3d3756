"""The time by which players are judged. It stands still while the server cannot attend to them."""

import asyncio

_BEAT = 0.025
_MOST_COUNTED = 2 * _BEAT  # of one turn of the loop, so that a swamped server's clocks still run


class Uptime:
    """Seconds, without those in which the process was stalled, swamped or asleep."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._counted = self._last_beat = self._loop.time()
        self._beat()

    def now(self) -> float:
        since = self._loop.time() - self._last_beat
        return self._counted + (since if since < _MOST_COUNTED else _MOST_COUNTED)

    def close(self) -> None:
        self._timer.cancel()

    def _beat(self) -> None:
        self._counted, self._last_beat = self.now(), self._loop.time()
        self._timer = self._loop.call_later(_BEAT, self._beat)
