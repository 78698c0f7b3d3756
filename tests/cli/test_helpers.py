"""Two bots whose helpers have one name, in each command that loads both into one process."""

import json

import pytest

from tests.support.wire import KEY

BOT = "def guess(view):\n    import helper\n    return helper.call(view)\n"
SUM = """
seats = set()
def call(view):
    seats.add(view.seat)
    assert seats == {view.seat}, "another seat has used this module"
    return (view.seat - sum(view.seen)) % 3
"""
RAINBOW = ("rainbow", "--players", 3)


@pytest.fixture(autouse=True)
def _bots(tmp_path, write):
    for bot, helper in ("a/one.py", SUM), ("b/two.py", "def call(view):\n    return 0\n"):
        (tmp_path / bot).parent.mkdir()
        write(bot, BOT)
        write(f"{bot[0]}/helper.py", helper)


@pytest.mark.parametrize("bots", [("a/one.py", "b/two.py"), ("b/two.py", "a/one.py")])
def test_compare(hatgame, bots):
    rows = hatgame.json("compare", *RAINBOW, *bots)["standings"]
    wins = {row["strategy"]: row["exact"]["win"] for row in rows if row["strategy"] in bots}
    assert wins == {"a/one.py": "1", "b/two.py": "19/27"}


def test_a_mixed_run(hatgame):
    rounds = hatgame.play(*RAINBOW, "-s", "a/one.py", "-s", "b/two.py", "--hats", "2,2,0")
    assert [call["call"] for call in rounds[0]["calls"]] == [1, 0, 1]


def test_one_bot_in_all_seats(hatgame):
    _, url = hatgame.serve()
    code = hatgame.json("open", *RAINBOW, "--url", url, "--key", KEY)["code"]
    end = hatgame.json("bot", code, "--url", url, "--seats", "all", "-s", "a/one.py")
    assert (end["wins"], end["faults"]) == (10, 0)


def test_house_bots(hatgame):
    from websockets.sync.client import connect

    _, url = hatgame.serve("--offer", "one=a/one.py", "--offer", "two=b/two.py")
    game = {"players": 3, "colours": 3, "deals": [[2, 2, 0]]}
    for name, planned in ("two", 0), ("one", 1):
        with connect(url) as socket:
            order = {"protocol": 1, "key": KEY, "game": game, "seat": 0, "strategy": name}
            socket.send(json.dumps({"type": "practise", **order}))
            while (message := json.loads(socket.recv(60)))["type"] != "result":
                assert message["type"] != "error", message
                if message["type"] == "turn":
                    socket.send(json.dumps({"type": "call", "id": message["id"], "call": 0}))
            assert [call["call"] for call in message["calls"][1:]] == [planned * 2, planned]
