import asyncio
import sys
from contextlib import AsyncExitStack
from itertools import count

import psutil
import pytest

from hatgame.errors import InputError
from hatgame_clients.bot import run_bots
from hatgame_server.log.reader import read_log
from hatgame_server.log.records import Voided
from tests.support.broker import free_port
from tests.support.killing import play_through_kills
from tests.support.venues import STAFF, open_venue
from tests.support.wire import Venue, as_if_killed, call_all

PAIR = {"players": 2, "colours": 1000}


async def test_play_goes_on_through_kills_and_no_announced_round_is_lost(tmp_path):
    assert min(await play_through_kills(tmp_path, kills=2)) > 0


async def test_a_round_in_play_is_void_and_the_table_waits_for_its_seats(venue, db, tmp_path):
    code, seats = await venue.table(PAIR, rounds=2, seed=1)
    await call_all(seats, 0, 0)
    first = await seats[0].expect("result")
    lost = await seats[0].expect("turn")
    async with open_venue(copy := as_if_killed(db, tmp_path / "copy.db")) as again:
        back = [await again.join(code, token=seats[0].welcome["token"])]
        assert back[0].welcome["score"]["rounds"] == 1
        assert await back[0].refused("call", id=lost["id"], call=0) == "too_late"
        back.append(await again.join(code, token=seats[1].welcome["token"]))
        turn, _ = await call_all(back, 0, 0)
        assert (turn["round"], turn["id"] > lost["id"]) == (2, True)
        assert (turn["hats"], turn["coin"]) != (lost["hats"], lost["coin"])
        second = await back[0].expect("result")
        await back[0].expect("end")
        finished = as_if_killed(copy, tmp_path / "finished.db")
    with read_log(copy) as log:
        table = log.table(code)
        assert [list(each.deal) for _, each in log.rounds(table)] == [first["hats"], second["hats"]]
        [void] = (
            event for _, event in log.events(table.number, table.id) if isinstance(event, Voided)
        )
        assert void.first_deal == 1 < void.next_deal

    async with open_venue(finished) as again:  # for a seat that the end did not reach
        late = await again.join(code, token=seats[0].welcome["token"])
        assert (await late.expect("end"))["rounds"] == 2


async def test_a_seat_that_stays_away_does_not_hold_the_table_for_ever(venue, db, tmp_path):
    code, seats = await venue.table(PAIR)
    await seats[0].expect("turn")
    async with open_venue(as_if_killed(db, tmp_path / "copy.db")) as again:
        back = await again.join(code, token=seats[0].welcome["token"])
        assert await back.drain() == []
        again.run_out_the_clock(code)
        assert (await back.expect("turn"))["round"] == 1


async def test_a_class_and_a_practice_come_back_whole(staffed, db, tmp_path):
    code, host, guests = await staffed.room("ebert", 5)
    await host.order("arrange", fill=True)
    await host.order("hand_over", guest=1)
    await host.order("remove", guest=4)
    await staffed.join(code, name="late")
    waiting = await staffed.join(code, "waiting", name="later")
    before = await host.order("adjust", locked=True, paused=True)
    alone = await staffed.connect()
    await alone.send("practise", protocol=1, game="line", players=3)
    practice = await alone.expect("welcome")

    async with open_venue(as_if_killed(db, tmp_path / "copy.db"), **STAFF) as again:
        host = await again.host({"code": code, "host_token": host.token})
        after = await host.order("adjust")
        for guest in *before["guests"], *after["guests"]:
            del guest["present"]
        assert after == before
        await again.join(code, "waiting", token=waiting.welcome["token"])
        back = [await again.join(code, token=guests[n].welcome["token"]) for n in (0, 2)]
        await host.order("adjust", paused=False)
        await host.order("deal", table=0, hats=[0, 1, 0])
        await call_all(back, None, None)
        assert (await back[0].expect("result"))["won"], "the stand-in did not play"

        alone = await again.join(practice["code"], token=practice["token"], live=True)
        await alone.send("ready")
        await alone.send("call", id=(await alone.until("turn"))["id"], call=0)
        await alone.until("review")


async def test_bots_resume_by_themselves(hatgame, db):
    port = free_port()
    server, url = hatgame.serve("--port", port)
    async with AsyncExitStack() as stack:
        venue = Venue(url, stack)
        code = (await venue.open("rainbow", rounds=30, rest=0.02))["code"]
        watcher = await venue.watch(code)
        bots = asyncio.create_task(run_bots(url, code, "sum-mod-k", seats=7))
        await watcher.until("result")
        server.kill()
    server.wait()
    await asyncio.to_thread(hatgame.serve, "--port", port)
    assert [(await bots)[key] for key in ("rounds", "wins", "faults")] == [30, 30, 0]


@pytest.mark.skipif(sys.platform != "linux", reason="it needs prlimit")
async def test_a_full_disk_stops_play_clearly_and_it_goes_on_once_there_is_room(hatgame, db):
    server, url = hatgame.serve()
    async with AsyncExitStack() as stack:
        code, seats = await Venue(url, stack).table(PAIR, rounds=10**6)
        psutil.Process(server.pid).rlimit(psutil.RLIMIT_FSIZE, (300_000, 300_000))
        for announced in count():  # noqa: B007
            await call_all(seats, 0, 0)
            told = [await seat.next() for seat in seats]
            if told[0]["type"] != "result":
                break
    assert told[0]["code"] == "server_fault"
    assert "cannot write the log" in server.communicate()[1]
    assert server.returncode == 1
    async with open_venue(db) as again:
        back = await again.join(code, token=seats[0].welcome["token"])
        assert back.welcome["score"]["rounds"] == announced > 0


async def test_a_second_server_is_refused_and_a_private_one_leaves_rooms_alone(venue, db):
    code, seats = await venue.table(PAIR)
    with pytest.raises(InputError, match="another server is using"):
        async with open_venue(db):
            pass
    async with open_venue(db, private=True) as private:
        assert await (await private.connect()).refused("watch", protocol=1, code=code) == "no_table"
    await call_all(seats, 0, 0)
    await seats[0].expect("result")
