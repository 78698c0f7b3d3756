"""A batch's arrays as they go on the wire: lists, or packed as `hatgame_protocol.packed` says."""

from base64 import b64decode
from binascii import b2a_base64
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hatgame.views import Small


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
