"""The newer keys at a real table."""

import pytest

from hatgame import Game, load_game
from hatgame_clients.bot import run_bots
from hatgame_server.log.reader import read_log
from tests.support.venues import open_venue
from tests.support.wire import KEY, as_if_killed, call_all

DATES = [["May", 15], ["May", 16], ["June", 16]]
BIRTHDAY = {"players": 2, "unknowns": {"d": DATES}, "told": "d[me]", "question": "d"}
# Too large to try on every deal, and it fails on just one set of hats.
RARELY_FAILS = {"players": 3, "numbers": "1..1000"}
FAILING = "1 // (sum(hats) - 3)"


async def seated(venue, keys, code=None, **fields):
    code = code or (await venue.open(keys, **fields))["code"]
    features = Game.known_features()
    return code, [await venue.join(code, features=features) for _ in range(keys["players"])]


async def test_a_seat_is_told_its_own_value_and_calls_any_choice(venue):
    _, seats = await seated(venue, BIRTHDAY, rounds=1, hats=[[["May", 16]]])
    turns = [await seat.expect("turn") for seat in seats]
    assert [(turn["told"], turn["hats"]) for turn in turns] == [
        ("May", [None] * 2),
        (16, [None] * 2),
    ]
    for wrong in (0, ["May"], ["May", 16.0], {"May": 16}, "May", None):
        assert await seats[0].refused("call", id=1, call=wrong) == "illegal_call"
    for seat, call in zip(seats, DATES[1:], strict=True):
        await seat.send("call", id=1, call=call)
    result = await seats[0].expect("result")
    assert (result["hats"], result["unknowns"]) == ([], {"d": ["May", 16]})
    assert ([each["call"] for each in result["calls"]], result["seat_right"]) == (
        DATES[1:],
        [True, False],
    )


async def test_a_repeat_is_refused_and_a_forfeit_sounds_like_the_first_guess_left(venue):
    keys = {"players": 3, "numbers": [7, 5, 9], "order": "in-turn", "repeats": False}
    _, (first, second, third) = await seated(venue, keys, rounds=1)
    await call_all([first], 7)
    await second.expect("turn")
    assert await second.refused("call", id=1, call=7) == "illegal_call"
    await second.send("forfeit", id=1)
    assert (await third.expect("turn"))["heard"] == [[0, 7], [1, 5]]


@pytest.mark.parametrize("key", ["told", "win_when"])
async def test_a_round_on_which_a_formula_fails_is_void_and_its_deal_is_spent(db, tmp_path, key):
    keys, deals = RARELY_FAILS | {key: FAILING}, [[1, 1, 1], [1, 1, 2]]
    async with open_venue(db) as venue:
        code, seats = await seated(venue, keys, rounds=1, hats=deals)
        if key == "win_when":
            await call_all(seats, 1, 1, 1)
        void = await seats[0].expect("void")
        assert f"{key}: {FAILING} divides by zero when hats = (1, 1, 1)" in void["reason"]
        again = await seats[0].expect("turn")
        assert (void["round"], again["round"], again["hats"]) == (1, 1, [None, 1, 2])
        copy = as_if_killed(db, tmp_path / "copy.db")
    async with open_venue(copy) as venue:
        assert venue.server.lobby.room(code).table.score.rounds == 0


async def test_a_table_whose_every_round_is_void_stops_and_the_server_does_not(venue):
    _, seats = await seated(venue, RARELY_FAILS | {"told": FAILING}, hats=[[1, 1, 1]])
    assert (await seats[0].until("end"))["reason"] == "stopped"
    assert await venue.open("ebert")


@pytest.mark.parametrize("formula", ["9**9**9", "sum(range(10**9))", "hats.x", "(" * 999, 3.5, [1]])
async def test_a_strangers_formula_is_refused_in_words(venue, formula):
    client = await venue.connect()
    await client.send("open", protocol=1, key=KEY, game={"players": 2, "where": formula})
    refusal = await client.expect("error")
    assert (refusal["code"], "where: " in refusal["message"]) == ("bad_game", True)


@pytest.mark.parametrize(
    ("keys", "guess"),
    [
        ({"numbers": [10, 20, 40], "told": "sum(hats), 'x'"}, "view.told[0] - sum(view.seen)"),
        ({"numbers": "-2..0", "told": "hats[me]", "order": "in-turn", "noise": 0.5}, "view.told"),
        (BIRTHDAY | {"told": "d"}, "list(view.told)"),
    ],
)
async def test_bots_play_and_the_log_keeps_every_round(venue, db, write, keys, guess):
    keys = {"players": 2, "min_right": "all", **keys}
    code = (await venue.open(keys, rounds=60))["code"]
    bot = write("bot.py", f"def guess(view):\n    return {guess}")
    end = await run_bots(venue.url, code, str(bot), seats=None)
    with read_log(db) as log:
        table = log.table(code)
        batches = [block.rounds for _, block in log.blocks(table)]
        marks = {outcome.marks for _, outcome in log.rounds(table)}
    assert (end["wins"], marks, table.game) == (60, {(True, True)}, load_game(keys))
    assert (max(batches) > 1) == table.game.calls.plain
