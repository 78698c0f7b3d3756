"""Unseen games, and marks that a student could be graded by."""

import json

import pytest

from hatgame import load_game
from hatgame.errors import InputError
from hatgame_cli.report import render_report
from hatgame_server.contest.plan import read_plan
from tests.support.tournaments import PAIR

LINES = {"family": "broken-line", "count": 2}
RAINBOW = {"game": "rainbow", "players": 3}
FAMILY = """
    import os
    def generate(rng, most=9):
        weights = [int.from_bytes(os.urandom(4)) + 1, most]  # so that no two draws are alike
        return {"players": 2, "may_pass": True, "max_wrong": 0, "weights": weights}
"""


def marks(results):
    return {row["entry"]: row["score"] for row in results["standings"]}


def prints(results):
    return [game["fingerprint"] for game in results["games"]]


def test_games_come_from_the_secret_and_are_published_only_at_the_end(cup):
    games = [LINES, "ebert", LINES | {"count": 1, "players": 20}]
    keys = {"trust": True, "mode": "sampled", "rounds": 10}
    with cup.open(["hamming"], games, seed="a", **keys) as run:
        run.play(lambda done, total: None)
        assert not (cup.out / "drawn").exists()
        first = run.reveal()
    names = [game["game"] for game in first["games"]]
    assert names == ["broken-line-1", "broken-line-2", "ebert", "broken-line-3"]
    assert len(set(prints(first))) == 4
    assert load_game(cup.out / "drawn" / "broken-line-3.toml").fingerprint == prints(first)[3]
    assert "broken-line (mean of 3)" in render_report(first)

    for seed, shared in ("a", 4), ("b", 1):
        cup.out = cup.folder / seed
        again = cup.hold(["hamming"], games, seed=seed, **keys)
        assert len(set(prints(again)) & set(prints(first))) == shared


def test_a_familys_name_is_never_taken_for_one_game(cup):
    (item,) = read_plan(cup.file(["constant"], ["broken-line"])).games
    assert len(item.names) == 10
    with pytest.raises(InputError, match="hatgame generate broken-line"):
        load_game("broken-line")


def test_a_resume_keeps_the_games_that_were_drawn(cup):
    games = [{"family": cup.add("mine.py", FAMILY), "most": 3}]
    first = cup.hold(["constant"], games, trust=True)
    assert cup.hold(["constant"], games, trust=True) == first
    with pytest.raises(InputError, match="the family of mine-1 has changed"):
        cup.hold(["constant"], [games[0] | {"most": 4}], trust=True)


def test_a_family_that_fails_leaves_the_folder_unused(cup):
    games = [{"family": cup.add("mine.py", "def generate(rng): return {'players': 1}")}]
    with pytest.raises(InputError, match="players"):
        cup.hold(["constant"], games, trust=True)
    cup.add("mine.py", FAMILY)
    assert cup.hold(["constant"], games, trust=True)["results"][0]["method"] == "exact"


@pytest.mark.parametrize(
    ("item", "message"),
    [
        (LINES | {"cuont": 2}, "may also have count"),
        (LINES | {"count": 0}, "count: 0 is not valid"),
        (LINES | {"counts_for": -1}, "counts_for: -1 is not valid"),
        (LINES | {"game": "ebert"}, "a game or a family, not both"),
        ({"family": "broken-lines"}, "did you mean 'broken-line'"),
        ({"family": "team/mine.py"}, "holds the family mine, which team must not see"),
    ],
)
def test_a_bad_item_is_refused(cup, item, message):
    cup.add("team/bot.py", "")
    cup.add("team/mine.py", FAMILY)
    with pytest.raises(InputError, match=message):
        read_plan(cup.file(["team/"], [item]))


def test_gain_runs_from_random_to_the_bound_and_weighs_the_games(cup):
    lone = cup.add(
        "lone.py", "guess = lambda view: None if view.seat and view.game.may_pass else 0"
    )
    entries = ["sum-mod-k", "hamming", lone, cup.add("broken.txt", "")]
    games = [RAINBOW | {"counts_for": 3}, "ebert", PAIR]
    results = cup.hold(entries, games, scoring="gain", trust=True)
    # At ebert, sum-mod-k never wins and lone wins half. At rainbow, lone ties with random.
    half_way = (1 / 2 - 1 / 8) / (3 / 4 - 1 / 8)
    assert marks(results) == {
        "sum-mod-k": 3 / 4,
        "hamming": 1 / 4,
        "lone": half_way / 4,
        "broken": 0,
    }
    assert {row["mark"] for row in results["results"] if row["game"] == "pair"} == {None}
    assert "Mark: 100%. This game counts for 3." in cup.note("sum-mod-k")
    page = render_report(results)
    assert "this game does not count" in page
    assert "This game counts for 3" in page

    cup.out = cup.folder / "alone"
    assert marks(cup.hold([lone], games, scoring="gain", trust=True)) == {"lone": half_way / 4}


def test_a_sampled_gain_has_an_interval_on_its_own_scale(cup):
    keys = {"mode": "sampled", "rounds": 4000, "scoring": "gain", "seed": "x", "trust": True}
    lone = cup.add("lone.py", "guess = lambda view: None if view.seat else 0")
    results = cup.hold([lone], ["ebert"], **keys)
    (low, high), (raw_low, raw_high) = (results[k][0]["interval"] for k in ("standings", "results"))
    assert high - low == pytest.approx((raw_high - raw_low) / (3 / 4 - 1 / 8), rel=0.02)


def test_gain_needs_something_to_gain(cup):
    with pytest.raises(InputError, match="nothing to measure"):
        cup.hold(["constant"], [PAIR], scoring="gain", trust=True)


def test_a_bound_is_fixed_before_anyone_plays(cup, monkeypatch):
    with cup.open(["hamming"], ["ebert"], scoring="gain", trust=True):
        assert list(json.loads((cup.out / "private.json").read_text())["bounds"]) == ["ebert"]
    monkeypatch.setattr("hatgame_server.contest.events.proved_bound", None)
    assert marks(cup.hold(["hamming"], ["ebert"], scoring="gain", trust=True)) == {"hamming": 1}


def test_every_entry_gets_a_note_and_an_optimal_one_no_losing_deal(cup):
    results = cup.hold(["hamming", "constant"], ["ebert"], trust=True)
    assert "rank 1 of 2, with 75% overall" in cup.note("hamming")
    assert "Rounds won: 12.5% (exact, over all 8 deals)" in cup.note("constant")
    page = render_report(results)
    assert (page.count('<ol class="deal'), page.count("it is proved optimal")) == (1, 1)


@pytest.mark.parametrize("trust", [False, True])
def test_solvers_can_be_barred(cup, trust):
    uses = {
        "solve": "import hatgame\nhatgame.solve",
        "built_in": "import hatgame\nhatgame.load_strategy('hamming')",
        "ortools_user": "import ortools",
        "sat": "from pysat.solvers import Solver",
        "honest": "import numpy, hatgame\nhatgame.verify",
    }
    entries = [
        cup.add(f"{name}.py", f"{use}\nguess = lambda view: 0") for name, use in uses.items()
    ]
    results = cup.results([*entries, "constant"], solver=False, trust=trust)
    assert results.pop("honest")["exact"] == results.pop("constant")["exact"] == "1"
    for row in results.values():
        assert row["score"] == 0
        assert "solver = false" in row["causes"][0]
    assert "solve.py, line 2" in results["solve"]["causes"][0]
