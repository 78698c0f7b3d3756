import asyncio
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest
from websockets.sync.client import connect

from hatgame_clients.bot import run_bots
from hatgame_clients.link import open_link
from hatgame_protocol.errors import RefusalError
from hatgame_server.log.reader import read_log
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
    assert (one.hats != other.hats).any()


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
