"""A batch's arrays as they go on the wire: lists, or packed as `hatgame_protocol.packed` says."""

from base64 import b64decode
from binascii import b2a_base64
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hatgame.views import Small


def listed(array: NDArray[Any], kind: str) -> Any:
    return array.tolist()


def packed(array: NDArray[Any], kind: str) -> Any:
    """Give a string for a column, or a list of them for an array with rows."""
    if array.ndim > 1:
        return [packed(row, kind) for row in array.astype(kind, copy=False)]
    return b2a_base64(np.ascontiguousarray(array, kind).data, newline=False).decode()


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
