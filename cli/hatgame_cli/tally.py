"""What a table's rounds add up to, read back from the log."""

from pathlib import Path
from typing import NamedTuple

from hatgame.scoring import Outcome
from hatgame.text import counted, printable
from hatgame.verifier.tally import Tally
from hatgame_server.log.reader import LoggedTable, LogReader, read_log
from hatgame_server.log.records import Failed


class Void(NamedTuple):
    round: int
    reason: str


class Played(NamedTuple):
    db: Path
    table: LoggedTable
    tally: Tally
    voids: list[Void]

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
        return Played(db, table, sums, voids_of(log, table))


def voids_of(log: LogReader, table: LoggedTable) -> list[Void]:
    """List the rounds that were dealt afresh because a formula failed."""
    events = log.events(table.number, table.id) if table.game.features else ()
    return [Void(number, event.reason) for number, event in events if isinstance(event, Failed)]


def voids_in_words(voids: list[Void]) -> str:
    first = f"The first was round {voids[0].round}: {voids[0].reason}"
    return printable(f"{counted(len(voids), 'void deal')}, not counted. {first}")
