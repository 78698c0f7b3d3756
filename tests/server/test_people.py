"""What a table does for people, who are slower than bots, mistype and change phones."""

import csv
import io

from hatgame_server.table.clock import PLANNING_SECONDS, REVEAL_SECONDS
from tests.support.venues import open_venue
from tests.support.wire import as_if_killed

PAIR = {"players": 2, "may_pass": True}
PERSON = {"person": True, "live": True}


async def answer(*clients):
    for client in clients:
        await client.send("call", id=(await client.until("turn"))["id"], call=0)


def kinds(messages):
    return [message["type"] for message in messages]


async def test_a_table_waits_for_its_people_but_not_for_ever(venue):
    code = (await venue.open(PAIR))["code"]
    ada, bo = [await venue.join(code, name=name, **PERSON) for name in ("Ada", "Bo")]
    assert REVEAL_SECONDS < (await ada.until("resting"))["seconds"] <= PLANNING_SECONDS
    await ada.send("ready")
    await bo.until("resting", unready=[1])
    await ada.drain()
    assert await ada.refused("ready") == "not_now"
    await bo.send("ready")
    await answer(ada, bo)
    await ada.until("result")
    assert (await ada.until("resting", unready=[0, 1]))["seconds"] <= REVEAL_SECONDS
    venue.run_out_the_clock(code)
    assert (await ada.until("turn"))["round"] == 2


async def test_the_host_moves_a_table_on_and_only_the_late_are_told(venue):
    code, host, guests = await venue.room(PAIR | {"askings": 2}, 2, silence="pass")
    await host.order("arrange")
    assert (await host.order("move_on", table=0))["code"] == "not_now"
    await host.order("deal")
    before = (await host.order("adjust"))["tables"][0]
    await answer(guests[0])
    await guests[0].until("receipt")
    after = (await host.order("adjust"))["tables"][0]
    for table in before, after:
        del table["step"]["seconds"]
    assert before == after, "the host can tell who has answered"
    assert (await host.order("move_on", table=0))["tables"][0]["step"]["asking"] == 2
    missed = await guests[1].until("missed")
    assert (missed["asking"], missed["forfeit"]) == (1, False)
    assert "missed" not in kinds(await guests[0].drain())
    back = await venue.join(code, token=guests[1].welcome["token"], live=True)
    assert missed in await back.drain()


async def test_a_name_is_one_persons_and_changes_only_between_rounds(venue):
    code, host, guests = await venue.room(PAIR, 2)
    stranger = await venue.connect()
    joining = {"protocol": 1, "code": code, "name": " G0 "}
    assert await stranger.refused("join", **joining, **PERSON) == "name_taken"
    assert await guests[1].refused("rename", name="g0") == "name_taken"
    assert await guests[1].refused("rename", name="  ") == "bad_message"
    await host.order("arrange")
    await guests[1].send("rename", name="Bo")
    await guests[0].until("seats", names=["g0", "Bo"])
    await host.order("deal")
    await guests[1].until("turn")
    assert await guests[1].refused("rename", name="yours is red") == "not_now"


async def test_a_seat_is_given_back_on_another_phone_even_after_a_restart(venue, db, tmp_path):
    code, host, guests = await venue.room(PAIR, 2)
    await host.order("arrange")
    await host.order("deal")
    await answer(*guests)
    await guests[0].until("result")
    phone = await venue.join(code, "waiting", name="g1", returning=True, **PERSON)
    async with open_venue(as_if_killed(db, tmp_path / "copy.db")) as again:
        host = await again.host({"code": code, "host_token": host.token})
        phone = await again.join(code, "waiting", token=phone.welcome["token"], **PERSON)
        await host.order("deal")
        assert kinds(await phone.drain()) == [], "a name alone gave the seat away"
        assert (await host.order("give_seat", guest=0, instead_of=1))["code"] == "not_now"
        board = await host.order("give_seat", guest=2, instead_of=1)
        assert [(guest["id"], guest["seat"]) for guest in board["guests"]] == [(0, 0), (2, 1)]
        assert (await phone.until("welcome"))["score"]["rounds"] == 1
        assert (await phone.until("turn"))["round"] == 2
        old = {"protocol": 1, "code": code, "token": guests[1].welcome["token"]}
        assert await (await again.connect()).refused("join", **old) == "wrong_token"


async def test_a_person_leaves_only_while_the_hats_are_off(staffed):
    code, host, [other] = await staffed.room(PAIR, 1)
    me = await staffed.join(code, "waiting", name="me", **PERSON)
    await host.order("arrange")
    await host.order("deal")
    await answer(me)
    await me.until("receipt")
    assert await me.refused("leave") == "not_now"
    await answer(other)
    await me.until("result")
    await me.send("leave")
    await me.until("left")
    await host.order("deal")
    await answer(other)
    assert not any("forfeit" in call for call in (await other.until("result"))["calls"])


async def test_a_preview_changes_nothing_and_the_sheet_matches_the_seatings(staffed):
    code, host, guests = await staffed.room("ebert", 2)
    await host.send("arrange", preview=True, game="line", fill=True)
    assert (await host.until("seating"))["tables"] == [[2, 98]]
    await host.send("arrange", preview=True, game={"players": 3, "sight": [[1], [2], [0]]})
    assert "do not stretch" in (await host.until("seating"))["problem"]
    assert await guests[0].drain() == []

    for deals in [None], [None, [0, 0, 0], None]:
        await host.order("arrange", fill=True)
        for hats in deals:
            await host.order("deal", hats=hats)
            await answer(*guests)
            await guests[0].until("result")
    sheet = (await staffed.get(f"/page/rooms/{code}.csv", host.token)).text
    rows = list(csv.DictReader(io.StringIO(sheet)))
    assert [row["bot"] for row in rows] == ["false", "false", "true"] * 4
    assert [(row["seating"], row["table_number"], row["practice"]) for row in rows[::3]] == [
        ("1", "1", "false"),
        *(("2", "1", practice) for practice in ("false", "true", "false")),
    ]
    scores = await staffed.get(f"/page/rooms/{code}.json", host.token)
    assert [table["rounds"] for table in scores.json["tables"]] == [1, 3]
    assert (await staffed.get(f"/page/rooms/{code}.json", "guess")).status == 401
