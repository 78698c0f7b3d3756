"""From a game file's keys, with their defaults and limits, to the `Game` that they make."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from hatgame.errors import GameError
from hatgame.gamefile import domains, formulas, values
from hatgame.gamefile.hats import no_hats, what_is_dealt
from hatgame.gamefile.keys import RIVALS, Keys, read_key
from hatgame.rules import Game
from hatgame.schedule import HEARING, ORDER, SIGHT, Pattern, Seats, others
from hatgame.text import fold

Get = Callable[..., Any]
"""Reads a key, given its default and its reader."""
Fields = dict[str, Any]

MAX_PLAYERS = MAX_ASKINGS = 1000


def read_players(keys: Mapping[str, Any]) -> int:
    if keys.get("players") is None:
        raise GameError("players is missing; add a line such as players = 3")
    return read_key(keys, "players", 0, lambda value: values.whole(value, 2, MAX_PLAYERS))


def build_game(keys: Keys) -> Game:
    """Check standard keys and put them in canonical form."""
    for one, other in RIVALS:
        if keys.get(one) is not None and keys.get(other) is not None:
            raise GameError(f"{one} and {other} cannot go together; keep one")
    get, n = partial(read_key, keys), read_players(keys)
    dealt = what_is_dealt(keys, n)
    game = Game(
        players=n,
        **_for_people(get),
        **dealt,
        **_who_learns_what(get, n, has_hats=bool(dealt["colours"])),
        **_guessing(get, n, dealt),
        **_winning(get, n),
        dialogue=read_key(keys, "dialogue", (), formulas.dialogue),
        answer=read_key(keys, "answer", "", formulas.formula),
    )
    formulas.require_short(game)
    asks_nothing = not (game.colours or game.question or game.right_when)
    if asks_nothing and game.choices and not re.search(r"\bright\b", game.win_when):
        return replace(game, right_when=game.win_when)  # the guesses are right or wrong together
    return game


def _for_people(get: Get) -> Fields:
    longest = {"description": 2000, "title": 200, "source": 500, "level": values.MAX_NAME}
    return {
        "name": get("name", "", lambda v: values.text(v, values.MAX_NAME)) or "custom",
        "story": get("story", "", lambda v: values.paragraphs(v, 5000)),
        **{key: get(key, "", partial(values.text, longest=most)) for key, most in longest.items()},
    }


def _who_learns_what(get: Get, n: int, *, has_hats: bool) -> Fields:
    sight, sight_lists = get("sight", ("all", ()), lambda v: _relation(v, n, SIGHT))
    if not has_hats and sight not in ("all", "none"):
        raise no_hats("sight")
    hearing, hearing_lists = get("hearing", ("all", ()), lambda v: _relation(v, n, HEARING))
    order, order_lists = get("order", ("together", ()), lambda v: _order(v, n))
    return {
        "sight": sight if has_hats else "none",
        "sight_lists": sight_lists,
        "told": get("told", (), lambda v: formulas.by_seat(v, n)),
        "order": order,
        "order_lists": order_lists,
        "hearing": hearing,
        "hearing_lists": hearing_lists,
        "noise": get("noise", Fraction(0), values.odds),
    }


def _guessing(get: Get, n: int, dealt: Fields) -> Fields:
    question = get("question", (), lambda v: formulas.by_seat(v, n))
    usual = dealt["colours"] and [text.replace(" ", "") for text in question] == ["hats[me]"]
    # Among choices a colour's name stands for its number, unless an unknown could be that text.
    colours = {fold(name): hat for hat, name in enumerate(dealt["colour_names"])}
    if any(domains.holds_text(listed) for _, listed in dealt["unknowns"] if type(listed) is tuple):
        colours = {}
    choices = get("choices", (), lambda v: domains.read_values(v, domains.MAX_CHOICES, colours))
    return {
        "may_pass": get("may_pass", False, values.flag),
        "askings": get("askings", 1, lambda v: values.whole(v, 1, MAX_ASKINGS, {"players": n})),
        "question": () if usual else question,
        "choices": tuple(choices),
        "right_when": get("right_when", "", formulas.formula),
        "repeats": get("repeats", True, values.flag),
    }


def _winning(get: Get, n: int) -> Fields:
    right_counts = get("right_counts", (), lambda v: values.set_of_counts(v, n))
    win_when = get("win_when", "", formulas.formula)
    enough = {"all": n, "all-but-one": n - 1, "majority": n // 2 + 1}
    least = 0 if right_counts or win_when else 1
    return {
        "min_right": get("min_right", least, lambda v: values.whole(v, 0, n, enough)),
        "right_counts": right_counts,
        "max_wrong": min(n, get("max_wrong", n, lambda v: values.whole(v, 0, MAX_PLAYERS))),
        "win_when": win_when,
        "score": get("score", "win", lambda v: values.choice(v, ("win", "right"))),
    }


def require_consistent(game: Game) -> None:
    """Refuse keys that make no sense together."""
    if game.askings > 1 and not game.may_pass:
        raise GameError("askings: only a seat that passed is asked again; add may_pass = true")
    if game.open_ended:
        if not (game.numbers or any(isinstance(each, str) for _, each in game.unknowns)):
            raise GameError('open_ended: give numbers or an unknown as a range, such as "1..9"')
        if game.numbers and (game.supply or game.deals or min(game.seat_colours) < game.colours):
            raise GameError("open_ended: supply, deals and seat_colours put a top on the numbers")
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


def _seat_lists(value: object, n: int, words: Collection[str], what: str) -> tuple[Seats, ...]:
    if not isinstance(value, list | tuple):
        raise values.invalid(value, f"{values.either(words)}, or {what}", words)
    return tuple(tuple(sorted(values.counts(seats, 0, n - 1))) for seats in value)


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
