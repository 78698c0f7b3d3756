"""Builds in a tournament: what a careless source costs, and what its author is told."""

import os
import shutil

import pytest

from hatgame.errors import InputError
from hatgame.languages import building
from hatgame_server.contest.builds import build
from hatgame_server.contest.entries import read_entries
from hatgame_server.contest.plan import Limits
from tests.support.languages import RUNNER, built, first_words
from tests.support.programs import need

DOUBLINGS = "".join(f"#define A{n + 1} A{n} A{n}\n" for n in range(40))
MAIN = "\nint main() {}"


@pytest.mark.parametrize(
    ("name", "source", "cause"),
    [
        ("a.cpp", "#warning error: not this\nint main() { oops; }", "a.cpp:2:14: error: "),
        ("a.cpp", "int f();\nint main() { f(); }", "undefined reference to `f()'"),
        ("a.rs", "fn main() { oops }", "a.rs:1:13: error[E0425]: cannot find value `oops`"),
        ("a-b.java", "public class A { int a = oops; }", ": a-b.java:1: error: cannot find symbol"),
        ("a.cpp", '#include "/dev/random"', "/dev/random: No such file"),
        ("a.cpp", '#include "PRIVATE"', "private.txt: No such file"),
        ("a.rs", 'fn main() { include_str!("PRIVATE"); }', "private.txt"),
        ("a.cpp", "char a[1 << 26] = {1};" + MAIN, "is over the limit of 32 MiB"),
        ("a.cpp", "char a[600 << 20];" + MAIN, "out of memory: its global variables take 600 MiB"),
        ("a.cpp", "char a[1L << 33], b[9];\nint main() { return a[0] + b[0]; }", "out of memory"),
        ("a.cpp", f"#warning {'x' * 9999}\n" * 200 + MAIN, "messages are over the limit of 1 MiB"),
        ("a.cpp", " " * (9 << 20), "sources are over the limit of 8 MiB"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_source_breaks_its_entry(cup, name, source, cause):
    private = cup.folder / cup.add("private.txt", "s3cret")
    (cup.folder / name).write_text(source.replace("PRIVATE", str(private)))
    entry = built(cup, name)
    assert cause in entry.broken
    assert "\n" not in entry.broken
    assert "s3cret" not in entry.build_log
    assert len(entry.build_log) < 20_000


def test_a_name_that_cannot_be_built_breaks_only_its_entry(cup):
    cup.add(f"team/{'x' * 250}.java", "public class A {}")
    assert "File name too long" in built(cup, "team").broken


@pytest.mark.parametrize("sandbox", [True, False])
def test_a_macro_bomb_runs_out_of_memory(cup, monkeypatch, sandbox):
    monkeypatch.setattr(building, "MEMORY", 128)
    entry = built(
        cup, cup.add("a.cpp", f"#define A0 1,\n{DOUBLINGS}int a[] = {{A40}};"), sandbox=sandbox
    )
    assert "the compiler ran out of memory (the limit is 128 MiB)" in entry.broken


def test_a_build_that_never_ends_is_stopped(cup, monkeypatch):
    monkeypatch.setattr(building, "SECONDS", 3)
    source = "#if __INCLUDE_LEVEL__ < 50\n#include __FILE__\n#include __FILE__\n#endif"
    assert "took over 3 seconds" in built(cup, cup.add("a.cpp", source)).broken


def test_a_built_entry_needs_no_compiler_and_nothing_of_this_worker(cup, monkeypatch):
    source = '#include <cstdio>\n#warning mind this\nint main() { puts("hello"); }'
    entry = built(cup, cup.add("-o.CPP", source))
    assert "-o.CPP:2:2: warning: #warning mind this" in entry.build_log
    (tools := cup.folder / "tools").mkdir()
    (tools / "bwrap").symlink_to(shutil.which("bwrap"))
    monkeypatch.setenv("PATH", str(tools))
    assert first_words(entry) == "hello"
    with pytest.raises(InputError, match=r"needs g\+\+, which is not installed \(sudo apt-get"):
        build(*read_entries(["-o.CPP"], cup.folder), Limits(), RUNNER)


def test_a_toolchain_that_does_not_work_is_no_entrys_fault(cup, monkeypatch):
    need("g++")
    cup.add("tools/g++", "#!/bin/sh\necho 'g++: error: no such option' >&2; exit 1")
    (cup.folder / "tools" / "g++").chmod(0o755)
    monkeypatch.setenv("PATH", f"{cup.folder / 'tools'}{os.pathsep}{os.environ['PATH']}")
    with pytest.raises(InputError, match=r"the entry a needs g\+\+, .* does not work here"):
        built(cup, cup.add("a.cpp", MAIN))
