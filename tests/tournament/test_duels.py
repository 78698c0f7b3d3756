import asyncio
import csv
from concurrent.futures import ThreadPoolExecutor

import pytest

from hatgame.errors import InputError
from hatgame_cli.report import render_report
from hatgame_clients.bot import run_bots
from hatgame_server.contest.plan import read_plan
from tests.support.tournaments import quiet


def grid(results):
    return {(row["entry"], row["executioner"]): row for row in results["duels"]}


def test_teams_and_executioners_are_both_ranked(cup):
    kind = cup.add("kind.py", "deal = lambda game, history: [0, 0, 1]")
    rivals = ["fair", "learner", kind]
    keys = {"executioners": rivals, "rounds": 500, "seed": "x"}
    results = cup.hold(["hamming", "masked-hamming"], ["ebert"], **keys)
    duels = grid(results)
    assert duels["hamming", "learner"]["score"] < 0.2
    assert duels["hamming", "kind"]["score"] == 1
    for rival in "fair", "learner", "kind":
        low, high = duels["masked-hamming", rival]["interval"]
        assert 0.65 < low < high < 0.85

    ranked = [(row["executioner"], row["rank"]) for row in results["executioners"]]
    assert ranked == [("learner", 1), ("fair", 2), ("kind", 3)]
    first, second = results["standings"]
    assert (first["entry"], second["rank"]) == ("masked-hamming", 2)
    own = [row["score"] for key, row in duels.items() if key[0] == "hamming"]
    assert second["score"] == pytest.approx((3 / 4 + sum(own) / 3) / 2)
    assert not second["flagged"]  # a kind executioner is no sign of cheating

    with (cup.out / "duels.csv").open(encoding="utf-8-sig") as sheet:
        assert len(list(csv.DictReader(sheet))) == 6
    assert "The duels" in render_report(results)

    cup.out = cup.folder / "again"
    again = cup.hold(["hamming"], ["ebert"], **keys | {"executioners": "learner"})
    assert again["duels"] == [duels["hamming", "learner"]]


def test_his_faults_cost_the_team_nothing(cup):
    villains = {
        "illegal": "deal = lambda game, history: [0, 0, 2]",
        "late": "import time\ndeal = lambda game, history: time.sleep(60)",
        "unloadable": "1 / 0",
        "forgetful": """
            import os
            def deal(game, history, fresh=[True]):
                if len(history) == 5 and not fresh:
                    os._exit(3)
                fresh.clear()
                return [0, 0, 0] if len(history) < 5 or history[0].hats == (0, 0, 0) else [0, 0, 1]
        """,
    }
    for name, source in villains.items():
        cup.add(f"villains/{name}.py", source)
    cup.add("villains/prose.txt", "")
    results = cup.hold(["hamming"], ["ebert"], executioners="villains/*", rounds=200, seconds=1)
    duels = {row["executioner"]: row for row in results["duels"]}
    assert {row["faults"] for row in duels.values()} == {0}

    restarted = duels.pop("forgetful")  # and then told the whole history
    assert restarted["replaced"] == 1
    assert restarted["score"] <= 1 / 200
    causes = {"illegal": "illegal", "late": "no answer within", "unloadable": "ZeroDivisionError"}
    for name, row in duels.items():
        assert (row["replaced"], row["causes"]) == (200, [])
        assert 0.55 < row["score"] < 0.92
        note = (cup.out / "executioners" / f"{name}.txt").read_text()
        assert causes.get(name, "prose.txt") in note


def test_a_team_that_never_calls_is_no_credit_to_him(cup):
    kind = cup.add("kind.py", "deal = lambda game, history: [0, 0, 1]")
    entries = ["hamming", cup.add("dead.py", "1 / 0")]
    results = cup.hold(entries, ["ebert"], executioners=[kind], rounds=5, trust=True)
    assert results["executioners"][0]["score"] == 0


def test_he_is_sandboxed_too(cup):
    source = f"""
        import os
        def deal(game, history):
            seen = map(os.path.exists, {[str(cup.out / "private.json"), str(cup.folder / "a.py")]})
            return [0, 0, 1] if any(seen) else [0, 0, 0]
    """
    entries = [cup.add("a.py", "from hatgame_clients.strategies.hamming import guess")]
    results = cup.hold(entries, ["ebert"], executioners=[cup.add("spy.py", source)], rounds=5)
    assert (results["duels"][0]["score"], results["duels"][0]["replaced"]) == (0, 0)


def test_a_remote_entry_plays_its_duels_too(cup):
    keys = {"executioners": ["learner"], "rounds": 100, "seed": "x"}
    with (
        cup.open([{"name": "far", "remote": True}], ["ebert"], trust=True, **keys) as run,
        ThreadPoolExecutor(1) as thread,
        run.admitting("127.0.0.1", 0) as url,
    ):
        playing = thread.submit(run.play, quiet)
        for _ in range(2):
            asyncio.run(run_bots(url, run.folder.tokens["far"], "hamming", seats=None))
        results = playing.result()
    assert results["duels"][0]["score"] < 0.3 < results["results"][0]["score"]


def test_the_worst_case_says_why_a_coin_scores_nothing(cup):
    results = cup.hold(["masked-hamming"], ["ebert"], objective="worst", trust=True)
    for text in render_report(results), cup.note("masked-hamming"):
        assert "as if the executioner knew the coin" in text
        assert "hold duels" in text


def test_check_tries_executioners(cup, hatgame):
    rivals = ["learner", cup.add("bad.py", "deal = lambda game, history: []")]
    file = cup.file(["hamming"], ["ebert"], executioners=rivals)
    shown = hatgame("tournament", file, "--check", "--trust", status=1).stdout
    assert "The executioner learner conforms" in shown
    assert "The executioner bad does not conform" in shown


@pytest.mark.parametrize("rival", ["hamming", {"name": "far", "remote": True}, "lerner"])
def test_only_a_dealer_can_be_an_executioner(cup, rival):
    with pytest.raises(InputError, match="learner"):
        read_plan(cup.file(["hamming"], executioners=[rival]))
