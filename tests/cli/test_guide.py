"""The guide to stating a puzzle gives the answers that it says it does."""

import re
from pathlib import Path

from tests.support.puzzles import puzzle

GUIDE = (Path(__file__).parents[2] / "docs" / "puzzles.md").read_text(encoding="utf-8")


def test_the_guides_files_give_the_output_that_it_shows(hatgame, write):
    for name, text in re.findall(r"as `(\S+)`:\n\n```\w+\n(.*?)```", GUIDE, re.DOTALL):
        write(name, text)
    runs = re.findall(r"```sh\nhatgame ([^\n]*)\n```\n\n```\n(.*?)```", GUIDE, re.DOTALL)
    assert len(runs) == 3
    for command, shown in runs:
        output = " ".join(hatgame(*command.split()).stdout.split())
        for part in shown.split("..."):
            assert " ".join(part.split()) in output
    assert hatgame.json("verify", "pairs.toml", "-s", "odd.py")["exact"]["win"] == "1"


def test_i_knew_that_said_after_it_was_heard_gets_a_hint(hatgame):
    spoken = 'dialogue=["not knows(1, x)", "sure(0, not knows(1,x))"]'
    [note] = hatgame.json("deduce", puzzle("freudenthal"), "--set", spoken)["notes"]
    assert note.endswith("leave out statement 1.")
