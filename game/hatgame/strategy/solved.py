"""Strategy files: what `hatgame solve` found, as JSON. They hold data only, so are safe to load."""

import json
from collections import Counter
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

from hatgame.errors import GameError, StrategyError, did_you_mean
from hatgame.gamefile.syntax import parse_file
from hatgame.rules import Game
from hatgame.strategy.base import Strategy
from hatgame.strategy.policy import MAX_MODULUS, Case, Code, Lookup, Part, Policy, Sum, Wait
from hatgame.text import brief
from hatgame.view import Call

T = TypeVar("T")

FORMAT = "hatgame-strategy"
VERSIONS = (1, 2)
"""Version 2 is for games with newer rules. Its lookups hold any values, and what a seat is told."""
MAX_BYTES = 1 << 26
_DEEPEST = 100

_KINDS: Mapping[type[Part], str] = {Lookup: "lookup", Sum: "sum", Code: "code", Wait: "wait"}


def write_text(game: Game, policy: Policy, notes: Mapping[str, object]) -> str:
    """Spell out a strategy file, a part to a line. `notes` are for people, and never read back."""
    head = {
        "format": FORMAT,
        "version": VERSIONS[bool(game.features)],
        "game": _about(game),
        **notes,
    }
    lines = [f" {json.dumps(key)}: {json.dumps(value)}," for key, value in head.items()]
    parts = [
        f"  {json.dumps(_to_json(part, game), separators=(',', ':'))}" for part in policy.parts
    ]
    return "\n".join(["{", *lines, ' "parts": [', ",\n".join(parts), " ]", "}", ""])


def read_file(path: Path, spec: str) -> Strategy:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        hint = did_you_mean(path.name, (other.name for other in path.parent.glob("*.json")))
        raise StrategyError(f"{error.strerror}{hint}") from None
    if len(data) > MAX_BYTES:
        raise StrategyError(f"a strategy file may hold at most {MAX_BYTES:,} bytes")
    return _strategy(*_parse(data, str(path)), name=spec, spec=spec)


def policy_strategy(game: Game, policy: Policy) -> Strategy:
    return _strategy(_about(game), policy, name="solved", spec="")


def _about(game: Game) -> dict[str, Any]:
    return {key: getattr(game, key) for key in ("name", "players", "colours", "fingerprint")}


def _strategy(about: Mapping[str, Any], policy: Policy, name: str, spec: str) -> Strategy:
    solved_for = "{name}, with {players} players and {colours} colours".format_map(about)

    def suits(game: Game) -> bool | str:
        if game.fingerprint != about["fingerprint"]:
            same_size = (game.players, game.colours) == (about["players"], about["colours"])
            hint = ", which differ from these in some key other than the size" * same_size
            return f"it was solved for other rules ({solved_for}){hint}"
        for number, part in enumerate(policy.parts):
            if not _fits(part, game):
                return f"the file is damaged, since part {number} breaks the game's rules"
        return True

    return Strategy(
        name=name,
        spec=spec,
        description=f"The solver's strategy for {solved_for}.",
        setup=lambda game, seat: policy.guess,
        suits=suits,
        guess_many=policy.guess_many,
        plan=policy.plan,
        explain=policy.explain,
    )


def _to_json(part: Part, game: Game) -> dict[str, object]:
    fields = {name: getattr(part, name) for name in part.__dataclass_fields__}
    if isinstance(part, Lookup):
        fields["rules"] = [
            [asking, seen, heard, call, *[told] * bool(game.told)]
            for (asking, seen, heard, told), call in part.rules.items()
        ]
    return {"kind": _KINDS[type(part)], **fields}


@lru_cache(maxsize=2)  # every seat loads the file, and a policy has no state to share
def _parse(data: bytes, name: str) -> tuple[dict[str, Any], Policy]:
    try:
        fields = parse_file(data, name)
    except GameError as error:
        raise StrategyError(str(error)) from None
    if fields.get("format") != FORMAT:
        what = "a game file" if "players" in fields else "no strategy file"
        raise StrategyError(f"it is {what}; a strategy file comes from hatgame solve GAME --out")
    if (version := fields.get("version")) not in VERSIONS:
        raise StrategyError(
            f"its version is {brief(version)}, and this hatgame reads versions 1 and 2"
        )
    about = _field(fields, "game", _game)
    parts = _field(
        fields, "parts", _list_of(partial(_part, rule=_rule if version == 1 else _newer_rule))
    )
    for seat, times in Counter(seat for part in parts for seat in part.seats).items():
        if times > 1:
            raise StrategyError(f"parts: seat {seat} is named {times} times")
    return about, Policy(parts)


def _game(fields: Any) -> dict[str, Any]:
    about = {key: _field(fields, key, _whole) for key in ("players", "colours")}
    return about | {key: _field(fields, key, _of_type(str)) for key in ("name", "fingerprint")}


def _part(fields: Any, rule: Callable[[Any], tuple[Case, Call]]) -> Part:
    def get(key: str, read: Callable[[Any], T]) -> T:
        return _field(fields, key, read)

    kind = get("kind", _of_type(str))
    if kind not in _KINDS.values():
        raise StrategyError(f"{brief(kind)} is no kind of part")
    if kind == "lookup":
        rules = dict(get("rules", _list_of(rule)))
        return Lookup(get("seat", _whole), get("sees", _wholes), get("listens", _flag), rules)
    seats = get("seats", _wholes)

    def per_seat(value: Any) -> tuple[int, ...]:
        if len(numbers := _wholes(value)) != len(seats) or not seats:
            raise StrategyError("it needs some seats, and a number for each")
        return numbers

    if kind == "sum":
        leader = get("leader", lambda value: None if value is None else _whole(value))
        return Sum(seats, get("bets", per_seat), get("askings", per_seat), leader)
    if kind == "code":
        return Code(seats, get("labels", per_seat), get("avoid", _wholes))
    return Wait(seats, get("askings", per_seat), get("colour", _whole))


def _rule(row: Any) -> tuple[Case, Call]:
    if type(row) is not list or len(row) != 4:
        raise StrategyError(f"{brief(row)} is not [asking, hats seen, calls heard, colour]")
    heard = tuple(None if call is None else _whole(call) for call in _list(row[2]))
    return Case(_whole(row[0]), _wholes(row[1]), heard), _whole(row[3])


def _newer_rule(row: Any) -> tuple[Case, Call]:
    if type(row) is not list or len(row) not in (4, 5):
        raise StrategyError(f"{brief(row)} is not [asking, hats seen, calls heard, guess, told]")
    seen, heard = _value(_list(row[1])), _value(_list(row[2]))
    return Case(_whole(row[0]), seen, heard, *map(_value, row[4:])), _value(row[3])


def _value(value: Any, depth: int = 0) -> Any:
    if isinstance(value, list) and depth < _DEEPEST:
        return tuple(_value(item, depth + 1) for item in value)
    if not (value is None or isinstance(value, int | str)):
        raise StrategyError(f"{brief(value)} is no value that a game can have")
    return value


def _field(fields: Any, key: str, read: Callable[[Any], T]) -> T:
    if key not in _of_type(dict)(fields):
        raise StrategyError(f"{key} is missing")
    try:
        return read(fields[key])
    except StrategyError as error:
        raise StrategyError(f"{key}: {error}") from None


def _of_type(kind: type[T]) -> Callable[[Any], T]:
    words = {dict: "an object", list: "a list", str: "text", bool: "true or false"}

    def read(value: Any) -> T:
        if not isinstance(value, kind):
            raise StrategyError(f"{brief(value)} is not {words[kind]}")
        return value

    return read


def _whole(value: Any) -> int:
    if type(value) is not int or not 0 <= value <= MAX_MODULUS:
        raise StrategyError(f"{brief(value)} is not a whole number from 0 to {MAX_MODULUS:,}")
    return value


def _list_of(read: Callable[[Any], T]) -> Callable[[Any], tuple[T, ...]]:
    return lambda value: tuple(map(read, _list(value)))


_list, _flag, _wholes = _of_type(list), _of_type(bool), _list_of(_whole)


def _fits(part: Part, game: Game) -> bool:
    """Whether a part makes only legal calls, from hats that its seats can see."""
    if max(part.seats) >= game.players:
        return False
    if not isinstance(part, Lookup) and (game.choices or not game.colours):
        return False  # the other kinds name hats
    sees, fewest = game.schedule.sees, min(game.seat_colours[seat] for seat in part.seats)
    match part:
        case Lookup():
            hats, calls = set(game.numbers or range(game.colours)), {None, *game.calls.values}
            return (
                set(part.sees) <= set(sees(part.seat))
                and all(len(case.seen) == len(part.sees) for case in part.rules)
                and all(game.allows(part.seat, call) for call in set(part.rules.values()))
                and all(hats.issuperset(c.seen) and calls.issuperset(c.heard) for c in part.rules)
            )
        case Sum():
            return max(part.askings) <= game.askings and part.steps(game)[0] <= MAX_MODULUS
        case Code():
            in_sight = all({seat, *sees(seat)}.issuperset(part.seats) for seat in part.seats)
            return game.may_pass and fewest == 2 and in_sight
        case Wait():
            return game.may_pass and part.colour < fewest
