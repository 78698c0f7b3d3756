"""A bare websocket client, written from the specification with none of hatgame's client code."""

import asyncio
import json
import sqlite3
from contextlib import closing
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlsplit

from websockets.asyncio.client import connect

from tests.support.schema import checked

KEY = "test-key"
PATIENCE = 30


def fetch(url, path, secret=None, body=None):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=PATIENCE)
    try:
        headers = {"Authorization": f"Bearer {secret}"} if secret else {}
        connection.request("GET" if body is None else "POST", path, body, headers)
        reply = connection.getresponse()
        text = reply.read().decode()
    finally:
        connection.close()
    is_json = "json" in reply.headers["Content-Type"]
    return SimpleNamespace(
        status=reply.status, headers=reply.headers, text=text, json=is_json and json.loads(text)
    )


class Client:
    def __init__(self, socket):
        self.socket = socket

    async def send(self, kind, **fields):
        await self.socket.send(json.dumps({"type": kind, **fields}))

    async def next(self):
        return checked(json.loads(await asyncio.wait_for(self.socket.recv(), PATIENCE)))

    async def expect(self, kind):
        message = await self.next()
        assert message["type"] == kind, message
        return message

    async def until(self, kind, **fields):
        """Skip to the next message of this kind with these values. An error is not skipped."""
        while not ({"type": kind, **fields}.items() <= (message := await self.next()).items()):
            assert message["type"] != "error", message
        return message

    async def order(self, kind, **fields):
        """Give a host's order, and return the board or the error that follows it."""
        await self.drain()
        await self.send(kind, **fields)
        await self.send("deal", table=2**40)  # a marker that waits its turn behind the order
        replies = []
        while str(2**40) not in (message := await self.next()).get("message", ""):
            replies.append(message)
        return next((reply for reply in replies if reply["type"] == "error"), replies[-1])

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

    async def join(self, code, greeting="welcome", **fields):
        client = await self.connect()
        await client.send("join", protocol=1, code=code, **fields)
        client.welcome = await client.expect(greeting)
        return client

    async def room(self, game, guests=0, **fields):
        """Open a room that gathers. Return its code, its host and its guests."""
        opened = await self.open(game, gather=True, **{"manual": True, **fields})
        code = opened["code"]
        joined = [await self.join(code, "waiting", name=f"g{n}", live=True) for n in range(guests)]
        return code, await self.host(opened), joined

    async def host(self, opened):
        client = await self.connect()
        client.token = opened["host_token"]
        await client.send("host", protocol=1, code=opened["code"], host_token=client.token)
        await client.expect("board")
        return client

    async def get(self, path, secret=None, body=None):
        return await asyncio.to_thread(fetch, self.url, path, secret, body)

    async def watch(self, code):
        client = await self.connect()
        await client.send("watch", protocol=1, code=code)
        client.welcome = await client.expect("watching")
        return client

    def run_out_the_clock(self, code):
        for runner in self.server.lobby.room(code).runners:
            runner.tick(runner.table.clock.deadline)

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


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


def lock(db):
    other = sqlite3.connect(db, isolation_level=None)
    other.execute("BEGIN IMMEDIATE")
    return closing(other)


def as_if_killed(db, copy):
    """Copy what is committed, which is all that a kill at this moment would leave."""
    with closing(sqlite3.connect(db)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)
    return copy
