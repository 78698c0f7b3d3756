"""The bot runner against a real server."""

import asyncio
import shlex
import sys
from contextlib import AsyncExitStack

import pytest

from hatgame import HatgameError, StrategyError
from hatgame.errors import InputError
from hatgame_clients import retrying, seat
from hatgame_clients.bot import run_bots
from hatgame_clients.link import LinkError, websocket_url
from hatgame_protocol.backoff import retry_delays
from hatgame_server.log.reader import read_log
from hatgame_server.table import plays
from tests.support.wire import Venue, call_all, until

PAIR = {"players": 2}
PROGRAM = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "turn":
        {}
"""


def program(write, on_turn):
    return "exec:" + shlex.join([sys.executable, str(write("program.py", PROGRAM.format(on_turn)))])


async def play(venue, game, strategy, **fields):
    code = (await venue.open(game, **fields))["code"]
    return await run_bots(venue.url, code, str(strategy), seats=None)


def cut(venue, code):
    """Drop a table's connections as a network would."""
    for peer in list(venue.server.lobby.room(code).guests.connected):
        peer._transport.abort()


async def test_a_plain_function_plays_the_same_in_batches(venue, db, write, monkeypatch):
    bot = write(
        "bot.py",
        "import random\n"
        "def guess(view):\n"
        "    return random.Random(repr(view)).choice([0, 1, None, None, None, 'illegal'])",
    )
    game = {
        "players": 4,
        "may_pass": True,
        "askings": 3,
        "order": [[3], [0, 1, 2]],
        "sight": "next",
    }
    tables = [(await play(venue, game, bot, rounds=100, seed=1))["table"]]
    monkeypatch.setattr(seat, "MAX_PACKED_BATCH", 1)
    tables.append((await play(venue, game, bot, rounds=100, seed=1))["table"])
    with read_log(db) as log:
        batched, single = map(log.table, tables)
        assert list(log.rounds(batched)) == list(log.rounds(single))
        assert len(list(log.blocks(batched))) < len(list(log.blocks(single))) == 100
        assert [number for number, _ in log.rounds(batched, 50)] == list(range(50, 101))


async def test_it_reconnects_and_loses_no_turn(venue, monkeypatch):
    monkeypatch.setattr(seat, "MAX_PACKED_BATCH", 1)
    code = (await venue.open("rainbow", rounds=60))["code"]
    bots = asyncio.create_task(run_bots(venue.url, code, "sum-mod-k", seats=7))
    table = venue.server.lobby.room(code).table
    for rounds in (1, 10, 20):
        await until(lambda rounds=rounds: table.score.rounds >= rounds)
        cut(venue, code)
    end = await bots
    assert (end["wins"], end["faults"], end["seats"]) == (60, 0, list(range(7)))


async def test_an_answer_that_was_lost_is_sent_again(venue, monkeypatch):
    code = (await venue.open(PAIR, rounds=1))["code"]
    seal = plays.Single.seal

    def lose_it(*args):
        monkeypatch.setattr(plays.Single, "seal", seal)
        cut(venue, code)
        raise plays.RefusalError("lost", "lost")

    monkeypatch.setattr(plays.Single, "seal", lose_it)
    assert (await run_bots(venue.url, code, "constant", seats=2))["faults"] == 0


def test_retries_back_off():
    for delay, longest in zip(retry_delays(), [0.1, 0.2, 0.4, 0.8, 1.6, 3.2, 5, 5], strict=False):
        assert longest / 2 <= delay <= longest


async def test_it_gives_up_on_a_server_that_stays_away(hatgame, monkeypatch, capsys):
    monkeypatch.setattr(retrying, "GIVE_UP_SECONDS", 1)
    server, url = hatgame.serve()
    async with AsyncExitStack() as stack:
        venue = Venue(url, stack)
        code = (await venue.open(PAIR, rounds=2))["code"]
        bot = asyncio.create_task(run_bots(url, code, "constant"))
        partner = await venue.join(code)
        await call_all([partner], 0)
        await partner.expect("result")
        server.kill()
        with pytest.raises(LinkError, match="no server answers"):
            await bot
    assert "Reconnecting" in capsys.readouterr().err


async def test_it_stops_when_its_seat_is_resumed_elsewhere(venue, monkeypatch):
    code = (await venue.open(PAIR))["code"]
    monkeypatch.setattr("secrets.token_urlsafe", lambda size: "known")
    bot = asyncio.create_task(run_bots(venue.url, code, "constant"))
    await until(lambda: venue.server.lobby.room(code).guests.connected)
    await venue.join(code, token="known")
    with pytest.raises(HatgameError, match="resumed elsewhere"):
        await bot


async def test_a_bot_that_cannot_play_leaves_the_seats_free(venue, write):
    code = (await venue.open("rainbow"))["code"]
    broken = write("bot.py", "def setup(game, seat):\n    raise KeyError('table')")
    with pytest.raises(StrategyError, match="does not suit"):
        await run_bots(venue.url, code, "hamming", seats=None)
    with pytest.raises(StrategyError, match=r"KeyError.*line 2"):
        await run_bots(venue.url, code, str(broken), seats=None)
    with pytest.raises(InputError, match="7 free seats, not 8"):
        await run_bots(venue.url, code, "random", seats=8)
    assert (await venue.watch(code)).welcome["names"] == [None] * 7


async def test_a_slow_strategy_leaves_the_event_loop_free_for_pings(venue, write):
    # The strategy returns only once the loop, which the bots share with this test, tells it to.
    bot = write(
        "bot.py",
        "import pathlib, time\n"
        "def guess(view):\n"
        "    here = pathlib.Path(__file__)\n"
        "    here.with_name('thinking').touch()\n"
        "    while not here.with_name('go').exists():\n"
        "        time.sleep(0.01)\n"
        "    return 0",
    )
    playing = asyncio.create_task(play(venue, PAIR, bot, rounds=1))
    await until(bot.with_name("thinking").exists)
    write("go", "")
    assert (await playing)["faults"] == 0


async def test_an_exception_forfeits_and_is_shown_once(venue, write, capsys):
    bot = write("bot.py", "def guess(view):\n    return 1 // view.seen[0]")
    end = await play(venue, PAIR, bot, rounds=30, hats=[[0, 1], [1, 1]])
    assert (end["faults"], end["right"]) == (15, 30)
    shown = capsys.readouterr().err
    assert shown.count("Traceback") == shown.count("File ") == 1
    assert "hats=(0, None)" in shown
    assert "return 1 // view.seen[0]" in shown


async def test_a_missed_deadline_is_shown(venue, write, capsys):
    bot = write("bot.py", "import threading\nguess = lambda view: threading.Event().wait(5)")
    assert (await play(venue, PAIR, bot, rounds=2, seconds=0.05))["faults"] == 4
    assert "no call within 0.05 seconds" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("on_turn", "faults", "shown"),
    [
        (
            'print("hi"); print(json.dumps(dict(message, type="call", call=1)), flush=True)',
            0,
            "'hi'",
        ),
        ('print(json.dumps(dict(message, type="call", call=5)), flush=True)', 6, "illegal call"),
        ('print(json.dumps(dict(type="call", call=1)), flush=True)', 6, "needs an id"),
        ('print(json.dumps(dict(message, type="call")), flush=True)', 6, "needs an id"),
        ('print(json.dumps(dict(message, type="call", call=1))); sys.exit(1)', 4, "has ended"),
    ],
)
async def test_a_program(venue, write, capsys, on_turn, faults, shown):
    end = await play(venue, PAIR, program(write, on_turn), rounds=3, seconds=600, hats=[[1, 1]])
    assert (end["faults"], end["right"]) == (faults, 6 - faults)
    assert capsys.readouterr().err.count(shown) == 1


async def test_a_program_that_ends_before_any_call_is_an_error(venue, write):
    with pytest.raises(StrategyError, match="ended with status 3 before any call"):
        await play(venue, PAIR, program(write, "sys.exit(3)"), seconds=600)


async def test_a_proxy_setting_does_not_catch_loopback(venue, monkeypatch):
    monkeypatch.setenv("https_proxy", venue.url.replace("ws:", "http:").removesuffix("/ws"))
    monkeypatch.delenv("no_proxy", raising=False)
    assert (await play(venue, "rainbow", "sum-mod-k", rounds=1))["wins"] == 1


@pytest.mark.parametrize(
    ("address", "url"),
    [
        ("localhost", "ws://localhost:8765/ws"),
        ("127.0.0.1:9/", "ws://127.0.0.1:9/ws"),
        ("ws://[::1]:9/ws", "ws://[::1]:9/ws"),
        ("HTTPS://example.org/hats/", "wss://example.org/hats/ws"),
    ],
)
def test_addresses(address, url):
    assert websocket_url(address) == url


@pytest.mark.parametrize("address", ["", "ftp://host", "host:port", "ws://[", "a..b"])
def test_bad_addresses(address):
    with pytest.raises(InputError, match="not a server's address"):
        websocket_url(address)
