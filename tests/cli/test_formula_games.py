"""Games with formulas, in the terminal and in exports."""

import csv
import io
import json

from hatgame import Game, load_game
from hatgame.gamefile import built_in_keys
from hatgame_cli.commands.games import _rules
from tests.support.faces import DATES, FRAGILE, NUMBERED, STORY, keys_of

FIRST = "def guess(view): return view.choices[0]"
LAST = "def guess(view): return view.choices[-1]"


def words(done):
    return " ".join(done.stdout.split())


def test_games_shows_every_key_and_says_when_only_deduce_will_do(hatgame, write):
    everything = built_in_keys("sum-and-product")
    everything |= {"numbers": "1..2", "weights": [[1, 2], [2, 1]], "question": "x"}
    everything |= {"right_when": "calls[me] > x", "win_when": "right[0]", "order": "in-turn"}
    everything |= {"source": "a", "level": "b", "open_ended": True}
    games = [load_game(everything | more) for more in ({"noise": "1/9"}, {"repeats": False})]
    shown = {key for game in games for key in _rules(game)} | {"title", "story", "seat_weights"}
    assert set(Game.newer_fields()) <= shown

    text = words(hatgame("games", write("c.json", json.dumps(keys_of("cheryl", **STORY)))))
    assert text.startswith("c: A birthday Two friends")
    assert "Seat 1 is told, in private, the second part of d." in text
    assert "only for: hatgame deduce" in text


def test_every_deal_is_run_replayed_and_exported_whole(hatgame, write):
    more = {"players": 2, "unknowns": DATES["unknowns"], "told": DATES["told"]}
    write(
        "g.json", json.dumps(NUMBERED | more | {"order": "in-turn", "noise": 1, "choices": [-1, 7]})
    )
    write("first.py", FIRST)
    rounds = hatgame.play("g.json", "-s", "first.py", "--every-deal")
    assert len({json.dumps([row["hats"], row["unknowns"]]) for row in rounds}) == len(rounds) == 27
    row = next(r for r in rounds if r["hats"] == [-1, 40000] and r["told"] == ["May", 15])
    assert (row["seat_right"], row["unknowns"]) == ([True, False], {"day": ["May", 15]})

    text = words(hatgame("replay", "last", row["round"], "--seat", 1, "-s", "first.py"))
    assert "0 -1 7 1 ? (its own) Told in private, the second part of day: 15 Its call: -1" in text
    assert "-1 May -1 7 ✓ right 1 first.py 40000 15 -1 ✗ wrong day is (May, 15)" in text
    assert "Seat 1, first.py: -1 It has no" in text
    glance = words(hatgame("replay", "last", "--limit", 1))
    assert "day is (May, 15) 2 0 won hats -1 -1 calls -1 -1 ✓ ✓ heard 7" in glance

    lines = csv.DictReader(io.StringIO(hatgame("export", "--format", "seats").stdout))
    line = next(each for each in lines if each["round"] == str(row["round"]))
    assert list(line.items())[5:-4] == [
        *{"hat": "-1", "call": "-1", "asking": "1", "right": "true", "won": "true"}.items(),
        *{"practice": "true", "unknowns": '{"day":["May",15]}', "told": "May"}.items(),
        ("heard_as", "7"),
    ]


def test_a_person_practises_with_no_hats_and_the_coach_knows_a_pair(hatgame, write):
    write("dates.json", json.dumps(DATES | STORY | {"where": "day[1] > 15"}))
    write("first.py", FIRST)
    command = ("practise", "dates.json", "--seat", 1, "-s", "first.py", "--rounds", 1)
    text = words(hatgame(*command, typed="may 15\njul 16\n"))
    assert "A birthday: 2 players, no hats. You are in seat 1. Two friends" in text
    assert "Told in private, the second part of day: 1" in text
    assert "What is day? Type (July, 16) or (June, 17). What is day?" in text
    assert "You followed the plan." in text


def test_void_rounds_are_reported_and_hold_nothing_up(hatgame, write):
    write("fragile.json", json.dumps(FRAGILE))
    write("last.py", LAST)
    refusal = hatgame.refusal("run", "fragile.json", "-s", "last.py")
    assert "stopped after 0 rounds" in refusal
    assert "divides by zero" in refusal
    text = words(hatgame("practise", "fragile.json", "-s", "last.py", "-n", 1, typed="999\n5\n"))
    assert "Round 1 is void: right_when" in text
    assert "You followed the plan in 0 of 1 round" in text
    assert "1 void deal, not counted" in words(hatgame("replay", "last"))
