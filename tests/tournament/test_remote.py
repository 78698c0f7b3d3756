import asyncio
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from hatgame_clients.bot import run_bots
from hatgame_clients.link import open_link
from hatgame_protocol.errors import RefusalError
from hatgame_server.log.reader import read_log
from hatgame_server.net import limits
from tests.support.programs import need
from tests.support.tournaments import PAIR, STARTER, quiet
from tests.support.wire import KEY

RAINBOW = {"game": "rainbow", "players": 3}


def remote(*names):
    return [{"name": name, "remote": True} for name in names]


@contextmanager
def in_play(cup, *args, **keys):
    """Yield the address, the tokens, and the future results."""
    with (
        cup.open(*args, **keys) as run,
        ThreadPoolExecutor(1) as thread,
        run.admitting("127.0.0.1", 0) as url,
    ):
        yield url, run.folder.tokens, thread.submit(run.play, quiet)


def test_the_ordinary_bots_play_with_a_token(cup):
    node = need("node", "nodejs")
    with in_play(cup, remote("py", "js"), [RAINBOW, PAIR], rounds=1500) as (url, tokens, playing):
        with pytest.raises(RefusalError, match="no entry has that token"):
            asyncio.run(run_bots(url, "f" * 32, "constant"))
        for code in f"{tokens['js']}-2", tokens["js"]:
            done = subprocess.run([node, STARTER, url, code, "all"], capture_output=True, text=True)
            assert done.stdout == "The team won 1500 of 1500 rounds, with 0 forfeits.\n", (
                done.stderr
            )
        for _ in range(2):
            end = asyncio.run(run_bots(url, tokens["py"], "sum-mod-k", seats=None))
            assert (end["wins"], end["trust"]) == (1500, "remote")
        results = playing.result()["results"]
    assert {(r["score"], r["trust"], r["method"]) for r in results} == {(1, "remote", "sampled")}
    with read_log(cup.out / "rounds.db") as log:
        one, other = (next(log.blocks(log.table(row["table"])))[1] for row in results[:2])
    assert (one.deal != other.deal).any()


def test_a_seat_gets_only_its_turns_and_may_resume(cup):
    with in_play(cup, remote("far"), rounds=2) as (url, tokens, playing), ExitStack() as stack:

        def join(**fields):
            socket = stack.enter_context(connect(url, proxy=None))
            socket.send(
                json.dumps({"type": "join", "protocol": 1, "code": tokens["far"], **fields})
            )
            return socket, json.loads(socket.recv())

        (first, welcome), (second, _) = join(), join()
        assert join()[1]["code"] == "table_full"
        turn = json.loads(first.recv())
        first.close()
        first, _ = join(token=welcome["token"])
        assert json.loads(first.recv()) == turn
        first.send(json.dumps({"type": "call", "id": turn["id"], "call": 5}))
        for seat, socket in (0, first), (1, second), (1, second):
            turn = json.loads(socket.recv())
            assert (turn["type"], turn["hats"][seat]) == ("turn", None)
            socket.send(json.dumps({"type": "call", "id": turn["id"], "call": 0}))
        assert json.loads(first.recv())["type"] == "end"
        assert playing.result()["results"][0]["faults"] == 1


def test_it_is_the_ordinary_server_with_its_limits(cup, monkeypatch):
    monkeypatch.setattr(limits, "GUESSES", 1)
    monkeypatch.setattr(limits, "GUESSES_PER_SECOND", 0)
    with cup.open(remote("far")) as run, run.admitting("127.0.0.1", 0) as url:
        with pytest.raises(InvalidStatus, match="403"):
            connect(url, proxy=None, origin="http://elsewhere.invalid")
        with connect(url, proxy=None) as socket:

            def ask(kind, **fields):
                socket.send(json.dumps({"type": kind, "protocol": 1, **fields}))
                reply = json.loads(socket.recv())
                return reply["code"] if reply["type"] == "error" else reply["type"]

            assert ask("ping") == "pong"
            assert ask("open", game="ebert") == "wrong_key"
            assert ask("join", code=run.folder.tokens["far"]) == "welcome"
            assert (ask("say", text="psst"), ask("leave")) == ("not_now", "left")
            assert [ask("join", code="f" * 32) for _ in range(2)] == ["no_table", "too_fast"]


def test_a_malformed_call_forfeits_its_round_alone_and_a_reason_reaches_the_author(cup):
    with in_play(cup, remote("far"), rounds=3) as (url, tokens, playing), ExitStack() as stack:
        sockets = [stack.enter_context(connect(url, proxy=None)) for _ in range(2)]
        for socket in sockets:
            socket.send(
                json.dumps({"type": "join", "protocol": 1, "code": tokens["far"], "batch": 9})
            )
            socket.recv()
        answers = [{"calls": [0, "red", 1]}, {"calls": [0, 0, -2], "reason": "Out of ideas"}]
        for socket, answer in zip(sockets, answers, strict=True):
            turn = json.loads(socket.recv())
            socket.send(json.dumps({"type": "calls", "id": turn["id"], **answer}))
        (result,) = playing.result()["results"]
    assert (result["faults"], result["causes"][1]) == (2, "Out of ideas")
    assert "'red'" in result["causes"][0]


def test_a_lost_connection_is_not_reported_as_slowness(cup):
    with in_play(cup, remote("far"), rounds=1, seconds=2) as (url, tokens, playing):
        with connect(url, proxy=None) as gone, connect(url, proxy=None) as other:
            for socket in gone, other:
                socket.send(json.dumps({"type": "join", "protocol": 1, "code": tokens["far"]}))
                socket.recv()
            gone.recv()
        (result,) = playing.result()["results"]
    assert result["causes"] == ["It lost its connection during a turn"]


def test_an_entry_that_never_comes_forfeits(cup):
    with in_play(cup, remote("far"), rounds=110_000, wait=0.1) as (_, _, playing):
        (result,) = playing.result()["results"]
    assert (result["faults"], result["causes"]) == (
        220_000,
        ["It did not take all its seats in time"],
    )


async def test_the_javascript_starter_plays_at_an_ordinary_table(venue):
    node = need("node", "nodejs")
    async with open_link(venue.url) as link:
        table = await link.request("open", "opened", key=KEY, game="rainbow", rounds=50)
    words = [STARTER, venue.url, table["code"], "all"]
    bot = await asyncio.create_subprocess_exec(node, *words, stdout=subprocess.PIPE)
    assert (await bot.communicate())[0] == b"The team won 50 of 50 rounds, with 0 forfeits.\n"
