"""Games whose best score is known, in families. The solver's tests and benchmark share them.

The values come from the literature, or from model-written programs that share no code with hatgame.
"""

from fractions import Fraction
from typing import NamedTuple


class Case(NamedTuple):
    name: str
    keys: dict
    objective: str
    value: Fraction
    slow: bool


def graph(edges):
    """Make the keys for seats that see each other in pairs, written as "01 12"."""
    pairs = [set(map(int, edge)) for edge in edges.split()]
    seats = range(max(map(max, pairs)) + 1)
    return {"players": len(seats), "sight": [[b for b in seats if {a, b} in pairs] for a in seats]}


def rows(left, right):
    return graph(" ".join(f"{a}{left + b}" for a in range(left) for b in range(right)))


SHAPES = {
    **{
        f"{sight} {n}": {"players": n, "sight": sight}
        for sight in ("all", "ring", "path", "ahead")
        for n in range(2, 17)
    },
    **{f"rows {a}+{b}": rows(a, b) for a, b in ((1, 3), (2, 3), (3, 3))},
    "one-way ring 4": {"players": 4, "sight": [[(seat + 1) % 4] for seat in range(4)]},
    "paw": graph("01 02 12 23"),
    "diamond": graph("01 02 03 12 13"),
    "bow tie": graph("01 02 12 03 04 34"),
    "wheel": graph("01 12 23 30 04 14 24 34"),
}
PASSING = {"may_pass": True, "max_wrong": 0}
IN_TURN = {"order": "in-turn"}
CASES = []


def family(title, objective, keys, values):
    """Add cases, given as {shape: {colours: value}}. A value that ends in ! takes a while."""
    for shape, by_colours in values.items():
        for colours, value in by_colours.items():
            counts = (
                {"colours": max(colours), "seat_colours": colours}
                if type(colours) is tuple
                else {"colours": colours}
            )
            name, text = f"{title}, {shape}, colours {colours}", str(value)
            rules = SHAPES[shape] | counts | keys
            CASES.append(Case(name, rules, objective, Fraction(text.rstrip("!")), "!" in text))


family(
    "one right",
    "worst",
    {},
    {
        "all 2": {2: 1, 3: 0},
        "all 3": {4: 0, (2, 3, 6): 1},
        "all 4": {4: 1, 5: 0},
        "all 6": {6: 1},
        "all 7": {7: 1},
        "ring 4": {3: 1},
        "ring 5": {2: 1, 3: 0},
        "ring 6": {3: 1},
        "ring 7": {3: "0!"},
        "ring 9": {3: "1!"},
        "path 3": {(2, 4, 2): 1, (2, 5, 2): 0},
        "path 6": {3: 0},
        "path 7": {3: 0},
        "path 8": {2: 1},
        "ahead 4": {2: 0},
        "rows 1+3": {3: 0},
        "rows 2+3": {3: 1, 4: 0},
        "rows 3+3": {3: 1},
        "paw": {3: 1, 4: 0},
        "diamond": {3: 1, 4: 0},
        "bow tie": {4: "1!"},
        "wheel": {4: "1!"},
    },
)
family("one right, hats differ", "worst", {"neighbours_differ": True}, {"all 3": {5: 1, 6: 0}})
family(
    "two right",
    "worst",
    {"min_right": 2},
    {
        "all 4": {2: 1},
        "all 6": {3: 1},
        "ring 5": {2: 1},
        "rows 1+3": {2: 0},
        "one-way ring 4": {2: 0},
    },
)
family(
    "three right", "worst", {"min_right": 3}, {"all 5": {2: 0}, "all 6": {2: 1}, "path 4": {2: 0}}
)
family("four right", "worst", {"min_right": 4}, {"all 6": {2: 0}})

family(
    "odds of one right",
    "average",
    {},
    {
        "all 2": {3: "2/3"},
        "all 3": {4: "3/4"},
        "all 4": {5: "4/5"},
        "path 3": {3: "8/9"},
    },
)
family(
    "odds of a majority",
    "average",
    {"min_right": "majority"},
    {"all 5": {2: "13/16"}, "all 6": {2: "3/4"}},
)
family(
    "odds of all right",
    "average",
    {"min_right": "all"},
    {"all 3": {2: "1/2", 3: "1/3"}, "all 4": {2: "1/2"}},
)

family(
    "passing",
    "average",
    PASSING,
    {
        "all 2": {2: "1/2", 3: "4/9", 4: "3/8"},
        "all 3": {2: "3/4", 3: "5/9", 4: "15/32!"},
        "all 4": {2: "3/4"},
        "all 5": {2: "25/32"},
        "all 6": {2: "13/16!"},
        "all 7": {2: "7/8"},
        "all 8": {2: "7/8"},
        "all 15": {2: "15/16"},
        "all 16": {2: "15/16"},
        "ring 4": {2: "1/2"},
        "path 4": {2: "1/2"},
        "rows 2+3": {2: "1/2"},
    },
)
family(
    "passing at 2 to 1",
    "average",
    PASSING | {"weights": [2, 1]},
    {
        "all 3": {2: "7/9"},
        "all 4": {2: "7/9"},
        "all 5": {2: "199/243"},
    },
)
family(
    "passing at 9 to 1",
    "average",
    PASSING | {"weights": [9, 1]},
    {"all 2": {2: "9/10"}, "all 3": {2: "91/100"}},
)
family("passing, from a bag", "average", PASSING | {"supply": [3, 2]}, {"all 3": {2: "9/10"}})
family(
    "passing in turn", "average", PASSING | IN_TURN, {"ahead 2": {3: "5/9"}, "ahead 3": {2: "7/8"}}
)

LINE = IN_TURN | {"score": "right"}
family(
    "fewest right in turn", "worst", LINE, {"ahead 3": {3: 2}, "ahead 4": {2: 3}, "ahead 5": {2: 4}}
)
family("mean right in turn", "average", LINE, {"ahead 4": {2: "7/2"}})
family("fewest right, whispering", "worst", LINE | {"hearing": "previous"}, {"ahead 4": {2: 2}})
