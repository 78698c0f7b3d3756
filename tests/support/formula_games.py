"""Random small games that use the newer keys, and their rules worked out by Python's own `eval`."""

import math
from fractions import Fraction
from itertools import product

from hypothesis import reject
from hypothesis import strategies as st

from hatgame import GameError, load_game
from hatgame.layout import layout_of
from tests.support.games import game_keys

FUNCTIONS = {
    "product": math.prod,
    "count": lambda values, value: list(values).count(value),
    "distinct": lambda values: len(set(values)) == len(values),
    "prime": lambda n: n > 1 and all(n % each for each in range(2, n)),
    "digits": lambda n: tuple(map(int, str(abs(n)))),
    "gcd": lambda *values: math.gcd(*(values if values[1:] else values[0])),
    "sorted": lambda values: tuple(sorted(values)),
}
_UNKNOWNS = [
    {"x": "0..1"},
    {"x": "-1..1"},
    {"x": [7, 2], "day": [["May", 15], ["June", 15]]},
    {"x": [1, 4], "pet": ["cat", "dog"]},
]
_HAT_KEYS = ("colours", "sight", "weights", "supply", "seat_colours", "at_least", "total")


@st.composite
def formula_keys(draw, most_players=3):
    """Draw a game with at least one newer key. It may have no legal deal."""
    keys = draw(game_keys().filter(lambda keys: keys["players"] <= most_players))
    n, k = keys["players"], keys["colours"]

    def sometimes(one_in=3):
        return draw(st.integers(1, one_in)) == one_in

    def pick(*options):
        return draw(st.sampled_from(options))

    for key in ("deals", "at_least", "total"):  # they would need other numbers, or leave no deal
        if key in keys and not sometimes():
            del keys[key]
    if not keys.keys() & {"deals", "at_least", "total"} and sometimes():
        del keys["colours"]
        keys["numbers"] = pick([1, 2, 3], [5, 0, 2], [-1, 1, 40000])[:k]
    if "supply" not in keys and sometimes(4):
        keys["weights"] = [[draw(st.integers(1, 3)) for _ in range(k)] for _ in range(n)]
    numbers, values = ["hats[0]", "sum(hats)", "max(hats)"], ["hats[1:]", "hats[0] == hats[1]"]
    if sometimes():
        keys["unknowns"] = pick(*_UNKNOWNS)
        if sometimes():
            for key in (*_HAT_KEYS, "numbers", "neighbours_differ", "deals"):
                keys.pop(key, None)
            numbers, values, keys["question"] = [], [], "x"
        numbers += ["x", "x * x"]
        values += [*keys["unknowns"]]
    if sometimes(4):
        keys["where"] = f"{pick(*numbers)} {pick('!=', '<', '>')} {pick(*numbers, 1, 2)}"
    own = [f"({number} + me) % 2" for number in numbers]
    if sometimes(2):
        each = st.sampled_from([*numbers, *values, *own, "0"])
        keys["told"] = draw(each | st.lists(each, min_size=n, max_size=n))
    if sometimes(4):
        keys["question"] = pick(*own, *values[1:], [pick(*own) for _ in range(n)])
    elif sometimes(4):
        keys["choices"], keys["right_when"] = pick(
            ([[0, 1], [1, 2]], f"{numbers[0]} in calls[me]"),
            ("1..2", f"({pick(*numbers)} + calls[me]) % 2 == me % 2"),
            (["up", "down"], f"(calls[me] == calls[me - 1]) == ({pick(*numbers)} > 1)"),
        )
    if sometimes():
        for key in ("min_right", "right_counts", "max_wrong"):
            keys.pop(key, None)
        keys["win_when"] = pick(
            "right[0] or all(right[1:])",
            "calls[0] != calls[1] and any(right)",
            f"sum(right) == ({pick(*numbers)}) % 2",
            "all(right[i] or calls[i] is None for i in seats) and any(right)",
        )
    if sometimes(4):
        keys |= {"order": "in-turn", "hearing": "all", "repeats": False}
    elif sometimes(4):
        keys |= {"order": "in-turn", "noise": pick("1/4", "1/2", 1)}
    if sometimes():
        keys["score"] = "right"
    return keys


@st.composite
def playable_formula_keys(draw, most_players=3):
    keys = draw(formula_keys(most_players))
    try:
        game = load_game(keys)
    except GameError:
        reject()
    if not game.features:
        reject()
    return keys


def python_value(text, game, deal, **names):
    layout = layout_of(game)
    table = {"players": game.players, "seats": tuple(range(game.players))}
    dealt = {"hats": layout.hats_in(deal), **layout.unknowns_in(deal)}
    return eval(text, {**FUNCTIONS, **game.colour_numbers, **table, **dealt, **names})


def of_seat(texts, seat):
    return texts[seat % len(texts)]


def told_by_python(game, deal, seat):
    return python_value(of_seat(game.told, seat), game, deal, me=seat) if game.told else None


def asked_by_python(game, deal, seat):
    return python_value(of_seat(game.question or ["hats[me]"], seat), game, deal, me=seat)


def deal_odds(game):
    """Map each legal deal, with its unknowns and noise, to its probability."""
    layout, weights = layout_of(game), {}
    for deal in product(*map(range, layout.sizes)):
        places, hats, weight = deal[: layout.hats], layout.hats_in(deal), Fraction(1)
        for seat, place in enumerate(places):
            if game.supply:
                weight *= max(0, game.supply[place] - places[:seat].count(place))
            else:
                weight *= (game.seat_weights[seat] if game.seat_weights else game.weights)[place]
        for seat in layout.noise:
            others = len(game.calls.guesses(seat)) - 1
            weight *= game.noise / others if layout.shift(deal, seat) else 1 - game.noise
        clash = any(hats[a] == hats[b] for a in range(len(hats)) for b in game.sees(a))
        if (
            weight
            and all(places.count(place) >= least for place, least in enumerate(game.at_least))
            and (not game.total or sum(hats) in game.total)
            and (not game.deals or hats in game.deals)
            and not (game.neighbours_differ and clash)
            and python_value(game.where or "True", game, deal)
        ):
            weights[deal] = weight
    total = sum(weights.values())
    return {deal: weight / total for deal, weight in weights.items()}
