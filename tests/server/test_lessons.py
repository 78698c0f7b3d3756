"""A hosted room outlasts its server, and a finished room's results outlast both."""

import json
import signal
import sys
from contextlib import AsyncExitStack

import pytest
from websockets.exceptions import ConnectionClosed

from hatgame_server.net import limits
from hatgame_server.rooms import lobby
from tests.support.venues import STAFF, open_venue
from tests.support.wire import KEY, Venue, as_if_killed, call_all, until

PAIR = {"players": 2, "name": "pair"}


async def play_a_round(host, guests):
    await host.order("deal")
    for guest in guests:
        await guest.send("call", id=(await guest.until("turn"))["id"], call=0)
    for guest in guests:
        await guest.until("result")


def lasting(board):
    """Leave out who is connected, and the reveal that is on show."""
    guests = [guest | {"present": None} for guest in board["guests"]]
    return board | {"guests": guests, "tables": [each | {"last": None} for each in board["tables"]]}


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGKILL"])
async def test_a_lesson_comes_back_after_any_stop(hatgame, stop):
    server, url = hatgame.serve()
    async with AsyncExitStack() as stack:
        venue = Venue(url, stack)
        code, host, guests = await venue.room(PAIR, 4)
        await host.order("arrange")
        await play_a_round(host, guests)
        await guests[0].send("say", text="say what you see")
        said = await guests[1].until("said")
        before = await host.order("adjust", locked=True)
        csv = (await venue.get(f"/page/rooms/{code}.csv", host.token)).text
        await host.order("deal")
        await guests[0].until("turn")
        server.send_signal(getattr(signal, stop))
        with pytest.raises(ConnectionClosed):
            await guests[0].until("end")
    server.communicate()

    async with AsyncExitStack() as stack:
        venue = Venue(hatgame.serve()[1], stack)
        host = await venue.host({"code": code, "host_token": host.token})
        assert lasting(await host.order("adjust")) == lasting(before)
        assert (await venue.get(f"/page/rooms/{code}.csv", host.token)).text == csv
        guests = [await venue.join(code, token=each.welcome["token"], live=True) for each in guests]
        assert await guests[1].until("said") == said
        assert "said" not in [message["type"] for message in await guests[2].drain()]
        await play_a_round(host, guests)
        scores = [table["score"] for table in (await host.order("adjust"))["tables"]]
    assert [(score["rounds"], score["faults"]) for score in scores] == [(2, 0), (2, 0)]


async def test_no_clock_runs_while_a_server_stops_or_before_anyone_is_back(db):
    async with open_venue(db, **STAFF) as venue:
        code, host, [guest] = await venue.room("ebert", 1, manual=False)
        await host.order("arrange", fill=True)
        await host.order("deal")
        await guest.until("turn")
        table = venue.server.lobby.room(code).table
        await venue.server.lobby.stop()
        assert (table.hats_on, table.clock.deadline) == (True, None)
    async with open_venue(db, **STAFF) as venue:
        table = venue.server.lobby.room(code).table
        assert (table.state, table.clock.deadline) == ("ready", None)
        back = await venue.join(code, token=guest.welcome["token"])
        assert (await back.expect("turn"))["round"] == 1


def test_a_made_up_key_belongs_to_its_log(hatgame, tmp_path):
    def made_up(*flags):
        server = hatgame.start("serve", "--port", 0, "--json", *flags)
        started = json.loads(server.stdout.readline())
        opened = hatgame.json("open", "ebert", "--url", started["url"], "--key", started["key"])
        server.kill()
        server.communicate()
        assert opened["code"]
        return started["key"]

    assert made_up() == made_up() != made_up("--db", tmp_path / "other.db")


async def test_a_host_token_is_enough_to_bring_another_game(staffed):
    _, host, guests = await staffed.room("ebert", 2)
    keys = (await staffed.get("/page/game", host.token, b'name = "mine"\nplayers = 2')).json["keys"]
    await host.order("arrange", game=keys)
    assert (await guests[0].until("welcome"))["game"]["name"] == "mine"
    await host.send("close")
    await host.until("board", closed=True)
    assert (await staffed.get("/page/game", host.token, b"players = 2")).status == 401


async def test_a_guests_id_is_never_used_again(venue, db, tmp_path):
    code, host, _ = await venue.room(PAIR, 2)
    await host.order("remove", guest=1)
    async with open_venue(as_if_killed(db, tmp_path / "copy.db")) as again:
        await again.join(code, "waiting", name="new")
        host = await again.host({"code": code, "host_token": host.token})
        assert (await host.order("remove", guest=1))["code"] == "no_seat"
        assert (await host.order("adjust"))["waiting"] == ["g0", "new"]


async def test_a_finished_rooms_results_stay_readable(db, monkeypatch):
    monkeypatch.setattr(lobby, "LINGER_SECONDS", 0)

    async def results(venue):
        async def put_away():
            await until(lambda: venue.server.lobby.is_archived(code))

        await put_away()
        wall = await venue.connect()
        await wall.send("watch", protocol=1, code=code.lower(), board=True)
        board = await wall.until("board")
        await put_away()
        pupil = await venue.join(code, token=guests[0].welcome["token"])
        await put_away()
        assert await (await venue.connect()).refused("join", protocol=1, code=code) == "no_table"
        await put_away()
        sheet = await venue.get(f"/page/rooms/{code}.csv", host.token)
        return lasting(board), await pupil.expect("end"), sheet.text

    async with open_venue(db, **STAFF) as venue:
        code, host, guests = await venue.room(PAIR, 2)
        await host.order("arrange")
        await play_a_round(host, guests)
        await guests[0].send("say", text="a private joke")
        await guests[0].until("said")
        await host.send("close")
        closed = await host.until("board", closed=True)
        board, end, sheet = await results(venue)
    assert (board["closed"], board["tables"]) == (True, lasting(closed)["tables"])
    assert (end["rounds"], len(sheet.splitlines())) == (1, 3)
    async with open_venue(db, **STAFF) as venue:
        assert await results(venue) == (board, end, sheet)
        pupil = await venue.join(code, token=guests[0].welcome["token"], live=True)
        assert "said" not in [message["type"] for message in await pupil.drain()]


async def test_other_tables_end_with_the_server_and_practices_are_forgotten(db):
    async with open_venue(db, **STAFF) as venue:
        code, seats = await venue.table(PAIR)
        await call_all(seats, 0, 0)
        await seats[0].expect("result")
        alone = await venue.connect()
        await alone.send("practise", protocol=1, game="ebert")
        practice = await alone.expect("welcome")
        await venue.server.lobby.stop()
        assert (await alone.until("end"))["reason"] == "stopped"
    async with open_venue(db) as venue:
        back = await venue.join(code, token=seats[0].welcome["token"])
        assert (await back.expect("end"))["reason"] == "stopped"
        resume = {"protocol": 1, "code": practice["code"], "token": practice["token"]}
        assert await back.refused("join", **resume) == "no_table"


async def test_someone_who_is_out_of_guesses_cannot_tell_an_old_code_from_none(db, monkeypatch):
    monkeypatch.setattr(limits, "GUESSES", 1)
    monkeypatch.setattr(limits, "GUESSES_PER_SECOND", 0)
    async with open_venue(db) as venue:
        code = (await venue.open(PAIR))["code"]
    async with open_venue(db, **STAFF) as venue:
        client = await venue.connect()
        assert await client.refused("watch", protocol=1, code="BBBBBB") == "no_table"
        await client.send("join", protocol=1, code=code, token="guess")
        assert [message["code"] for message in await client.drain()] == ["too_fast"]
        assert (await venue.get(f"/page/rooms/{code}.csv", KEY)).status == 429
        assert venue.server.lobby.is_archived(code)
