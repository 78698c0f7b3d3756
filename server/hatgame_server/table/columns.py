"""A batch's arrays as they go on the wire: lists, or packed as `hatgame_protocol.packed` says."""

from base64 import b64decode
from binascii import b2a_base64
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hatgame.rules import Game
from hatgame.view import Message
from hatgame.views import Small, Views


def listed(array: NDArray[Any], kind: str) -> Any:
    return array.tolist()


class Packer:
    """It packs an array once, however many seats' views share it."""

    def __init__(self) -> None:
        self._done: dict[int, tuple[NDArray[Any], str]] = {}  # kept alive, so that its id is too

    def __call__(self, array: NDArray[Any], kind: str) -> Any:
        """Give a string for a column, or a list of them for an array with rows."""
        if array.ndim > 1:
            return [_packed(row) for row in array.astype(kind, order="C")]
        if id(array) not in self._done:
            self._done[id(array)] = array, _packed(array.astype(kind))
        return self._done[id(array)][1]


def _packed(column: NDArray[Any]) -> str:
    return b2a_base64(column.data, newline=False).decode()


def kinds(game: Game) -> tuple[str, str]:
    """Give the type of a packed column of calls or counts, and of one of hats."""
    small = "<i1" if max(game.colours, game.calls.top, game.askings, game.players) < 128 else "<i2"
    return small, "<i8" if game.numbers else small


def turn_columns(views: Views, rounds: NDArray[Any], pack: Packer | None) -> Message:
    """Give the fields of a `turns` that hold these views, and their rounds' numbers."""
    if not pack:
        return {"rounds": rounds.tolist(), **views.columns()}
    small, hat = kinds(views.game)
    return {
        "count": views.rounds,
        "rounds": pack(rounds, "<i4"),
        "asking": views.asking,
        "hats": [None if row is None else pack(row, hat) for row in views.hats],
        **({} if views.told is None else {"told": views.told.tolist()}),
        "heard": [(who, pack(calls, small)) for who, calls in views.heard],
        "coin": pack(views.coin, "<u4"),
    }


def calls_in(calls: list[int] | str, count: int) -> Small | None:
    """Read a column of calls, unless it does not hold so many small integers."""
    try:
        if isinstance(calls, list):
            return np.array(calls, np.int16) if len(calls) == count else None
        data = b64decode(calls, validate=True)
    except (OverflowError, ValueError):
        return None
    width = {count: "<i1", 2 * count: "<i2"}.get(len(data))
    return np.frombuffer(data, width).astype(np.int16) if width else None
