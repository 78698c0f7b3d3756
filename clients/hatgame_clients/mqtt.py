"""A pair of topics on a broker, made to look like a socket."""

import asyncio
import json
import secrets
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

import aiomqtt

from hatgame.errors import HatgameError, InputError
from hatgame_protocol.mqtt import Broker, explained

_PATIENCE = 15
_PING_SECONDS = 600


class _Topics:
    def __init__(self, client: aiomqtt.Client, stem: str) -> None:
        self.status = b""
        self._client = client
        self._stem = stem
        self._messages = aiter(client.messages)

    async def send(self, message: str) -> None:
        with _as_connection_error():
            await self._client.publish(f"{self._stem}/up", message, qos=1)

    async def recv(self) -> bytes:
        while True:
            try:
                async with asyncio.timeout(_PING_SECONDS):
                    with _as_connection_error():
                        message = await anext(self._messages)
            except TimeoutError:  # the server drops a pair of topics that stays silent
                await self.send('{"type":"ping"}')
                continue
            if message.topic.value.endswith("/down"):
                return message.payload
            if message.payload != self.status:
                raise ConnectionError("the hatgame server has gone from it")

    async def wait_for_the_server(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE):
                async for message in self._messages:
                    status = json.loads(message.payload or "{}")
                    if status.get("seats"):
                        self.status = message.payload
                        return
                    if status.get("online"):
                        raise HatgameError(
                            "the server seats nobody over MQTT; see its --mqtt-seats"
                        )
        raise ConnectionError("no hatgame server is connected to it")


@asynccontextmanager
async def connect_through(broker: Broker) -> AsyncIterator[_Topics]:
    if not broker.user:
        raise InputError("playing over MQTT needs a user, as in mqtt://user:password@host")
    stem = broker.topic("seats", broker.user, secrets.token_hex(8))
    with _as_connection_error():
        async with broker.client(will=aiomqtt.Will(f"{stem}/up", b"", 1)) as client:
            await client.subscribe([(f"{stem}/down", 1), (broker.topic("status"), 1)])
            topics = _Topics(client, stem)
            await topics.wait_for_the_server()
            try:
                yield topics
            finally:
                with suppress(ConnectionError):
                    await topics.send("")


@contextmanager
def _as_connection_error() -> Iterator[None]:
    try:
        yield
    except aiomqtt.MqttError as error:
        raise ConnectionError(explained(error)) from None
