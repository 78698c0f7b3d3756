"""Strategy files: what `hatgame solve` found, as JSON. They hold data only, so are safe to load."""

import json
import re
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

from hatgame.errors import GameError, StrategyError, did_you_mean
from hatgame.gamefile.syntax import parse_file
from hatgame.plans.arrangement import Arrangement
from hatgame.plans.cases import Answer, Cases
from hatgame.plans.checksums import Bets, Code
from hatgame.plans.clues import Clue, Kind
from hatgame.plans.lookup import Case, Lookup
from hatgame.plans.part import Part
from hatgame.plans.policy import Policy
from hatgame.plans.sums import MAX_MODULUS, Relay, Sum
from hatgame.plans.waiting import Wait
from hatgame.rules import Game
from hatgame.strategy.base import Strategy
from hatgame.text import brief
from hatgame.view import PASS, Call

T = TypeVar("T")
U = TypeVar("U")

FORMAT = "hatgame-strategy"
VERSIONS = (1, 2)
"""Version 2 has more kinds of part. Its lookups hold any values, and what a seat is told."""
MAX_BYTES = 1 << 26
MAX_RULES = 300_000
"""For one seat, since those are in memory together as they are read. The solver writes no more."""
_DEEPEST = 100
_PLAIN = frozenset([int, bool, str, type(None)])
_FIRST_KINDS = ("lookup", "sum", "code", "wait")


def write_text(game: Game, policy: Policy, notes: Mapping[str, object]) -> str:
    """Spell out a strategy file, a part to a line. `notes` are for people, and never read back."""
    fields = [_to_json(part, game) for part in policy.parts]
    newer = game.features or any(f["kind"] not in _FIRST_KINDS or "base" in f for f in fields)
    head = {"format": FORMAT, "version": VERSIONS[bool(newer)], "game": _about(game), **notes}
    lines = [f" {json.dumps(key)}: {json.dumps(value)}," for key, value in head.items()]
    spell = partial(json.dumps, separators=(",", ":"), default=lambda kind: kind.value)
    parts = [f"  {spell(part)}" for part in fields]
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


def read_text(text: str, name: str) -> Strategy:
    return _strategy(*_parse(text.encode(), name), name=name, spec="")


def policy_strategy(game: Game, policy: Policy) -> Strategy:
    return _strategy(_about(game), policy, name="solved", spec="")


def policy_in(strategy: Strategy) -> Policy | None:
    """Give the data behind a strategy, if the solver made it."""
    owner = getattr(strategy.guess_many, "__self__", None)
    return owner if isinstance(owner, Policy) else None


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
            if max(part.seats) >= game.players or not part.fits(game):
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
    def fields(kind: str, *names: str) -> dict[str, object]:
        return {"kind": kind, **{name: getattr(part, name) for name in ("seats", *names)}}

    match part:
        case Lookup([seat], sees, listens, table):
            rules = [
                [*case[:3], call, *[case.told] * bool(game.told)] for case, call in table.items()
            ]
            return {
                "kind": "lookup",
                "seat": seat,
                "sees": sees,
                "listens": listens,
                "rules": rules,
            }
        case Sum():
            return fields("sum", "bets", "askings", "leader")
        case Relay():
            return fields("relay", "askings")
        case Code():
            return fields("code", "labels", "avoid", *["base"] * (part.base > 2))
        case Bets():
            return fields("bets", "labels", "base", "bets")
        case Wait():
            return fields("wait", "askings", "colour")
        case Arrangement():
            return fields("arrangement")
    return fields("cases", "among", "clues", "cases", "otherwise")


@lru_cache(maxsize=2)  # every seat loads the file, and a policy has no state to share
def _parse(data: bytes, name: str) -> tuple[dict[str, Any], Policy]:
    spans = (part.span() for part in re.finditer(rb"[^{]+", data))
    if any(data.count(b"[", *span) > 4 * MAX_RULES for span in spans):  # a rule is 3 or 4 lists
        raise StrategyError(f"it is too large; keep each seat's table to {MAX_RULES:,} rules")
    cases: dict[Case, Case] = {}  # the seats' tables mostly list the same ones

    def pack(fields: dict[str, Any]) -> dict[str, Any]:
        with suppress(StrategyError):  # it is raised again below, where its place is known
            fields["rules"] = _table(fields.get("rules"), cases)
        return fields

    try:
        fields = parse_file(data, name, pack)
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
    parts = _field(fields, "parts", _list_of(_part))
    for seat, times in Counter(seat for part in parts for seat in part.seats).items():
        if times > 1:
            raise StrategyError(f"parts: seat {seat} is named {times} times")
    return about, Policy(parts)


def _game(fields: Any) -> dict[str, Any]:
    about = {key: _field(fields, key, _whole) for key in ("players", "colours")}
    return about | {key: _field(fields, key, _of_type(str)) for key in ("name", "fingerprint")}


def _part(fields: Any) -> Part:
    def get(key: str, read: Callable[[Any], T]) -> T:
        return _field(fields, key, read)

    def per_seat(read: Callable[[Any], T]) -> Callable[[Any], tuple[T, ...]]:
        def each(value: Any) -> tuple[T, ...]:
            if len(items := _list_of(read)(value)) != len(seats):
                raise StrategyError("it needs one item for each seat")
            return items

        return each

    kind, numbers = get("kind", _of_type(str)), per_seat(_whole)
    if kind not in (*_FIRST_KINDS, "relay", "bets", "arrangement", "cases"):
        raise StrategyError(f"{brief(kind)} is no kind of part")
    if kind == "lookup":
        table = get("rules", lambda rules: rules if type(rules) is _Table else _table(rules, {}))
        return Lookup((get("seat", _whole),), get("sees", _wholes), get("listens", _flag), table)
    if not (seats := get("seats", _wholes)):
        raise StrategyError("seats: it needs some")
    match kind:
        case "sum":
            leader = get("leader", lambda value: None if value is None else _whole(value))
            return Sum(seats, get("bets", numbers), get("askings", numbers), leader)
        case "relay":
            return Relay(seats, get("askings", numbers))
        case "code":
            base = get("base", _base) if "base" in fields else 2
            return Code(seats, get("labels", numbers), base, get("avoid", _wholes))
        case "bets":
            bets = get("bets", per_seat(_wholes))
            return Bets(seats, get("labels", numbers), get("base", _base), bets)
        case "wait":
            return Wait(seats, get("askings", numbers), get("colour", _whole))
        case "arrangement":
            return Arrangement(seats)
    cases = get("cases", _list_of(_pair(_answer, _list_of(_list_of(_integer)))))
    clues = get("clues", _list_of(_clue))
    return Cases(seats, get("among", _wholes), clues, cases, get("otherwise", _answer))


def _answer(value: Any) -> Answer:
    answer = Answer(*_pair(_integer, _list_of(_pair(_integer, _clue)))(value))
    if answer.base < (0 if answer.terms else PASS):
        raise StrategyError(f"{brief(value)} is no answer")
    return answer


def _clue(value: Any) -> Clue:
    kind, of = _pair(_of_type(str), _whole)(value)
    if kind not in (kinds := [each.value for each in Kind]):
        raise StrategyError(f"{brief(kind)} is no kind of clue{did_you_mean(kind, kinds)}")
    return Clue(Kind(kind), of)


class _Table(dict[Case, Call]):
    """A lookup's rules, once they are read."""


def _table(rules: Any, cases: dict[Case, Case]) -> _Table:
    """Each good rule leaves the list as it is read, so that its memory is used again."""
    table = _Table()
    _list(rules).reverse()
    while rules:
        case, call = _rule(rules[-1])
        table[cases.setdefault(case, case)] = call
        rules.pop()
    return table


def _rule(row: Any) -> tuple[Case, Call]:
    if type(row) is not list or len(row) not in (4, 5):
        raise StrategyError(f"{brief(row)} is not [asking, hats seen, calls heard, guess, told]")
    seen, heard = _value(_list(row[1])), _value(_list(row[2]))
    return Case(_whole(row[0]), seen, heard, *map(_value, row[4:])), _value(row[3])


def _value(value: Any, depth: int = 0) -> Any:
    if type(value) is list and depth < _DEEPEST:
        flat = _PLAIN.issuperset(map(type, value))
        return tuple(value if flat else (_value(item, depth + 1) for item in value))
    if type(value) not in _PLAIN:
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


def _base(value: Any) -> int:
    if (base := _whole(value)) < 2:
        raise StrategyError("it must be at least 2")
    return base


def _integer(value: Any) -> int:
    return -_whole(-value) if type(value) is int and value < 0 else _whole(value)


def _pair(first: Callable[[Any], T], second: Callable[[Any], U]) -> Callable[[Any], tuple[T, U]]:
    def read(value: Any) -> tuple[T, U]:
        if len(_list(value)) != 2:
            raise StrategyError(f"{brief(value)} is not a pair")
        return first(value[0]), second(value[1])

    return read


def _list_of(read: Callable[[Any], T]) -> Callable[[Any], tuple[T, ...]]:
    return lambda value: tuple(map(read, _list(value)))


_list, _flag, _wholes = _of_type(list), _of_type(bool), _list_of(_whole)
