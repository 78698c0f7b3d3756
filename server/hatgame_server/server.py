"""Put the lobby, the log and the port together."""

import asyncio
import errno
import os
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import cast

import uvicorn

from hatgame.errors import InputError
from hatgame_protocol import DEFAULT_PORT
from hatgame_server.http import make_app
from hatgame_server.lobby.lobby import Lobby
from hatgame_server.transports.websocket import CLOSE_SECONDS, WebSocketPeer

__all__ = ["serve"]

_BACKLOG = 2048


class Server:
    """A running server. Only `url` and `serve_forever` are public."""

    def __init__(self, lobby: Lobby, url: str) -> None:
        self.lobby = lobby
        self.url = url

    async def serve_forever(self) -> None:
        """Wait until cancelled. Raise HatgameError if play stops because the log has failed."""
        raise await asyncio.shield(self.lobby.failure)


@asynccontextmanager
async def serve(
    *,
    db: str | os.PathLike[str],
    key: str | None,
    host: str = "127.0.0.1",
    port: int = DEFAULT_PORT,
) -> AsyncIterator[Server]:
    """Run a server for the length of an `async with` block, then end its tables cleanly.

    Opening a table needs `key`, unless that is None. Port 0 picks a free port.
    """
    if key is not None and not key.strip():
        raise InputError("the server key cannot be blank")
    with _listen(host, port) as listener, closing(Lobby(Path(db), key)) as lobby:
        config = uvicorn.Config(
            make_app(),
            ws=cast(type[asyncio.Protocol], partial(WebSocketPeer, lobby)),
            lifespan="off",
            log_config=None,
            access_log=False,
            backlog=_BACKLOG,
            timeout_graceful_shutdown=int(CLOSE_SECONDS) + 1,
        )
        web = _Uvicorn(config)
        serving = asyncio.create_task(web.serve([listener]))
        try:
            while not (web.started or serving.done()):  # noqa: ASYNC110 (uvicorn has no event)
                await asyncio.sleep(0)
            yield Server(lobby, _url(listener))
        finally:
            await lobby.stop()
            web.should_exit = True
            await serving
            if lobby.failure.done():  # the cause of whatever else went wrong
                raise lobby.failure.result()


class _Uvicorn(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave signals to the program: tables must end before connections close."""
        yield


def _listen(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        return socket.create_server(address, family=family, backlog=_BACKLOG)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(f"port {port} is already in use; choose another with --port") from None
        reason = getattr(error, "strerror", error)
        raise InputError(f"cannot listen on {host}, port {port}: {reason}") from None


def _url(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"ws://[{host}]:{port}/ws" if ":" in host else f"ws://{host}:{port}/ws"
