"""The environments: PettingZoo's own tests, agreement with the engine, and secrecy."""

import pickle
import random
import runpy
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test, state_test

from hatgame import HatgameError, StrategyError, load_game, rl, verify
from hatgame.dealing import Dealer, deal_secret
from hatgame.layout import layout_of
from hatgame.round import Round
from tests.support.formula_games import deal_odds, playable_formula_keys
from tests.support.games import odds, playable_keys
from tests.support.puzzles import puzzle

EVERYTHING = {
    "players": 4,
    "colours": 3,
    "seat_colours": [3, 2, 3, 1],
    "sight": "ring",
    "order": [[2], [0, 3], [1]],
    "hearing": "previous",
    "may_pass": True,
    "askings": 2,
    "coin_bits": 32,
}
randoms = st.randoms(use_true_random=True)


def plain(observation):
    return observation["observation"].tolist(), observation["action_mask"].tolist()


def contrarian(observation):
    reds, blues = np.bincount(observation["observation"][:3])[:2]
    return 1 if reds == 2 else 0 if blues == 2 else 2


def scripted(game, random):
    """Choose each seat's action at each asking, with many passes and some forfeits."""
    actions = rl.env(game).action_space("seat_0").n
    choices = [*range(actions), *[game.colours] * game.may_pass * 2]
    return [random.choices(choices, k=game.askings) for _ in range(game.players)]


def play_parallel(game, deal, script):
    """Return each seat's observation, mask, reward, end and info, at the start and each step."""
    env = rl.parallel_env(game, coin_bits=3)
    observations, infos = env.reset(seed=1, options={"hats": deal})
    story = [[(plain(observations[agent]), 0, False, infos[agent]) for agent in env.agents]]
    while env.agents:
        asking = game.schedule.step(len(story) - 1).asking
        actions = {agent: script[seat][asking - 1] for seat, agent in enumerate(env.agents)}
        seen, rewards, ends, _, infos = env.step(actions)
        story.append([(plain(seen[a]), rewards[a], ends[a], infos[a]) for a in actions])
    return story


def play_cycle(game, deal, script):
    """Return the same, and look at every seat between a group's calls too."""
    env = rl.env(game, coin_bits=3)
    env.reset(seed=1, options={"hats": deal})

    def look():
        return [
            (plain(env.observe(a)), env.rewards[a], env.terminations[a], env.infos[a])
            for a in env.agents
        ]

    story = [look()]
    while not env.terminations["seat_0"]:
        asking, group = game.schedule.step(len(story) - 1)
        for seat in group:
            assert (env.agent_selection, look()) == (f"seat_{seat}", story[-1])
            env.step(script[seat][asking - 1])
        story.append(look())
    return story


# PettingZoo excuses its own games with masks from this advice, by name.
@pytest.mark.filterwarnings("ignore:Observation space for each agent probably should be")
@pytest.mark.parametrize(
    ("game", "keys"),
    [
        ("rainbow", {}),
        ("ebert", {}),
        ("badges", {}),
        ("line", {"players": 9}),
        ("line", EVERYTHING),
        (puzzle("cheryl"), {"question": "d", "order": "in-turn", "noise": 0.5}),
        (puzzle("no-repeats-3"), {"told": "hats[me] > 1"}),
    ],
)
def test_pettingzoos_own_tests(game, keys):
    api_test(rl.env(game, **keys))
    parallel_api_test(rl.parallel_env(game, **keys))
    seed_test(lambda: rl.env(game, **keys))
    parallel_seed_test(lambda: rl.parallel_env(game, **keys))


@pytest.mark.filterwarnings("ignore:State (numpy array is all zeros|space .* probably should be)")
def test_the_state_hides_nothing():
    state_test(rl.env("badges"), rl.parallel_env("badges"))
    env = rl.parallel_env("line", players=3, render_mode="ansi")
    env.reset(options={"hats": ["black", "white", "black"]})
    env.step({"seat_0": 0})
    assert env.state().tolist() == [1, 0, 1, 0, 3, 3]
    assert env.render() == "seat 0 wears black, says white\nseat 1 wears white\nseat 2 wears black"


def test_unknowns_can_be_chosen_by_name():
    env = rl.parallel_env(puzzle("cheryl"), question="d")
    env.reset(options={"unknowns": {"d": (7, 16)}})
    *_, infos = env.step({"seat_0": 0, "seat_1": 0})
    assert infos["seat_0"]["unknowns"] == {"d": (7, 16)}


def test_the_documented_layout():
    env = rl.parallel_env("badges", players=3)
    env.reset(options={"hats": np.array([0, 0, 1])})
    env.step({"seat_0": 2, "seat_1": 2, "seat_2": 1})
    seen, *_ = env.step({"seat_0": 2, "seat_1": 2})
    assert plain(seen["seat_1"]) == ([0, 2, 1, 1, 2, 3, 1, 2, 2, 0, 1], [1, 1, 1])
    assert plain(seen["seat_2"]) == ([0, 0, 2, 2, 2, 2, 3, 2, 2, 2, 0], [0, 0, 1])


@settings(max_examples=30)
@given(playable_keys(), st.sampled_from(["win", "right"]), randoms)
def test_both_environments_and_a_wrapped_policy_agree_with_the_engine(keys, score, random):
    game = load_game(keys, score=score)
    deal, script = random.choice(list(odds(game))), scripted(game, random)
    story = play_parallel(game, deal, script)
    assert play_cycle(game, deal, script) == story

    given_to_policy = []
    strategy = rl.as_strategy(lambda seen: given_to_policy.append(plain(seen)) or 0, coin_bits=3)
    play = Round(game, deal, int(Dealer(game, deal_secret(1)).deal(range(1)).coins[0]))
    for moment in story[:-1]:
        assert not play.over
        calls = {}
        for seat, ((observation, mask), *rest) in enumerate(moment):
            assert rest == [0, False, {}]
            if seat not in play.asked():
                assert mask == [0] * game.colours + [1]
                continue
            strategy.seat(game, seat)(play.view(seat))
            assert given_to_policy.pop() == (observation, mask)
            meanings = [*range(game.colours), None]
            assert mask == [game.allows(seat, call) for call in meanings[: len(mask)]]
            if mask[action := script[seat][play.step.asking - 1]]:
                calls[seat] = meanings[action]
        play.advance(calls)
    end = play.outcome()
    news = {key: getattr(end, key) for key in ("right", "wrong", "faults", "won")}
    news["hats"] = end.deal
    assert play.over
    for _, *rest in story[-1]:
        assert rest == [end.won if score == "win" else end.right, True, news]


@settings(max_examples=40)
@given(playable_formula_keys(), randoms)
def test_with_newer_rules_an_observation_is_the_view_and_no_more(keys, random):
    game = load_game(keys)
    env, given_to_policy, views = rl.parallel_env(game), [], {}
    strategy = rl.as_strategy(lambda seen: given_to_policy.append(plain(seen)) or action)
    meanings, deals = [*game.calls.values, None], list(deal_odds(game))
    for seed in range(8):
        chosen = layout_of(game).values_in(random.choice(deals))
        seen, _ = env.reset(seed=seed, options={"hats": chosen})
        assert env.state_space.contains(env.state())
        play = Round(game, env._episode.deal, 0)
        assert layout_of(game).values_in(env._episode.deal) == chosen
        while env.agents:
            actions, calls = {}, {}
            for view in map(play.view, play.asked()):
                observation, mask = plain(seen[agent := f"seat_{view.seat}"])
                legal = [*view.choices, *[None] * game.may_pass]
                assert mask == [call in legal for call in meanings[: len(mask)]]
                actions[agent] = action = meanings.index(random.choice(legal))
                calls[view.seat] = strategy.seat(game, view.seat)(view)
                assert (given_to_policy.pop(), calls[view.seat]) == (
                    (observation, mask),
                    meanings[action],
                )
                assert views.setdefault(tuple(observation), view) == view
            seen, rewards, *_ = env.step(actions)
            play.advance(calls)
        end = play.outcome()
        assert rewards["seat_0"] == (end.won if game.score == "win" else end.right)


@settings(max_examples=60)
@given(playable_keys(), randoms)
def test_changing_what_a_seat_may_not_know_changes_nothing_for_it(keys, random):
    game = load_game(keys)
    deals, seat = list(odds(game)), random.randrange(game.players)
    deal, script = random.choice(deals), scripted(game, random)
    sees, hears = game.schedule.sees(seat), {seat, *game.schedule.hears(seat)}
    other_deal = random.choice([d for d in deals if all(d[s] == deal[s] for s in sees)])
    other_script = [
        script[s] if s in hears else new for s, new in enumerate(scripted(game, random))
    ]

    for play in (play_parallel, play_cycle):
        one, other = play(game, deal, script), play(game, other_deal, other_script)
        assert [moment[seat] for moment in one[:-1]] == [moment[seat] for moment in other[:-1]]
        assert one[-1][seat][0] == other[-1][seat][0]


def test_no_array_leads_to_another_seats_knowledge():
    for observation in rl.parallel_env("rainbow").reset()[0].values():
        assert all(array.base is None for array in observation.values())


def test_a_seed_gives_a_tables_deals_and_a_copy_carries_on():
    game, rounds = load_game("rainbow"), 1030  # past the end of a block
    env, dealt = rl.parallel_env(game), []
    for number in range(rounds):
        env.reset(seed=None if number else 5)
        dealt.append(env.state().tolist())
        env = pickle.loads(pickle.dumps(env)) if number == 3 else env
    assert dealt == Dealer(game, deal_secret(5)).deal(range(rounds)).rows.T.tolist()


def test_unseeded_copies_deal_differently():
    pickled = pickle.dumps(rl.env("line"))
    one, other = pickle.loads(pickled), pickle.loads(pickled)
    one.reset(), other.reset()
    assert one.state().tolist() != other.state().tolist()


@pytest.mark.parametrize("action", [3, -1, None, 1.0, True, "red", np.array([0, 1])])
def test_what_is_no_action_is_refused_and_loses_nothing(action):
    parallel, cycle = rl.parallel_env("ebert"), rl.env("ebert")
    parallel.reset(options={"hats": [0, 0, 1]})
    cycle.reset()
    with pytest.raises(ValueError, match=r"seat_2 chose .* from 0 to 2 \(2 passes\)"):
        parallel.step({"seat_0": 1, "seat_1": 1, "seat_2": action})
    with pytest.raises(ValueError, match="seat_0 chose"):
        cycle.step(action)
    assert cycle.agent_selection == "seat_0"
    assert parallel.step({"seat_0": 2, "seat_1": np.int8(2), "seat_2": np.array(1)})[1]["seat_0"]


def test_other_mistakes_are_named():
    env = rl.parallel_env("badges")
    for mistake, message in [
        (lambda: env.step({}), "call reset"),
        (lambda: rl.env("ebert").agent_iter(), "call reset"),
        (lambda: rl.env("ebert").last(), "call reset"),
        (lambda: env.reset(options={"hats": [1] * 5}), "breaks this game's at_least"),
        (lambda: env.reset() and env.step({"seat_0": 0}), "seat_1 is asked, but was given no"),
        (lambda: rl.env("ebert", coin_bits=33), "from 0 to 32"),
        (lambda: rl.env("ebert", render_mode="rgb_array"), "render_mode is"),
        (lambda: rl.env("ebert", palyers=4), "did you mean 'players'"),
        (lambda: rl.env(env.game, players=4), "give players to load_game"),
        (lambda: verify("ebert", rl.as_strategy({"seat_0": contrarian})), "seat_1 needs a func"),
    ]:
        with pytest.raises(HatgameError, match=message):
            mistake()


def test_a_policy_is_verified():
    assert verify("ebert", rl.as_strategy(contrarian)).exact.win == Fraction(3, 4)
    team = {"seat_0": lambda _: 0, "seat_1": lambda _: 2, "seat_2": lambda _: 2}
    assert verify("ebert", rl.as_strategy(team)).exact.win == Fraction(1, 2)
    with pytest.raises(StrategyError, match="seat_0 chose action 2, which its mask forbids"):
        verify(load_game("line", players=3), rl.as_strategy(lambda _: 2))


def test_a_policy_that_uses_chance_has_no_exact_score():
    whim = random.Random(0)
    explorer = rl.as_strategy(lambda seen: 0 if whim.random() < 1e-9 else contrarian(seen))
    with pytest.raises(StrategyError, match="draws random numbers"):
        verify("ebert", explorer, exact=True)
    with pytest.raises(StrategyError, match="uses the coin"):
        verify("ebert", rl.as_strategy(contrarian, coin_bits=1), exact=True)


def test_the_example_learns_the_optimum(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "q_learning.py"))["main"](seeds=1)
    optimum, learned = capsys.readouterr().out.splitlines()
    assert optimum == "The optimum is 3/4."
    assert learned == "Seed 0 learns to score 3/4 (exact, on 8 deals)."


def test_without_the_extra_a_policy_works_and_an_environment_says_what_to_install():
    code = (
        "import sys; sys.modules['pettingzoo'] = sys.modules['gymnasium'] = None\n"
        "from hatgame import rl, verify; print(verify('ebert', rl.as_strategy(lambda _: 0)).win)\n"
        "rl.env('ebert')"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert done.stdout == "0.125\n"
    assert 'pip install ".[rl]"' in done.stderr
