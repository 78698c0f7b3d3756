"""The keys that say what is dealt, and at what odds."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from hatgame.compiled import NAMES
from hatgame.errors import GameError
from hatgame.gamefile import domains, formulas, values
from hatgame.gamefile.keys import Keys, read_key
from hatgame.palette import colour_names
from hatgame.text import identifier

Colour = Callable[[object], int]

MAX_COLOURS = 1000
MAX_SUPPLY = 10**9
MAX_ODDS = 10**100
MAX_WEIGHTS = 10_000

_NEED_HATS = (
    "seat_colours",
    "weights",
    "supply",
    "at_least",
    "total",
    "neighbours_differ",
    "deals",
)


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


def what_is_dealt(keys: Keys, n: int) -> dict[str, Any]:
    get: Callable[..., Any] = partial(read_key, keys)
    open_ended = get("open_ended", False, values.flag)
    numbers = get("numbers", (), lambda v: domains.read_numbers(v, MAX_COLOURS))
    if open_ended and numbers and not isinstance(numbers, range):
        raise GameError('open_ended: only a range can have no top; write numbers as in "1..9"')
    names = list(map(str, numbers))
    if not numbers and (keys.get("unknowns") is None or keys.get("colours") is not None):
        names = read_colours(keys, n)
    for key in _NEED_HATS:
        if not names and keys.get(key) is not None:
            raise no_hats(key)
    k, colour = len(names), values.hat_reader(names, numbers)
    taken = {*NAMES, *names, *map(identifier, names)}
    weights = get("weights", (), lambda v: _weights_by_seat(v, n, k))
    where = get("where", "", formulas.formula)
    if numbers and keys.get("total") is not None:  # the field adds up only colours' numbers
        totals = get("total", (), lambda v: values.counts(v, n * min(numbers), n * max(numbers)))
        where = f"sum(hats) in {sorted(set(totals))}" + f" and ({where})" * bool(where)
    return {
        "colours": k,
        "colour_names": tuple(names),
        "numbers": tuple(numbers),
        "seat_colours": get("seat_colours", (k,) * n, lambda v: values.counts(v, 1, k, n, "seat")),
        "unknowns": get("unknowns", (), lambda v: domains.read_unknowns(v, taken, open_ended)),
        "open_ended": open_ended,
        "weights": weights[0] if len(weights) == 1 else tuple(Fraction(1, k) for _ in names),
        "seat_weights": weights if weights[1:] else (),
        "supply": get("supply", (), lambda v: _supply(v, n, k)),
        "at_least": get("at_least", (0,) * k, lambda v: _at_least(v, n, k, colour)),
        "total": ()
        if numbers
        else get("total", (), lambda v: values.set_of_counts(v, n * (k - 1))),
        "neighbours_differ": get("neighbours_differ", False, values.flag),
        "deals": get("deals", (), lambda v: _deals(v, n, colour, numbers or range(k))),
        "where": where,
    }


def no_hats(key: str) -> GameError:
    return GameError(
        f"{key}: this game has no hats, since it has unknowns and no colours or numbers"
    )


def _weights_by_seat(value: object, n: int, k: int) -> tuple[tuple[Fraction, ...], ...]:
    """Give one list of weights for each seat or, if they are all alike, just the one."""
    if not (isinstance(value, list | tuple) and value and isinstance(value[0], list | tuple)):
        return (_weights(value, k),)
    if n * k > MAX_WEIGHTS:
        raise GameError(f"with a list for each seat, there may be {MAX_WEIGHTS:,} weights in all")
    lists = values.items(value, lambda own: _weights(own, k), n, "seat")
    return tuple(lists if len(set(lists)) > 1 else lists[:1])


def _weights(value: object, k: int) -> tuple[Fraction, ...]:
    weights = values.items(value, values.weight, k, "colour")
    if math.lcm(*(weight.denominator for weight in weights)) * max(weights) > MAX_ODDS:
        raise GameError("in whole numbers these odds need over 100 digits; round them")
    total = sum(weights)
    return tuple(weight / total for weight in weights)


def _supply(value: object, n: int, k: int) -> tuple[int, ...]:
    supply = values.counts(value, 0, MAX_SUPPLY, k, "colour")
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


def _deals(
    value: object, n: int, colour: Colour, hats: Sequence[int]
) -> tuple[tuple[int, ...], ...]:
    if not isinstance(value, list | tuple) or not value:
        raise values.invalid(value, "a list of deals, each a list with one hat per seat")
    deals = (values.items(deal, lambda hat: hats[colour(hat)], n, "seat") for deal in value)
    return tuple(sorted(set(map(tuple, deals))))
