"""One huddle serves all of a team's seats at a live table."""

import asyncio
import shlex
import sys

import pytest

from hatgame.errors import InputError
from hatgame_cli.wiring import house_command
from hatgame_clients.bot import run_bots
from tests.support import huddlers
from tests.support.venues import open_venue

GAME = {"players": 6, "colours": 6}


def test_run_huddles_once_for_each_strategy(hatgame, write):
    program = "exec:" + shlex.join([sys.executable, str(write("program.py", huddlers.PROGRAM))])
    for spec in write("bot.py", huddlers.PYTHON), program:
        played = hatgame.json("run", "rainbow", "--players", 6, "-s", spec, "-s", spec, "-n", 50)
        assert (played["wins"], played["faults"]) == (50, 0)


async def test_all_the_seats_of_one_bot_agree(venue, write, capsys):
    code = (await venue.open(GAME, rounds=50))["code"]
    end = await run_bots(venue.url, code, str(write("bot.py", huddlers.PYTHON)), seats=None)
    assert (end["wins"], capsys.readouterr().err) == (50, "")


async def test_bots_that_start_apart_agree_through_a_file(venue, write, tmp_path, capsys):
    bot, plan = str(write("bot.py", huddlers.PYTHON)), tmp_path / "plan.json"
    code = (await venue.open(GAME, rounds=50))["code"]
    bots = (run_bots(venue.url, code, bot, seats=[seat], huddle=plan) for seat in range(6))
    assert [end["wins"] for end in await asyncio.gather(*bots)] == [50] * 6
    assert capsys.readouterr().err == ""

    code = (await venue.open({"players": 2}, rounds=1))["code"]
    for path, message in (plan, "for other rules"), (bot, "not a file that --huddle wrote"):
        with pytest.raises(InputError, match=message):
            await run_bots(venue.url, code, bot, huddle=path)
    await asyncio.gather(*(run_bots(venue.url, code, bot) for _ in range(2)))
    assert "give them all the same --huddle FILE" in capsys.readouterr().err


async def test_house_bots_agree(db, write):
    house = house_command([f"mine={write('bot.py', huddlers.PYTHON)}"])
    async with open_venue(db, house=house) as venue:
        opened = await venue.open(GAME, rounds=50)
        watcher = await venue.watch(opened["code"])
        await (await venue.host(opened)).send("fill", strategy="mine")
        assert (await watcher.until("end"))["wins"] == 50
