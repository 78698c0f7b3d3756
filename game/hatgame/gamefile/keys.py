"""The keys of a game file: their spellings, defaults and limits, and the `Game` that they make."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeVar

from hatgame.compiled import NAMES
from hatgame.errors import GameError, did_you_mean
from hatgame.gamefile import domains, formulas, values
from hatgame.palette import colour_names
from hatgame.rules import Game
from hatgame.schedule import HEARING, ORDER, SIGHT, Pattern, Seats, others
from hatgame.text import brief, fold, identifier

T = TypeVar("T")
Colour = Callable[[object], int]

MAX_PLAYERS = MAX_COLOURS = MAX_ASKINGS = 1000
MAX_SUPPLY = 10**9
MAX_ODDS = 10**100
MAX_WEIGHTS = 10_000

KEYS = (
    *("name", "description", "players", "colours", "numbers", "seat_colours", "unknowns"),
    *("sight", "told", "order", "hearing", "noise", "may_pass", "askings"),
    *("weights", "supply", "at_least", "total", "neighbours_differ", "deals", "where"),
    *("question", "choices", "repeats", "right_when"),
    *("min_right", "right_counts", "max_wrong", "win_when", "score"),
    *("open_ended", "dialogue", "answer", "title", "story", "source", "level"),
)
RIVALS = (
    *(("weights", "supply"), ("colours", "numbers"), ("min_right", "right_counts")),
    *(("win_when", key) for key in ("min_right", "right_counts", "max_wrong")),
)
_NEED_HATS = (
    *("seat_colours", "weights", "supply", "at_least", "total", "neighbours_differ", "deals"),
)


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
    open_ended = get("open_ended", False, values.flag)
    numbers: Sequence[int] = get("numbers", (), lambda v: domains.read_numbers(v, MAX_COLOURS))
    hatless = keys.get("unknowns") is not None and keys.get("colours") is None and not numbers
    names = [] if hatless else [*map(str, numbers)] or read_colours(keys, n)
    k, colour = len(names), values.hat_reader(names, numbers)
    sight, sight_lists = get("sight", ("all", empty), lambda v: _relation(v, n, SIGHT))
    if hatless:
        _refuse_keys_about_hats(keys, sight)
        sight = "none"
    taken = {*NAMES, *names, *map(identifier, names)}
    unknowns = get(
        "unknowns", empty, lambda v: domains.read_unknowns(v, taken, open_ended=open_ended)
    )
    # Among choices a colour's name stands for its number, unless an unknown could be that text.
    wordy = numbers or any("'" in repr(listed) for _, listed in unknowns if type(listed) is tuple)
    words = {} if wordy else {fold(name): hat for hat, name in enumerate(names)}
    weights = get("weights", empty, lambda v: _weights_by_seat(v, n, k))
    question = get("question", empty, lambda v: formulas.by_seat(v, n))
    win_when = get("win_when", "", formulas.formula)
    where = get("where", "", formulas.formula)
    if numbers and keys.get("total") is not None:  # `total` itself adds up colours' numbers
        totals = get("total", empty, lambda v: _counts(v, n * min(numbers), n * max(numbers)))
        where = f"sum(hats) in {sorted(set(totals))}" + f" and ({where})" * bool(where)
    hearing, hearing_lists = get("hearing", ("all", empty), lambda v: _relation(v, n, HEARING))
    order, order_lists = get("order", ("together", empty), lambda v: _order(v, n))
    right_counts = get("right_counts", empty, lambda v: _set_of_counts(v, n))
    enough = {"all": n, "all-but-one": n - 1, "majority": n // 2 + 1}
    usual_least = int(not (right_counts or win_when))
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
        weights=weights[0] if len(weights) == 1 else tuple(Fraction(1, k) for _ in names),
        supply=get("supply", (), lambda v: _supply(v, n, k)),
        at_least=get("at_least", (0,) * k, lambda v: _at_least(v, n, k, colour)),
        total=() if numbers else get("total", (), lambda v: _set_of_counts(v, n * (k - 1))),
        neighbours_differ=get("neighbours_differ", False, values.flag),
        deals=get("deals", (), lambda v: _deals(v, n, colour, numbers or range(k))),
        min_right=get("min_right", usual_least, lambda v: values.whole(v, 0, n, enough)),
        right_counts=right_counts,
        max_wrong=min(n, get("max_wrong", n, lambda v: values.whole(v, 0, MAX_PLAYERS))),
        score="win" if score == "win" else "right",
        numbers=tuple(numbers),
        unknowns=unknowns,
        where=where,
        open_ended=open_ended,
        seat_weights=weights if weights[1:] else (),
        told=get("told", (), lambda v: formulas.by_seat(v, n)),
        question=() if k and [q.replace(" ", "") for q in question] == ["hats[me]"] else question,
        choices=get(
            "choices", (), lambda v: (*domains.read_values(v, domains.MAX_CHOICES, words),)
        ),
        right_when=get("right_when", "", formulas.formula),
        win_when=win_when,
        repeats=get("repeats", True, values.flag),
        noise=get("noise", Fraction(0), values.odds),
        dialogue=get("dialogue", (), formulas.dialogue),
        answer=get("answer", "", formulas.formula),
        title=get("title", "", lambda v: values.text(v, 200)),
        story=get("story", "", lambda v: values.paragraphs(v, 5000)),
        source=get("source", "", lambda v: values.text(v, 500)),
        level=get("level", "", lambda v: values.text(v, values.MAX_NAME)),
    )
    formulas.require_short(game)
    if open_ended and numbers and not isinstance(numbers, range):
        raise GameError('open_ended: only a range can have no top; write numbers as in "1..9"')
    return game


def require_consistent(game: Game) -> None:
    """Refuse keys that make no sense together."""
    if game.askings > 1 and not game.may_pass:
        raise GameError("askings: only a seat that passed is asked again; add may_pass = true")
    if game.open_ended:
        if not (game.numbers or any(isinstance(each, str) for _, each in game.unknowns)):
            raise GameError('open_ended: give numbers or an unknown as a range, such as "1..9"')
        if game.numbers and (game.supply or game.deals or min(game.seat_colours) < game.colours):
            raise GameError("open_ended: supply, deals and seat_colours put a top on the numbers")
    if game.noise and not any(map(game.hears, reversed(range(game.players)))):
        raise GameError('noise: nobody hears a guess in this game; try order = "in-turn"')
    if game.repeats:
        return
    if game.hearing != "all" or len(game.schedule.groups) < game.players or game.noise:
        raise GameError(
            "repeats: to avoid repeats, everyone must hear everyone, one at a time and with no "
            'noise; use order = "in-turn" and hearing = "all"'
        )
    for earlier, (seat,) in enumerate(() if game.may_pass else game.schedule.groups):
        if 0 < game.calls.counts[seat] <= earlier:
            problem = f"seat {seat} may have no guess left to make"
            raise GameError(f"repeats: {problem}; give more choices, or add may_pass = true")


def _refuse_keys_about_hats(keys: Mapping[str, Any], sight: str) -> None:
    given = [key for key in _NEED_HATS if keys.get(key) is not None]
    if given := given + ["sight"] * (keys.get("sight") is not None and sight != "none"):
        raise GameError(
            f"{given[0]}: this game has no hats, since it has unknowns and no colours or numbers"
        )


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


def _deals(
    value: object, n: int, colour: Colour, hats: Sequence[int]
) -> tuple[tuple[int, ...], ...]:
    if not isinstance(value, list | tuple) or not value:
        raise values.invalid(value, "a list of deals, each a list with one hat per seat")
    deals = (values.items(deal, lambda hat: hats[colour(hat)], n, "seat") for deal in value)
    return tuple(sorted(set(map(tuple, deals))))
