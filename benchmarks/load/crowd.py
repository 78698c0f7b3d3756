"""Servers in processes of their own, and cheap clients to keep them busy."""

import json
import subprocess
import sys
from base64 import b64encode
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import psutil
from websockets.asyncio.client import connect

HATGAME = [sys.executable, "-m", "hatgame_cli"]
FLOOR = [sys.executable, Path(__file__).with_name("floor.py")]
PLAYERS = {"rainbow": 7, "line": 100}


def ours(db, port=0):
    return [*HATGAME, "serve", "--no-key", "--json", "--port", str(port), "--db", db]


@contextmanager
def running(command):
    """Yield a server's process, with its `url`."""
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            server.url = json.loads(server.stdout.readline())["url"]
            yield server
        finally:
            server.kill()


def cpu_seconds(process):
    return sum(process.cpu_times()[:2])


def dial(url):
    return connect(url, compression=None, proxy=None, ping_interval=None, close_timeout=0)


async def ask(socket, kind, **fields):
    await socket.send(json.dumps({"type": kind, "protocol": 1, **fields}))
    reply = json.loads(await socket.recv())
    assert reply["type"] != "error", reply
    return reply


async def answer_until_the_end(socket, on_call=None, on_result=None):
    async for text in socket:
        if text.startswith(('{"type":"result', '{"type": "result', '{"type": "heard')):
            if on_result:
                on_result()
            continue
        message = json.loads(text)
        if message["type"] == "turn":
            await socket.send(f'{{"type":"call","id":{message["id"]},"call":0}}')
            if on_call:
                on_call()
        elif message["type"] == "turns":
            calls = b64encode(bytes(message["count"])).decode()
            await socket.send(json.dumps({"type": "calls", "id": message["id"], "calls": calls}))
        elif message["type"] == "end":
            return message
    raise AssertionError("the server hung up")


@asynccontextmanager
async def seated(url, game, tables, batch=1, **settings):
    """Fill tables that wait. Yield each one's sockets, and what starts it."""
    sockets = []

    async def fill():
        sockets.append(host := await dial(url))
        opened = await ask(host, "open", game=game, wait=True, **settings)
        seats = [await dial(url) for _ in range(PLAYERS[game])]
        sockets.extend(seats)
        for seat in seats:
            await ask(seat, "join", code=opened["code"], batch=batch, features=["packed"])

        async def start():
            sockets.append(host := await dial(url))
            await host.send(json.dumps({**opened, "type": "start", "protocol": 1}))

        return seats, start

    try:
        yield [await fill() for _ in range(tables)]
    finally:
        for socket in sockets:
            socket.transport.abort()
