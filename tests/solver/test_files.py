"""Strategy files: they play as they were solved, and a bad one is refused with the cause."""

import json
import subprocess
import sys
import tracemalloc
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest

from hatgame import HatgameError, StrategyError, load_game, load_strategy, solve, verify
from hatgame.dealing.space import every_deal
from hatgame.round import replay_views
from hatgame.strategy.solved import read_text
from hatgame.words import call_in_words
from tests.support.oracles import play_one
from tests.support.puzzles import puzzle

GAMES = {
    "sum": load_game("rainbow", players=4),
    "relay": load_game("line", players=8),
    "code": load_game("ebert", players=7),
    "wait": load_game("badges", players=7),
    "cases": load_game("badges", players=3, score="right"),
    "bets": load_game("rainbow", players=6, colours=2, min_right=4),
    "arrangement": load_game("line", players=3, colours=4, supply=[1] * 4),
}
LOOKUP = Path(__file__).parents[1] / "released/v1/strategies/lookup.json"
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
    ("kind", "version", "score"),
    [
        ("sum", 1, 1),
        ("code", 1, "7/8"),
        ("wait", 1, 1),
        ("relay", 2, "15/2"),
        ("cases", 2, 3),
        ("bets", 2, "3/4"),
        ("arrangement", 2, "5/2"),
    ],
)
def test_each_kind_of_part_is_saved_in_the_oldest_version_that_has_it(saved, kind, version, score):
    fields = json.loads((path := saved(GAMES[kind])).read_text())
    assert ({part["kind"] for part in fields["parts"]}, fields["version"]) == ({kind}, version)
    assert verify(GAMES[kind], path).score == Fraction(score)


@pytest.mark.parametrize(
    ("kind", "changes", "message"),
    [
        ("relay", {"askings": [1]}, "askings: it needs one item for each seat"),
        ("code", {"base": 3}, "damaged"),
        ("code", {"base": 1}, "base: it must be at least 2"),
        ("bets", {"bets": [[0]] * 6}, "damaged"),
        ("bets", {"labels": [1 << 39] * 6}, "damaged"),
        ("arrangement", {"seats": [0, 1]}, "damaged"),
        ("cases", {"clues": [["hat", 0], ["guessed", 0]]}, "damaged"),
        ("cases", {"clues": [["told", 0], ["guessed", 0]]}, "damaged"),
        ("cases", {"clues": [["cuont", 0]]}, "no kind of clue.*count"),
        ("cases", {"among": [0, 1]}, "damaged"),
        ("cases", {"otherwise": [2, []]}, "damaged"),
        ("cases", {"otherwise": [-2, []]}, "is no answer"),
        ("cases", {"otherwise": [0]}, "is not a pair"),
    ],
)
def test_a_damaged_idea_is_refused(saved, kind, changes, message):
    fields = json.loads((path := saved(GAMES[kind])).read_text())
    fields["parts"][0] |= changes
    path.write_text(json.dumps(fields))
    with pytest.raises(StrategyError, match=message):
        verify(GAMES[kind], path)


@pytest.mark.parametrize(
    ("keys", "score", "words"),
    [
        (DAYS, "2/3", "is told (June, 1): says (June, 15)"),
        ({"players": 2, "numbers": [40000, -3]}, 1, "the number of hats with a -3 is even"),
        (NUMBERED | {"score": "right"}, "16/3", "Count 7 as 0, -2 as 1 and 5 as 2"),
        (puzzle("two-guesses-of-4"), 1, "say (red, "),
        (puzzle("told-only-a-count"), "11/16", "if you are told "),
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
            if (call := outcome.call(game, view.seat, view.asking).call) is not None:
                assert strategy.reasons_for(view).endswith(
                    f"\nSo I say {call_in_words(game, call)}."
                )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('["June",15],', '["June",16],', "damaged, since part 0"),
        ('["June",1]', '["June",1.5]', "is no value that a game can have"),
        ('["June",1]', '["June",1],0', "is not .asking, hats seen, calls heard, guess, told"),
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
        ("[1,[0,0],[],1]", '[1,[0,"red"],[],1]', "damaged, since part 0"),
        ("[1,[0,0],[],1]", "[1,[0,0],[],-1]", "damaged, since part 0"),
        ('"rules":[', '"rules":{},"old":[', "rules: {} is not a list"),
        pytest.param('"rules":[', '"rules":[' + "[1,[],[],1]," * 400_001, "300,000", id="long"),
        ('"sees":[1,2]', '"sees":[0,2]', "damaged, since part 0"),
        ('"seat":0', '"seat":3', "damaged, since part 0"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, old, new, message):
    (path := tmp_path / "bad.json").write_text(LOOKUP.read_text().replace(old, new, 1))
    with pytest.raises(StrategyError, match=message):
        verify("ebert", path)


def test_a_large_file_is_read_in_a_few_times_its_size():
    """At this rate, the largest file that is allowed fits in a seat's 512 MiB."""
    game, fields = load_game("ebert", players=11), json.loads(LOOKUP.read_text())
    rules = [[1, seen, [], sum(seen) % 2] for seen in product((0, 1), repeat=10)]
    fields["game"] |= {"players": 11, "fingerprint": game.fingerprint}
    fields["parts"] = [
        fields["parts"][0] | {"seat": seat, "sees": game.sees(seat), "rules": rules}
        for seat in range(11)
    ]
    text = json.dumps(fields, separators=(",", ":"))
    tracemalloc.start()
    try:
        strategy, (_, peak) = read_text(text, "large"), tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 7 * len(text)
    assert verify(game, strategy).score == Fraction(1, 2)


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
