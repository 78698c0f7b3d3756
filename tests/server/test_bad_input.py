"""Each bad message gets an error with a stable code, and disturbs nobody."""

import asyncio
import json

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from hatgame_protocol import MAX_MESSAGE_BYTES
from hatgame_server.net import websocket
from hatgame_server.rooms import lobby
from tests.support.venues import open_venue
from tests.support.wire import KEY, call_all

PAIR = {"players": 2}


def opening(**fields):
    return {"type": "open", "protocol": 1, "key": KEY, "game": "ebert", **fields}


FROM_A_SEAT = [
    ("{not json", "bad_json"),
    ("", "bad_json"),
    ("[" * 100_000, "bad_json"),
    ('{"type": "join", "protocol": 1, "code": "\\ud800"}', "bad_json"),
    (b'{"type": "call", "id": 1, "call": 0}', "binary_frame"),
    ("[1]", "bad_message"),
    ({}, "unknown_type"),
    ({"type": "dance"}, "unknown_type"),
    ({"type": ["call"]}, "unknown_type"),
    ({"type": "call", "call": 0}, "bad_message"),
    ({"type": "call", "id": True, "call": 0}, "bad_message"),
    ({"type": "call", "id": 1}, "illegal_call"),
    *(
        ({"type": "call", "id": 1, "call": call}, "illegal_call")
        for call in [True, 1.5, 1.0, "1", "red", [1], 2, -1, -2, None, 10**40]
    ),
    ({"type": "calls", "id": 1, "calls": [0]}, "illegal_call"),
    ({"type": "call", "id": 2, "call": 0}, "not_your_turn"),
    ({"type": "forfeit", "id": 0}, "not_your_turn"),
    ({"type": "join", "protocol": 1, "code": "X"}, "already_joined"),
    ({"type": "join", "code": "X"}, "wrong_protocol"),
    *((opening(protocol=version), "wrong_protocol") for version in [0, 2, "1", True]),
    (opening(key="guess"), "wrong_key"),
    (opening(key="clé"), "wrong_key"),
    (opening(key=None), "wrong_key"),
    (opening(rounds=0), "bad_message"),
    (opening(seconds=float("nan")), "bad_message"),
    (opening(game=7), "bad_message"),
    (opening(game="ebret"), "bad_game"),
    (opening(game={"players": 1}), "bad_game"),
    (opening(game={"players": 200, "may_pass": True, "askings": 200}), "bad_game"),
    (opening(game="badges", hats=[[1, 1, 1, 1, 1]]), "bad_game"),
]


async def test_a_seat_can_say_anything_and_then_finish_its_round(venue):
    _, bystanders = await venue.table(PAIR, rounds=1)
    _, (seat, partner) = await venue.table(PAIR, rounds=1, hats=[[1, 0]])
    await seat.expect("turn")
    for message, code in FROM_A_SEAT:
        await seat.socket.send(json.dumps(message) if isinstance(message, dict) else message)
        error = await seat.expect("error")
        assert error["code"] == code, (message, error)
        assert error["message"]
        if code == "illegal_call":
            assert error["id"] == 1

    await seat.send("call", id=1, call=1, comment="unknown fields are ignored")
    assert await seat.refused("call", id=1, call=0) == "already_called"
    await call_all([partner], 0)
    assert (await partner.expect("result"))["right"] == 2
    await call_all(bystanders, 0, 0)
    await bystanders[0].expect("result")


async def test_a_call_out_of_turn(venue):
    _, seats = await venue.table(PAIR | {"order": "in-turn"})
    assert await seats[1].refused("call", id=1, call=0) == "not_your_turn"


async def test_joins_that_cannot_be(venue):
    code = (await venue.open(PAIR))["code"]
    first, client = await venue.join(code), await venue.connect()

    async def join(**fields):
        return await client.refused("join", **{"protocol": 1, "code": code, **fields})

    assert await client.refused("call", id=1, call=0) == "not_seated"
    assert await join(code="NOSUCH") == "no_table"
    assert await join(seat=0) == "seat_taken"
    assert await join(seat=2) == await join(seat=-1) == "no_seat"
    assert await join(token="guess") == await join(token="") == "wrong_token"
    assert await join(token=first.welcome["token"], seat=1) == "wrong_token"
    assert await join(name="x" * 101) == "bad_message"
    await venue.join(code)
    assert await join() == "table_full"
    assert await client.refused("call", id=1, call=0) == "not_seated"
    await first.expect("turn")


async def test_a_game_is_never_a_path(venue, write):
    path = write("mine.toml", "players = 2")
    client = await venue.connect()
    assert await client.refused("open", protocol=1, key=KEY, game=str(path)) == "bad_game"


async def test_the_limit_on_tables(venue, monkeypatch):
    monkeypatch.setattr(lobby, "MAX_ROOMS", 1)
    await venue.open(PAIR)
    client = await venue.connect()
    assert await client.refused("open", protocol=1, key=KEY, game=PAIR) == "server_full"


async def test_a_message_in_fragments_is_read_and_an_oversized_one_closes(venue):
    client = await venue.connect()
    await client.socket.send(['{"type": "le', 'ave"}'])
    assert (await client.expect("error"))["code"] == "not_seated"
    await client.socket.send(" " * (MAX_MESSAGE_BYTES + 1))
    with pytest.raises(ConnectionClosed, match="1009"):
        await client.next()


async def test_only_our_own_pages_may_connect(venue):
    with pytest.raises(InvalidStatus, match="403"):
        await venue.connect(origin="http://elsewhere.example")
    client = await venue.connect(origin=venue.url.replace("ws:", "http:").removesuffix("/ws"))
    assert await client.drain() == []


@pytest.mark.parametrize("public", ["https://Hats.example:443/play", "https://hats.example"])
async def test_a_browser_leaves_a_default_port_out_of_its_origin(db, public):
    async with open_venue(db, public_url=public) as venue:
        assert await (await venue.connect(origin="https://hats.example")).drain() == []
        with pytest.raises(InvalidStatus, match="403"):
            await venue.connect(origin="https://hats.example:8443")


async def test_a_client_that_answers_no_ping_is_dropped(venue, monkeypatch):
    monkeypatch.setattr(websocket, "PING_SECONDS", 0.01)
    client = await venue.connect()
    client.socket.transport.pause_reading()
    await asyncio.sleep(0.3)
    client.socket.transport.resume_reading()
    with pytest.raises(ConnectionClosed):
        await client.next()
