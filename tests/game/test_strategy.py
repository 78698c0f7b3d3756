import shlex
import subprocess
import sys

import pytest

from hatgame import StrategyError, load_game, load_strategy
from hatgame.round import Round
from hatgame.strategy.loading import require_suited

GAME = load_game("rainbow", players=3)
BOT = '"""Adds à la carte."""\ndef guess(view):\n    return sum(view.seen) % 3\n'


def ask(spec, seat=0):
    return load_strategy(spec).seat(GAME, seat)(Round(GAME, [0, 1, 1], coin=0).view(seat))


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def test_every_form(write, tmp_path):
    write("bot.py", BOT + "def other(view):\n    return 1\n")
    (tmp_path / "my_package").mkdir()
    write("my_package/inner.py", BOT)
    assert ask("Sum_Mod_K") == 1
    assert ask("bot.py") == ask(tmp_path / "bot.py") == 2
    assert ask("bot.py:other") == 1
    assert ask("my_package.inner:guess") == 2
    assert ask(f"exec:{shlex.quote(sys.executable)} -m hatgame_clients.stdio bot.py") == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it(write, encoding):
    write("bot.py", BOT.replace("\n", "\r\n").encode(encoding))
    assert ask("bot.py") == 2
    assert load_strategy("bot.py").description == "Adds à la carte."


def test_setup_makes_each_seats_guess_and_a_file_can_import_its_neighbour(write):
    write("my_helper.py", "OFFSET = 1")
    write("bot.py", "from my_helper import OFFSET\nsetup = lambda g, seat: lambda v: seat + OFFSET")
    assert [ask("bot.py", 0), ask("bot.py", 1)] == [1, 2]


def test_each_load_of_a_file_has_its_own_variables(write):
    write("bot.py", "views = []\ndef guess(view):\n    views.append(view)\n    return len(views)")
    assert [ask("bot.py"), ask("bot.py")] == [1, 1]


def test_a_numpy_integer_is_a_call(write):
    write("bot.py", "import numpy\ndef guess(view):\n    return numpy.int8(2)")
    assert repr(ask("bot.py")) == "2"


@pytest.mark.parametrize("call", ["True", "1.0", "'1'", "3", "-1", "None"])
def test_an_illegal_call_is_named(write, call):
    write("bot.py", f"def guess(view):\n    return {call}")
    with pytest.raises(StrategyError, match=f"called {call}.*; .* from 0 to 2, and no pass"):
        ask("bot.py")


@pytest.mark.parametrize(
    ("spec", "source", "message"),
    [
        ("hammnig", "", "did you mean 'hamming'"),
        ("bot", "", "did you mean 'bot.py'"),
        ("bott.py", "", "No such file.*did you mean 'bot.py'"),
        ("bot.py", "x = 1", "neither guess"),
        ("bot.py:gues", BOT, "did you mean 'guess'"),
        ("bot.py", "\ndef guess(view)", r"SyntaxError.*bot.py, line 2"),
        ("bot.py", "import nowhere", r"No module named 'nowhere' \(bot.py, line 1"),
        ("bot.py", "raise SystemExit", "SystemExit"),
        ("bot.py", "async def guess(view): ...", "not async def"),
        ("bot.py", "def setup(game, seat): ...", "must return a function"),
        ("bot.py", "def guess(view):\n    1 / 0", r"ZeroDivisionError.*bot.py, line 2"),
        ("no.such:thing", "", "No module named 'no'"),
        ("bot.rb", "", 'say "exec:PROGRAM bot.rb"'),
        ("bto.js", "", "no such file or folder.*did you mean 'bot.js'"),
        ("exec:", "", "needs a command"),
        ("exec:no-such-program", "", "not an executable"),
    ],
)
def test_a_bad_strategy_is_told_why(write, spec, source, message):
    write("bot.py", source)
    write("bot.js", source)
    write("bot.rb", source)
    with pytest.raises(StrategyError, match=message):
        ask(spec)


def test_a_strategy_that_does_not_suit_says_why_and_what_would():
    with pytest.raises(StrategyError, match=r"two colours.*games: line\..*sum-mod-k"):
        require_suited(load_strategy("parity"), GAME)


def test_a_bot_needs_only_the_standard_library():
    script = """
import sys
before = set(sys.modules)
import hatgame, hatgame_clients.stdio
hatgame.load_strategy("hamming").seat(hatgame.load_game("ebert"), 0)
packages = {name.partition(".")[0] for name in set(sys.modules) - before}
print(*sorted(packages - sys.stdlib_module_names))
"""
    imported = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert imported.split() == ["hatgame", "hatgame_clients", "hatgame_protocol"]
