"""Proofs of impossibility, judged by programs that share nothing with the solver."""

import math
import os
import re
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace

import dratify
import pytest

from hatgame import load_game
from hatgame.errors import HatgameError, InputError
from hatgame.solver import proof
from hatgame.solver.formula import Formulas, spell_out_choices
from hatgame.solver.goal import Goal
from hatgame.solver.model import Family
from hatgame.solver.proof import dimacs, proof_folder, write_proof
from hatgame.solver.state import SearchState
from tests.support.programs import need
from tests.support.puzzles import puzzle

SATISFIABLE, UNSATISFIABLE = 10, 20
LINE = {"sight": "ahead", "order": "in-turn", "score": "right"}
TINY = load_game("rainbow", players=2, colours=3)
ENDLESS = load_game("rainbow", players=17, colours=3, sight="ring")

# Each game, with the lowest score that cannot be guaranteed.
IMPOSSIBLE = {
    "ring of 5": (load_game("rainbow", players=5, colours=3, sight="ring"), 1),
    "settled by counting": (TINY, 1),
    "no sight": (load_game("rainbow", players=3, colours=2, sight="none"), 1),
    "passes": (load_game("ebert"), 1),
    "number right": (load_game({"players": 4, "colours": 2, "score": "right"}), 3),
    "hearing": (load_game({"players": 3, "colours": 3, **LINE}), 3),
    "noise": (load_game({"players": 3, "colours": 2, "noise": "1/10", **LINE}), 2),
    "two askings": (load_game("ebert", players=2, askings=2), 1),
    "no repeats": (load_game(puzzle("no-repeats-3")), 3),
    "formula": (load_game({"players": 2, "colours": 2, "win_when": "right[0]"}), 1),
    "no count wins": (load_game({"players": 2, "right_counts": [1], "max_wrong": 0}), 1),
}
POSSIBLE = {
    "ring of 4": (load_game("rainbow", players=4, colours=3, sight="ring"), 1),
    "number right": (IMPOSSIBLE["number right"][0], 2),
    "hearing": (IMPOSSIBLE["hearing"][0], 2),
}


def minisat(formula):
    return subprocess.run([need("minisat"), formula], capture_output=True).returncode


def accepted(formula, steps):
    return dratify.check_proof(dratify.parse_dimacs(formula), steps, check_rat=False).ok


def contents(folder):
    return {path.name: path.read_text("utf-8") for path in folder.iterdir()}


def written(folder, game, target=1):
    write_proof(game, target, folder, math.inf)
    return contents(folder)


@pytest.mark.parametrize("name", IMPOSSIBLE)
def test_a_checker_and_another_solver_agree(name, tmp_path):
    files = written(tmp_path, *IMPOSSIBLE[name])
    assert files.keys() == {"formula.cnf", "proof.drat", "README.md"}
    assert accepted(files["formula.cnf"], files["proof.drat"])
    assert minisat(tmp_path / "formula.cnf") == UNSATISFIABLE


def test_the_command_on_the_page_accepts_the_proof_but_not_a_damaged_one(tmp_path):
    files = written(tmp_path, load_game("rainbow", players=3, colours=4, sight="path"))
    command = [sys.executable, "-c", re.search(r'python -c "(.*)"', files["README.md"])[1]]
    assert subprocess.check_output(command, cwd=tmp_path).startswith(b"s VERIFIED")
    steps = files["proof.drat"].splitlines(keepends=True)
    (tmp_path / "proof.drat").write_text("".join(steps[: len(steps) // 2]) + "0\n")
    assert subprocess.check_output(command, cwd=tmp_path).startswith(b"s NOT VERIFIED")


@pytest.mark.parametrize("name", POSSIBLE)
def test_a_score_that_can_be_guaranteed_has_a_satisfiable_formula_and_no_proof(name, tmp_path):
    game, target = POSSIBLE[name]
    with pytest.raises(HatgameError, match=r"some strategy .* on every deal"):
        written(tmp_path / "new", game, target)
    assert not contents(tmp_path)

    def build():
        model = yield from Formulas(SearchState(Goal(game, "worst"), math.inf)).exhaustive(target)
        spell_out_choices(model)
        (tmp_path / "formula.cnf").write_text("\n".join(dimacs(model)) + "\n")

    list(build())
    assert minisat(tmp_path / "formula.cnf") == SATISFIABLE


@pytest.mark.parametrize("score", ["win", "right"])
def test_the_legend_turns_each_clause_for_the_score_into_a_deal(score, tmp_path):
    formula = written(
        tmp_path,
        load_game({"players": 2, "colours": 3, "min_right": 1, "max_wrong": 2, "score": score}),
    )["formula.cnf"]
    pattern = r"^c (\d+): seat (\d) says (\w+) when it sees (\w+) on seat \d$"
    legend = {variable: rest for variable, *rest in re.findall(pattern, formula, re.MULTILINE)}
    clauses = re.search(r"c (Someone is right|Score)\n([^c]*)", formula)[2].splitlines()
    deals = set()
    for clause in clauses:
        (_, first, seen_by_first), (_, second, seen) = sorted(map(legend.get, clause.split()[:-1]))
        assert (first, second) == (seen, seen_by_first)
        deals.add((first, second))
    assert len(deals) == 9


def test_the_page_accounts_for_every_clause_and_names_the_symmetries(tmp_path):
    files = written(tmp_path, TINY)
    counts = re.findall(r"^\| [\w ]+ \| (\d+) \|", files["README.md"], re.MULTILINE)
    clauses = [line for line in files["formula.cnf"].splitlines() if line[0] not in "pc"]
    assert sum(map(int, counts)) == len(clauses) == int(files["formula.cnf"].split()[3])
    assert "- On seat 1, red becomes green and green becomes red.\n" in files["README.md"]
    assert "- Move seat 0 to 1 and 1 to 0.\n" in files["README.md"]
    assert proof._FAMILIES.keys() == set(Family)


def test_names_stay_text(tmp_path):
    names = ("a\n1 0\n-1 0", "<script>", "[x](http://y)")
    files = written(tmp_path, replace(TINY, name="x\n# Heading", colour_names=names))
    plain = written(tmp_path, TINY)
    for name in ("formula.cnf", "README.md"):
        assert len(files[name].splitlines()) == len(plain[name].splitlines())
    assert r"\<script\>" in files["README.md"]
    assert r"\[x\](http\://y)" in files["README.md"]


@pytest.mark.parametrize(
    ("game", "target", "seconds", "cause"),
    [
        (load_game("ebert", players=40), 1, math.inf, "too large"),
        (ENDLESS, 1, 0.3, "time ran out"),
        (TINY, 2, math.inf, "must be 1 to 1"),
    ],
)
def test_a_failure_leaves_the_earlier_proof_whole(game, target, seconds, cause, tmp_path):
    earlier = written(tmp_path, TINY)
    with pytest.raises(HatgameError, match=cause):
        write_proof(game, target, tmp_path, time.monotonic() + seconds)
    assert contents(tmp_path) == earlier


def test_ctrl_c_stops_the_solver_and_leaves_nothing(tmp_path):
    def interrupt_once_solving():
        while not any(file.stat().st_size for file in tmp_path.glob("*/proof.drat")):
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt_once_solving, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        write_proof(ENDLESS, 1, tmp_path, math.inf)
    assert not contents(tmp_path)


def test_folders_are_made_late_and_only_an_earlier_proof_is_replaced(tmp_path):
    folder = proof_folder(tmp_path / "proofs" / "first")
    assert not contents(tmp_path)
    earlier = written(folder, TINY)
    (folder / "notes.txt").write_text("mine")
    later = written(proof_folder(folder), load_game("ebert"))
    assert later.pop("notes.txt") == "mine"
    assert all(later[name] != earlier[name] for name in earlier)


@pytest.mark.parametrize("name", ["README.md", "formula.cnf", "proof.drat"])
def test_other_files_are_never_replaced(name, tmp_path):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=f"would replace your {name}"):
        proof_folder(tmp_path)
    with pytest.raises(InputError, match="would replace"):
        written(tmp_path, TINY)
    assert contents(tmp_path) == {name: "mine"}


@pytest.mark.parametrize(
    ("path", "cause"),
    [("file", "not a folder"), ("file/below", "not a folder"), ("x" * 300, "too long")],
)
def test_paths_that_cannot_be_folders_are_refused(path, cause, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=cause):
        proof_folder(tmp_path / path)


def test_a_folder_without_permission_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # root may write anywhere
    with pytest.raises(InputError, match="may not write"):
        proof_folder(tmp_path / "new")
