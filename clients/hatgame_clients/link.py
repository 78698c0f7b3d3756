"""A connection to a server, by websocket or through a broker, that carries dictionaries."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import Protocol
from urllib.parse import urlsplit

from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from hatgame.errors import HatgameError, InputError
from hatgame.view import Message
from hatgame_protocol import DEFAULT_PORT, MAX_MESSAGE_BYTES, VERSION
from hatgame_protocol.addresses import is_loopback
from hatgame_protocol.errors import RefusalError
from hatgame_protocol.mqtt import Broker, is_broker

_SCHEMES = {"ws": "ws", "http": "ws", "wss": "wss", "https": "wss"}
_REPLY_SECONDS = 60


class LinkError(HatgameError):
    """The server could not be reached, or the connection broke."""


def websocket_url(address: str) -> str:
    """Complete an address such as `localhost`, `host:9000` or `https://host/games`."""
    bare = "://" not in address
    try:
        parts = urlsplit(f"ws://{address.strip()}" if bare else address.strip())
        netloc = f"{parts.netloc}:{DEFAULT_PORT}" if parts.port is None and bare else parts.netloc
        (parts.hostname or "").encode("idna")
    except ValueError:
        parts = None
    if not parts or parts.scheme not in _SCHEMES or not parts.hostname:
        raise InputError(f"{address!r} is not a server's address, such as ws://127.0.0.1:8765")
    return f"{_SCHEMES[parts.scheme]}://{netloc}{parts.path.rstrip('/').removesuffix('/ws')}/ws"


def page_url(address: str) -> str:
    return "http" + websocket_url(address).removeprefix("ws").removesuffix("ws")


class Socket(Protocol):
    async def send(self, message: str) -> None: ...

    async def recv(self) -> str | bytes: ...


class Link:
    def __init__(self, socket: Socket) -> None:
        self._socket = socket

    async def send(self, message: Message) -> None:
        text = json.dumps(message, separators=(",", ":"), default=str)
        if len(text) > MAX_MESSAGE_BYTES:
            raise InputError(f"a server takes messages of at most {MAX_MESSAGE_BYTES:,} bytes")
        await self._socket.send(text)

    async def send_if_open(self, message: Message) -> None:
        with suppress(WebSocketException, OSError):
            await self.send(message)

    async def receive(self) -> Message:
        try:
            message = json.loads(await self._socket.recv())
        except ValueError:
            message = None
        if not isinstance(message, dict) or "type" not in message:
            raise HatgameError("that server does not speak the hatgame protocol")
        return message

    async def request(self, kind: str, *replies: str, **fields: object) -> Message:
        """Send a request and wait for its reply, or raise the RefusalError that comes instead."""
        await self.send({"type": kind, "protocol": VERSION, **fields})
        async with asyncio.timeout(_REPLY_SECONDS):
            while (message := await self.receive())["type"] not in replies:
                if message["type"] == "error":
                    raise RefusalError(message["code"], message["message"])
        return message


@asynccontextmanager
async def open_link(address: str) -> AsyncIterator[Link]:
    connecting: AbstractAsyncContextManager[Socket]
    if is_broker(address):
        broker = Broker.at(address)
        from hatgame_clients.mqtt import connect_through  # it needs an extra

        url, connecting = f"the broker at {broker}", connect_through(broker)
    else:
        url = websocket_url(address)
        connecting = connect(
            url,
            # A proxy has a loopback of its own.
            proxy=None if is_loopback(urlsplit(url).hostname or "") else True,
            compression=None,
            max_size=8 * MAX_MESSAGE_BYTES,
            open_timeout=30,
            close_timeout=2,
        )
    try:
        async with connecting as socket:
            yield Link(socket)
    except ConnectionRefusedError:
        raise LinkError(f"no server answers at {url}; start one with `hatgame serve`") from None
    except (OSError, WebSocketException) as error:
        raise LinkError(f"the connection to {url} failed: {str(error) or 'timed out'}") from None
