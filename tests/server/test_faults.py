"""Clients at their worst, and the limits. After each, a table that was in play goes on."""

import asyncio
import json
import socket
import time
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosed, InvalidMessage, InvalidStatus

from hatgame.round import Round
from hatgame_clients.bot import run_bots
from hatgame_server.log.reader import read_log
from hatgame_server.net import app, limits, websocket
from hatgame_server.net.limits import address_of
from hatgame_server.rooms.room import ABSENT_SECONDS, Room
from tests.support.wire import KEY, PATIENCE, call_all, until

PAIR = {"players": 2}


@pytest.fixture(autouse=True)
async def bystanders(venue, db):
    _, seats = await venue.table(PAIR, rounds=1, seconds=1000)
    yield
    await call_all(seats, 0, 0)
    result = await seats[0].expect("result")
    with read_log(db) as log:
        [(_, logged)] = log.rounds(log.table(seats[0].welcome["table"]))
    assert list(logged.deal) == result["hats"]


def connections(venue):
    return venue.server.access._connections.total()


async def test_a_client_that_stops_reading_has_its_socket_released(venue, monkeypatch):
    monkeypatch.setattr(websocket, "MAX_OUTBOX_BYTES", 600_000)
    code = (await venue.open("rainbow", rounds=10**9))["code"]
    deaf = await venue.watch(code)
    deaf.socket.transport.pause_reading()
    [peer] = venue.server.lobby.room(code).runners[0].watchers
    held = peer._transport.get_extra_info("socket")
    held.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
    bots = asyncio.create_task(run_bots(venue.url, code, "constant", seats=7))
    await until(lambda: held.fileno() == -1)
    venue.server.lobby.room(code).close("")
    assert ((await bots)["faults"], bots.result()["rounds"] > 0) == (0, True)


async def test_a_flood_is_cut_off_and_the_seat_is_kept(venue):
    code, [flooder, other] = await venue.table(PAIR)
    with suppress(ConnectionClosed):
        for _ in range(20_000):
            await flooder.socket.send("{}")
    codes = []
    with suppress(ConnectionClosed):
        async for text in flooder.socket:
            codes.append(json.loads(text).get("code"))
    assert (codes[-1], len(codes) < 5000) == ("too_fast", True)
    back = await venue.join(code, token=flooder.welcome["token"])
    await call_all([back, other], 0, 0)
    await back.expect("result")


async def test_chat_has_limits(venue):
    client = await venue.join((await venue.open(PAIR))["code"])
    assert await client.refused("say", text="x" * 501) == "bad_message"
    for _ in range(80):
        await client.send("say", text="hello")
    assert (await client.expect("error"))["code"] == "too_fast"


@pytest.mark.parametrize(
    "said", [b"", b"GET /ws HTTP/1.1\r\nHost: x", b"GET /health HTTP/1.1\r\nHost: x\r\n\r\nG"]
)
async def test_a_connection_that_never_finishes_a_request_is_dropped(venue, monkeypatch, said):
    monkeypatch.setattr(app, "PATIENCE_SECONDS", 0.05)
    reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(venue.url).port)
    writer.write(said)
    with suppress(ConnectionResetError):
        await asyncio.wait_for(reader.read(), PATIENCE)
    writer.close()


async def test_a_websocket_that_never_says_hello_is_closed_and_one_that_vanishes(
    venue, monkeypatch
):
    code = (await venue.open(PAIR))["code"]
    await until(lambda: connections(venue) == 2)
    monkeypatch.setattr(websocket, "PING_SECONDS", 0.05)
    mute, vanished = await venue.connect(), await venue.join(code)
    vanished.socket.transport.pause_reading()  # so that no ping is answered
    await asyncio.wait_for(mute.socket.wait_closed(), PATIENCE)
    await until(lambda: connections(venue) == 2)
    vanished.socket.transport.abort()
    monkeypatch.undo()
    assert (await venue.join(code, token=vanished.welcome["token"])).welcome["seat"] == 0


async def test_a_storm_of_reconnects_leaves_one_connection_and_one_turn(venue):
    code, seats = await venue.table(PAIR, rounds=1)
    storm = await asyncio.gather(
        *(venue.join(code, token=seats[0].welcome["token"]) for _ in range(100))
    )
    await until(lambda: connections(venue) == 4)
    [survivor] = (client for client in storm if client.socket.close_code is None)
    await call_all([survivor, seats[1]], 1, 0)
    assert [said["call"] for said in (await survivor.expect("result"))["calls"]] == [1, 0]


async def test_a_hundred_calls_at_one_instant_each_count_once(venue):
    _, seats = await venue.table({"players": 100, "colours": 100}, rounds=1)
    for seat in seats:
        await seat.expect("turn")
    calls = [(seat, call) for number, seat in enumerate(seats) for call in (number, 0)]
    await asyncio.gather(*(seat.send("call", id=1, call=call) for seat, call in calls))
    for seat in seats:
        told = {
            message.get("code", message["type"]): message
            for message in [await seat.next() for _ in range(3)]
        }
        assert told.keys() == {"already_called", "result", "end"}
        assert [said["call"] for said in told["result"]["calls"]] == list(range(100))


async def test_guessing_codes_or_keys_runs_out_but_a_token_still_works(venue, monkeypatch):
    monkeypatch.setattr(limits, "GUESSES", 3)
    monkeypatch.setattr(limits, "GUESSES_PER_SECOND", 0)
    code, seats = await venue.table(PAIR)
    client, hello = await venue.connect(), {"protocol": 1, "game": "ebert"}
    assert await client.refused("join", code="BBBBBB", **hello) == "no_table"
    assert await client.refused("open", key="guess", **hello) == "wrong_key"
    assert (await venue.get("/tables", "guess")).status == 401
    for kind, fields in [
        *[(kind, {"code": code}) for kind in ("join", "watch")],
        *[(kind, {"key": KEY}) for kind in ("open", "practise")],
        *[("join", {"code": each, "token": "guess"}) for each in (code, "BBBBBB")],
    ]:
        assert await client.refused(kind, **fields, **hello) == "too_fast"
    assert (await venue.get("/tables", KEY)).status == 429
    await venue.join(code, token=seats[0].welcome["token"])


async def test_a_class_of_200_behind_one_address_fits_typos_and_all(venue):
    code, host, _ = await venue.room("ebert")

    async def arrive():
        client = await venue.connect()
        for typo in "BBBBBB", "CCCCCC":
            assert await client.refused("join", protocol=1, code=typo) == "no_table"
        await client.send("join", protocol=1, code=code)
        await client.expect("waiting")

    await asyncio.gather(*(arrive() for _ in range(200)))
    assert len((await host.order("arrange"))["tables"]) == 67


async def test_connections_have_limits(venue, monkeypatch):
    await until(lambda: connections(venue) == 2)
    monkeypatch.setattr(limits, "MAX_PER_ADDRESS", 2)
    with pytest.raises(InvalidStatus, match="429"):
        await venue.connect()
    await venue.connect(additional_headers={"X-Forwarded-For": "192.0.2.7"})
    monkeypatch.setattr(app, "MAX_CONNECTIONS", 3)
    with pytest.raises((InvalidStatus, InvalidMessage), match=r"503|HTTP response"):
        await venue.connect(additional_headers={"X-Forwarded-For": "192.0.2.8"})


def test_only_a_proxy_on_this_machine_speaks_for_others():
    assert address_of("127.0.0.1", "10.0.0.1, 192.0.2.7") == "192.0.2.7"
    assert address_of("192.0.2.7", "10.0.0.1") == "192.0.2.7"
    assert address_of("2001:db8::1", None) == address_of("2001:db8::2", None)


async def test_abandoned_seats_and_rooms_are_cleared_away(venue):
    lobby, code = venue.server.lobby, (await venue.open({"players": 3}))["code"]
    gone, stays = await venue.join(code), await venue.join(code, live=True)
    await gone.socket.close()
    await until(lambda: connections(venue) == 3)
    lobby.tidy(time.monotonic() + ABSENT_SECONDS - 60)
    assert lobby.room(code).table.seating.free_seats == [2]
    lobby.tidy(time.monotonic() + 2 * Room.ABANDONED_SECONDS)
    await stays.until("seats", names=[None, "seat 1", None])
    watcher = await venue.watch(code)
    await stays.socket.close()
    await until(lambda: connections(venue) == 3)
    lobby.tidy(time.monotonic() + 2 * Room.ABANDONED_SECONDS)
    assert (await watcher.until("end"))["reason"] == "stopped"


async def test_a_bug_ends_its_table_rather_than_hang_it(venue, monkeypatch):
    _, seats = await venue.table(PAIR)
    with monkeypatch.context() as patch:
        patch.setattr(Round, "outcome", lambda self: 1 / 0)
        await call_all(seats, 0, 0)
        assert (await seats[0].expect("end"))["reason"] == "stopped"


async def test_a_game_whose_step_would_stall_the_server_is_refused(venue):
    game = {"players": 1000, "may_pass": True, "askings": 2}
    assert (
        await (await venue.connect()).refused("open", protocol=1, key=KEY, game=game) == "bad_game"
    )
