"""A server in a process of its own."""

import asyncio
import json
import signal
import socket
import sqlite3
import sys
import urllib.request
from contextlib import AsyncExitStack, closing, suppress

import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.wire import Venue, call_all

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def test_serve_open_and_bot(hatgame, write):
    server = hatgame.start("serve", "--port", 0, "--json")
    started = json.loads(server.stdout.readline())
    url = ["--url", started["url"].removesuffix("/ws")]
    health = started["url"].replace("ws:", "http:").replace("/ws", "/health")
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(health) as reply:
        assert json.load(reply)["status"] == "ok"

    assert "needs this server's key" in hatgame.refusal("open", "rainbow", *url)
    assert "no open table" in hatgame.refusal("bot", "NOSUCH", "-s", "random", *url)
    write("mine.toml", "players = 3\ncolours = 3\nweights = [0.1, 0.2, 0.7]")
    write("bot.py", "def guess(v):\n    print('hm')\n    return (v.seat - sum(v.seen)) % 3")
    opened = hatgame.json("open", "mine.toml", "--rounds", 20, "--key", started["key"], *url)
    others = hatgame.start("bot", opened["code"], "-s", "sum-mod-k", "--seats", 2, *url)
    end = hatgame.json("bot", opened["code"], "-s", "bot.py", *url)
    assert (end["table"], end["wins"], end["trust"]) == (opened["table"], 20, "remote")
    assert "won 20 of 20" in others.communicate()[0]

    server.kill()
    server.communicate()
    assert "no server answers" in hatgame.refusal("open", "rainbow", *url, status=1)


def test_a_port_in_use(hatgame):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port} is already in use" in hatgame.refusal("serve", "--port", port)


def test_an_empty_key_is_not_taken_for_no_key(hatgame):
    assert "blank" in hatgame.refusal("serve", "--port", 0, "--key", "")


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
async def test_a_signal_ends_the_tables_cleanly(hatgame, name):
    server, url = hatgame.serve()
    async with AsyncExitStack() as stack:
        _, seats = await Venue(url, stack).table({"players": 2, "name": 'a"b'})
        await call_all(seats, 0, 0)
        await seats[0].expect("result")
        await seats[0].expect("turn")
        server.send_signal(getattr(signal, name))
        end = await seats[0].expect("end")
    assert (end["reason"], end["rounds"]) == ("stopped", 1)
    diary = [json.loads(line) for line in server.communicate()[1].splitlines()]
    assert server.returncode == 0
    assert [line["event"] for line in diary] == [
        "listening",
        "table opened",
        "table ended",
        "stopped",
    ]
    assert [table["status"] for table in hatgame.json("tables")["tables"]] == ["stopped"]


async def test_sigkill_loses_no_result_that_a_client_received(hatgame, db):
    kill_after = 150  # tests/server/test_restart.py kills at random moments too
    server, url = hatgame.serve()
    received = {}

    async def play(seat):
        with suppress(ConnectionClosed):
            while message := await seat.next():
                if message["type"] == "turn":
                    await seat.send("call", id=message["id"], call=message["coin"] % 2)
                elif message.pop("type") == "result":
                    received[seat.welcome["table"], message["round"]] = message
                    if len(received) == kill_after:
                        server.kill()

    async with AsyncExitStack() as stack:
        tables = [await Venue(url, stack).table("ebert", rounds=10**6) for _ in range(5)]
        await asyncio.gather(*(play(seat) for _, seats in tables for seat in seats))

    rows = map(json.loads, hatgame("export").stdout.splitlines())
    logged = {(row["table"], row["round"]): row for row in rows}
    assert len(received) >= kill_after
    for key, result in received.items():
        assert result.items() <= logged[key].items()
    with closing(sqlite3.connect(db)) as log:
        assert log.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    assert hatgame.json("run", "ebert", "-s", "hamming")["rounds"] == 10
