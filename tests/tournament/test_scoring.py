import csv
import hashlib
import json
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from hatgame import load_game, verify
from hatgame.dealing import Deals
from hatgame.dealing.space import every_deal
from hatgame.verifier.answers import play
from hatgame.verifier.baseline import random_baseline
from hatgame_cli.report import render_report
from hatgame_server.contest.scores import beyond_luck
from hatgame_server.log.reader import read_log
from tests.support.programs import need
from tests.support.tournaments import PAIR, STARTER, quiet

BET = "def guess(view): return (view.seat + {} - sum(view.seen)) % view.game.colours"


def test_two_perfect_teams_mix_badly(cup):
    need("node", "nodejs")
    entries = [{"name": "A", "path": STARTER}, cup.add("B.py", BET.format(1))]
    with cup.open(entries, [{"game": "rainbow", "players": 4}], cross_play=True) as run:
        first = run.play(quiet)
        assert json.loads((cup.out / "results.json").read_text()) == first
        assert (first["secret"], first["cross_play"]) == (None, [])
        teams, seconds = run.cross_play_ahead()
        assert (teams, seconds > 0) == (4, True)
        run.cross_play(quiet)
        results = run.reveal()

    assert [(row["exact"], row["worst"], row["trust"]) for row in results["results"]] == [
        ("1", 1, "sandboxed")
    ] * 2
    assert [row["rank"] for row in results["standings"]] == [1, 1]
    mixed = {row["seats"]: row["exact"] for row in results["cross_play"] if row["a"] == "A"}
    assert mixed == {"AABB": "3/4", "ABAB": "1/2"}
    assert results["games"][0]["baseline"]["exact"] == "175/256"
    assert results["games"][0]["bound"]["exact"] == "1"
    assert hashlib.sha256(results["secret"].encode()).hexdigest() == first["secret_hash"]
    assert ">75%<" in render_report(results)


def test_an_exact_score_is_the_verifiers(cup):
    """With uneven odds, passes, a second asking, and more deals than the first block."""
    game = {"players": 2, "colours": 20, "weights": list(range(1, 21)), "may_pass": True}
    game |= {"askings": 2, "order": "in-turn", "name": "odd"}
    source = """
        def guess(view):
            if view.asking == 1 and view.seen[0] % 3:
                return None
            return (view.seen[0] + sum(call or 7 for _, call in view.heard)) % 20
    """
    (result,) = cup.results([cup.add("bot.py", source)], [game]).values()
    assert Fraction(result["exact"]) == verify(game, cup.folder / "bot.py").exact.win
    assert result["rounds"] == 400


def test_a_strategy_file_is_an_entry(cup):
    rules = [[1, [hat], [], hat] for hat in (0, 1)], [[1, [hat], [], 1 - hat] for hat in (0, 1)]
    parts = [
        {"kind": "lookup", "seat": seat, "sees": [1 - seat], "listens": False, "rules": rules[seat]}
        for seat in (0, 1)
    ]
    game = PAIR | {"colours": 2, "fingerprint": load_game(PAIR).fingerprint}
    saved = {"format": "hatgame-strategy", "version": 1, "game": game, "parts": parts}
    cup.add("best.json", json.dumps(saved))
    own, other = cup.hold(["best.json"], [PAIR, {"players": 2}])["results"]
    assert (own["exact"], own["worst"], own["trust"]) == ("1", 1, "sandboxed")
    assert "solved for other rules" in other["why"]


def test_chance_is_sampled_and_noise_is_a_tie(cup):
    game = {"name": "both", "players": 2, "min_right": "all"}
    entries = [
        cup.add("coin.py", "def guess(view): return view.coin >> view.seat & 1"),
        cup.add("rare.py", "def guess(view): return int(view.coin % 200 == 1)"),
        cup.add("copy.py", "def guess(view): return view.seen[0]"),
        "hamming",
    ]
    results = cup.hold(entries, [game], rounds=3000, seed=1)
    coin, rare, copy, hamming = results["results"]
    assert coin["method"] == rare["method"] == "sampled"
    assert (coin["exact"], coin["worst"], coin["rounds"]) == (None, None, 3000)
    assert coin["interval"][0] < 1 / 4 < coin["interval"][1]
    assert (copy["exact"], copy["interval"]) == ("1/2", None)
    assert (hamming["suited"], hamming["score"], hamming["trust"]) == (False, 0.25, "trusted")
    ranks = {row["entry"]: row["rank"] for row in results["standings"]}
    assert ranks == {"copy": 1, "coin": 2, "rare": 2, "hamming": 2}
    assert results["practice"]

    with read_log(cup.out / "rounds.db") as log:
        ((_, one),), ((_, other),) = (log.blocks(log.table(r["table"])) for r in (coin, rare))
    assert (one.deal == other.deal).all()
    assert one.won.mean() == coin["score"]


def test_a_lead_too_small_for_the_intervals_is_real_on_the_same_deals(cup):
    game = {"name": "both", "players": 2, "min_right": "all"}
    sloppy = "guess = lambda view: view.seen[0] if view.coin % 100 else 'forfeit'"
    entries = [cup.add("copy.py", "guess = lambda view: view.seen[0]"), cup.add("less.py", sloppy)]
    first, second = cup.hold(entries, [game], mode="sampled", rounds=2000, seed=1)["standings"]
    assert first["interval"][0] < second["interval"][1]
    assert (first["rank"], second["rank"]) == (1, 2)


def test_a_worst_case_counts_only_where_it_is_exact(cup):
    entries = [cup.add("sure.py", BET.format(0)), "random"]
    sure, random = cup.hold(entries, objective="worst")["results"]
    assert (sure["exact"], random["exact"], random["score"]) == ("1", None, 0)
    assert random["method"] == "unproved"


@pytest.mark.parametrize(
    "keys",
    [
        {"players": 3, "colours": 3, "seat_colours": [3, 2, 1], "min_right": 2},
        {"players": 3, "right_counts": [0, 2]},
        {"players": 3, "may_pass": True, "max_wrong": 1},
    ],
)
def test_the_baseline_is_the_mean_of_all_constant_teams(keys):
    game = load_game(keys)
    hats = every_deal(game)
    deals = Deals(hats, np.zeros(hats.shape[1], np.uint32))
    won = [
        play(game, deals, lambda views, team=team: np.full(views.rounds, team[views.seat])).won
        for team in product(*map(range, game.seat_colours))
    ]
    assert random_baseline(game, "average").score == Fraction(int(np.sum(won)), np.size(won))


def test_a_sample_is_flagged_only_beyond_one_in_a_million():
    game, half = load_game("ebert"), Fraction(1, 2)
    assert [beyond_luck(game, 1, rounds, half) for rounds in (19, 20)] == [False, True]
    assert [beyond_luck(game, score, 10_000, half) for score in (0.4, 0.52, 0.53)] == [0, 0, 1]


def test_names_and_causes_stay_text(cup):
    name = "=1+1;@<script>/../x"
    cup.add("bot.py", "def guess(view): raise ValueError('<img src=x>\\x1b[2J')")
    results = cup.hold([{"name": name, "path": "bot.py"}], [PAIR | {"name": "<i>"}])
    page = render_report(results)
    assert not any(raw in page for raw in ("<script", "<img", "<i>", "\x1b"))
    assert "&lt;img src=x&gt;" in page
    with (cup.out / "standings.csv").open() as sheet:
        assert next(csv.DictReader(sheet))["entry"] == "'=1+1;'@<script>/../x"
    (note,) = (cup.out / "entries").iterdir()
    assert "\x1b" not in note.read_text()
