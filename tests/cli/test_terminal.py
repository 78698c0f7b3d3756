import asyncio

import pytest

from hatgame import load_game
from hatgame.errors import InputError
from hatgame_clients.person import read_call

GAME = load_game(
    {"players": 2, "colours": ["pink", "Red", "redder", "light blue"], "may_pass": True}
)


@pytest.mark.parametrize(
    ("typed", "call"),
    [
        ("pink", 0),
        (" PI ", 0),
        ("red", 1),
        ("redd", 2),
        ("2", 2),
        ("light  B", 3),
        ("pa", None),
        ("-", None),
    ],
)
def test_a_colour_is_typed_by_name_prefix_or_number(typed, call):
    assert read_call(GAME, 0, typed) == call


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ("p", "pass or pink"),
        ("re", "Red or redder"),
        ("", "0 to 3"),
        ("4", "0 to 3"),
        ("²²", "0 to"),
    ],
)
def test_anything_else_is_asked_again(typed, complaint):
    with pytest.raises(InputError, match=complaint):
        read_call(GAME, 0, typed)


def test_practice_has_its_own_server_bots_and_coach(hatgame, write):
    write("fixed.toml", 'players = 3\nsight = "ahead"\norder = "in-turn"\ndeals = [[0, 1, 0]]')
    command = ("practise", "fixed.toml", "--seat", 1, "-s", "parity", "--rounds", 2)
    text = hatgame(*command, typed="bleu\nhint\nbl\nred\n").stdout
    assert "Type red, blue or a number from 0 to 1." in text
    assert "Hint 1: The back said blue, so it sees an odd number of blue hats." in text
    assert text.index("You followed the plan.") < text.index("Miscounted")
    assert "You followed the plan in 1 of 2 rounds" in text
    assert [row["calls"][1]["call"] for row in hatgame.rounds("last")] == [1, 0]


async def test_a_person_plays_beside_others(hatgame, venue):
    code = (await venue.open({"players": 2}, rounds=1, hats=[[1, 0]]))["code"]
    other = await venue.join(code, name="\x1b[2Jbob", live=True)
    await other.send("say", text="\x1b]0;hello")
    done = asyncio.to_thread(hatgame, "play", code.lower(), "--url", venue.url, typed="r\n\n")
    playing = asyncio.create_task(done)
    await other.send("call", id=(await other.until("turn"))["id"], call=0)
    text = (await playing).stdout
    assert "1 right, 1 wrong: won" in text
    assert "\x1b" not in text
    assert r"\x1b[2Jbob (seat 0): \x1b]0;hello" in text


def test_an_offer_is_checked_before_serving(hatgame):
    assert "nobody.py" in hatgame.refusal("serve", "--port", 0, "--offer", "mine=nobody.py")
