"""Strategy files: they play as they were solved, and a bad one is refused with the cause."""

import json
import subprocess
import sys
from fractions import Fraction

import pytest

from hatgame import HatgameError, StrategyError, load_game, load_strategy, solve, verify
from hatgame.dealing.space import every_deal
from hatgame.round import replay_views
from hatgame.words import call_in_words
from tests.support.oracles import play_one
from tests.support.puzzles import puzzle

GAMES = {
    "lookup": load_game("badges", players=3, score="right"),
    "sum": load_game("line", players=8),
    "code": load_game("ebert", players=7),
    "wait": load_game("badges", players=7),
}
DAYS = {
    "players": 2,
    "unknowns": {"day": [["May", 15], ["May", 16], ["June", 15]]},
    "told": ["day[0], 1", "day[1]"],
    "question": "day",
    "order": "in-turn",
    "min_right": "all",
}
NUMBERED = {"players": 6, "numbers": [7, -2, 5], "sight": "ahead", "order": "in-turn"}


@pytest.fixture
def saved(tmp_path):
    def saved(game):
        solve(game).save(path := tmp_path / "best.json")
        return path

    return saved


@pytest.mark.parametrize(
    ("kind", "score"), [("lookup", 3), ("sum", "15/2"), ("code", "7/8"), ("wait", 1)]
)
def test_each_kind_of_part_plays_and_explains_itself(saved, kind, score):
    game, path = GAMES[kind], saved(GAMES[kind])
    assert {part["kind"] for part in json.loads(path.read_text())["parts"]} == {kind}
    assert json.loads(path.read_text())["version"] == 1
    assert verify(game, path).score == Fraction(score)
    strategy = load_strategy(path)
    assert "seat" in strategy.plan_for(game)
    outcome = play_one(game, [0] * game.players, lambda view: strategy.seat(game, view.seat)(view))
    for view in replay_views(game, outcome, None):
        call = outcome.call(view.game, view.seat, view.asking).call
        ending = "pass" if call is None else f"say {game.colour_names[call]}"
        assert strategy.reasons_for(view).endswith(f"\nSo I {ending}.")


@pytest.mark.parametrize(
    ("keys", "score", "words"),
    [
        (DAYS, "2/3", "is told (June, 1): says (June, 15)"),
        ({"players": 2, "numbers": [40000, -3]}, 1, "sees -3: says"),
        (NUMBERED | {"score": "right"}, "16/3", "places among the numbers"),
        (puzzle("two-guesses-of-4"), 1, "sees red: says ("),
        (puzzle("no-repeats-3"), "5/2", "hears red"),
    ],
)
def test_a_file_for_newer_rules_speaks_in_values(saved, keys, score, words):
    game = load_game(keys)
    strategy = load_strategy(path := saved(game))
    assert json.loads(path.read_text())["version"] == 2
    assert verify(game, path).score == Fraction(score)
    assert words in strategy.plan_for(game)
    for deal in every_deal(game).T.tolist()[:5]:
        outcome = play_one(game, deal, lambda view: strategy.seat(game, view.seat)(view))
        for view in replay_views(game, outcome, None):
            call = call_in_words(game, outcome.call(game, view.seat, view.asking).call)
            assert strategy.reasons_for(view).endswith(f"\nSo I say {call}.")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('["June",15],', '["June",16],', "damaged, since part 0"),
        ('["June",1]', '["June",1.5]', "is no value that a game can have"),
        ('["June",1]', '["June",1],0', "is not .asking, hats seen, calls heard, guess, told"),
        ('"version": 2', '"version": 1', "is not .asking, hats seen, calls heard, colour"),
        ('"lookup"', '"sum","seats":[0],"bets":[0],"askings":[1],"leader":null', "damaged"),
    ],
)
def test_a_bad_file_for_newer_rules_is_refused(saved, old, new, message):
    path = saved(DAYS)
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(StrategyError, match=message):
        verify(DAYS, path)


@pytest.mark.parametrize(
    "keys",
    [
        DAYS | {"min_right": 1},
        {
            "players": 2,
            "colours": 4,
            "choices": [[0, 1], [2, 3]],
            "right_when": "hats[me] in calls[me]",
        },
    ],
    ids=["told", "pairs"],
)
def test_a_file_for_newer_rules_plays_at_a_table(hatgame, saved, write, keys):
    write("game.json", json.dumps(keys))
    played = hatgame.json("run", "game.json", "--strategy", saved(keys), "--rounds", 40)
    assert (played["wins"], played["faults"]) == (40, 0)


def test_a_file_suits_the_rules_and_not_the_names(saved):
    strategy = load_strategy(saved("ebert"))
    assert strategy.objection(load_game("ebert", name="mine", colours=["in", "out"])) is None
    with pytest.raises(StrategyError, match=r"solved for other rules \(ebert, with 3 players"):
        verify(load_game("ebert", weights=[2, 1]), strategy)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_survives_an_editor(saved, encoding):
    path = saved("ebert")
    path.write_text(json.dumps(json.loads(path.read_text()), indent=4), encoding, newline="\r\n")
    assert verify("ebert", path).score == Fraction(3, 4)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 3', "its version is 3, and this hatgame reads versions 1"),
        ('"format": "hatgame-strategy"', '"players": 3', "it is a game file"),
        ('"parts": [', '"parts": [[', "not valid JSON"),
        ('"fingerprint"', '"finger"', "game: fingerprint is missing"),
        ('"lookup"', '"exec"', "'exec' is no kind of part"),
        ('"seat":0', '"seat":1', "seat 1 is named 2 times"),
        ('"seat":0', '"seat":-1', "parts: seat: -1 is not a whole number"),
        ("[1,[0,0],[],1]", "[1,[0,0],1]", "is not .asking, hats seen"),
        ("[1,[0,0],[],1]", "[1,[0,0],[],2]", "damaged, since part 0"),
        ('"sees":[1,2]', '"sees":[0,2]', "damaged, since part 0"),
        ('"seat":0', '"seat":3', "damaged, since part 0"),
    ],
)
def test_a_bad_file_is_refused(saved, old, new, message):
    path = saved("ebert")
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(StrategyError, match=message):
        verify("ebert", path)


@pytest.mark.parametrize(("name", "message"), [("no/such.json", "no folder"), ("a.txt", "end in")])
def test_a_bad_path_is_refused(tmp_path, name, message):
    with pytest.raises(HatgameError, match=message):
        solve("ebert").save(tmp_path / name)


def test_a_failed_save_keeps_the_old_file(saved, monkeypatch):
    path = saved("ebert")
    before = path.read_bytes()

    def full_disk(self, *_):
        self.write_bytes(b"{")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(type(path), "write_text", full_disk)
    with pytest.raises(HatgameError, match="No space left"):
        saved("badges")
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]


def test_a_file_plays_with_the_standard_library_alone(saved):
    script = f"""
import sys
sys.modules["numpy"] = None
import hatgame
from hatgame.view import build_view
game = hatgame.load_game("ebert")
guess = hatgame.load_strategy({str(saved("ebert"))!r}).seat(game, 0)
print(guess(build_view(game, 0, [0, 0], [], 1, 0)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1\n"
