"""The huddle is the night before, when a team that knows only the rules agrees its plan.

Its result is kept as JSON text. So each seat gets a copy of its own, which is the same whether it
came from the same process, down a pipe or from a file.
"""

import json
import threading
from collections.abc import Callable
from typing import Any

from hatgame.errors import StrategyError
from hatgame.rules import Game
from hatgame.text import brief

SECONDS = 5.0
"""What a huddle is allowed, unless a tournament says otherwise."""
MAX_BYTES = 1 << 20
MAX_LINE = 8 * MAX_BYTES
"""A program may write its result with spaces and escapes."""
NOTHING = "null"

_MAX_DEPTH = 100
_MOST_GAMES = 256


class Huddle:
    """Runs once for each game, however many copies of its strategy ask."""

    def __init__(self, hold: Callable[[Game, float], object]) -> None:
        self._hold = hold
        self._results: dict[Game, str] = {}
        self._lock = threading.Lock()

    def remember(self, game: Game, result: str) -> None:
        self._results[game] = result

    def result(self, game: Game, seconds: float = SECONDS) -> str:
        if known := self._results.get(game):  # without waiting for another game's huddle
            return known
        with self._lock:
            if game not in self._results:
                self._results[game] = as_text(self._hold(game, seconds))
                if len(self._results) > _MOST_GAMES:
                    del self._results[next(iter(self._results))]
            return self._results[game]


def request(game: Game, seconds: float) -> dict[str, Any]:
    """Make the message that asks a program to huddle."""
    seats = range(game.players)
    graphs = {"sees": list(map(game.sees, seats)), "hears": list(map(game.hears, seats))}
    return {"type": "huddle", "game": game.to_json(), **graphs, "seconds": seconds}


def result_in(reply: dict[str, Any]) -> object:
    """Read a program's answer to that request."""
    if reply["type"] != "huddle" or "huddle" not in reply:
        raise StrategyError(str(reply.get("reason") or f"it wrote {brief(reply)}, not a result"))
    return reply["huddle"]


def for_a_seat(result: str) -> dict[str, Any]:
    """Give the fields that a result adds to a program's `welcome`."""
    return {} if result == NOTHING else {"huddle": json.loads(result)}


def as_text(result: object) -> str:
    """Write a huddle's result, or refuse one that is not JSON or is past a limit."""
    _require_small(result)
    try:
        text = json.dumps(
            result, separators=(",", ":"), ensure_ascii=False, allow_nan=False, default=_plain
        )
        size = len(text.encode())
    except (TypeError, ValueError) as error:
        raise StrategyError(f"its result is not JSON: {error}") from None
    if size > MAX_BYTES:
        raise _too_big()
    return text


def _require_small(result: object) -> None:
    """Look before writing: a list that holds one long list many times would take hours."""
    level: list[Any] = [result]
    size = 0
    for _ in range(_MAX_DEPTH + 1):
        level = [each for each in level if isinstance(each, list | tuple | dict | str)]
        if (size := size + sum(map(len, level))) > MAX_BYTES:
            raise _too_big()
        insides = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for inside in insides if not isinstance(inside, str) for item in inside]
        if not level:
            return
    raise StrategyError(f"its result is nested over {_MAX_DEPTH} deep, or holds itself")


def _too_big() -> StrategyError:
    return StrategyError(f"its result is over the limit of {MAX_BYTES >> 20} MiB of JSON")


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):  # as numpy's arrays and numbers have
        raise TypeError(f"it holds a {type(value).__name__}; use lists, dicts, numbers and text")
    return value.tolist()
