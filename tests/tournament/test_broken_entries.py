"""Whatever is wrong with one entrant's files costs that entry alone."""

import errno
import json
import os
from pathlib import Path

import pytest

from hatgame import bundle
from hatgame.errors import InputError
from hatgame_server.contest.plan import read_plan

BOT = "guess = lambda view: 0"


def test_a_folder_with_two_scripts_scores_nothing_and_the_rest_are_played(cup, hatgame):
    for name in "teams/ada/solution.py", "teams/ada/test_mine.py", "teams/bob/bot.py":
        cup.add(name, BOT)
    (cup.folder / "teams" / "__MACOSX").mkdir()
    plan = cup.file(["teams/*/", "hamming"], ["ebert"], cross_play=True)
    done = hatgame("tournament", plan, "--out", "out", "--workers", 1, "--trust")
    results = json.loads((cup.out / "results.json").read_text())

    assert "Skipped teams/__MACOSX/" in done.stderr
    ranked = [(row["entry"], row["rank"], row["exact"]) for row in results["standings"]]
    assert ranked == [("hamming", 1, "3/4"), ("bob", 2, "1/8"), ("ada", 3, "0")]
    ada = results["results"][0]
    assert (ada["method"], ada["suited"], ada["score"], ada["rounds"]) == ("broken", True, 0, 0)
    (cause,) = ada["causes"]
    assert cause.startswith("ada has several scripts, such as solution.py and test_mine.py")
    assert {row["a"] for row in results["cross_play"]} == {"bob", "hamming"}
    for text in cup.note("ada"), done.stderr, (cup.out / "report.html").read_text("utf-8"):
        assert cause in text

    checked = hatgame("tournament", plan, "--check", "--workers", 1, "--trust", status=1).stdout
    assert "ada does not conform" in checked
    assert "bob conforms" in checked
    alone = json.loads(hatgame("check", "teams/ada", "--json", status=1).stdout)
    assert alone["entries"][0]["games"][0]["causes"] == [cause]


def test_every_kind_of_bad_file(cup, monkeypatch):
    teams = cup.folder / "teams"
    for team in "good", "huge", "leaky", "locked", "piped", "deep":
        cup.add(f"teams/{team}/bot.py", BOT)
    for name in "prose/README", "x" * 61 + ".py", "bell\a.py", " .py":
        cup.add(f"teams/{name}", BOT)
    cup.add("teams/huge/data", "x" * (1 << 20))
    cup.add("teams/deep/" + "folder/" * 150 + "file", "")
    (teams / "empty").mkdir()
    (teams / "leaky" / "loot.py").symlink_to(teams / "good" / "bot.py")
    (teams / "above").symlink_to(cup.folder)
    (teams / "loop").symlink_to("loop")
    os.mkfifo(teams / "piped" / "pipe")
    monkeypatch.setattr(bundle, "MAX_BYTES", 1 << 20)

    def iterdir(folder, real=Path.iterdir):  # permissions would not stop root
        if folder.name == "locked":
            raise PermissionError(errno.EACCES, "Permission denied", str(folder))
        return real(folder)

    monkeypatch.setattr(Path, "iterdir", iterdir)
    cup.add("unbuilt/bot.c", "")
    entries = ["teams/*", {"path": "unbuilt", "command": "./bot"}, cup.add("notes.txt", BOT)]
    results = cup.results(entries, trust=True)

    assert results.pop("good")["exact"] == "1"
    causes = {
        "empty": "empty is empty",
        "prose": "prose has no script",
        "huge": "past the limit of 1 MiB",
        "deep": "a path of over 1,000 bytes",
        "leaky": "leaky/loot.py is a link that leads outside leaky;",
        "above": "above is a link",
        "loop": "loop is a link",
        "locked": "cannot read locked: Permission denied",
        "piped": "piped/pipe is not an ordinary file",
        "notes": "notes.txt is not Python, JavaScript, C++, Rust, Java or executable",
        "unbuilt": "unbuilt has no ./bot to run",
        **dict.fromkeys(["x" * 60, "bell\\x07", "unnamed"], "name must be 1 to 60 characters"),
    }
    assert results.keys() == causes.keys()
    for name, row in results.items():
        assert (row["method"], row["score"]) == ("broken", 0)
        assert causes[name] in row["causes"][0]
    assert len(list((cup.out / "entries").iterdir())) == len([*causes, "good"])
    assert str(cup.folder) not in (cup.out / "results.json").read_text()


def test_files_that_would_share_a_name_displace_nobody(cup):
    for name in "ada/essay.doc", "ada.py", "bob.js", "bob.py", "random.py":
        cup.add(f"bots/{name}", BOT)
    entries = read_plan(cup.file(["bots/*", "random"])).entries
    assert [(entry.name, bool(entry.broken)) for entry in entries] == [
        ("bots/ada", True),
        ("ada", False),
        ("bob", False),
        ("bots/bob.py", False),
        ("bots/random.py", False),
        ("random", False),
    ]


def test_a_bot_plays_and_gets_its_note_whatever_its_file_is_called(cup):
    for name in " ada", "~bob", "exec:cy", "nul":
        cup.add(f"bots/{name}.py", BOT)
    cup.add("bots/" + "\N{TOP HAT}" * 45 + ".py", "raise ValueError('oops')")
    results = cup.results(["bots/*"], trust=True, mode="sampled", rounds=10)
    assert {name for name, row in results.items() if row["faults"]} == {"\N{TOP HAT}" * 45}
    notes = {path.name: path.read_text("utf-8") for path in (cup.out / "entries").iterdir()}
    assert ["oops" in note for note in notes.values()].count(True) == 1
    assert notes.keys() > {"ada.txt", "%7Ebob.txt", "exec%3Acy.txt", "%6Eul.txt"}


def test_what_a_pattern_finds_that_is_no_bot_is_skipped_with_a_note(cup):
    for name in "__MACOSX/._ada.py", "ada.py", "README.txt":
        cup.add(f"bots/{name}", BOT)
    cup.add("bots/script", "#!/bin/sh")
    for name in "README.txt", "script":  # as every file is on some disks
        (cup.folder / "bots" / name).chmod(0o755)
    plan = read_plan(cup.file(["bots/*"]))
    assert [entry.name for entry in plan.entries] == ["ada", "script"]
    assert plan.skipped == (
        "Skipped bots/README.txt, which is not Python, JavaScript, C++, Rust, Java or executable.",
        "Skipped bots/__MACOSX, which was left by a system or a tool.",
    )
    with pytest.raises(InputError, match=r"nothing matches .* but bots/README\.txt, which is not"):
        read_plan(cup.file(["bots/*.txt"]))


def test_an_unusable_file_name_does_no_harm_if_the_organiser_gives_another(cup):
    entries = [{"name": "ada", "path": cup.add("x" * 61 + ".py", BOT)}]
    assert cup.results(entries, trust=True)["ada"]["exact"] == "1"


def test_a_missing_interpreter_is_the_organisers_to_mend(cup):
    entry = {"path": cup.add("bot.xyz", ""), "command": "no-such-interpreter bot.xyz"}
    with pytest.raises(InputError, match="needs no-such-interpreter, which is not installed"):
        cup.hold([entry], trust=True)
    assert not cup.out.exists()
