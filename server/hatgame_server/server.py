"""Put the lobby, the log and the port together."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    asynccontextmanager,
    closing,
    contextmanager,
)
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import cast

import uvicorn

from hatgame.errors import InputError
from hatgame_protocol import DEFAULT_PORT
from hatgame_protocol.mqtt import Broker
from hatgame_server import addresses
from hatgame_server.http import make_app
from hatgame_server.http.page import Site
from hatgame_server.lobby.lobby import Lobby
from hatgame_server.log.database import claim
from hatgame_server.transports.doorway import Doorway
from hatgame_server.transports.websocket import CLOSE_SECONDS, WebSocketPeer

__all__ = ["serve"]


@dataclass(frozen=True, kw_only=True)
class Config:
    db: Path
    key: str | None
    host: str = "127.0.0.1"
    port: int = DEFAULT_PORT
    public_url: str | None = None
    page: Path | None = None
    """The folder of the web page."""
    house: Sequence[str] = ()
    """The command that runs house bots."""
    check_house: bool = False
    """Start it at once, so that a broken strategy is refused before any room is reopened."""
    private: bool = False
    """It is for one command's own use, so its rooms do not outlive it."""
    broker: Broker | None = None
    mqtt_seats: bool = False


@dataclass
class Server:
    """A running server. Only `url` and `serve_forever` are public."""

    lobby: Lobby
    url: str
    page_url: str
    """For a browser on this machine."""
    join_urls: list[str]
    """For other devices, likeliest first."""

    async def serve_forever(self) -> None:
        """Wait until cancelled. Raise HatgameError if play stops because the log has failed."""
        raise await asyncio.shield(self.lobby.failure)


def serve(
    *,
    db: str | os.PathLike[str],
    key: str | None,
    host: str = "127.0.0.1",
    port: int = DEFAULT_PORT,
) -> AbstractAsyncContextManager[Server]:
    """Run a server for the length of an `async with` block, then end its tables cleanly.

    Opening a table needs `key`, unless that is None. Port 0 picks a free port.
    """
    return run_server(Config(db=Path(db), key=key, host=host, port=port))


@asynccontextmanager
async def run_server(config: Config) -> AsyncIterator[Server]:
    if config.key is not None and not config.key.strip():
        raise InputError("the server key cannot be blank")
    public_url = addresses.read_public_url(config.public_url) if config.public_url else None
    async with AsyncExitStack() as stack:
        listener = stack.enter_context(addresses.listen(config.host, config.port))
        lobby = Lobby(config.db, config.key, config.house, keeps_rooms=not config.private)
        stack.enter_context(closing(lobby))
        if not config.private:
            stack.enter_context(closing(claim(config.db)))
        stack.callback(_raise_any_failure, lobby)
        stack.push_async_callback(lobby.house.close)
        if config.broker:
            from hatgame_server.transports.mqtt.bridge import bridge  # it needs an extra

            await stack.enter_async_context(bridge(lobby, config.broker, seats=config.mqtt_seats))
        if config.check_house:
            await lobby.house.strategies()
        if not config.private:
            await lobby.reopen_rooms()
        lobby.ready.set()

        host, port, *_ = listener.getsockname()
        own, lan_urls = addresses.own_address(host, port), addresses.lan_urls(host, port)
        site = Site(config.page, public_url, next(iter(lan_urls), None))
        await stack.enter_async_context(_serving(_web_server(lobby, site), listener))
        stack.push_async_callback(lobby.stop)  # first, so that everyone is told
        yield Server(
            lobby, f"ws://{own}/ws", f"http://{own}/", [public_url] if public_url else lan_urls
        )


def _raise_any_failure(lobby: Lobby) -> None:
    if lobby.failure.done():  # the cause of whatever else went wrong
        raise lobby.failure.result()


@asynccontextmanager
async def _serving(web: uvicorn.Server, listener: socket.socket) -> AsyncIterator[None]:
    serving = asyncio.create_task(web.serve([listener]))
    try:
        while not (web.started or serving.done()):  # noqa: ASYNC110 (uvicorn has no event)
            await asyncio.sleep(0)
        yield
    finally:
        web.should_exit = True
        await serving


class _Uvicorn(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave signals to the program: tables must end before connections close."""
        yield


def _web_server(lobby: Lobby, site: Site) -> uvicorn.Server:
    return _Uvicorn(
        uvicorn.Config(
            make_app(lobby, site),
            ws=cast(type[asyncio.Protocol], partial(WebSocketPeer, lobby, site.public_url)),
            http=Doorway,
            proxy_headers=False,
            lifespan="off",
            log_config=None,
            access_log=False,
            backlog=addresses.BACKLOG,
            timeout_graceful_shutdown=int(CLOSE_SECONDS) + 1,
        )
    )
