"""A token shows only its owner's work, and nothing shows a hidden game."""

import io
import json
import re
from zipfile import ZipFile

from hatgame_server.hosting.routes import _ROUTES
from tests.support.contests import FAIR
from tests.support.wire import KEY, fetch

FAMILY = """
def generate(rng):
    return {"players": 2, "colours": 2, "weights": [1, 2 * rng.randrange(10**8, 4 * 10**8) + 1]}
"""
TELLTALE = """
import sys

def huddle(game):
    print("huddle", game.weights, file=sys.stderr)
    if game.name.endswith("2"):
        raise ValueError(game.weights)

def suits(game):
    if game.name.endswith("3"):
        raise ValueError(game.weights)
    return True

def guess(view):
    print("guess", view.game.weights, file=sys.stderr)
    if view.seat:
        raise ValueError(view.game.weights)
    return 1
"""


def unpacked(response):
    with ZipFile(io.BytesIO(response.content)) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())


def test_a_bot_cannot_read_out_the_hidden_games(hosted, write):
    write("odds.py", FAMILY)
    one = [{"family": "odds.py", "count": 1}]
    games = [{"family": "odds.py", "count": 3}]
    hosted.start(
        games=games, mode="sampled", rounds=5, contest={"final_games": one, "sample_games": one}
    )
    sent = hosted.invite("Ada").scored("Ada", TELLTALE)
    route, table = f"/submissions/{sent['submission']}", sent["samples"][0]["table"]

    def odds(text):
        """The second weight is odd, so that it is not mistaken for the sum of the two."""
        return set(re.findall(r"(?<![\w.])\d{8}[13579]\b", text))

    [sample] = odds(unpacked(hosted.send("GET", "/kit.zip")))
    hidden = odds(hosted.get(route, KEY)["notes"]) - {sample}
    assert len(hidden) == 3
    told = [hosted.get(each, "Ada") for each in ("", "/standings", "/history", route)]
    told += [fetch(hosted.page, f"/tables/{table}{rest}").json for rest in ("", "/rounds")]
    assert odds(json.dumps(told)) == {sample}
    assert "its huddle failed" in sent["notes"]
    assert hosted.send("GET", "/final-games.zip").status_code == 404
    secret = hosted.close()["secret"]
    assert secret not in json.dumps(told)

    assert hidden < odds(hosted.get(route, "Ada")["notes"])
    [final] = odds(unpacked(hosted.send("GET", "/final-games.zip")))
    assert final not in {sample, *hidden}


def test_each_route_asks_for_its_own_secret(hosted):
    hosted.start().invite("Ada", "Bo")
    sent = hosted.scored("Ada", FAIR)
    assert "private-rules" not in json.dumps([sent, hosted.get("")])
    route = f"/submissions/{sent['submission']}"
    for path in route, f"{route}/source.zip":
        codes = [hosted.send("GET", path, who).status_code for who in ("Ada", KEY, "Bo", None)]
        assert codes == [200, 200, 404, 401]
    assert hosted.get("/history?name=Ada", "Bo")["submissions"] == []
    theirs = hosted.send("POST", "/choose", "Bo", json={"submission": sent["submission"]})
    assert "you have no scored submission" in theirs.text
    assert hosted.send("GET", f"/history?token={hosted.tokens['Ada']}").status_code == 401

    open_to = {None: set(), "Bo": set()}
    for method, path, *_ in _ROUTES:
        for who, paths in open_to.items():
            short = path.removeprefix("/contest")
            if hosted.send(method, short.replace("{number:int}", "9"), who).status_code != 401:
                paths.add(short.partition("/{")[0])
    assert open_to[None] == {"", "/kit.zip", "/final-games.zip"}
    assert open_to["Bo"] - open_to[None] == {"/submissions", "/choose", "/history"}

    written = hosted.kill().encode()
    written += b"".join(p.read_bytes() for p in hosted.command.folder.rglob("*") if p.is_file())
    assert not [token for token in hosted.tokens.values() if token.encode() in written]
