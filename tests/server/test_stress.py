"""Visitors, stalls and clients that never read cost a host's players nothing."""

import asyncio
import signal
import socket
import time
from contextlib import closing, suppress
from urllib.parse import urlsplit

import pytest

from hatgame_clients.bot import run_bots
from hatgame_server.net import app, backlog, limits
from hatgame_server.rooms import house, lobby
from tests.support.wire import KEY, call_all, lock, until

PAIR = {"players": 2}


async def test_practising_and_leaving_takes_no_room_from_anyone(staffed, monkeypatch):
    monkeypatch.setattr(lobby, "MAX_ROOMS", 1)
    monkeypatch.setattr(lobby, "MAX_PRACTICE_ROOMS", 2)
    visitor = await staffed.connect()
    for _ in range(8):
        await visitor.send("practise", protocol=1, game="ebert")
        await visitor.until("turn")
        await visitor.send("leave")
        await visitor.until("end")
    assert len(staffed.server.lobby._rooms) == 2
    await staffed.open(PAIR)
    assert await visitor.refused("open", protocol=1, key=KEY, game=PAIR) == "server_full"


async def test_visitors_have_a_share_of_the_log_and_the_key_has_no_limit(staffed, monkeypatch):
    monkeypatch.setattr(limits, "VISITORS_LOG_BYTES", 4 * 5000)

    async def practise(address, **fields):
        client = await staffed.connect(additional_headers={"X-Forwarded-For": address})
        await client.send("practise", protocol=1, game="ebert", **fields)
        return (await client.next()).get("message", "")

    assert await practise("192.0.2.1") == ""
    assert "their share of this server's log" in await practise("192.0.2.1")
    assert [await practise("192.0.2.2"), await practise("192.0.2.1", key=KEY)] == ["", ""]


async def test_a_hosts_bots_play_on_while_the_visitors_are_stuck(staffed):
    await (visitor := await staffed.connect()).send("practise", protocol=1, game="ebert")
    await visitor.until("turn")
    staffed.server.lobby.visitors_house._process.send_signal(signal.SIGSTOP)
    opened = await staffed.open("rainbow", wait=True, rounds=2, seconds=1000)
    host, watcher = await staffed.host(opened), await staffed.watch(opened["code"])
    await host.order("fill")
    await host.send("deal")
    assert (await watcher.until("end"))["wins"] == 2
    staffed.server.lobby.visitors_house._process.send_signal(signal.SIGCONT)


async def test_a_practice_that_is_asked_for_while_the_house_restarts_begins(staffed, monkeypatch):
    monkeypatch.setattr(house, "RESTART_SECONDS", 0.3)
    visitors_house, visitor = staffed.server.lobby.visitors_house, await staffed.connect()
    await visitors_house.strategies()
    visitors_house._process.kill()
    await until(lambda: not visitors_house._up.is_set())
    await visitor.send("practise", protocol=1, game="ebert")
    turn = await visitor.until("turn")
    await visitor.send("call", id=turn["id"], call=None)
    assert not any("forfeit" in call for call in (await visitor.until("result"))["calls"])


@pytest.mark.parametrize("pieces", [1, 60])
async def test_a_stall_of_the_server_is_not_charged_but_silence_still_is(venue, pieces):
    _, seats = await venue.table(PAIR, rounds=2, seconds=1)
    turns = [await seat.expect("turn") for seat in seats]
    for seat, turn in zip(seats, turns, strict=True):
        await seat.send("call", id=turn["id"], call=0)
    for _ in range(pieces):  # asleep, or swamped by other tables, which look at the clock too
        time.sleep(1.2 / pieces)  # noqa: ASYNC251 (the server shares this loop)
        venue.server.lobby.services.uptime.now()
    results = [await seats[0].until("result") for _ in range(2)]
    forfeits = [sum("forfeit" in call for call in result["calls"]) for result in results]
    assert forfeits == [0, 2]


async def test_a_turn_that_waits_for_the_disk_has_all_its_time(venue, db):
    code, seats = await venue.table({**PAIR, "order": "in-turn"}, rounds=1, seconds=1)
    turn = await seats[0].expect("turn")
    room = venue.server.lobby.room(code)
    with lock(db):
        room.runners[0].apply(room.table.rename(0, "renamed", "hash"))
        await seats[0].send("call", id=turn["id"], call=0)
        await asyncio.sleep(1.2)
    await call_all(seats[1:], 0)
    assert (await seats[1].until("end"))["faults"] == 0


async def test_watchers_that_never_read_share_one_budget(venue, monkeypatch):
    monkeypatch.setattr(backlog, "MAX_UNREAD_BYTES", 1 << 20)
    code = (await venue.open("ebert", rounds=10**9))["code"]
    deaf = [(await venue.watch(code)).socket.transport for _ in range(6)]
    for transport in deaf:
        transport.pause_reading()
    peers, most = list(venue.server.lobby.room(code).runners[0].watchers), 0
    for peer in peers:
        held = peer._transport.get_extra_info("socket")
        held.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)

    def all_are_dropped():
        nonlocal most
        most = max(most, sum(peer.unread for peer in peers))
        return all(peer._transport.is_closing() for peer in peers)

    bots = asyncio.create_task(run_bots(venue.url, code, "constant", seats=3))
    await until(all_are_dropped)
    for transport in deaf:
        transport.abort()
    venue.server.lobby.room(code).close("")
    assert ((await bots)["faults"], 0 < most < 2 << 20) == (0, True)


async def test_an_abandoned_upload_is_no_fault(staffed, caplog):
    _, writer = await asyncio.open_connection("127.0.0.1", urlsplit(staffed.url).port)
    writer.write(b"POST /page/game HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n")
    writer.write(f"Authorization: Bearer {KEY}\r\n\r\nplayers".encode())
    assert (await staffed.get("/health")).status == 200
    writer.close()
    assert (await staffed.get("/health")).status == 200
    assert [record for record in caplog.records if record.exc_info] == []


@pytest.mark.parametrize(("size", "answer"), [(40_000, b"HTTP/1.1 200"), (10, b"")])
async def test_a_slow_upload_may_go_on_for_as_long_as_it_moves(staffed, monkeypatch, size, answer):
    monkeypatch.setattr(app, "PATIENCE_SECONDS", 0.3)
    reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(staffed.url).port)
    pieces = [b"players = 2\n", *[b"\n" * size] * 20]
    head = f"POST /page/game HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {KEY}\r\n"
    writer.write(f"{head}Content-Length: {sum(map(len, pieces))}\r\n\r\n".encode())
    said = b""
    with closing(writer), suppress(ConnectionError):
        for piece in pieces:
            writer.write(piece)
            await writer.drain()
            await asyncio.sleep(0.04)
        said = await reader.read(12)
    assert said == answer


async def test_the_server_listens_on_after_an_accept_fails(venue, monkeypatch):
    accept, failures = socket.socket.accept, [ConnectionAbortedError(), OSError(24, "no files")]

    def failing(listener):
        if failures:
            raise failures.pop()
        return accept(listener)

    monkeypatch.setattr(socket.socket, "accept", failing)
    assert ((await venue.get("/health")).status, failures) == (200, [])
