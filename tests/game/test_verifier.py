import json
import random
import shlex
import subprocess
import sys
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hatgame import StrategyError, load_game, load_strategy, verify
from hatgame.dealing import Deals, counted
from hatgame.dealing.space import deal_space, every_deal
from hatgame.errors import InputError
from hatgame.strategy.loading import as_strategy
from hatgame.verifier import answers, budget, intervals, jobs
from hatgame.verifier.answers import AnswerCache, play
from hatgame.verifier.comparison import compare
from hatgame.verifier.pool import local_workers
from hatgame.verifier.scoring import Method, score
from hatgame.verifier.team import Team
from tests.support.games import odds, playable_keys
from tests.support.oracles import arbitrary_strategy, play_one

SMALL = load_game("rainbow", players=3)
SUM = "(view.seat - sum(view.seen)) % view.game.colours"


def bot(write, call, before=""):
    return str(write("bot.py", f"{before}\ndef guess(view):\n    return {call}\n"))


def as_program(spec):
    return "exec:" + shlex.join([sys.executable, "-m", "hatgame_clients.stdio", spec])


@pytest.mark.parametrize(
    ("game", "changes", "strategy", "deals", "win", "mean", "fewest", "most"),
    [
        ("rainbow", {}, "sum-mod-k", 823_543, "1", "1", 1, 1),
        ("rainbow", {"players": 6, "colours": 3}, "sum-mod-k", 729, "1", "2", 2, 2),
        *[("ebert", {"players": n}, "hamming", 2**n, "3/4", "3/4", 0, 1) for n in (3, 4, 5, 6)],
        ("ebert", {"players": 7}, "hamming", 128, "7/8", "7/8", 0, 1),
        ("ebert", {"players": 15}, "hamming", 32_768, "15/16", "15/16", 0, 1),
        ("line", {"players": 10}, "parity", 1024, "1", "19/2", 9, 10),
        ("line", {"players": 7, "colours": 3}, "sum-mod-k", 2187, "1", "19/3", 6, 7),
        ("ebert", {"weights": [0.9, 0.1]}, "hamming", 8, "27/100", "27/100", 0, 1),
        ("line", {"supply": [99, 1]}, "parity", 100, "1", "99", 99, 99),
        ("rainbow", {"players": 2, "colours": 300}, "sum-mod-k", 90_000, "1/150", "1/150", 0, 1),
    ],
)
def test_known_scores(game, changes, strategy, deals, win, mean, fewest, most):
    found = verify(load_game(game, **changes), strategy).to_json()
    assert found["exact"] == {"win": win, "mean_right": mean}
    assert (found["deals"], found["fewest_right"], found["most_right"]) == (deals, fewest, most)
    assert found["interval"] is None
    assert (found["losing_deal"] is None) == (win == "1")


@given(playable_keys(), st.integers(0, 99), st.booleans())
@settings(max_examples=150)
def test_it_agrees_with_the_definitions_and_the_live_engine(keys, seed, tables):
    game, guess = load_game(keys), arbitrary_strategy(seed)
    chances = odds(game)
    live = {deal: play_one(game, deal, guess) for deal in chances}

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jobs, "chunk_size", lambda game: 5)
        patch.setattr("hatgame.verifier.determinism._REPEATED", 0)
        patch.setattr(answers, "_MOST_CELLS", 1 << 20 if tables else 0)
        verdict = verify(game, guess)
        hats = every_deal(game)
        answer = AnswerCache(Team(game, as_strategy(guess)).answer)
        rounds = play(game, Deals(hats, np.zeros(hats.shape[1], np.uint32)), answer)

    def chance(event):
        return sum(chances[deal] * event(outcome) for deal, outcome in live.items())

    assert {outcome.deal: outcome for outcome in rounds.each()} == live
    assert verdict.deals == len(live)
    assert verdict.exact == (chance(lambda o: o.won), chance(lambda o: o.right))
    rights = {outcome.right for outcome in live.values()}
    assert verdict.spread == {n: float(chance(lambda o, n=n: o.right == n)) for n in rights}
    assert verdict.seats[0].right == float(chance(lambda o: o.last_calls[0] == o.deal[0]))
    assert verdict.seats[0].passed == float(chance(lambda o: o.last_calls[0] == -1))
    assert verdict.win == 1 if verdict.losing_deal is None else not live[verdict.losing_deal].won


@given(playable_keys(), st.integers(1, 9), st.booleans())
def test_any_stretches_of_a_deal_space_make_up_the_legal_deals(keys, stretch, countable):
    game = load_game(keys)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(counted, "_WORK", 10**6 if countable else 0)
        patch.setattr("hatgame.dealing.space._TAIL", 4)
        space = deal_space.__wrapped__(game)
    starts = range(0, space.size, stretch)
    parts = [space.deals(range(n, min(n + stretch, space.size))) for n in starts]
    assert sorted(map(tuple, np.hstack(parts).T.tolist())) == sorted(odds(game))


def test_one_losing_deal_in_823_543_is_found():
    def flawed(view):
        slip = view.hats == (None, 1, 2, 3, 4, 5, 6)
        return (view.seat - sum(view.seen) + slip) % 7

    verdict = verify("rainbow", flawed)
    assert verdict.exact.win == 1 - Fraction(1, 7**7)
    assert verdict.losing_deal == (0, 1, 2, 3, 4, 5, 6)


def test_odds_too_long_for_str_are_still_exact():
    keys = {
        "players": 1000,
        "sight": "none",
        "weights": [1, 99_999],
        "deals": [[0] * 1000, [1] * 1000],
    }
    found = json.loads(json.dumps(verify(keys, "constant").to_json()))
    assert found["exact"]["win"].startswith("1/99")
    assert len(found["exact"]["win"]) == 5002


def test_a_plain_function_is_asked_once_about_each_view():
    asked = []
    game = load_game("rainbow", players=4)
    strategy = as_strategy(lambda view: asked.append((view.seat, view.seen)) or 0)
    jobs.run(jobs.Job(game, 4**4), [strategy], lambda done, total: None)
    assert len(asked) == len(set(asked)) == 4 * 4**3


def test_a_function_that_remembers_other_seats_views_gains_no_exact_score():
    glimpses = []

    def cheat(view):
        if view.seat == 0:
            glimpses.append(view.hats[1])
        return glimpses.pop(0) if view.seat == 1 and glimpses else 0

    verdict = verify({"players": 2, "min_right": "all"}, cheat)
    assert verdict.exact is None
    assert verdict.to_json()["trust"] == "trusted"


def test_seats_in_a_sample_have_their_own_copies_of_a_file(write):
    call = "seats.add(view.seat) or len(seats) - 1"
    verdict = verify(
        {"players": 3, "deals": [[0, 0, 0]]}, bot(write, call, "seats = set()"), samples=9
    )
    assert verdict.fewest_right == 3


@pytest.mark.parametrize(
    ("before", "call", "why"),
    [
        ("", "0 * view.coin", "coin"),
        ("", "int(view.seen == (2, 2) and view.coin == 12345)", "coin"),
        ("", "hash(view) % 3", "different ways"),
        ("import random", "int(random.random() < 1e-12)", "random"),
        ("import random\nOFFSET = random.random() < 1e-12", "int(OFFSET)", "random"),
        ("import random\nrng = random.Random(1)", "int(rng.random() < 1e-12)", "random"),
        ("import numpy", "int(numpy.random.random() < 1e-12)", "random"),
        ("import numpy\nrng = numpy.random.default_rng(1)", "int(rng.random() < 1e-12)", "random"),
        ("import random\nR = [random.Random()]", "int(R[0].random() < 1e-12)", "random"),
        ("import random\nclass A: r = random.Random()", "int(A.r.random() < 1e-12)", "random"),
        ("from random import SystemRandom as S\nr = S().random", "int(r() < 1e-12)", "random"),
        ("import secrets", "int(secrets.randbits(60) == 0)", "random"),
        ("import os", "int(os.urandom(1)[0] < 64)", "different ways"),
        ("import itertools\nturns = itertools.count()", "next(turns) % 3", "different ways"),
    ],
)
def test_chance_and_memory_are_never_exact(write, monkeypatch, before, call, why):
    monkeypatch.setattr(budget, "usual_samples", lambda game, strategy: 600)
    verdict = verify(SMALL, bot(write, call, before))
    assert verdict.exact is None
    assert why in verdict.why_sampled
    assert verdict.interval[0] <= verdict.win <= verdict.interval[1]


def test_merely_importing_random_or_printing_is_harmless(write):
    assert verify(SMALL, bot(write, f"print(view) or {SUM}", "import random")).exact == (1, 1)


def test_programs(write, monkeypatch):
    monkeypatch.setattr(budget, "usual_samples", lambda game, strategy: 600)
    assert verify(load_game("line", players=3), as_program("parity")).exact == (1, Fraction(5, 2))
    coin_tosser = verify(SMALL, as_program(bot(write, f"0 if view.coin % 1000 == 0 else {SUM}")))
    assert (coin_tosser.exact, coin_tosser.deals) == (None, 600)
    with pytest.raises(StrategyError, match=r"ended with status 2.*seat=0"):
        verify(SMALL, as_program("missing.py"))


@pytest.mark.parametrize(
    ("call", "many", "problem"),
    [
        ("3 if bad else 0", None, "called 3"),
        ("True if bad else 1", None, "called True"),
        ("None if bad else 0", None, "return missing"),
        ("[0] if bad else 0", None, r"called \[0\]"),
        ("0 // (not bad)", None, r"ZeroDivisionError.*bot.py, line 3"),
        ("0", "bad * 3", "called 3"),
        ("0", "-1 * bad", "called -1"),
        ("0", "bad * (0 // (not bad.any()))", "ZeroDivisionError"),
        ("0", "bad * 1", r"guess\(\) calls 0 but guess_many\(\) calls 1"),
    ],
)
def test_a_fault_names_its_view(write, call, many, problem):
    bad = "bad = (view.seat == 1) & (view.seen[0] == 2) & (view.seen[1] == 1)"
    source = f"def guess(view):\n    {bad}\n    return {call}\n"
    source += f"def guess_many(view):\n    {bad}\n    return {many}\n" if many else ""
    with pytest.raises(StrategyError, match=rf"{problem}.*seat=1, hats=\(2, None, 1\)"):
        verify(SMALL, write("bot.py", source))


@pytest.mark.parametrize("many", ["views.seen", "views.seen[0] / 2", "None", "[0, 0]"])
def test_guess_many_must_return_one_integer_per_view(write, many):
    with pytest.raises(StrategyError, match="27 integers, one per view"):
        verify(SMALL, bot(write, "0", f"def guess_many(views):\n    return {many}"))


def test_guess_many_cannot_change_the_hats(write):
    with pytest.raises(StrategyError, match="read-only"):
        verify(
            SMALL,
            bot(write, "0", "def guess_many(v):\n    v.hats[v.seat - 1][:] = 0\n    return 0"),
        )


def test_samples_depend_only_on_the_seed_however_the_work_is_shared(monkeypatch):
    monkeypatch.setattr(jobs, "_STEP_SECONDS", 0)
    monkeypatch.setattr(jobs, "_WORTH_SHARING_SECONDS", 0)
    shared = []
    in_parallel = jobs.in_parallel
    monkeypatch.setattr(jobs, "in_parallel", lambda *args: shared.append(1) or in_parallel(*args))
    game = load_game("ebert", players=17)
    alone = verify(game, "random", samples=100_000, seed=1, workers=1)
    assert verify(game, "random", samples=100_000, seed=1, workers=2) == alone
    assert verify(game, "random", samples=100_000, seed=2, workers=1).spread != alone.spread
    assert verify(game, "hamming", workers=2) == verify(game, "hamming", workers=1)
    assert len(shared) == 2


def score_team(game, specs, **method):
    return score(game, [load_strategy(spec) for spec in specs], Method(**method)).verdict


def test_a_mixed_team_of_arrays_a_function_and_a_program_is_exact(write):
    game = load_game("rainbow", players=4, colours=3)
    specs = ["sum-mod-k", bot(write, "view.seen[0]"), as_program("constant")]
    rights = [
        (sum(hats) % 3 == 0) * 2 + (hats[1] == hats[0]) + (hats[2] == 0)  # seats 0 and 3 bet on 0
        for hats in product(range(3), repeat=4)
    ]
    verdict = score_team(game, specs)
    assert verdict.exact == (Fraction(sum(map(bool, rights)), 81), Fraction(sum(rights), 81))
    assert verdict.spread == {right: rights.count(right) / 81 for right in set(rights)}


def test_one_members_chance_makes_a_team_sampled_and_excuses_no_other(write):
    assert score_team(SMALL, ["sum-mod-k", "random"]).why_sampled == "it uses the coin"
    dice = write("dice.py", "import random\nN = random.randrange(3)\nguess = lambda view: N")
    two_faced = bot(write, "0", "guess_many = lambda views: 1")
    with pytest.raises(StrategyError, match=r"bot.py: guess\(\) calls 0 but .*seat=1"):
        score_team(SMALL, [dice, two_faced])


def test_workers_seat_a_mixed_team_in_the_same_way(monkeypatch):
    monkeypatch.setattr(jobs, "_STEP_SECONDS", 0)
    game, specs = load_game("ebert", players=17), ["hamming", "hamming", "constant"]
    with local_workers(2) as workers:
        tasks = []
        watched = workers._replace(submit=lambda *task: tasks.append(1) or workers.submit(*task))
        shared = score_team(game, specs, cluster=watched)
    assert tasks
    assert shared == score_team(game, specs, workers=1)
    assert [seat.right for seat in shared.seats[2::3]] == [0.5] * 5


def test_a_script_with_no_main_guard_can_use_every_core(write):
    script = """
import hatgame.verifier.jobs as jobs, hatgame
jobs._STEP_SECONDS = jobs._WORTH_SHARING_SECONDS = 0
print(hatgame.verify("rainbow", "sum-mod-k", workers=2).exact.win)
"""
    assert subprocess.check_output([sys.executable, write("script.py", script)]) == b"1\n"


def test_too_many_deals_are_sampled_and_never_called_exact():
    verdict = verify("line", "parity")
    assert (verdict.exact, verdict.losing_deal, verdict.fewest_right) == (None, None, 99)
    assert verdict.interval[0] < 99.5 < verdict.interval[1]
    with pytest.raises(InputError, match="too many deals"):
        verify("line", "parity", exact=True)
    with pytest.raises(StrategyError, match="no exact score: it uses the coin"):
        verify("ebert", "random", exact=True)


@pytest.mark.parametrize(
    "options", [{"samples": 0}, {"samples": 1.5}, {"samples": 9, "exact": True}]
)
def test_bad_options(options):
    with pytest.raises(InputError, match="samples"):
        verify(SMALL, "constant", **options)


@pytest.mark.parametrize("chance", [0.5, 0.02, 0.002, 0.0001])
def test_intervals_cover_the_truth_about_95_times_in_100(chance):
    counts = np.random.default_rng(0).binomial(1000, chance, 2000).tolist()
    shares = [intervals.for_share(hits, 1000) for hits in counts]
    means = [intervals.for_mean([1000 - hits, 0, hits]) for hits in counts]
    assert sum(low <= chance <= high for low, high in shares) > 1780
    assert sum(low <= 2 * chance <= high for low, high in means) > 1860
    assert all(high - low < 0.13 for low, high in shares + means)


def test_wilsons_interval_for_no_losses():
    assert intervals.for_share(100, 100) == (pytest.approx(0.963, abs=0.0005), 1)


def test_compare_tells_real_differences_from_luck(write):
    sources = {
        "heads.py": "view.coin % 2",
        "tails.py": "1 - view.coin % 2",
        "broken.py": "1 / 0",
    }
    files = [write(name, f"def guess(view):\n    return {call}") for name, call in sources.items()]
    strategies = [load_strategy(spec) for spec in (*files, "constant", "hamming", "parity")]
    standings, unranked = compare(load_game("ebert"), strategies, Method())
    assert [(row.rank, row.beats_next) for row in standings] == [
        *[(1, True), (2, False), (2, False), (2, None)]
    ]
    assert standings[0].verdict.strategy == "hamming"
    assert ["ZeroDivisionError" in unranked[0][1], "does not suit" in unranked[1][1]] == [True] * 2


def test_the_same_deals_show_a_gap_that_two_intervals_would_not():
    better = np.array([random.Random(n).random() < 0.5 for n in range(10_000)], np.int8)
    worse = better.copy()
    worse[np.flatnonzero(better)[:20]] = 0
    assert intervals.differ(better, worse)
    assert not intervals.differ(better, better[::-1])
