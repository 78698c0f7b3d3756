"""What the history and the rooms make of games with formulas."""

import csv
import io

from hatgame import Game, load_game
from hatgame.scene import scene
from hatgame_server.rooms.practice import _sizes
from tests.support.faces import CHERYL, NUMBERED, PAIRS
from tests.support.wire import KEY, call_all

FEATURES = Game.known_features()


async def test_history_has_what_a_seat_was_told_and_a_sheet_loses_nothing(venue):
    opened = await venue.open(CHERYL, hats=[[[7, 16]]])
    seats = [await venue.join(opened["code"], features=FEATURES) for _ in range(2)]
    await call_all(seats, [7, 14], [7, 16])
    await seats[0].expect("result")
    table = f"/tables/{opened['table']}"
    seen = (await venue.get(f"{table}/rounds/1?seat=1")).json["as_seen"]
    assert (seen["hats"], seen["told"]) == ([None, None], 16)
    [line] = csv.DictReader(io.StringIO((await venue.get(f"{table}/rounds.csv")).text))
    assert list(line.items())[-4:] == [
        *{"trust": "remote", "seat_right": "[false,true]"}.items(),
        *{"unknowns": '{"d":[7,16]}', "told": "[7,16]"}.items(),
    ]


def test_a_classic_game_has_no_wording_and_a_large_table_has_one_for_all():
    assert "wording" not in scene(load_game("ebert"))
    wording = scene(load_game({"players": 100, "told": "sum(hats) - hats[me]"}))["wording"]
    assert wording["told"] == [{"subject": "the number of others in blue", "spelling": {}}]


async def test_a_game_that_fits_no_other_size_is_refused_in_words(staffed):
    code, host, _ = await staffed.room(CHERYL | {"told": ["d[0]", "d[1]"]})
    for _ in range(3):
        await staffed.join(code, "waiting", features=FEATURES)
    refusal = await host.order("arrange", size=4)
    assert "do not stretch to 3 (told: " in refusal["message"]

    alone = await staffed.connect()
    await alone.send("practise", protocol=1, key=KEY, game=CHERYL, vary=True, features=FEATURES)
    assert "stretch to no other size" in (await alone.expect("error"))["message"]


def test_varied_practice_keeps_a_games_numbers_and_choices():
    for keys in NUMBERED, PAIRS:
        assert {colours for _, colours in _sizes(load_game(keys))} == {None}
