"""A bare websocket client, written from the specification with none of hatgame's client code."""

import asyncio
import json

from websockets.asyncio.client import connect

KEY = "test-key"
PATIENCE = 30


class Client:
    def __init__(self, socket):
        self.socket = socket

    async def send(self, kind, **fields):
        await self.socket.send(json.dumps({"type": kind, **fields}))

    async def next(self):
        return json.loads(await asyncio.wait_for(self.socket.recv(), PATIENCE))

    async def expect(self, kind):
        message = await self.next()
        assert message["type"] == kind, message
        return message

    async def refused(self, kind, **fields):
        """Send a message, and return the code of the error that answers it."""
        await self.send(kind, **fields)
        return (await self.expect("error"))["code"]

    async def drain(self):
        """Return all that the server has for this client so far. Errors come in order with it."""
        await self.send("marker")
        messages = []
        while (message := await self.next()).get("code") != "unknown_type":
            messages.append(message)
        return messages


class Venue:
    def __init__(self, url, stack, server=None):
        self.url = url
        self.server = server
        self._stack = stack

    async def connect(self, **options):
        options = {"proxy": None, "close_timeout": 1, "max_queue": None, **options}
        return Client(await self._stack.enter_async_context(connect(self.url, **options)))

    async def open(self, game, **fields):
        host = await self.connect()
        await host.send("open", protocol=1, key=KEY, game=game, **fields)
        opened = await host.expect("opened")
        await host.socket.close()
        return opened

    async def join(self, code, **fields):
        client = await self.connect()
        await client.send("join", protocol=1, code=code, **fields)
        client.welcome = await client.expect("welcome")
        return client

    async def watch(self, code):
        client = await self.connect()
        await client.send("watch", protocol=1, code=code)
        client.welcome = await client.expect("watching")
        return client

    async def table(self, game, **fields):
        """Open a table and fill it. Return its code and its seats."""
        code = (await self.open(game, **fields))["code"]
        seats = [await self.join(code)]
        while len(seats) < seats[0].welcome["game"]["players"]:
            seats.append(await self.join(code))
        return code, seats


async def call_all(seats, *calls):
    """Wait for each seat's turn and answer it, in seat order."""
    turns = []
    for seat, call in zip(seats, calls, strict=True):
        turns.append(await seat.expect("turn"))
        await seat.send("call", id=turns[-1]["id"], call=call)
    return turns
