"""A rule that is added to `Game` breaks nothing that was stored, and fools no older client."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from hatgame import Game, GameError, load_game, verify
from hatgame_server.log import reader
from hatgame_server.rooms import plan
from tests.support.venues import open_venue

V1 = Path(__file__).parent / "v1"
EBERT = load_game("ebert").to_json()


@dataclass(frozen=True, repr=False, eq=False)
class Grown(Game):
    """`Game` as a later version might have it."""

    fog: int = 0


@pytest.fixture
def grown(monkeypatch):
    """Make the server's games `Grown`, with fog in those that are named "foggy"."""

    def load(*source, load=plan.load_game_and_keys):
        game, keys = load(*source)
        return Grown.from_json(game.to_json() | {"fog": int(game.name == "foggy")}), keys

    monkeypatch.setattr(plan, "load_game_and_keys", load)
    monkeypatch.setattr(reader, "Game", Grown)


def test_at_its_default_it_changes_neither_fingerprint_nor_form():
    game = Grown.from_json(EBERT)
    assert (game.to_json(), game.features) == (EBERT, set())
    assert verify(game, V1 / "strategies" / "lookup.json").win == 3 / 4


def test_with_another_value_it_is_a_feature_that_an_older_reader_refuses():
    game = Grown.from_json(EBERT | {"fog": 1})
    assert (game.features, game.fingerprint == EBERT["fingerprint"]) == ({"fog"}, False)
    with pytest.raises(GameError, match=r"lacks \('fog'\); upgrade"):
        Game.from_json(game.to_json())


async def test_an_old_room_comes_back_and_is_sent_nothing_new(grown, db):
    shutil.copy(V1 / "pair" / "log.sqlite", db)
    room = json.loads((V1 / "pair" / "room.json").read_text())
    async with open_venue(db) as venue:
        assert type(venue.server.lobby.room(room["code"]).table.game) is Grown
        seat = await venue.join(room["code"], token=room["tokens"][0])
        watcher = await venue.watch(room["code"])
    assert seat.welcome["game"].keys() == watcher.welcome["game"].keys() == EBERT.keys()


async def test_a_client_that_lacks_a_feature_gets_no_seat(grown, staffed):
    foggy = {"name": "foggy", "players": 2}
    code, old = (await staffed.open(foggy))["code"], await staffed.connect()
    new = await staffed.join(code, features=["fog", "rain"])
    assert new.welcome["game"]["fog"] == 1
    for kind, fields in [
        ("join", {"code": code}),
        ("join", {"code": code, "token": new.welcome["token"]}),
        ("practise", {"game": foggy, "key": staffed.server.access.key}),
    ]:
        assert await old.refused(kind, protocol=1, **fields) == "missing_feature"
    assert (await staffed.watch(code)).welcome["names"] == ["seat 0", None]


async def test_a_host_cannot_seat_such_a_client_at_it_either(grown, venue):
    code, host, _ = await venue.room("ebert", 1)
    await venue.join(code, "waiting", features=["fog"])
    refusal = await host.order("arrange", game={"name": "foggy", "players": 2})
    assert (refusal["code"], "g0 does not know: fog" in refusal["message"]) == (
        "missing_feature",
        True,
    )
    assert (await host.order("adjust"))["game"]["name"] == "ebert"
