"""Small programs in each language, and the toolchains that they need."""

import json
import time
from contextlib import closing
from pathlib import Path

from hatgame.languages.sources import language_of
from hatgame_server.contest.builds import build, launch
from hatgame_server.contest.entries import read_entries
from hatgame_server.contest.plan import Limits
from hatgame_server.sandbox.process import Process, StoppedError
from tests.support.programs import need

RUNNER = "hatgame_clients.stdio"
STARTERS = Path(__file__).parents[2] / "cli" / "hatgame_cli" / "starters"

_PROGRAMS = {
    "JavaScript": ("node", "nodejs"),
    "C++": ("g++",),
    "Rust": ("rustc",),
    "Java": ("javac", "default-jdk-headless"),
}


def need_toolchains(*names):
    for name in names:
        if program := _PROGRAMS.get(language_of(name)):
            need(*program)


def starter(name):
    need_toolchains(name)
    return (STARTERS / f"bot{Path(name).suffix.lower()}").read_text(encoding="utf-8")


def built(cup, written, **limits):
    need("bwrap", "bubblewrap")
    (entry,) = read_entries([written], cup.folder)
    need_toolchains(*(file.name for file in entry.files.files))
    return build(entry, Limits(**limits), RUNNER)


def first_words(entry, *messages, **limits):
    """Launch a built entry. Return its first line after any `join`, or else how it stopped."""
    assert not entry.broken, entry.build_log
    with launch(entry, Limits(**limits), RUNNER) as start, closing(Process(start)) as process:
        for message in messages:
            process.write(json.dumps(message).encode() + b"\n", 0)
        try:
            while b'"join"' in (line := process.read_line(time.monotonic() + 60)):
                pass
        except StoppedError as error:
            return str(error)
    return line.decode()
