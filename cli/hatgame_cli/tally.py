"""What a table's rounds add up to, read back from the log."""

from pathlib import Path
from typing import NamedTuple

from hatgame.scoring import Outcome
from hatgame.verifier.tally import Tally
from hatgame_server.log.reader import LoggedTable, read_log


class Played(NamedTuple):
    db: Path
    table: LoggedTable
    tally: Tally

    @property
    def spread(self) -> dict[int, int]:
        """How many rounds had each number right."""
        return {right: rounds for right, rounds in enumerate(self.tally.spread) if rounds}

    def rounds(self) -> list[Outcome]:
        with read_log(self.db) as log:
            return [outcome for _, outcome in log.rounds(self.table)]


def tally(db: Path, table_id: str) -> Played:
    with read_log(db) as log:
        table = log.table(table_id)
        sums = Tally(table.game.players)
        for first, block in log.blocks(table):
            sums.add(table.game, block, first, weighted=False)
    return Played(db, table, sums)
