"""A source file or a folder is a strategy, outside tournaments too."""

import os
import shlex

import pytest

from hatgame import StrategyError, load_game, load_strategy, verify
from hatgame.errors import InputError
from hatgame.languages.sources import main_file
from hatgame.verifier.packing import PackedStrategy
from hatgame_server.contest.entries import read_entries
from tests.support.languages import need_toolchains, starter
from tests.support.programs import need
from tests.support.wire import KEY

BIASED = {"name": "biased", "players": 2, "colours": 2, "weights": [1, 3], "score": "right"}
GAME = load_game(BIASED)
"""Always calling colour 1 gets 3/2 right."""
C_MAIN = "int main() {}"
ANSWERS_IN_C = r"""
    #include <cstdio>
    #include <cstring>
    int colour();
    int main() {
        static char line[1 << 16];
        for (int id = 0; fgets(line, sizeof line, stdin); fflush(stdout))
            if (strstr(line, "\"turn\""))
                printf("{\"type\":\"call\",\"id\":%d,\"call\":%d}\n", ++id, colour());
    }
"""
FOLDERS = {
    "Python": {"main.py": "from helper import guess", "helper.py": "guess = lambda view: 1"},
    "C++": {
        "src/player.cpp": ANSWERS_IN_C,
        "src/colour.cc": '#include "read.h"\nint colour() { static int c = read(); return c % 2; }',
        "include/read.h": '#include <cstdio>\nint read() { return getc(fopen("data.txt", "r")); }',
        "data.txt": "1",
        "tests/check.cpp": C_MAIN,
        "plot.py": "print('a chart')",
    },
    "Rust": {
        "Cargo.toml": '[package]\nedition = "2018"',
        "src/colour.rs": "pub const COLOUR: u8 = 1;",
        "src/main.rs": r"""
            mod colour;
            fn main() {
                for (id, _) in std::io::stdin().lines().enumerate().skip(1) {
                    println!("{{\"type\":\"call\",\"id\":{},\"call\":{}}}", id, colour::COLOUR);
                }
            }
        """,
    },
    "Java": {
        "old name.JAVA": r"""
            package hats; // public class Wrong {
            class First { String text = "} public class Wrong {"; public class Inner {} }
            public final class Player {
                public static void main(String[] arguments) {
                    var lines = new java.util.Scanner(System.in);
                    for (int id = 0; lines.hasNextLine();) {
                        if (!lines.nextLine().contains("\"turn\"")) continue;
                        var answer = "{\"type\":\"call\",\"id\":%d,\"call\":%d}%n";
                        System.out.printf(answer, ++id, Colour.BEST);
                    }
                }
            }
        """,
        "Colour.java": "\ufeffpackage hats;\r\npublic class Colour { static int BEST = 1; }",
    },
}


def add_folder(cup, files):
    need_toolchains(*files)
    for name, source in files.items():
        cup.add(f"team/{name}", source)
    return cup.folder / "team"


@pytest.mark.parametrize("language", FOLDERS)
def test_a_folder_of_several_files_with_its_own_main(cup, language):
    folder = add_folder(cup, FOLDERS[language])
    assert verify(GAME, folder).mean_right == 1.5
    assert cup.results(["team/"], [BIASED])["team"]["exact"] == "3/2"


def test_a_python_folder_travels_whole(cup):
    folder = add_folder(cup, FOLDERS["Python"] | {"data.txt": ""})
    packed = PackedStrategy(str(folder), "null").with_files()
    folder.rename(cup.folder / "elsewhere")
    assert [file.name for file in packed.bundle.files] == ["data.txt", "helper.py", "main.py"]
    assert verify(GAME, packed.load(GAME)).mean_right == 1.5


@pytest.mark.parametrize(
    ("files", "main"),
    [
        ({"bot.py": "", "main.cpp": C_MAIN}, "bot.py"),
        ({"mine.py": "def guess(view): ...", "main.cpp": C_MAIN}, "mine.py"),
        ({"mine.js": "", "main.cpp": C_MAIN}, "mine.js"),
        ({"plot.py": "", "main.cpp": C_MAIN}, "main.cpp"),
        ({"bot.cpp": "", "run.cpp": C_MAIN}, "run.cpp"),
        ({"a.cpp": C_MAIN, "bot.cpp": C_MAIN}, "bot.cpp"),
        ({"MINE.PY": ""}, "MINE.PY"),
        ({"main.js": "", "helper.js": ""}, "main.js"),
        ({"src/main/java/Bot.java": "", "target/Bot.java": ""}, "src/main/java/Bot.java"),
    ],
)
def test_the_main_file_of_a_folder(cup, files, main):
    for name, source in files.items():
        cup.add(name, source)
    assert main_file(cup.folder) == main


def test_a_folder_of_two_programs_is_refused(cup):
    folder = add_folder(cup, {"a.cpp": C_MAIN, "b.cpp": C_MAIN})
    with pytest.raises(InputError, match=r"several programs.*bot\.cpp or main\.cpp"):
        load_strategy(folder)


def test_a_folder_does_not_hide_an_installed_strategy(cup, monkeypatch):
    cup.add("random/bot.py", "guess = lambda view: 1")
    monkeypatch.chdir(cup.folder)
    assert verify(GAME, "random/").mean_right == 1.5
    assert load_strategy("random").guess_many


def test_fingerprints_of_the_first_release_stand(cup):
    for name in "a/bot.js", "b/only.mjs", "c/guess.py", "c/main.cpp", "d/strategy.json", "run":
        cup.add(name, "guess")
    (cup.folder / "run").chmod(0o755)
    entries = read_entries(["a", "b", "c", "d", "run"], cup.folder)
    assert [entry.fingerprint[:2] for entry in entries] == [
        ["", ["node", "./bot.js"]],
        ["", ["node", "./only.mjs"]],
        ["guess.py", []],
        ["strategy.json", []],
        ["", ["./run"]],
    ]


def test_commands_at_once_build_once_and_an_edit_builds_again(cup, hatgame, cache):
    log = cup.folder / "compiled"
    count = f'case "$*" in *-O2*) echo >> {shlex.quote(str(log))};; esac'
    cup.add("tools/g++", f'#!/bin/sh\n{count}\nexec {need("g++")} "$@"')
    (cup.folder / "tools" / "g++").chmod(0o755)
    hatgame.env["PATH"] = f"{cup.folder / 'tools'}{os.pathsep}{hatgame.env['PATH']}"
    (stale := cache / "stale").mkdir(parents=True)
    os.utime(stale, (0, 0))

    cup.add("mine/bot.cpp", ANSWERS_IN_C + "int colour() { return 0; }")
    words = ("verify", "ebert", "--strategy", "mine/bot.cpp", "--json")
    for process in [hatgame.start(*words) for _ in range(3)]:
        assert '"win": "1/8"' in process.communicate()[0]
    assert (log.read_text(), stale.exists()) == ("\n", False)

    cup.add("mine/bot.cpp", ANSWERS_IN_C + "int colour() { return 1; }")
    (played,) = hatgame.play("ebert", "--strategy", "mine/bot.cpp", "--rounds", 1)
    assert [call["call"] for call in played["calls"]] == [1, 1, 1]
    assert log.read_text() == "\n\n"
    assert hatgame.json("tables")["tables"][0]["names"] == ["bot.cpp"] * 3


@pytest.mark.parametrize("command", [("verify", "ebert", "-s"), ("serve", "--port", 0, "--offer")])
def test_a_compile_error_is_shown_as_the_compiler_wrote_it(cup, hatgame, command):
    need("g++")
    cup.add("bot.cpp", "int main() {\n  oops; // \x1b[2J\n}")
    message = hatgame.refusal(*command, "mine=bot.cpp" if "serve" in command else "bot.cpp")
    first, *rest = message.splitlines()
    assert "it does not compile: bot.cpp:2:3: error:" in first
    assert "  |       |   ^~~~" in rest
    assert "\x1b" not in message


def test_a_failure_in_guess_is_reported_in_its_own_words(write):
    path = write("bot.js", starter("bot.js").replace("view.huddle.order", "view.typo.order"))
    with pytest.raises(StrategyError, match="guess failed: TypeError: Cannot read properties"):
        verify(GAME, path)


def test_a_source_can_be_offered_and_plays_at_a_server_under_its_name(hatgame, write):
    write("mine.js", starter("mine.js"))
    _, url = hatgame.serve("--offer", "house=mine.js")
    opened = hatgame.json("open", "ebert", "--rounds", 5, "--url", url, "--key", KEY)
    hatgame("bot", opened["code"], "--seats", "all", "--strategy", "mine.js", "--url", url)
    (table,) = hatgame.json("tables")["tables"]
    assert (table["names"], table["rounds"], table["faults"]) == (["mine.js"] * 3, 5, 0)
