"""Files that could be read as something that their authors did not mean."""

import pytest

from hatgame import GameError, load_game, load_strategy
from hatgame.gamefile.building import build_game
from hatgame.plans.policy import Policy
from hatgame.strategy.solved import write_text

BIG = {"players": 1000, "colours": 3}


@pytest.mark.parametrize(
    "keys",
    [
        {"total": "1,000"},
        {"total": "1,500"},
        {"total": "999, 1,000"},
        {"total": "1,000", "players": 3},
        {"right_counts": "1,000"},
        {"supply": "1,000,000"},
        {"supply": "1,500, 500"},
        {"weights": "1,001,2"},
        {"colours": "1,000"},
        {"players": 2, "deals": ["1,000"]},
        {"players": 3, "sight": [[1], [0], "1,000"]},
    ],
)
def test_a_comma_that_may_mark_thousands_is_refused(keys):
    with pytest.raises(GameError, match=r"could be one number or several; write 1\d+ with no"):
        load_game(BIG | keys)


@pytest.mark.parametrize(
    ("key", "text", "meant"),
    [
        ("total", "1000", [1000]),
        ("total", "999,1000", [999, 1000]),
        ("total", "1, 500", [1, 500]),
        ("total", "900,950", [900, 950]),
        ("right_counts", "0,100", [0, 100]),
        ("right_counts", "001,002", [1, 2]),
        ("supply", "400,400,400", [400, 400, 400]),
        ("weights", "1,100,0.125", [1, 100, 0.125]),
    ],
)
def test_text_that_can_only_be_a_list_is_one(key, text, meant):
    assert build_game(BIG | {key: text}) == build_game(BIG | {key: meant})


@pytest.mark.parametrize("quotes", ['"""', "'''"])
@pytest.mark.parametrize("rest", ["", "sight = ring\n// it's a comment\n"])
@pytest.mark.parametrize("wrapping", ["{}", "```toml\n{}```\n"])
def test_nothing_inside_a_string_is_a_comment_or_a_fence(write, quotes, rest, wrapping):
    text = f"players = 3\ndescription = {quotes}\nSee\n//example.org\n```\nit\n{quotes}\n{rest}"
    game = load_game(write("mine.toml", wrapping.format(text)))
    assert game.description == "See //example.org ``` it"


def test_quotes_inside_a_string_do_not_end_it(write):
    text = 'description = """a \\""" b\n// c "d""""\n// gone\nplayers = 3\nsight = ring\n'
    assert load_game(write("mine.toml", text)).description == 'a """ b // c "d"'


def test_curly_quoted_text_opens_no_string(write):
    text = "```\nplayers = 3\nname = \u201ca '''\u201d\n```\n"
    assert load_game(write("mine.toml", text)).name == "a '''"


def test_a_last_comma_in_json_is_named(write):
    with pytest.raises(GameError, match=r"remove the comma after the last item|trailing comma"):
        load_game(write("mine.json", '{"players": 3,\n}'))


def warns(name):
    return pytest.warns(UnicodeWarning, match=f"{name} .*read as Windows-1252.*save it as UTF-8")


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_a_game_that_is_not_unicode(write, mark):
    path = write("mine.toml", mark + 'players = 3\r\nname = "rosé"'.encode("cp1252"))
    with warns("mine.toml"):
        assert load_game(path).name == "rosé"


def test_a_file_that_is_not_text(write):
    with pytest.raises(GameError, match="not text; save it as UTF-8"):
        load_game(write("mine.toml", b"players = 3 # \x81"))


def test_a_strategy_file_that_is_not_unicode(write):
    text = write_text(load_game("ebert"), Policy([]), {}).replace("ebert", "rosé")
    with warns("best.json"):
        assert "rosé" in load_strategy(write("best.json", text.encode("cp1252"))).description


def test_a_bot_that_is_not_unicode_unless_it_says_what_it_is(write):
    source = '\n\n"{}"\nguess = lambda view: 0\n'
    with warns("bot.py"):
        bot = load_strategy(write("bot.py", source.format("rosé").encode("cp1252")))
    assert bot.description == "rosé"
    declared = ("# coding: cp1251" + source.format("шляпа")).encode("cp1251")
    assert load_strategy(write("bot.py", declared)).description == "шляпа"
