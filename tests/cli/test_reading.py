"""tables, replay and export."""

import csv
import io
import json
from pathlib import Path

import pytest

from tests.support.wire import call_all

HOSTILE = ["\x1b[2J[bold]x\u202e", "a;=1+1\n:smile:"]


def test_replay(hatgame):
    deals = ["--hats", "1,0,1", "--hats", "0,0,1"]
    table = hatgame.json("run", "line", "--players", 3, "-s", "parity", *deals)["table"]

    def words(*args):
        return " ".join(hatgame("replay", table[:8], *args).stdout.split())

    assert "1 hats 1 0 1 3 0 won calls 1 0 1 ✓ ✓ ✓ 2 hats 0 0 1 2 1 won calls 1 0 1 ✗" in words()
    assert "0 parity 0 white 1 black ✗ wrong" in words(2)
    assert "0 unseen 1 black 1 ? (its own) 2 1 black Its call: 0 white" in words(2, "--seat", 1)
    assert "hats" not in words("--lost")
    assert hatgame.json("replay", "last", 2, "--seat", 1)["views"] == [
        {"asking": 1, "hats": [None, None, 1], "heard": [[0, 1]]}
    ]
    assert "has 2 finished rounds" in hatgame.refusal("replay", table, 3)
    assert "no seat 3" in hatgame.refusal("replay", table, 1, "--seat", 3)
    assert "no table '%'" in hatgame.refusal("replay", "%")


def test_reading_makes_no_log(hatgame, db):
    assert "there is no log" in hatgame.refusal("tables")
    assert not db.exists()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
@pytest.mark.parametrize("unbuffered", ["", "1"], ids=["as it ends", "as it writes"])
def test_a_full_disk_is_one_line(hatgame, unbuffered):
    hatgame.env["PYTHONUNBUFFERED"] = unbuffered
    for command in ["run", "ebert", "-s", "hamming", "--json"], ["export"]:
        with Path("/dev/full").open("w") as full:
            process = hatgame.start(*command, stdout=full)
        [line] = process.communicate()[1].splitlines()
        assert line.startswith("hatgame: cannot write the output: No space left on device; free")
        assert process.returncode == 1


async def test_names_stay_text(hatgame, venue):
    game = {"players": 2, "name": "=1+1 [/x]", "colours": ["[red]", "é"]}
    code = (await venue.open(game, rounds=1, hats=[[0, 1]]))["code"]
    seats = [await venue.join(code, name=name) for name in HOSTILE]
    await call_all(seats, 0, 0)
    await seats[0].expect("result")

    replay, tables = hatgame("replay", code, 1).stdout, hatgame("tables").stdout
    assert "\\x1b[2J[bold]x\\u202e" in replay
    assert all(text in replay for text in ["\\n:smile:", "[red]", "[/x]"])
    sheet = hatgame("export", "--format", "csv").stdout
    for shown in (replay, tables, sheet):
        assert not {"\x1b", "\u202e"} & {*shown}
    (row,) = csv.DictReader(io.StringIO(sheet))
    assert (row["game"], row["hats"], row["won"]) == ("'=1+1 [/x]", "[0,1]", "true")
    assert ";" not in sheet
    assert json.loads(row["names"]) == HOSTILE == hatgame.json("export")["rounds"][0]["names"]
