"""Formulas mean what Python means, in one deal or in many, and no text can do harm."""

import random
from contextlib import suppress
from itertools import product

import numpy as np
import pytest

from hatgame import GameError, load_game
from hatgame.compiled import compiled
from hatgame.errors import FormulaError
from hatgame.formulas.arrays import Evaluator
from hatgame.formulas.columns import values_at
from hatgame.layout import layout_of
from hatgame.referees import names_in
from tests.support.formula_games import FUNCTIONS

GAME = load_game(
    {
        "players": 3,
        "numbers": [0, 2, 100],
        "unknowns": {"x": "-2..1", "d": [["May", 15], ["June", 0]], "v": [[], [1], [3, 1, 2]]},
    }
)
LAYOUT = layout_of(GAME)
DEALS = random.Random(0).sample(list(product(*map(range, LAYOUT.sizes))), 40)
COLUMNS = names_in(GAME, np.array(DEALS, np.int16).T)
NAMES = [{"hats": LAYOUT.hats_in(deal), **LAYOUT.unknowns_in(deal)} for deal in DEALS]

# N is a number or a truth, L a list of those, and A anything. Lists are tuples, as in formulas.
SIGNS = "+ - * // % == != < <= > >= and or"
OF_A_LIST = "sum product min max len all any distinct gcd"
GRAMMAR = {
    "N": [
        *(f"(N {sign} N)" for sign in SIGNS.split()),
        *(f"{name}(L)" for name in OF_A_LIST.split()),
        *("(-N)", "(not A)", "abs(N)", "prime(N)", "(N ** (N % 4 - N % 2))", "(N < N <= N)"),
        *("L[N]", "(N in L)", "(N not in L)", "count(L, N)", "(N if A else N)", "max(N, N)"),
        *("(L == L)", "(L < L)", "(d[0] == 'May')", "(A is None)", "((N if N else None) or N)"),
        *("((None if N else N) + N)", "count((L, L), L)", "(d in (('May', N), ('June', N)))"),
    ],
    "L": [
        *("(N, N)", "(N,)", "(L + L)", "L[N:]", "L[:N]", "L[N:N:N]", "L[::-1]", "sorted(L)"),
        *("digits(N)", "range(N % 4)", "range(N % 5, N % 3, N % 3 - 1)", "(L if N else L)"),
        *("[N for i in L]", "[N for i in L if N]", "[N for i in L for j in L if N]"),
        *("[N for i, j in ((N, N), (N, N))]", "(L or L)"),
    ],
    "A": ["N", "L", "d", "(N if N else None)", "(A, A)", "(A if N else A)"],
}
LEAVES = {
    "N": ["0", "1", "-1", "2", "127", "True", "x", "x", "hats[0]", "hats[2]", "d[1]", "10**30"],
    "L": ["hats", "hats", "seats", "v", "(1, 200)"],
    "A": ["x", "d"],
}


def grow(rng, sort, depth, bound=""):
    if not depth or rng.random() < 0.1:
        return rng.choice(LEAVES[sort] + [*bound] * 6 * (sort == "N"))
    shape, text = rng.choice(GRAMMAR[sort]), ""
    shape = shape.replace("None", "none")
    inner = bound + "ij"[: (" i" in shape and " for " in shape) + (" j" in shape)]
    for place, char in enumerate(shape):
        outside = shape[:place].endswith(" in ") or "((N, N)" in shape[: place + 7]
        text += grow(rng, char, depth - 1, bound if outside else inner) if char in GRAMMAR else char
    return text.replace("none", "None")


def by_python(text, names):
    """Lists and ranges are made tuples, and a negative power fails."""
    text = text.replace("[", "\0").replace("]", "\1")
    while "\0" in text:
        stop = text.index("\1")
        start = text.rindex("\0", 0, stop)
        body = text[start + 1 : stop]
        is_list = start == 0 or text[start - 1] in " (\0:-"
        text = text[:start] + (f"tuple([{body}])" if is_list else f"[{body}]") + text[stop + 1 :]
    scope = {**FUNCTIONS, "range": lambda *ends: tuple(range(*ends)), "seats": (0, 1, 2), **names}
    return eval(text.replace(" is None", " == None"), scope)


def within(value, kind):
    if isinstance(value, tuple):
        fits = kind.lengths[0] <= len(value) <= kind.lengths[1]
        return fits and all(within(item, kind.at(n)) for n, item in enumerate(value))
    if isinstance(value, int):
        return kind.span[0] <= value <= kind.span[1]
    return kind.none if value is None else kind.text


@pytest.mark.parametrize("seed", range(4))
def test_one_deal_many_deals_and_python_agree(seed):
    rng, read = random.Random(seed), 0
    for _ in range(600):
        text = grow(rng, rng.choice("NNLA"), rng.randint(1, 4))
        try:
            formula = compiled(GAME).ask("answer", text)
        except GameError:
            continue
        read += 1
        evaluator, kind = Evaluator(COLUMNS, len(DEALS)), formula.root.kind
        many = values_at(evaluator.value(formula), np.arange(len(DEALS)))
        failed = [False] * len(DEALS) if evaluator.failed is None else evaluator.failed.tolist()
        for names, value, has_failed in zip(NAMES, many, failed, strict=True):
            if has_failed:
                assert formula.root.may_fail, text
                with pytest.raises(FormulaError):
                    formula.value(names)
            else:
                one = formula.value(names)
                assert repr(one) == repr(kind.plain(value)), (text, names)
                assert one == by_python(text, names), (text, names)
                assert within(one, kind), (text, names)
    assert read > 400


def test_any_text_is_read_or_refused_in_words():
    rng, read = random.Random(0), 0
    pieces = [*"()[]{},:.+-*/%<>=!&|^~@#$\\'\"; \n\t\0é9", "**", "lambda", "for", "in", "if", "e5"]
    pieces += ["f'{x}'", "b'1'", "...", ":=", "await", "yield", "__class__", "9" * 200, "knows(0)"]
    for _ in range(2500):
        text = grow(rng, "A", rng.randint(0, 2))
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(text) + 1)
            text = text[:start] + rng.choice(pieces) + text[start + rng.randint(0, 2) :]
        with suppress(GameError):
            load_game({"players": 3, "unknowns": {"x": "0..1"}, "colours": 2, "answer": text})
            read += 1
    assert 0 < read < 500


@pytest.mark.parametrize(
    ("text", "place", "advice"),
    [
        ("hat[0] == 1", 1, "did you mean 'hats'"),
        ("hats[0] = 1", 9, "write =="),
        ("hats[0] ^ 2 == 1", 9, "write ** for a power"),
        ("hats[0] && hats[1]", 9, "write and"),
        ("!hats[0]", 1, "write not"),
        ("sum(hats) / 2 > 1", 11, "write //"),
        ("2hats[0]", 1, "2 * x"),
        ("hats[0] == 0.5", 12, "whole"),
        ("hats(0)", 1, "write hats[...]"),
        ("hats[3] == 0", 1, "from 0 to 2"),
        ("'é' == 'e' or hats[0] == 'red'", 15, "needs no quotes"),
        ("hats + 1 > 0", 1, "use sum("),
        ("len(set(hats)) == 3", 5, "distinct("),
        ("hats.count(0) == 1", 1, "count(hats, red)"),
        ("summ(hats)", 1, "did you mean 'sum'"),
        ("any(hats[i] for i in players)", 22, "range("),
        ("hats[me] == 0", 6, "for i in seats"),
        ("calls[0] == 0", 1, "only right_when and win_when"),
        ("knows(0)", 1, "only dialogue and answer"),
        ("(hats[0] == 1", 1, "never closed"),
        ("hats[0] ==", 11, "ends too soon"),
        ("hats[0] # the first", 9, "comments"),
        ("9**9**9", 1, "100 digits"),
        ("sum(range(10**9))", 5, "200,000 steps"),
        ("sum(i for i in range(999) for j in range(999))", 4, "200,000 steps"),
        ("prime(10**30 + hats[0])", 1, "200,000 steps"),
        ("(0,) * 10**9", 1, "needs a number"),
        ("'%9999999999d' % 1", 1, "needs a number"),
        ("().__class__.__bases__", 1, "no attributes"),
        ("__import__('os')", 1, "no function"),
        ("(lambda: 1)()", 1, "not part of a formula"),
        ("-" * 1999 + "1", 61, "nested"),
        ("(" * 900 + "1" + ")" * 900, 201, "nested"),
        ("[[[[[1]]]]] == 1", 1, "nested only 4"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_gets_its_key_its_place_and_advice(text, place, advice):
    with pytest.raises(GameError) as refusal:
        load_game({"players": 3, "where": text})
    assert f"where: at character {place} of `" in str(refusal.value)
    assert advice in str(refusal.value)


def test_signs_from_a_word_processor_read_as_plain_ones():
    keys = {"players": 2, "numbers": "1 \u2013 4"}
    typed = load_game(keys, where="hats[0] \u2264 2\u00a0\u00d7 hats[1]\n \u2212 1")
    assert typed.fingerprint == load_game(keys, where="hats[0]<=2*hats[1]-1").fingerprint


def test_a_fingerprint_follows_what_a_colours_name_means():
    def fingerprint(colours, name):
        return load_game({"players": 2, "colours": colours, "where": f"{name} in hats"}).fingerprint

    assert fingerprint(["red", "blue"], "red") == fingerprint(["Light grey", "b"], "light_grey")
    assert fingerprint(["red", "blue"], "red") != fingerprint(["blue", "red"], "red")


def test_equal_values_are_spelled_alike_so_that_their_spelling_tells_nothing():
    formula = compiled(GAME).ask("told", "(True if x else 1, x == 0)")
    assert {repr(formula.value(names)) for names in NAMES} == {"(1, True)", "(1, False)"}
