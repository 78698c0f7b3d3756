"""Packed columns, read as the specification says, hold what lists do."""

import asyncio
from base64 import b64decode, b64encode

import pytest

from hatgame import Game
from hatgame_protocol import MAX_BATCH

GAMES = [
    {"players": 3, "colours": 7},
    {"players": 3, "colours": 1000, "order": "in-turn"},
    {"players": 3, "may_pass": True, "askings": 3},
    {"players": 2, "numbers": [5, 300, 31_000], "told": "sum(hats) % 2"},
]


def unpacked(message):
    def read(value, field):
        if isinstance(value, list):
            return [read(item, field) for item in value]
        if not isinstance(value, str) or field == "type":
            return value
        data, signed = b64decode(value), field != "coin"
        size = len(data) // message["count"]
        starts = range(0, len(data), size)
        return [int.from_bytes(data[at : at + size], "little", signed=signed) for at in starts]

    return {field: read(value, field) for field, value in message.items() if field != "count"}


async def play(seat, game, packing):
    """Guess, pass or forfeit by the round's number. Return what was said of each round."""
    options = [*game.get("numbers", [0, 1]), -2, *[-1, -1] * game.get("may_pass", False)]
    rounds, sizes = {}, set()
    while (message := await seat.next())["type"] != "end":
        if message["type"] == "turn":
            await seat.send("forfeit", id=message["id"])
        if "rounds" not in message:
            continue
        assert isinstance(message["rounds"], str) == packing
        message = unpacked(message)
        sizes.add(len(message["rounds"]))
        rounds[message["type"], message.get("asking"), message["rounds"][0]] = message
        if message["type"] == "turns":
            shift = message["asking"] + seat.welcome["seat"]
            calls = [options[number * shift % len(options)] for number in message["rounds"]]
            if packing:
                data = b"".join(call.to_bytes(2, "little", signed=True) for call in calls)
                calls = b64encode(data).decode()
            await seat.send("calls", id=message["id"], calls=calls)
    return rounds, max(sizes)


async def table(venue, game, packing, rounds, batch):
    code = (await venue.open(game, rounds=rounds, seed=1, seconds=1000))["code"]
    seats = [
        await venue.join(code, batch=batch, features=[*Game.known_features(), *["packed"] * packs])
        for packs in packing
    ]
    return await asyncio.gather(*(play(s, game, p) for s, p in zip(seats, packing, strict=True)))


@pytest.mark.parametrize("game", GAMES)
async def test_a_seat_is_told_the_same_either_way(venue, game):
    mixed = [seat != 0 for seat in range(game["players"])]
    listed = await table(venue, game, [False] * len(mixed), rounds=9, batch=4)
    assert await table(venue, game, mixed, rounds=9, batch=4) == listed
    assert listed[0][1] == 4


async def test_batches_pass_a_thousand_rounds_only_if_every_seat_packs(venue):
    game = {"players": 2}
    [(_, mixed), _] = await table(venue, game, [True, False], rounds=3000, batch=10**6)
    [(_, packed), _] = await table(venue, game, [True, True], rounds=3000, batch=10**6)
    assert mixed == MAX_BATCH < packed


@pytest.mark.parametrize("calls", ["", "AAAA", "not base64", "é", "AAAAAgA=", "AAAAAg=="])
async def test_a_bad_column_of_calls_is_refused_and_may_be_corrected(venue, calls):
    code = (await venue.open({"players": 2}, rounds=5, seconds=1000))["code"]
    seats = [await venue.join(code, batch=4, features=["packed"]) for _ in range(2)]
    for seat in seats:
        await seat.send("forfeit", id=(await seat.expect("turn"))["id"])
    turns = [await seat.until("turns", count=4) for seat in seats]
    assert await seats[0].refused("calls", id=turns[0]["id"], calls=calls) == "illegal_call"
    for seat, turn in zip(seats, turns, strict=True):
        await seat.send("calls", id=turn["id"], calls="AAEAAQ==")
    assert unpacked(await seats[0].expect("results"))["last_calls"] == [[0, 1, 0, 1]] * 2
