"""A block of rounds as bytes: its arrays one after another, little-endian, a seat at a time."""

import struct

import numpy as np

from hatgame.rounds import Outcomes
from hatgame.rules import Game
from hatgame.scoring import Outcome


def _is_small(game: Game) -> bool:
    return max(game.colours, game.askings) < 128


def _layout(game: Game) -> list[tuple[str, int]]:
    """Give the type and the number of rows of each field of `Outcomes`."""
    small = "<i1" if _is_small(game) else "<i2"
    per_seat = (small, game.players)
    return [per_seat, ("<u4", 1), per_seat, per_seat, ("<i2", 1), ("<i2", 1), ("?", 1)]


def pack(game: Game, outcomes: Outcomes | Outcome) -> bytes:
    if isinstance(outcomes, Outcome):  # numpy is slow over one round
        hats, coin, calls, askings, *score = outcomes
        seats = f"{game.players}{'b' if _is_small(game) else 'h'}"
        return struct.pack(f"<{seats}I{seats}{seats}hh?", *hats, coin, *calls, *askings, *score)
    fields = zip(outcomes, _layout(game), strict=True)
    return b"".join(np.asarray(array, kind).tobytes() for array, (kind, _) in fields)


def unpack(game: Game, rounds: int, packed: bytes) -> Outcomes:
    arrays, offset = [], 0
    for kind, rows in _layout(game):
        array = np.frombuffer(packed, kind, rows * rounds, offset)
        offset += array.nbytes
        arrays.append(array.reshape(rows, rounds).astype(np.int16) if rows > 1 else array)
    return Outcomes._make(arrays)
