"""Put the rooms, the log and the port together."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    asynccontextmanager,
    closing,
)
from dataclasses import dataclass
from pathlib import Path

from hatgame.errors import InputError
from hatgame_protocol import DEFAULT_PORT
from hatgame_protocol.mqtt import Broker
from hatgame_server.log.database import claim
from hatgame_server.log.reader import require_whole
from hatgame_server.log.recovery import made_up_key
from hatgame_server.net import addresses
from hatgame_server.net.app import serving
from hatgame_server.net.http import HostedContest, Site
from hatgame_server.net.limits import Access
from hatgame_server.net.metrics import Metrics
from hatgame_server.rooms.lobby import FindMatch, Lobby

__all__ = ["serve"]


@dataclass(frozen=True, kw_only=True)
class Config:
    db: Path
    key: str | None
    make_up_key: bool = False
    """Use the log's own key in place of `key`."""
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
    find_match: FindMatch | None = None
    """For a contest's remote entries."""
    contest: Callable[[], AbstractAsyncContextManager[HostedContest]] | None = None
    """Opens a contest to host."""


@dataclass
class Server:
    """A running server. Only `url` and `serve_forever` are public."""

    lobby: Lobby
    access: Access
    url: str
    page_url: str
    """For a browser on this machine."""
    join_urls: list[str]
    """For other devices, likeliest first."""
    contest: HostedContest | None = None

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
    """Run a server for the length of an `async with` block, then stop it cleanly.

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
        host, port, *_ = listener.getsockname()
        own, lan_urls = addresses.own_address(host, port), addresses.lan_urls(host, port)
        if not config.private:
            require_whole(config.db)
        lobby = Lobby(config.db, config.house, not config.private, config.find_match)
        stack.enter_context(closing(lobby))
        if not config.private:
            taken = f"another server is using the log {config.db}; stop it, or use another --db"
            stack.enter_context(closing(claim(config.db, taken)))
        stack.callback(_raise_any_failure, lobby)
        stack.push_async_callback(lobby.house.close)
        stack.push_async_callback(lobby.visitors_house.close)
        access = Access(made_up_key(config.db) if config.make_up_key else config.key)
        contest = await stack.enter_async_context(config.contest()) if config.contest else None
        site = Site(lobby, access, config.page, public_url, next(iter(lan_urls), None), contest)
        metrics = Metrics(lobby)
        if config.broker:
            from hatgame_server.net.mqtt import bridge  # it needs an extra

            await stack.enter_async_context(bridge(site, config.broker, seats=config.mqtt_seats))
        if config.check_house:
            await lobby.house.strategies()
        if not config.private:
            await lobby.reopen_rooms()
        lobby.ready.set()

        await stack.enter_async_context(serving(site, metrics, listener))
        stack.push_async_callback(lobby.stop)  # first, so that everyone is told
        join_urls = [public_url] if public_url else lan_urls
        yield Server(lobby, access, f"ws://{own}/ws", f"http://{own}/", join_urls, contest)


def _raise_any_failure(lobby: Lobby) -> None:
    if lobby.failure.done():  # the cause of whatever else went wrong
        raise lobby.failure.result()
