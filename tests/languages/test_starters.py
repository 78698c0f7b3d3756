"""The five starters speak the whole protocol, and play alike."""

import json
import subprocess

import pytest

from hatgame import Game, huddle, load_game, load_strategy
from tests.support.languages import need_toolchains, starter

NAMES = ["py.py", "js.js", "cpp.cpp", "rs.rs", "my-bot.java"]
UNEVEN = {"name": "uneven", "players": 3, "colours": 4, "seat_colours": [2, 4, 3]}

# Each huddle repeats what it was told. Each guess prints, and then spells its view in a number.
PROBES = {
    "bot.js": (
        "  return { order",
        """if (game.extra === undefined) throw new Error("boom");
        return [game.extra, game.sees, game.hears, game.seconds];""",
        "  // Guess the first",
        """console.log("noise");
        if (view.coin === 13) throw new Error("boom");
        if (view.coin === 7) return null;
        if (view.coin === 99) return view.choices[view.told[1]];
        let n = view.huddle.big[499999] + view.seat + view.asking + (view.coin % 1000);
        for (const hat of [...view.hats, ...view.seen]) n = n * 4 + (hat ?? 3);
        for (const [seat, call] of view.heard) n = n * 16 + seat * 4 + (call ?? 3);
        return n;""",
    ),
    "bot.cpp": (
        "    std::vector<int> order;",
        """if (game.rules["extra"].is_null()) throw std::runtime_error("boom");
        return Json::List{game.rules["extra"], game.sees, game.hears, game.seconds};""",
        "    // Guess the first",
        """std::cout << "noise" << std::endl; printf("noise\\n");
        if (view.coin == 13) throw std::runtime_error("boom");
        if (view.coin == 7) return PASS;
        if (view.coin == 99) return view.choices[view.told[1].as<int>()];
        int n = view.huddle["big"][499999].as<int>() + view.seat + view.asking + view.coin % 1000;
        for (int hat : view.hats) n = n * 4 + (hat == UNSEEN ? 3 : hat);
        for (int hat : view.seen) n = n * 4 + hat;
        for (auto [seat, call] : view.heard) n = n * 16 + seat * 4 + (call == PASS ? 3 : call);
        return n;""",
    ),
    "bot.rs": (
        "    let order: Vec",
        """assert!(game.rules["extra"] != Json::Null, "boom");
        let (sees, hears) = (game.sees.clone().into(), game.hears.clone().into());
        return vec![game.rules["extra"].clone(), sees, hears, game.seconds.into()].into();""",
        "    // Guess the first",
        """println!("noise");
        assert!(view.coin != 13, "boom");
        if view.coin == 7 { return None; }
        if view.coin == 99 { return Some(view.choices[view.told[1].usize()]); }
        let mut n = view.huddle["big"][499999].usize() + view.seat + view.asking;
        n += view.coin as usize % 1000;
        for hat in &view.hats { n = n * 4 + hat.unwrap_or(3); }
        for hat in &view.seen { n = n * 4 + hat; }
        for (seat, call) in &view.heard { n = n * 16 + seat * 4 + call.unwrap_or(3); }
        return Some(n);""",
    ),
    "bot.java": (
        "        int[] order",
        """Json extra = game.rules().get("extra");
        if (extra.isNull()) throw new RuntimeException("boom");
        if (true) return Json.of(List.of(extra, game.sees(), game.hears(), game.seconds()));""",
        "        // Guess the first",
        """System.out.println("noise");
        if (view.coin() == 13) throw new RuntimeException("boom");
        if (view.coin() == 7) return View.PASS;
        if (view.coin() == 99) return view.choices()[view.told().get(1).asInt()];
        int n = view.huddle().get("big").get(499999).asInt() + view.seat() + view.asking();
        n += view.coin() % 1000;
        for (int hat : view.hats()) n = n * 4 + (hat == View.UNSEEN ? 3 : hat);
        for (int hat : view.seen()) n = n * 4 + hat;
        for (Heard h : view.heard()) n = n * 16 + h.seat() * 4 + (h.call() < 0 ? 3 : h.call());
        if (true) return n;""",
    ),
}


def spelled(coin, hats, heard):
    n = 5 + 1 + 2 + coin % 1000
    for hat in [*hats, *(hat for hat in hats if hat is not None)]:
        n = n * 4 + (3 if hat is None else hat)
    for seat, call in heard:
        n = n * 16 + seat * 4 + (3 if call is None else call)
    return n


@pytest.mark.parametrize("name", PROBES)
def test_a_starter_speaks_the_whole_protocol(write, name):
    source, (first, in_huddle, second, in_guess) = starter(name), PROBES[name]
    source = source.replace(first, in_huddle + first).replace(second, f"{in_guess}\n{second}")
    command = load_strategy(write(name, source)).command

    game = load_game("line", players=3)
    extra = {
        'a "quoted" \\ key': '],}: \n\t\b\f\r\0/ é \u2028 \N{TOP HAT} "\\',
        "numbers": [0, -1, 2**53 - 1, 0.1, -2.5e-30, 1e300],
        "rest": [True, False, None, [], {}, [[""]], "[", "{"],
    }
    ask = huddle.request(game, 1.5)
    asked = ask | {"game": game.to_json() | {"extra": extra}}
    turn = {"type": "turn", "asking": 2, "hats": [1, None, 0], "heard": [[0, None], [2, 1]]}
    columns = {"hats": [[1, 0, 0, 0], None, [0, 1, 1, 1]], "coin": [2**32 - 1, 7, 13, 21]}
    batch = turn | columns | {"type": "turns", "heard": [[0, [-1, 0, 0, -2]], [2, [1, 0, 0, 0]]]}
    big = {"big": [0] * 499_999 + [5]}
    line = {"players": 3, "order": "in-turn", "repeats": False, "told": "3, me", "right_when": "1"}
    odd = load_game(line, numbers=[-1, 40], choices=[["a", 1], ["a", 2], ["b", 1]])
    numbered = load_game(line, numbers=[4, 9, 6])
    messages = [
        ask,
        {"type": "welcome", "seat": 1, "game": game.to_json(), "huddle": big, "new": extra},
        {"type": "something new", "hats": extra},
        *(turn | {"id": coin, "coin": coin} for coin in (2**32 - 1, 13, 7)),
        {"type": "result", "round": 1},
        batch | {"id": 4, "rounds": [1, 2, 3, 4], "seconds": 100},
        batch | {"id": 5, "rounds": [1, 2, 3, 4], "seconds": -1},
        {"type": "welcome", "seat": 1, "game": odd.to_json(), "huddle": big},
        turn
        | {"id": 6, "coin": 99, "hats": [40, None, -1], "heard": [[0, ["a", 2]]], "told": [3, 1]},
        {"type": "welcome", "seat": 1, "game": numbered.to_json(), "huddle": big},
        batch
        | {"id": 7, "rounds": [1, 2], "seconds": 9, "coin": [99, 99], "told": [[3, 0], [3, 1]]}
        | {"hats": [[9, 9], None, [4, 4]], "heard": [[0, [4, 9]]]},
    ]
    lines = [json.dumps(asked), json.dumps(asked, ensure_ascii=False), *map(json.dumps, messages)]
    done = subprocess.run(command, input="\n".join([*lines, ""]).encode(), capture_output=True)

    replies = list(map(json.loads, done.stdout.splitlines()))
    reasons = {n: reply.pop("reason") for n, reply in enumerate(replies) if "reason" in reply}
    usual = spelled(2**32 - 1, turn["hats"], turn["heard"])
    assert replies == [
        {"type": "join", "batch": 1000, "huddle": True, "features": Game.known_features()},
        *[{"type": "huddle", "huddle": [extra, [[1, 2], [2], []], [[], [0], [0, 1]], 1.5]}] * 2,
        {"type": "forfeit"},
        {"type": "call", "id": 2**32 - 1, "call": usual},
        {"type": "forfeit", "id": 13},
        {"type": "call", "id": 7, "call": None},
        {"type": "calls", "id": 4, "calls": [usual, -1, -2, spelled(21, [0, None, 1], [[2, 0]])]},
        {"type": "calls", "id": 5, "calls": [-2] * 4},
        {"type": "call", "id": 6, "call": ["b", 1]},
        {"type": "calls", "id": 7, "calls": [9, 6]},
    ]
    assert reasons.pop(8) == "It ran out of time in a batch"
    assert [n for n, reason in reasons.items() if "boom" in reason] == [3, 5, 7]
    assert (done.returncode, b"noise" in done.stderr) == (0, True)


def test_all_five_get_the_same_exact_scores_in_a_tournament(cup, hatgame):
    need_toolchains(*NAMES)
    for name in NAMES:
        assert hatgame.json("new", "bot", name) == {"path": name}
    results = cup.results(NAMES, [UNEVEN])
    expected = hatgame.json("verify", cup.add("g.json", json.dumps(UNEVEN)), "-s", "py.py")
    assert len(results) == 5
    for name, row in results.items():
        assert (row["exact"], row["causes"]) == (expected["exact"]["win"], []), name


@pytest.mark.parametrize(
    ("name", "command"),
    [("bot.cpp", ["g++", "-Wall", "-fsyntax-only"]), ("bot.rs", ["rustc", "--emit=metadata"])],
)
def test_a_starter_compiles_by_hand_without_a_warning(write, tmp_path, name, command):
    path = write(name, starter(name))
    done = subprocess.run([*command, path], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_ending_chooses_the_starter(hatgame, tmp_path):
    assert "one of .py, .js, .cpp, .rs, .java" in hatgame.refusal("new", "bot", "bot.go")
    assert hatgame.json("new", "bot", "try-1.2")["path"] == "try-1.2.py"
    hatgame("new", "bot", "BOT.CC")
    assert "int guess(" in (tmp_path / "BOT.CC").read_text()
    assert not list(tmp_path.glob("bot.go*"))
