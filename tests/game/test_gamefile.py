import json
import pickle
import re
import unicodedata
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hatgame import Game, GameError, load_game
from hatgame.gamefile.keys import KEYS
from tests.support.games import playable_keys

CLEAN = """\
players = 4
colours = ["rosé", "blue"]
order = "in-turn"
may_pass = true
weights = [0.1, 0.9]
at_least = { "rosé" = 1 }
min_right = "all-but-one"
"""
AS_JSON = """{"Players": 4, "colors": ["rosé", "blue"], "order": "in_turn", "may_pass": true,
  "weights": [0.1, 0.9], "at_least": {"0": 1}, "min_right": 3, "supply": null}"""

AS_PEOPLE_SAVE_IT = {
    "BOM": CLEAN.encode("utf-8-sig"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "UTF-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "two marks": f"\ufeff{CLEAN}".encode("utf-8-sig"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "capital keys": CLEAN.replace("players", "Players").replace("may_pass", "MAY_PASS"),
    "capital words": CLEAN.replace("in-turn", "In-Turn").replace('{ "rosé"', '{ "ROSÉ"'),
    "capital true": CLEAN.replace("true", "True"),
    "spaces": CLEAN.replace('"in-turn"', '" in turn "').replace('"blue"', '" blue "'),
    "a space in a key": CLEAN.replace("may_pass", "may pass"),
    "no-break spaces": CLEAN.replace(" = ", "\u00a0=\u00a0"),
    "underscores": CLEAN.replace("in-turn", "in_turn").replace("all-but-one", "all_but_one"),
    "hyphens": CLEAN.replace("min_right", "min-right"),
    "colors": CLEAN.replace("colours", "colors"),
    "quoted numbers": CLEAN.replace("4", '"4"').replace("0.1", '"1/10"').replace("1 }", '"1" }'),
    "a whole decimal": CLEAN.replace("4", "4.0"),
    "no quotes": CLEAN.replace('"', ""),
    "curly quotes": CLEAN.replace('"in-turn"', "\u201cin-turn\u201d"),
    "a code fence": f"```toml\n{CLEAN}```\n",
    "JSON": AS_JSON,
    "JSON with a comment": f"// mine\n{AS_JSON}",
    "JSON in UTF-16": AS_JSON.encode("utf-16"),
}


@pytest.mark.parametrize("way", AS_PEOPLE_SAVE_IT)
def test_a_file_as_people_save_it_means_the_same(write, way):
    clean = load_game(write("mine.toml", CLEAN))
    assert clean.weights == (Fraction(1, 10), Fraction(9, 10))
    assert load_game(write("mine.toml", AS_PEOPLE_SAVE_IT[way])) == clean


@pytest.mark.parametrize(
    ("line", "fragments"),
    [
        ("playrs = 3", ["'playrs'", "did you mean 'players'"]),
        ("PLAYERS = 4", ["players is given twice"]),
        ('sight = "rign"', ["sight:", "did you mean 'ring'", '"ahead"']),
        ("sight = [[0], [0], [0]]", ["sight:", "seat 0 lists itself"]),
        ("sight = [[1], [0]]", ["sight:", "one list per seat"]),
        ("hearing = [[1], [0], [3]]", ["hearing:", "from 0 to 2"]),
        ("order = [[0, 1], [1, 2]]", ["order:", "seat 1 is named 2 times"]),
        ("order = [[0, 1, 2], []]", ["order:", "empty"]),
        ("colours = 1", ["colours:", "from 2 to 1000", "list of names"]),
        ("colours = true", ["colours:"]),
        ('colours = ["red", "Red"]', ["colours:", "named twice"]),
        ('colours = ["red", "pass"]', ["colours:", "mistaken"]),
        ("colours = [1, 2]", ["colours:", "mistaken"]),
        ('colours = ["red", "\\u001b[2J"]', ["colours:", "control characters"]),
        ("seat_colours = [2, 2, 3]", ["seat_colours:", "from 1 to 2"]),
        ('may_pass = "perhaps"', ["may_pass:", "true or false"]),
        ("askings = 2", ["askings:", "may_pass = true"]),
        ("weights = [1, 0]", ["weights:", "positive"]),
        ("weights = [1, nan]", ["weights:", "positive"]),
        ("weights = [1, 1e999999999]", ["weights:", "positive"]),
        ('weights = [1, "1/0"]', ["weights:", "positive"]),
        ("weights = [1, 2, 3]", ["weights:", "one entry per colour"]),
        ("weights = [1, 2]\nsupply = [2, 2]", ["weights and supply"]),
        ("supply = [1, 1]", ["supply:", "no legal deal"]),
        ("at_least = { rde = 1 }", ["at_least:", "did you mean 'red'"]),
        ("at_least = { red = 2, blue = 2 }", ["at_least:", "no legal deal"]),
        ("total = []", ["total:", "empty"]),
        ("total = [0]\nat_least = { blue = 1 }", ["no legal deal", "at_least or total"]),
        ("neighbours_differ = true", ["no legal deal", "neighbours_differ"]),
        ("deals = [[0, 1]]", ["deals:", "one entry per seat"]),
        ('min_right = "most"', ["min_right:", '"majority"']),
        ("min_right = 1\nright_counts = [1]", ["min_right and right_counts"]),
        ("max_wrong = 1.5", ["max_wrong:", "1.5"]),
        ('max_wrong = "1.000"', ["max_wrong:"]),
        ('score = "wins"', ["score:", "did you mean 'win'"]),
        ("sight: ring", ["not valid TOML", "line 2", "sight: ring"]),
        pytest.param("name = 0x" + "f" * 5000, ["name:", "a huge number"], id="huge"),
        pytest.param("deals = " + "[" * 5000, ["nested too deeply"], id="deep"),
        pytest.param("a." * 20_000 + "a = 1", ["8 dotted parts", "line 2"], id="dotted"),
        pytest.param("[" + "'a' . " * 9000 + "a]", ["8 dotted parts"], id="dotted header"),
        pytest.param("told = {" + '"=".' * 9000 + "a = 1}", ["8 dotted parts"], id="inline"),
        pytest.param("\u201c=\u201d." * 9000 + "a = 1", ["8 dotted parts"], id="dotted slips"),
        ("story = '''\n\n'''\n" + "a." * 8 + "a = 1", ["line 5", "near 'a.a.a."]),
        pytest.param("#" * (1 << 20), ["at most 1,048,576 bytes"], id="large"),
    ],
)
def test_a_bad_file_is_told_what_would_be_valid(write, line, fragments):
    with pytest.raises(GameError) as caught:
        load_game(write("mine.toml", f"players = 3\n{line}\n"))
    for fragment in ["mine.toml: ", *fragments]:
        assert fragment in str(caught.value)


def test_dots_in_text_comments_and_numbers_are_not_a_keys(write):
    dots, weights = "." * 20, ",".join(["0.5"] * 20)
    text = f'players = 2 # {dots}\ncolours = 20\nweights = [{weights}]\nstory = """\n{dots}"""'
    assert load_game(write("mine.toml", text)).story == dots


def test_a_game_that_is_not_there(write, tmp_path):
    with pytest.raises(GameError, match="did you mean 'rainbow'"):
        load_game("rainbwo")
    with pytest.raises(GameError, match="cannot read it"):
        load_game(tmp_path)
    with pytest.raises(GameError, match="players is missing"):
        load_game(write("empty.toml", ""))


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 5) | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=8,
)


@pytest.mark.parametrize("key", KEYS)
@settings(max_examples=15)
@given(JSON)
def test_any_value_makes_a_game_or_an_error_that_blames_its_key(key, value):
    try:
        outcome = load_game({"players": 3, key: value})
    except GameError as error:
        outcome = str(error)
    if isinstance(outcome, Game):
        assert Game.from_json(json.loads(json.dumps(outcome.to_json()))) == outcome
    else:
        assert re.match(rf"game: ({key}\b|these rules have no legal deal; loosen {key}$)", outcome)


@pytest.mark.parametrize("key", KEYS)
def test_a_value_that_suits_no_key_is_never_ignored(key):
    with pytest.raises(GameError, match=rf"^game: {key}: "):
        load_game({"players": 3, key: [{"?": [0.5]}]})


def test_the_built_in_games():
    rainbow, line, ebert, badges = map(load_game, ["rainbow", "Line", "ebert", "badges"])
    assert " ".join(rainbow.colour_names) == "red orange yellow green blue indigo violet"
    assert (line.players, line.min_right, line.score, line.order) == (100, 99, "right", "in-turn")
    assert line.schedule.sees(97) == (98, 99)
    assert (ebert.players, ebert.may_pass, ebert.max_wrong) == (3, True, 0)
    assert (badges.askings, badges.at_least) == (5, (1, 0))


@pytest.mark.parametrize(
    ("sight", "seen"),
    [
        ("all", [(1, 2, 3), (0, 2, 3), (0, 1, 3), (0, 1, 2)]),
        ("ahead", [(1, 2, 3), (2, 3), (3,), ()]),
        ("next", [(1,), (2,), (3,), ()]),
        ("ring", [(1, 3), (0, 2), (1, 3), (0, 2)]),
        ("path", [(1,), (0, 2), (1, 3), (2,)]),
        ("none", [(), (), (), ()]),
    ],
)
def test_a_pattern_of_sight_is_the_same_game_as_its_lists(sight, seen):
    game = load_game({"players": 4, "sight": sight})
    assert [game.schedule.sees(seat) for seat in range(4)] == seen
    assert load_game({"players": 4, "sight": [seats[::-1] for seats in seen]}) == game


def test_overrides():
    assert load_game("rainbow", players=10).colours == 10
    assert load_game("line", colors=4).colour_names == ("white", "black", "red", "blue")
    assert load_game("rainbow", colours=2).colour_names == ("red", "orange")
    assert load_game("ebert", colours="tan, teal").colour_names == ("tan", "teal")
    assert load_game("badges", at_least=None).at_least == (0, 0)
    assert load_game("line", right_counts=[1]).right_counts == (1,)
    assert load_game("line", players=4, min_right="majority").min_right == 3
    assert len(set(load_game("rainbow", players=1000).colour_names)) == 1000


def test_the_fingerprint_follows_the_rules_and_not_the_names():
    ebert = load_game("ebert")
    assert ebert.fingerprint == "eb4403a8caca86a08ebba31089051257"
    assert (
        load_game("ebert", name="x", colours="a,b", weights=[2, 2]).fingerprint == ebert.fingerprint
    )
    assert load_game("ebert", max_wrong=1).fingerprint != ebert.fingerprint


@given(playable_keys())
def test_the_canonical_form_loses_nothing(keys):
    game = load_game(keys)
    assert Game.from_json(json.loads(json.dumps(game.to_json()))) == game
    assert game.schedule.length
    assert pickle.loads(pickle.dumps(game)) == game
