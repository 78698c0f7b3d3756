"""What a release stored or said, which every later one must still take. Never edit these files."""

import json
import shutil
from pathlib import Path

import pytest

from hatgame import verify
from hatgame_server.log.export import round_row
from hatgame_server.log.reader import read_log
from tests.support.venues import open_venue

pytestmark = pytest.mark.parametrize(
    "release", sorted(Path(__file__).parent.glob("v*")), ids=lambda path: path.name
)

DIFFERS = {"table", "code", "token", "host_token"}
FREE = {"message", "seconds", "rules"}


def lines(path):
    return list(map(json.loads, path.read_text().splitlines()))


def has_all_of(new, old):
    """A later version may add fields, and reword what is for people."""
    if isinstance(old, dict):
        return all(key in new and (key in FREE or has_all_of(new[key], old[key])) for key in old)
    if isinstance(old, list):
        return len(new) == len(old) and all(map(has_all_of, new, old))
    return new == old


def exported(db):
    with read_log(db) as log:
        rows = [round_row(table, *pair) for table in log.tables() for pair in log.rounds(table)]
    return json.loads(json.dumps(rows))


async def test_its_log_opens_whole_and_its_open_room_comes_back(release, db):
    shutil.copy(release / "log.sqlite", db)
    rounds, room = lines(release / "rounds.jsonl"), json.loads((release / "room.json").read_text())
    assert has_all_of(exported(db), rounds)
    async with open_venue(db) as venue:
        seats = [await venue.join(room["code"], token=token) for token in room["tokens"]]
        await (await venue.host(room)).order("deal")
        for seat in seats:
            await seat.send("call", id=(await seat.expect("turn"))["id"], call=0)
        assert (await seats[0].expect("result"))["round"] == 2
    assert has_all_of(exported(db)[:-1], rounds)


def test_its_strategy_file_plays_the_same(release):
    assert verify("ebert", release / "strategy.json").win == 3 / 4


async def test_its_clients_hear_the_same(release, venue):
    clients, renamed = {}, {}

    def rename(message):
        text = json.dumps(message)
        for old, new in renamed.items():
            text = text.replace(old, new)
        return json.loads(text)

    for line in lines(release / "transcript.jsonl"):
        who, old = line.get("from") or line["to"], line["message"]
        client = clients[who] = clients.get(who) or await venue.connect()
        if "from" in line:
            await client.socket.send(json.dumps(rename(old)))
            continue
        while (new := await client.next())["type"] != old["type"]:
            assert new["type"] != "error", new  # anything else is a type that it would skip
        if old["type"] in ("opened", "welcome"):
            renamed |= {old[key]: new[key] for key in DIFFERS & old.keys()}
        assert has_all_of(new, rename(old)), new
