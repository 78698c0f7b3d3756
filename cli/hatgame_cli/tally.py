"""What a table's rounds add up to, read back from the log."""

from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hatgame.scoring import Outcome
from hatgame_server.log.reader import LoggedTable, read_log

_KEPT = 100


class Tally(NamedTuple):
    table: LoggedTable
    spread: dict[int, int]
    """How many rounds had each number right."""
    seat_right: list[int]
    first_loss: int | None
    all_passed: bool
    first_rounds: list[Outcome]


def tally(db: Path, table_id: str) -> Tally:
    with read_log(db) as log:
        table = log.table(table_id)
        spread = np.zeros(table.game.players + 1, np.int64)
        seat_right = np.zeros(table.game.players, np.int64)
        first_loss, all_passed = None, True
        for first, block in log.blocks(table):
            spread += np.bincount(block.right, minlength=len(spread))
            seat_right += (block.hats == block.last_calls).sum(axis=1)
            all_passed &= not (block.right + block.wrong).any()
            if first_loss is None and not block.won.all():
                first_loss = first + int(block.won.argmin())
        first_rounds = [outcome for _, outcome in islice(log.rounds(table), _KEPT)]
    seen = {right: rounds for right, rounds in enumerate(spread.tolist()) if rounds}
    return Tally(table, seen, seat_right.tolist(), first_loss, all_passed, first_rounds)
