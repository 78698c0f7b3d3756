"""What a release stored or said, which every later one must still take. Never edit these files.

Each folder was written by the release itself: `v1` by 9b2371d, and `schema-1` by 79807ff.
"""

import asyncio
import json
import shutil
from fractions import Fraction
from pathlib import Path

import pytest

from hatgame import load_game, verify
from hatgame_clients.bot import run_bots
from hatgame_server.log.database import open_for_writing
from hatgame_server.log.export import round_row
from hatgame_server.log.reader import read_log
from hatgame_server.table.plays import BatchSize
from tests.support.broker import free_port
from tests.support.programs import need
from tests.support.venues import STAFF, open_venue

HERE = Path(__file__).parent
V1 = HERE / "v1"

SECRETS = {"table", "code", "token", "host_token"}
FOR_PEOPLE = {"message", "rules", "steps", "seconds", "mean_seconds"}
SOLVED = {
    "lookup": load_game("ebert"),
    "code": load_game("ebert", players=7),
    "sum": load_game("rainbow", players=5),
    "leader": load_game("line", players=12, colours=3),
    "listening": load_game("line", players=3, hearing="previous", sight="path", weights=[1, 2]),
    "wait": load_game("badges", players=24),
}


def read(path):
    return json.loads(path.read_text())


def lines(path):
    return list(map(json.loads, path.read_text().splitlines()))


def has_all_of(new, old, free=FOR_PEOPLE):
    """A later version may add fields, and reword what is for people."""
    if isinstance(old, dict):
        return all(k in new and (k in free or has_all_of(new[k], old[k], free)) for k in old)
    if isinstance(old, list):
        return len(new) == len(old) and all(map(has_all_of, new, old, [free] * len(old)))
    return new == old


def exported(db):
    with read_log(db) as log:
        rows = [round_row(table, *pair) for table in log.tables() for pair in log.rounds(table)]
    return json.loads(json.dumps(rows))


@pytest.mark.parametrize("folder", ["schema-1", "v1/pair", "v1/class"])
def test_a_log_reads_whole_before_and_after_its_upgrade(folder, db):
    shutil.copy(HERE / folder / "log.sqlite", db)
    rounds = lines(HERE / folder / "rounds.jsonl")
    assert has_all_of(exported(db), rounds)
    open_for_writing(db).close()
    assert has_all_of(exported(db), rounds)


def test_its_tables_are_listed_the_same(hatgame, db):
    shutil.copy(V1 / "class" / "log.sqlite", db)
    assert has_all_of(hatgame.json("tables")["tables"], read(V1 / "class" / "tables.json"))


async def test_an_open_table_comes_back(db):
    shutil.copy(V1 / "pair" / "log.sqlite", db)
    room = read(V1 / "pair" / "room.json")
    async with open_venue(db) as venue:
        seats = [await venue.join(room["code"], token=token) for token in room["tokens"]]
        await (await venue.host(room)).order("deal")
        for seat in seats:
            await seat.send("call", id=(await seat.expect("turn"))["id"], call=0)
        assert (await seats[0].expect("result"))["round"] == 2
    assert has_all_of(exported(db)[:-1], lines(V1 / "pair" / "rounds.jsonl"))


async def test_a_class_in_mid_round_and_a_practice_come_back(db):
    shutil.copy(V1 / "class" / "log.sqlite", db)
    room = read(V1 / "class" / "room.json")
    code, tokens = room["code"], room["tokens"]
    async with open_venue(db, **STAFF) as venue:
        host = await venue.host(room)
        free = FOR_PEOPLE | {"present", "last"}
        assert has_all_of(await host.order("adjust"), room["board"], free)
        sheet = (await venue.get(f"/page/rooms/{code}.csv", host.token)).text
        for new, old in zip(sheet.splitlines(), room["csv"].splitlines(), strict=True):
            assert new.startswith(f"{old},")  # columns may be added at the end
        await venue.join(code, "waiting", token=tokens[6])
        seats = [await venue.join(code, token=tokens[number]) for number in (3, 5)]
        await host.order("deal", table=1)  # where a house bot has the third seat
        for seat in seats:
            await seat.send("call", id=(await seat.expect("turn"))["id"], call=None)
        result = await seats[0].expect("result")
        assert (result["round"], any("forfeit" in call for call in result["calls"])) == (2, False)

        alone = await venue.join(live=True, **room["practice"])
        await alone.send("ready")
        await alone.send("call", id=(await alone.until("turn"))["id"], call=0)
        await alone.until("review")


@pytest.mark.parametrize("name", SOLVED)
def test_a_strategy_file_scores_the_same(name):
    path = V1 / "strategies" / f"{name}.json"
    value = Fraction(read(path)["value"])
    if name == "wait":  # too big to play every deal, and it always wins
        assert verify(SOLVED[name], path, samples=50).score == value
    else:
        assert verify(SOLVED[name], path, exact=True, workers=1).score == value


async def test_a_half_finished_tournament_ends_the_same(hatgame, tmp_path):
    need("bwrap", "bubblewrap")
    cup, port = shutil.copytree(V1 / "tournament", tmp_path / "cup"), free_port()
    run = hatgame.start("tournament", "cup/cup.toml", "--out", "cup/out", "--port", port, "--json")
    assert await asyncio.to_thread(any, ("For far alone" in line for line in run.stderr))
    token = read(V1 / "tournament" / "out" / "remote.json")["tokens"]["far"]
    await run_bots(f"ws://127.0.0.1:{port}", token, "constant", seats=None)
    results = json.loads(run.communicate()[0])
    words = {"formula", "reason", "why"}
    assert has_all_of(results, read(V1 / "tournament" / "results.json"), words)
    assert results == read(cup / "out" / "results.json")


@pytest.mark.parametrize("name", ["table", "room", "batch", "practice"])
async def test_clients_hear_the_same(name, staffed, monkeypatch):
    learn = BatchSize.learn  # so that a busy machine makes no batch smaller
    monkeypatch.setattr(BatchSize, "learn", lambda size, rounds, slowest: learn(size, rounds, 0))
    free = FOR_PEOPLE | ({"coin"} if name == "practice" else set())  # it has no seed
    clients, renamed = {}, {}

    def rename(message):
        text = json.dumps(message)
        for old, new in renamed.items():
            text = text.replace(old, new)
        return json.loads(text)

    def learn_secrets(old, new):
        for was, now in [(old, new), *zip(old.get("tables", ()), new.get("tables", ()))]:  # noqa: B905
            for key in SECRETS & was.keys() if old["type"] != "error" else ():
                renamed.setdefault(was[key], now[key])

    for line in lines(V1 / "transcripts" / f"{name}.jsonl"):
        who, old = line.get("from") or line["to"], line["message"]
        client = clients[who] = clients.get(who) or await staffed.connect()
        if "from" in line:
            await client.socket.send(json.dumps(rename(old)))
            continue
        while True:
            new = await client.next()
            if new["type"] != old["type"]:
                assert new["type"] != "error", new  # anything else is a type that it would skip
                continue
            learn_secrets(old, new)
            if has_all_of(new, rename(old), free):
                break
            assert old["type"] == "board", new  # how many come is a matter of timing
