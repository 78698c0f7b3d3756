"""A host and a class, over the wire."""

import asyncio

from hypothesis import given
from hypothesis import strategies as st

from hatgame_clients.bot import run_bots
from hatgame_server.log.reader import read_log
from hatgame_server.rooms import house
from hatgame_server.rooms.seating import line_up, spread

PAIR = {"players": 2, "may_pass": True}


def names(board):
    return [table["names"] for table in board["tables"]]


async def play_round(guests, call=0):
    for guest in guests:
        await guest.send("call", id=(await guest.until("turn"))["id"], call=call)
    return [await guest.until("result") for guest in guests]


@given(st.integers(2, 60), st.integers(0, 20), st.integers(2, 12), st.booleans())
def test_everyone_is_seated_once_and_in_order(people, gaps, size, fill):
    guests = list(range(people))
    tables = spread(line_up(guests, [*guests, *[None] * gaps * fill]), size, fill=fill)
    assert [guest for table in tables for guest in table if guest is not None] == guests
    sizes = set(map(len, tables))
    if fill:
        assert (sizes, len(tables)) == ({size}, -(-people // size))
    else:
        assert 2 <= min(sizes) >= max(sizes) - 1
        assert max(sizes) <= max(size, 3)


def test_a_newcomer_takes_a_bots_place():
    assert line_up("abcd", ["c", None, "a"]) == ["c", "b", "a", "d"]


async def test_thirty_join_by_one_code_and_are_seated(venue, db):
    _, host, guests = await venue.room("ebert", 30, seed=1)
    board = await host.order("arrange")
    assert names(board) == [[f"g{n}" for n in range(t, t + 3)] for t in range(0, 30, 3)]
    welcomes = [await guest.expect("welcome") for guest in guests]
    assert [welcome["seat"] for welcome in welcomes] == [0, 1, 2] * 10
    await host.order("deal")
    results = (await play_round(guests))[::3]
    assert len({tuple(result["hats"]) for result in results}) > 1, "one seed, the same deals"
    board = await host.order("adjust")
    with read_log(db) as log:
        logged = [log.table(table["table"]).score.wins for table in board["tables"]]
    shown = [table["score"]["wins"] for table in board["tables"]]
    assert shown == logged == [int(result["hats"] == [0, 0, 0]) for result in results]


async def test_the_game_resizes_where_its_rules_allow(venue):
    _, host, guests = await venue.room("rainbow", 3)
    await host.order("arrange", order=[2, 0])
    welcomes = [await guest.expect("welcome") for guest in guests]
    assert [(w["seat"], w["game"]["colours"]) for w in welcomes] == [(1, 3), (2, 3), (0, 3)]
    refusal = await host.order("arrange", game={"players": 4, "sight": [[1], [0], [], []]})
    assert "do not stretch to 3" in refusal["message"]
    assert (await host.order("arrange", order=[0, 0]))["code"] == "bad_message"
    assert [m["type"] for m in await guests[0].drain()] == ["seats"], "a refusal changed something"
    board = await host.order("arrange", game={"players": 2, "sight": [[1], [0]]})
    assert (names(board), board["waiting"]) == ([["g0", "g1"]], ["g2"])
    await guests[2].until("waiting")


async def test_tables_of_two_sizes_agree_on_the_colours_numbers(venue):
    _, host, _ = await venue.room("rainbow", 13)
    seven, six = (table["colour_names"] for table in (await host.order("arrange"))["tables"])
    assert seven[:6] == six


async def test_a_round_is_credited_to_whoever_made_the_call(staffed, db):
    code, host, guests = await staffed.room(PAIR, 2)
    await host.order("arrange")
    await host.order("deal")
    await guests[0].send("call", id=(await guests[0].until("turn"))["id"], call=0)
    await guests[0].until("receipt")
    await host.order("hand_over", guest=0, strategy="constant")
    for _ in range(2):
        await play_round(guests[1:])
        await host.order("deal")
    with read_log(db) as log:
        [table] = log.tables_named(code)
    assert [table.names_in(number)[0] for number in (1, 2)] == ["g0", "constant"]


async def test_only_the_host_gives_orders(venue):
    code, _, [guest] = await venue.room(PAIR, 1)
    watcher = await venue.connect()
    await watcher.send("watch", protocol=1, code=code, board=True)
    assert (await watcher.expect("board"))["guests"] == []
    for client in guest, watcher, await venue.connect():
        assert await client.refused("close") == "not_host"
    stranger, token = await venue.connect(), guest.welcome["token"]
    assert await stranger.refused("host", protocol=1, code=code, host_token=token) == "wrong_token"


async def test_chat_is_closed_while_the_hats_are_on(venue):
    code, host, guests = await venue.room(PAIR, 4)
    await host.order("arrange")
    await guests[0].send("say", text="always red")
    assert (await guests[1].until("said"))["text"] == "always red"
    await host.order("deal", table=0)
    await guests[0].until("turn")
    assert await guests[0].refused("say", text="yours is blue") == "not_now"
    back = await venue.join(code, token=guests[1].welcome["token"], live=True)
    assert [m["text"] for m in await back.drain() if m["type"] == "said"] == ["always red"]
    assert "said" not in [m["type"] for m in await guests[2].drain()]


async def test_a_pause_stops_the_clock_and_the_round(venue):
    code, host, guests = await venue.room(PAIR, 2, seconds=1000)
    await host.order("arrange")
    await host.order("deal")
    await host.order("adjust", paused=True)
    left = (await guests[0].until("clock", paused=True))["seconds"]
    assert venue.server.lobby.room(code).table.clock.deadline is None
    for guest in guests:
        await guest.send("call", id=1, call=0)
        await guest.until("receipt")
    assert await guests[0].drain() == []
    await host.order("adjust", paused=False)
    assert (await guests[0].expect("clock"))["seconds"] == left
    await guests[0].until("result")


async def test_a_rest_comes_between_rounds(venue):
    code, seats = await venue.table(PAIR, rest=1000)
    await play_round(seats)
    assert await seats[0].drain() == []
    venue.run_out_the_clock(code)
    assert (await seats[0].expect("turn"))["round"] == 2


async def test_the_host_may_choose_the_hats(venue, db):
    _, host, guests = await venue.room("badges", 2)
    table = (await host.order("arrange"))["tables"][0]["table"]
    assert "at_least" in (await host.order("deal", hats=["blue", "blue"]))["message"]
    board = await host.order("deal", hats=["blue", "red"])
    assert board["tables"][0]["last"] is None
    assert (await host.order("deal"))["code"] == "not_now"
    assert (await play_round(guests))[0]["hats"] == [1, 0]
    with read_log(db) as log:
        assert log.table(table).settings.practice


async def test_the_board_does_not_follow_coming_and_going_in_mid_round(venue):
    _, host, guests = await venue.room(PAIR, 2)
    await host.order("arrange")
    await host.order("deal")
    await guests[0].send("call", id=(await guests[0].until("turn"))["id"], call=0)
    await guests[0].until("receipt")
    before = await host.order("adjust", paused=True)  # so that its clock stands still
    await guests[0].socket.close()
    assert await host.order("adjust") == before
    await host.order("adjust", paused=False)
    await play_round(guests[1:])
    assert [guest["present"] for guest in (await host.order("adjust"))["guests"]] == [False, True]


async def test_locking_removing_and_closing(venue):
    code, host, guests = await venue.room(PAIR, 3)
    await host.order("adjust", locked=True)
    assert await (await venue.connect()).refused("join", protocol=1, code=code) == "locked"
    assert (await host.order("remove", guest=0))["waiting"] == ["g1", "g2"]
    assert (await guests[0].expect("error"))["code"] == "removed"
    again = {"protocol": 1, "code": code, "token": guests[0].welcome["token"]}
    assert await (await venue.connect()).refused("join", **again) == "wrong_token"
    await host.order("arrange")
    await host.send("close")
    await host.until("board", closed=True)
    assert (await guests[1].until("end"))["reason"] == "stopped"


async def test_bots_fill_seats_stand_in_and_give_way(staffed, db):
    code, host, guests = await staffed.room("ebert", 2)
    assert "does not suit" in (await host.order("arrange", fill=True, strategy="parity"))["message"]
    for path in "../bot.py", "exec:true", "os:getcwd":
        assert "not on offer" in (await host.order("arrange", fill=True, strategy=path))["message"]
    board = await host.order("arrange", fill=True, order=[None, 0, 1])
    assert names(board) == [["hamming", "g0", "g1"]]
    assert "two hats that you see match" in (await guests[0].until("seats"))["plans"][0]
    await host.order("adjust", spoilers=False)
    assert (await guests[0].until("seats"))["plans"] == []

    await host.order("deal", hats=[1, 0, 1])
    await host.order("hand_over", guest=0)
    assert (await guests[0].until("waiting"))["handed_over"]
    assert await guests[0].refused("call", id=1, call=1) == "not_seated"
    assert (await play_round(guests[1:], None))[0]["won"]

    guests[0] = await staffed.join(code, token=guests[0].welcome["token"], live=True)
    await host.order("deal")
    await play_round(guests)
    await host.order("deal")
    # A free seat would let the same person back in, with a view of their own hat.
    assert names(await host.order("remove", guest=1)) == [["hamming", "g0", "bot"]]
    await staffed.join(code, "waiting", name="g1")
    with read_log(db) as log:
        table = log.table(board["tables"][0]["table"])
    assert [table.names_in(n)[1:] for n in (1, 2)] == [["bot", "g1"], ["g0", "g1"]]


async def test_house_bots_carry_on_if_their_process_dies(staffed, monkeypatch):
    monkeypatch.setattr(house, "RESTART_SECONDS", 0)
    opened = await staffed.open("rainbow", wait=True, rounds=2, seconds=1000)
    host = await staffed.host(opened)
    assert names(await host.order("fill")) == [["sum-mod-k"] * 7]
    watcher = await staffed.watch(opened["code"])
    staffed.server.lobby.house._process.kill()
    await host.send("deal")
    assert (await watcher.until("end"))["wins"] == 2


async def test_outside_bots_follow_a_new_seating(venue):
    code, host, [person] = await venue.room("rainbow", 1, rounds=2)
    bots = asyncio.create_task(run_bots(venue.url, code, "sum-mod-k", seats=2))
    while len((await host.order("adjust"))["waiting"]) < 3:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    for order, rounds in ([0, 1, 2], 1), ([2, 1, 0], 2):
        await host.order("arrange", order=order)
        seat = (await person.until("welcome"))["seat"]
        for _ in range(rounds):
            await host.send("deal")
            turn = await person.until("turn")
            await person.send(
                "call", id=turn["id"], call=(seat - sum(filter(None, turn["hats"]))) % 3
            )
            assert (await person.until("result"))["right"] == 1
    assert ((await bots)["wins"], bots.result()["seats"]) == (2, [0, 1])
