"""Columns of a batch as base64, for a client whose `features` ask for that.

A column holds `count` little-endian integers of 1, 2, 4 or 8 bytes each, so its length tells their
size. They are signed, except for the coins.
"""

import struct
from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import Any

FEATURE = "packed"

_KINDS = {1: "b", 2: "h", 4: "i", 8: "q"}


def pack_calls(calls: Sequence[int]) -> str:
    return b64encode(struct.pack(f"<{len(calls)}h", *calls)).decode()


def unpack_turns(turns: dict[str, Any]) -> dict[str, Any]:
    """Give a `turns` whose columns are sequences of integers, as any other client's are."""

    def column(text: str, signed: bool = True) -> Sequence[int]:
        data = b64decode(text)
        if len(data) == turns["count"] and data.isascii():  # each byte is its own value
            return data
        kind = _KINDS[len(data) // turns["count"]]
        return struct.unpack(f"<{turns['count']}{kind if signed else kind.upper()}", data)

    return turns | {
        "rounds": column(turns["rounds"]),
        "hats": [hats and column(hats) for hats in turns["hats"]],
        "heard": [[seat, column(calls)] for seat, calls in turns["heard"]],
        "coin": column(turns["coin"], signed=False),
    }
