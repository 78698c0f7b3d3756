"""The keys of a game file: their spellings, defaults and limits, and the `Game` that they make."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from fractions import Fraction
from typing import Any, TypeVar

from hatgame.errors import GameError, did_you_mean
from hatgame.gamefile import values
from hatgame.palette import colour_names
from hatgame.rules import Game
from hatgame.schedule import HEARING, ORDER, SIGHT, Pattern, Seats, others
from hatgame.text import brief

T = TypeVar("T")
Colour = Callable[[object], int]

MAX_PLAYERS = MAX_COLOURS = MAX_ASKINGS = 1000
MAX_SUPPLY = 10**9
MAX_ODDS = 10**100

KEYS = (
    *("name", "description", "players", "colours", "seat_colours"),
    *("sight", "order", "hearing", "may_pass", "askings"),
    *("weights", "supply", "at_least", "total", "neighbours_differ", "deals"),
    *("min_right", "right_counts", "max_wrong", "score"),
)
RIVALS = (("weights", "supply"), ("min_right", "right_counts"))


def standard_key(spelling: str) -> str | None:
    """Return the key that this spells, if any."""
    key = values.word(spelling).replace("-", "_")
    key = key.replace("color", "colour").replace("neighbor", "neighbour")
    return key if key in KEYS else None


def standard_keys(written: Mapping[str, Any]) -> dict[str, Any]:
    """Respell each key in the standard way, and refuse those that mean nothing."""
    keys: dict[str, Any] = {}
    for spelling, value in written.items():
        if (key := standard_key(spelling)) is None:
            header = isinstance(value, Mapping) and "players" in value
            typo = values.word(spelling).replace("-", "_")
            hint = " (remove this section's header)" if header else did_you_mean(typo, KEYS)
            raise GameError(f"unknown key {brief(spelling)}{hint}; the keys are {', '.join(KEYS)}")
        if key in keys:
            raise GameError(f"{key} is given twice")
        keys[key] = value
    return keys


def read_key(keys: Mapping[str, Any], key: str, default: T, read: Callable[[Any], T]) -> T:
    if keys.get(key) is None:
        return default
    try:
        return read(keys[key])
    except GameError as error:
        raise GameError(f"{key}: {error}") from None


def read_players(keys: Mapping[str, Any]) -> int:
    if keys.get("players") is None:
        raise GameError("players is missing; add a line such as players = 3")
    return read_key(keys, "players", 0, lambda value: values.whole(value, 2, MAX_PLAYERS))


def read_colours(keys: Mapping[str, Any], players: int, first: Collection[str] = ()) -> list[str]:
    """Name the colours. If the key is a count, the names in `first` come first."""

    def read(value: object) -> tuple[str, ...]:
        if isinstance(value, list | tuple) or (isinstance(value, str) and "," in value):
            names = values.colour_list(value)
            if 2 <= len(names) <= MAX_COLOURS:
                return names
            raise GameError(f"a game needs from 2 to {MAX_COLOURS} colours, not {len(names)}")
        try:
            count = values.whole(value, 2, MAX_COLOURS, {"players": players})
        except GameError as error:
            raise GameError(f"{error}, or a list of names") from None
        return colour_names(count, list(first))

    return list(read_key(keys, "colours", colour_names(2), read))


def build_game(keys: Mapping[str, Any]) -> Game:
    """Check standard keys and put them in canonical form."""

    def get(key: str, default: T, read: Callable[[Any], T]) -> T:
        return read_key(keys, key, default, read)

    for one, other in RIVALS:
        if keys.get(one) is not None and keys.get(other) is not None:
            raise GameError(f"{one} and {other} cannot go together; keep one")
    n = read_players(keys)
    empty: tuple[Any, ...] = ()
    names = read_colours(keys, n)
    k, colour = len(names), values.colour_reader(names)
    sight, sight_lists = get("sight", ("all", empty), lambda v: _relation(v, n, SIGHT))
    hearing, hearing_lists = get("hearing", ("all", empty), lambda v: _relation(v, n, HEARING))
    order, order_lists = get("order", ("together", empty), lambda v: _order(v, n))
    right_counts = get("right_counts", empty, lambda v: _set_of_counts(v, n))
    enough = {"all": n, "all-but-one": n - 1, "majority": n // 2 + 1}
    score = get("score", "win", lambda v: values.choice(v, ("win", "right")))

    game = Game(
        name=get("name", "", lambda v: values.text(v, values.MAX_NAME)) or "custom",
        description=get("description", "", lambda v: values.text(v, 2000)),
        players=n,
        colours=k,
        colour_names=tuple(names),
        seat_colours=get("seat_colours", (k,) * n, lambda v: _counts(v, 1, k, n, "seat")),
        sight=sight,
        sight_lists=sight_lists,
        order=order,
        order_lists=order_lists,
        hearing=hearing,
        hearing_lists=hearing_lists,
        may_pass=get("may_pass", False, values.flag),
        askings=get("askings", 1, lambda v: values.whole(v, 1, MAX_ASKINGS, {"players": n})),
        weights=get("weights", (Fraction(1, k),) * k, lambda v: _weights(v, k)),
        supply=get("supply", (), lambda v: _supply(v, n, k)),
        at_least=get("at_least", (0,) * k, lambda v: _at_least(v, n, k, colour)),
        total=get("total", (), lambda v: _set_of_counts(v, n * (k - 1))),
        neighbours_differ=get("neighbours_differ", False, values.flag),
        deals=get("deals", (), lambda v: _deals(v, n, colour)),
        min_right=get("min_right", int(not right_counts), lambda v: values.whole(v, 0, n, enough)),
        right_counts=right_counts,
        max_wrong=min(n, get("max_wrong", n, lambda v: values.whole(v, 0, MAX_PLAYERS))),
        score="win" if score == "win" else "right",
    )
    if game.askings > 1 and not game.may_pass:
        raise GameError("askings: only a seat that passed is asked again; add may_pass = true")
    return game


def _counts(value: object, low: int, high: int, length: int = 0, per: str = "") -> tuple[int, ...]:
    if isinstance(value, str) and not length:  # nothing else says how many numbers are meant
        value = values.split_commas(value, largest=high)
    return tuple(values.items(value, lambda v: values.whole(v, low, high), length, per))


def _set_of_counts(value: object, high: int) -> tuple[int, ...]:
    counts = tuple(sorted(set(_counts(value, 0, high))))
    if not counts:
        raise GameError(f"the list is empty; give whole numbers from 0 to {high}")
    return counts


def _seat_lists(value: object, n: int, words: Collection[str], what: str) -> tuple[Seats, ...]:
    if not isinstance(value, list | tuple):
        raise values.invalid(value, f"{values.either(words)}, or {what}", words)
    return tuple(tuple(sorted(_counts(seats, 0, n - 1))) for seats in value)


def _relation(
    value: object, n: int, patterns: Mapping[str, Pattern]
) -> tuple[str, tuple[Seats, ...]]:
    """Read sight or hearing. However it is written, the first pattern that fits names it."""
    named = patterns.get(values.word(value))
    lists: tuple[Seats, ...] = ()
    if named is None:
        written = _seat_lists(value, n, patterns, "one list of seats per seat")
        if len(written) != n:
            raise GameError(f"it needs one list per seat, which is {n}, and has {len(written)}")
        lists = tuple(tuple(dict.fromkeys(seats)) for seats in written)
        for seat, seats in enumerate(lists):
            if seat in seats:
                raise GameError(f"seat {seat} lists itself; list other seats, counting from 0")
    for name, pattern in patterns.items():
        if pattern is named or all(
            others(pattern, seat, n) == (others(named, seat, n) if named else lists[seat])
            for seat in range(n)
        ):
            return name, ()
    return "listed", lists


def _order(value: object, n: int) -> tuple[str, tuple[Seats, ...]]:
    if values.word(value) in ORDER:
        return values.word(value), ()
    groups = _seat_lists(value, n, ORDER, "a list of groups of seats")
    times = Counter(seat for group in groups for seat in group)
    for seat in range(n):
        if times[seat] != 1:
            raise GameError(f"seat {seat} is named {times[seat]} times; name each seat once")
    if not all(groups):
        raise GameError("a group is empty; give each group at least one seat")
    name = next((name for name, order in ORDER.items() if order(n) == groups), None)
    return (name, ()) if name else ("listed", groups)


def _weights(value: object, k: int) -> tuple[Fraction, ...]:
    weights = values.items(value, values.weight, k, "colour")
    if math.lcm(*(weight.denominator for weight in weights)) * max(weights) > MAX_ODDS:
        raise GameError("in whole numbers these odds need over 100 digits; round them")
    total = sum(weights)
    return tuple(weight / total for weight in weights)


def _supply(value: object, n: int, k: int) -> tuple[int, ...]:
    supply = _counts(value, 0, MAX_SUPPLY, k, "colour")
    if sum(supply) < n:
        raise GameError(
            f"there is no legal deal, since {sum(supply)} hats cannot dress {n} players"
        )
    return supply


def _at_least(value: object, n: int, k: int, colour: Colour) -> tuple[int, ...]:
    if not isinstance(value, Mapping):
        raise values.invalid(value, "colours with counts, such as { red = 1 }")
    counts = {colour(name): values.whole(count, 0, n) for name, count in value.items()}
    if len(counts) < len(value):
        raise GameError("a colour is given twice")
    if (hats := sum(counts.values())) > n:
        raise GameError(f"there is no legal deal, since {n} players cannot wear {hats} hats")
    return tuple(counts.get(number, 0) for number in range(k))


def _deals(value: object, n: int, colour: Colour) -> tuple[tuple[int, ...], ...]:
    if not isinstance(value, list | tuple) or not value:
        raise values.invalid(value, "a list of deals, each a list with one hat per seat")
    return tuple(sorted({tuple(values.items(deal, colour, n, "seat")) for deal in value}))
