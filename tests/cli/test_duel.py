import shlex
import sys

import pytest

from hatgame import load_game, load_strategy
from hatgame.dealing.space import every_deal
from hatgame.round import Round
from tests.support.programs import need


def duel(hatgame, strategy, executioner, rounds, *words):
    words = words or ["ebert"]
    played = hatgame.json(
        "run", *words, "-s", strategy, "--executioner", executioner, "-n", rounds, "--seed", 1
    )
    return played, hatgame.rounds(played["table"])


def test_the_learner_beats_hamming_but_not_its_masked_twin(hatgame):
    assert duel(hatgame, "hamming", "learner", 500)[0]["wins"] < 100
    assert 340 < duel(hatgame, "masked-hamming", "Learner", 500)[0]["wins"] < 410


@pytest.mark.parametrize(("players", "picks"), [(2, 2), (3, 4), (4, 4), (7, 8)])
def test_masked_hamming_loses_every_deal_with_just_one_pick_of_the_coin(players, picks):
    game, strategy = load_game("ebert", players=players), load_strategy("masked-hamming")
    guesses = [strategy.seat(game, seat) for seat in range(players)]

    def lost(hats, coin):
        play = Round(game, hats, coin)
        play.advance({seat: guess(play.view(seat)) for seat, guess in enumerate(guesses)})
        return not play.outcome().won

    for hats in every_deal(game).T.tolist():
        assert sum(lost(hats, coin) for coin in range(picks)) == 1


def test_he_is_told_the_finished_rounds_and_nothing_else(hatgame, write):
    source = """
import json, sys
def deal(game, history):
    if len(history) == 4:
        print(json.dumps(history), history[0].won is history[0]["won"])
    return ["blue", len(history) % 2, 1]
"""
    done = hatgame("run", "ebert", "-s", "hamming", "--executioner", write("v.py", source), "-n", 5)
    lost = '{"hats": [1, 1, 1], "right": 0, "won": false, "calls": [0, 0, 0]}'
    won = '{"hats": [1, 0, 1], "right": 1, "won": true, "calls": [null, 0, null]}'
    assert f"[{won}, {lost}, {won}, {lost}] True" in done.stderr
    assert "hamming against" in done.stdout


def test_his_choices_do_not_move_the_coins_and_bad_deals_become_the_fair_ones(hatgame, write):
    source = """
def deal(game, history):
    return [[1, 1, 0], [0, 0, 0], [0, 2, 0], [0], None, [1.5, 1, 0], {}][len(history)] or 1 / 0
"""
    game = ("ebert", "--set", "at_least={red=1,blue=1}")
    fair = hatgame.play("ebert", *game[1:], "-s", "hamming", "-n", 7, "--seed", 1)
    played, rounds = duel(hatgame, "hamming", write("v.py", source), 7, *game)
    assert (played["replaced"], played["faults"]) == (6, 0)
    assert [r["coin"] for r in rounds] == [r["coin"] for r in fair]
    assert [r["hats"] for r in rounds] == [[1, 1, 0], *(r["hats"] for r in fair[1:])]


def test_a_game_with_no_rule_for_winning_is_told_by_its_score(hatgame, write):
    game = write("pair.toml", 'players = 2\nscore = "right"')
    for words in ["run", game, "-s", "constant", "--executioner", "fair"], ["replay", "last"]:
        heading = "\n".join(hatgame(*words).stdout.lower().splitlines()[:3]).partition("\n\n")[0]
        assert "right per round" in heading
        assert "won " not in heading


def test_a_folder_deals_from_its_own_folder(hatgame, write, tmp_path):
    need("node", "nodejs")
    (tmp_path / "villain").mkdir()
    write("villain/hats.json", "[1, 1, 1]")
    source = """
const hats = JSON.parse(require("node:fs").readFileSync("hats.json"));
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { type, id } = JSON.parse(line);
  console.log(JSON.stringify(type === "welcome" ? { type: "ready" } : { type: "hats", id, hats }));
});
"""
    write("villain/bot.js", source)
    played, _ = duel(hatgame, "hamming", "villain", 20)
    assert (played["wins"], played["replaced"]) == (0, 0)


def test_a_program_can_deal(hatgame, write):
    source = """
import json, sys
for message in map(json.loads, sys.stdin):
    reply = {"type": "hats", "id": message.get("id"), "hats": [1, 1, 1]}
    print(json.dumps({"type": "ready"} if message["type"] == "welcome" else reply), flush=True)
"""
    spec = "exec:" + shlex.join([sys.executable, str(write("v.py", source))])
    played, _ = duel(hatgame, "hamming", spec, 20)
    assert (played["wins"], played["replaced"]) == (0, 0)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["lerner"], "did you mean 'learner'"),
        (["v.py"], "defines no deal(game, history)"),
        (["fair", "--hats", "0,0,0"], "--hats and --executioner both choose the deals"),
    ],
)
def test_an_unusable_executioner_is_refused(hatgame, write, words, message):
    write("v.py", "guess = lambda view: 0")
    assert message in hatgame.refusal("run", "ebert", "-s", "hamming", "--executioner", *words)
