"""How long to wait before connecting again, and when to give up."""

import asyncio
import time

from hatgame_protocol.backoff import retry_delays

GIVE_UP_SECONDS = 120.0


class Retries:
    def __init__(self) -> None:
        self.start_afresh()
        self.was_connected()

    def start_afresh(self) -> None:
        self._delays = retry_delays()

    def was_connected(self) -> None:
        self._last_connected = time.monotonic()

    async def wait(self, error: Exception) -> None:
        if time.monotonic() - self._last_connected > GIVE_UP_SECONDS:
            raise error
        await asyncio.sleep(next(self._delays))
