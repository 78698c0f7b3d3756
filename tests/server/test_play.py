"""A table's life, over real websockets."""

import asyncio

import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.wire import call_all

PAIR = {"players": 2}
LINE = {"players": 3, "sight": "ahead", "order": "in-turn"}


async def test_the_core_messages_alone_play_a_table(venue):
    code, seats = await venue.table(LINE, rounds=2, hats=[[1, 0, 1], ["red", "red", "red"]])
    assert [seat.welcome["seat"] for seat in seats] == [0, 1, 2]
    turns = await call_all(seats, 0, 0, 1)
    assert [turn["hats"] for turn in turns] == [[None, 0, 1], [None, None, 1], [None] * 3]
    assert [turn["heard"] for turn in turns] == [[], [[0, 0]], [[0, 0], [1, 0]]]
    assert len({turn["coin"] for turn in turns}) == 1
    for seat in seats:
        assert await seat.next() == {
            "type": "result",
            "round": 1,
            "hats": [1, 0, 1],
            "calls": [{"seat": s, "asking": 1, "call": c} for s, c in enumerate([0, 0, 1])],
            "right": 2,
            "wrong": 1,
            "won": True,
            "seat_right": [False, True, True],
        }
    assert [turn["id"] for turn in await call_all(seats, 1, 1, 1)] == [2, 2, 2]
    assert (await seats[0].expect("result"))["won"] is False
    end = await seats[0].expect("end")
    assert (end["rounds"], end["wins"], end["right"], end["practice"]) == (2, 1, 2, True)
    assert await (await venue.connect()).refused("join", protocol=1, code=code) == "no_table"


async def test_many_tables_at_once(venue):
    async def play(hat):
        _, seats = await venue.table({"players": 2, "colours": 30}, rounds=1, hats=[[hat, hat]])
        await call_all(seats, hat, 0)
        return await seats[0].expect("result")

    results = await asyncio.gather(*map(play, range(1, 30)))
    assert [(r["hats"][0], r["right"]) for r in results] == [(hat, 1) for hat in range(1, 30)]


async def test_a_resume_replaces_the_connection_and_repeats_the_turn(venue):
    code, (old, other) = await venue.table(PAIR, rounds=1)
    turn = await old.expect("turn")
    new = await venue.join(code.lower(), token=old.welcome["token"])
    assert (await old.expect("error"))["code"] == "replaced"
    with pytest.raises(ConnectionClosed):
        await old.next()
    (again, _) = await call_all([new, other], 0, 0)
    assert again | {"seconds": 0} == turn | {"seconds": 0}
    assert again["seconds"] <= turn["seconds"]
    await new.expect("result")


async def test_a_seat_that_was_away_at_the_end_gets_the_score(venue):
    code, seats = await venue.table(PAIR, rounds=1, hats=[[0, 0]])
    await call_all(seats, 0, 0)
    await seats[0].expect("result")
    back = await venue.join(code, token=seats[1].welcome["token"])
    assert (await back.expect("end"))["right"] == 2


async def test_silence_forfeits_at_the_deadline(venue):
    _, seats = await venue.table("ebert", rounds=1, seconds=0.05)
    await seats[0].expect("turn")
    result = await seats[0].expect("result")
    assert (result["wrong"], result["calls"][0]["forfeit"]) == (3, True)
    assert (await seats[0].expect("end"))["faults"] == 3


async def test_silence_can_be_a_pass_but_a_forfeit_never_is(venue):
    code, seats = await venue.table("ebert", rounds=1, silence="pass")
    await seats[0].send("forfeit", id=(await seats[0].expect("turn"))["id"])
    await seats[0].drain()
    venue.run_out_the_clock(code)
    calls = (await seats[0].expect("result"))["calls"]
    assert [call.get("forfeit", False) for call in calls] == [True, False, False]


async def test_a_late_call_never_lands_in_the_next_turn(venue):
    code, seats = await venue.table(PAIR, rounds=2, hats=[[0, 0]])
    await seats[0].expect("turn")
    venue.run_out_the_clock(code)
    await seats[0].expect("result")
    await seats[0].expect("turn")
    assert await seats[0].refused("call", id=1, call=0) == "too_late"
    venue.run_out_the_clock(code)
    assert (await seats[0].expect("result"))["right"] == 0


async def test_a_paced_step_stays_open_when_all_have_answered(venue):
    code, seats = await venue.table(PAIR, rounds=1, pace=600)
    turns = await call_all(seats, 0, 0)
    assert turns[0]["seconds"] == 600
    assert [await seat.drain() for seat in seats] == [[], []]
    venue.run_out_the_clock(code)
    assert all("forfeit" not in call for call in (await seats[0].expect("result"))["calls"])


async def test_a_table_can_wait_for_its_host(venue):
    opened = await venue.open(PAIR, wait=True)
    code, host = opened["code"], await venue.connect()
    seats = [await venue.join(code), await venue.join(code)]
    assert await host.refused("start", protocol=1, code=code, host_token="no") == "wrong_token"
    assert await seats[0].drain() == []
    await host.send("start", protocol=1, code=code, host_token=opened["host_token"])
    await host.expect("starting")
    await seats[0].expect("turn")


async def test_a_seat_can_be_given_back_until_the_table_starts(venue):
    code = (await venue.open(PAIR))["code"]
    first = await venue.join(code, seat=1)
    await first.send("leave")
    await first.expect("left")
    token = first.welcome["token"]
    assert await first.refused("join", protocol=1, code=code, token=token) == "wrong_token"
    seats = [await venue.join(code), await venue.join(code)]
    await seats[1].expect("turn")
    assert await seats[1].refused("leave") == "already_started"


async def test_live_events_and_watchers(venue):
    code = (await venue.open(LINE | {"hearing": [[], [0], [0, 1]]}, hats=[[1, 0, 1]]))["code"]
    seats = [await venue.join(code, name=name, live=name == "c") for name in "abc"]
    await call_all(seats[:2], 1, 0)
    await seats[1].drain()
    watcher = await venue.watch(code)
    assert watcher.welcome["names"] == ["a", "b", "c"]

    def brief(messages):
        return [(m["type"], m.get("calls") or m.get("seats")) for m in messages]

    # Seat 0 does not hear seat 1, so that call is not for a watcher.
    assert brief(await watcher.drain()) == [("dealt", None), ("heard", [[0, 1]]), ("step", [2])]
    assert brief(await seats[2].drain()) == [
        *[("seats", None), ("dealt", None), ("step", [0]), ("heard", [[0, 1]])],
        *[("step", [1]), ("heard", [[1, 0]]), ("step", [2]), ("turn", None)],
    ]
    assert await watcher.refused("call", id=1, call=0) == "not_seated"


@pytest.mark.parametrize(("other_batch", "kind"), [(50, "turns"), (1, "turn")])
async def test_batches_need_every_seat_to_take_them(venue, other_batch, kind):
    code = (await venue.open(PAIR, rounds=3, hats=[[0, 1], [1, 1], [1, 0]]))["code"]
    seats = [await venue.join(code, batch=50), await venue.join(code, batch=other_batch)]
    await call_all(seats, 0, 0)
    await seats[0].expect("result")
    turn = await seats[0].expect(kind)
    if kind == "turns":
        assert (turn["rounds"], turn["hats"]) == ([2, 3], [None, [1, 0]])
        for calls in ([0], [0, 2], [0, -1], [0, True], [0, 10**30]):
            assert await seats[0].refused("calls", id=2, calls=calls) == "illegal_call"
        assert await seats[0].refused("call", id=2, call=0) == "illegal_call"
        await seats[0].send("calls", id=2, calls=[1, -2])
        await seats[1].send("calls", id=2, calls=[1, 1])
        results = await seats[0].expect("results")
        assert (results["right"], results["last_calls"]) == ([2, 0], [[1, -2], [1, 1]])


async def test_a_seat_that_asks_for_it_is_told_only_the_calls_since_its_last_turn(venue):
    game = {"players": 3, "may_pass": True, "askings": 5, "hearing": "previous"}
    code = (await venue.open(game, rounds=1))["code"]
    seats = [await venue.join(code, features=asked) for asked in ([], ["since"], [])]
    turns = [await call_all(seats, None, None, None) for _ in range(3)]
    assert [(own.get("since"), own["heard"]) for _, own, _ in turns] == [
        (None, []),
        (None, [[0, None]]),
        (turns[1][1]["id"], [[0, None]]),
    ]
    assert turns[2][2]["heard"] == [[1, None]] * 2

    await seats[1].expect("turn")
    resumed = await venue.join(code, token=seats[1].welcome["token"], features=["since"])
    whole = await resumed.expect("turn")
    assert (whole.get("since"), whole["heard"]) == (None, [[0, None]] * 3)
