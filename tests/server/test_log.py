"""No announced result is lost."""

import asyncio
import sqlite3
import sys
from contextlib import AsyncExitStack, closing

import numpy as np
import pytest

from hatgame import HatgameError, load_game
from hatgame.errors import InputError
from hatgame.rounds import Rounds
from hatgame_server.log import database, writer
from hatgame_server.log.database import open_for_reading, open_for_writing
from hatgame_server.log.reader import read_log
from hatgame_server.log.records import Played, Released, pack, unpack
from hatgame_server.server import serve
from tests.support.wire import KEY, Venue, call_all, lock

PAIR = {"players": 2}


async def assert_silent(*clients):
    for client in clients:
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(client.next(), 0.2)


async def test_a_result_waits_for_the_disk_and_so_does_a_resume(venue, db):
    code, seats = await venue.table(PAIR, rounds=1)
    with lock(db):
        await call_all(seats, 0, 0)
        await assert_silent(*seats)
        back = await venue.connect()
        await back.send("join", protocol=1, code=code, token=seats[1].welcome["token"])
        await assert_silent(back)
    await seats[0].expect("result")
    assert (await back.expect("welcome"))["score"]["rounds"] == 1


async def test_tokens_wait_for_the_disk(venue, db):
    code = (await venue.open(PAIR))["code"]
    host, seat = await venue.connect(), await venue.connect()
    with lock(db):
        await host.send("open", protocol=1, key=KEY, game=PAIR)
        await seat.send("join", protocol=1, code=code)
        await assert_silent(host, seat)
    tokens = [(await host.expect("opened"))["host_token"], (await seat.expect("welcome"))["token"]]
    with closing(open_for_reading(db)) as log:
        dump = "\n".join(log.iterdump())
    assert code in dump
    assert not any(token in dump for token in tokens)


async def test_a_log_that_fails_stops_play_and_announces_nothing(db, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.05)

    async def play():
        async with serve(db=db, key=KEY, port=0) as server, AsyncExitStack() as stack:
            venue = Venue(server.url, stack)
            code, seats = await venue.table(PAIR, rounds=1)
            with lock(db):
                await call_all(seats, 0, 0)
                assert (await seats[0].expect("error"))["code"] == "server_fault"
            back = await venue.connect()
            await back.send("join", protocol=1, code=code, token=seats[1].welcome["token"])
            await assert_silent(seats[0], back)

    with pytest.raises(HatgameError, match=r"cannot write the log .*locked"):
        await play()


async def test_quick_tables_share_a_commit_and_a_lone_one_never_waits(monkeypatch):
    monkeypatch.setattr(writer, "_GATHER_SECONDS", 1000)
    monkeypatch.setattr(writer, "_LATELY_SECONDS", 1000)
    gathering = writer._Gathering()

    async def commits_at_once(*tables, record=Played(1, 0, None)):  # noqa: B008
        for table in tables:
            gathering.add(writer.TableChange(table, None, 1, [record]))
        done, waiting = await asyncio.wait([asyncio.create_task(gathering.wait())], timeout=0.05)
        for task in waiting:
            task.cancel()
        return bool(done)

    assert all([await commits_at_once(table) for table in "aaabacada"])
    assert await commits_at_once(*"bcd")
    assert [await commits_at_once(table) for table in "abc"] == [False, False, True]
    assert await commits_at_once("e", record=Released())


async def test_the_log_keeps_the_rules_the_seats_and_the_calls(venue, db):
    opened = await venue.open("ebert", rounds=5, hats=[[0, 1, 1]])
    seats = [await venue.join(opened["code"], name=name) for name in ["a", "", "c"]]
    await call_all(seats[:2], 0, None)
    await seats[2].send("forfeit", id=(await seats[2].expect("turn"))["id"])
    result = await seats[0].expect("result")
    await seats[0].expect("turn")
    with read_log(db) as log:
        table = log.table(opened["table"][:6])
        [(number, outcome)] = log.rounds(table)  # and nothing of the round in play
    assert (table.game, table.names) == (load_game("ebert"), ["a", "seat 1", "c"])
    assert (table.status, table.score.faults, number) == ("open", 1, 1)
    assert outcome.to_json(table.game)["calls"] == result["calls"]


@pytest.mark.parametrize("colours", [2, 127, 128, 1000])
def test_packing_loses_nothing(colours):
    game = load_game({"players": 3, "colours": colours})
    hats = np.array([[0, colours - 1]] * 3, np.int16)
    rounds = Rounds(game, hats, np.array([0, 2**32 - 1], np.uint32))
    rounds.advance({0: hats[0], 1: hats[0][::-1]})
    outcomes = rounds.outcome()
    assert list(unpack(game, 2, pack(game, outcomes, [0] * 6)).each()) == list(outcomes.each())
    for index, one in enumerate(outcomes.each()):
        assert pack(game, one, [0] * 6) == pack(game, outcomes.take([index]), [0] * 6)


@pytest.mark.parametrize("opener", [open_for_reading, open_for_writing])
def test_a_foreign_file_is_refused_and_left_alone(db, write, opener):
    with closing(sqlite3.connect(db)) as other:
        other.execute("CREATE TABLE recipes (name)")
    for path in [db, write("notes.txt", "Some notes.\n" * 50), write("tiny.txt", "\n")]:
        before = path.read_bytes()
        with pytest.raises(InputError, match="not a hatgame log"):
            opener(path)
        assert path.read_bytes() == before


def test_a_newer_log_is_refused(db):
    with closing(open_for_writing(db)) as log:
        assert log.execute("PRAGMA user_version").fetchone() == (3,)
        assert log.execute("PRAGMA synchronous").fetchone() == (2,)
        log.execute("PRAGMA user_version = 4")
    with pytest.raises(InputError, match="newer hatgame"):
        open_for_writing(db)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_only_its_owner_can_read_a_log(db):
    open_for_writing(db).close()
    assert db.stat().st_mode & 0o077 == 0
