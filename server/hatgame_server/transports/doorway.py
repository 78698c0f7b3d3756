"""Every connection begins as HTTP. Left to itself, uvicorn would let one say nothing for ever."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

MAX_CONNECTIONS = 20_000
PATIENCE_SECONDS = 30.0

_FULL = b"HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\n\r\nThe server is full.\n"


class Doorway(H11Protocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._last_request: object = None
        self._was_stuck = False
        self._watchdog = self.loop.call_later(PATIENCE_SECONDS, self._check)
        if len(self.connections) > MAX_CONNECTIONS:
            transport.write(_FULL)
            transport.close()

    def connection_lost(self, exc: Exception | None) -> None:
        self._watchdog.cancel()
        super().connection_lost(exc)

    def handle_websocket_upgrade(self, event: object) -> None:
        self._watchdog.cancel()
        super().handle_websocket_upgrade(event)  # type: ignore[arg-type]

    def _check(self) -> None:
        """Drop a client that has neither finished a new request nor read any of a response."""
        cycle, stuck = self.cycle, self.flow.write_paused
        heard = cycle is not None and not cycle.more_body
        moving = heard and (cycle is not self._last_request or not cycle.response_complete)
        if not moving or (stuck and self._was_stuck):
            self.transport.abort()
        else:
            self._last_request, self._was_stuck = cycle, stuck
            self._watchdog = self.loop.call_later(PATIENCE_SECONDS, self._check)

    def resume_writing(self) -> None:
        self._was_stuck = False
        super().resume_writing()
