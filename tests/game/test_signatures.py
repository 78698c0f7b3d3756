"""Whatever is named as a strategy either plays, or is refused before it is asked anything."""

import pytest

from hatgame import StrategyError, load_game, load_strategy, verify

GAME = load_game("rainbow", players=3)
SUM = "(view.seat - sum(view.seen)) % 3"


@pytest.mark.parametrize(
    "source",
    [
        f"class Bot:\n def guess(self, view): return {SUM}",
        f"class Bot:\n def __call__(self, view): return {SUM}",
        f"class Bot:\n def setup(self, game, seat): return lambda view: {SUM}",
        f"class Base:\n def guess(me, view): return {SUM}\nclass Bot(Base): ...",
        f"class Bot:\n def guess(self, view=None): return {SUM}",
        f"class Bot:\n def __init__(self): self.guess = lambda view: {SUM}",
        f"class Bot:\n def __init__(self, unused): ...\n def guess(view): return {SUM}",
        f"class Bot:\n @staticmethod\n def guess(view): return {SUM}",
        f"class Bot:\n @classmethod\n def guess(cls, view): return {SUM}",
        f"def Bot(view, memory=None, *more, **named): return {SUM}",
        f"from functools import wraps\ndef f(k, view): return {SUM}\n"
        "Bot = wraps(f)(lambda view: f(3, view))",
    ],
)
def test_it_plays(write, source):
    assert verify(GAME, f"{write('bot.py', source)}:Bot").win == 1


def test_each_seat_makes_its_own_object_of_a_live_class():
    class Bot:
        def setup(self, game, seat):
            self.seat = seat
            return lambda view: (self.seat - sum(view.seen)) % 3

    assert verify(GAME, Bot).win == 1


def test_a_class_can_say_what_it_suits(write):
    source = "class Bot:\n def guess(self, view): ...\n def suits(self, game): return 'too few'"
    assert load_strategy(f"{write('bot.py', source)}:Bot").objection(GAME) == "too few"


@pytest.mark.parametrize(
    ("member", "source", "reason"),
    [
        (":Bot", "class Bot: ...", "neither guess"),
        (":Bot", "class Bot:\n def __init__(self, game, seat): ...", r"needs Bot\(game, seat\)"),
        (":Bot", "class Bot:\n def guess(self): ...", r"defined as guess\(self\)"),
        (":Bot", "class Bot:\n def __init__(self): 1 / 0", "ZeroDivisionError.*line 2"),
        (":Bot", "class Bot:\n async def __call__(self, view): ...", "not async def"),
        (":setup", "def setup(game, seat): ...", r"called as guess\(view\).*setup\(game, seat\)"),
        ("", "def guess(): ...", r"called as guess\(view\), but is defined as guess\(\)"),
        ("", "def guess(self, view): ...", r"defined as guess\(self, view\)"),
        ("", "def guess(view, *, seat): ...", r"defined as guess\(view, \*, seat\)"),
        ("", "def guess(view): yield 0", "return, not yield"),
        ("", "class guess:\n def __init__(self, view): ...", "not the class guess"),
        ("", "def setup(game): ...", r"called as setup\(game, seat\)"),
        ("", "setup = lambda game, seat: lambda: 0", r"what setup\(\) returns.*guess\(view\)"),
        ("", "async def f(view): ...\nsetup = lambda game, seat: f", "not async def"),
    ],
)
def test_it_is_refused_with_a_reason(write, member, source, reason):
    with pytest.raises(StrategyError, match=reason):
        load_strategy(f"{write('bot.py', source)}{member}").seat(GAME, 0)
