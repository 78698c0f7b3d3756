"""A tournament's rounds, in the same log as live play. All results are worked out from it.

A chunk is committed whole or not at all, so after a kill the log says exactly what is left.
"""

import json
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from hatgame.rounds import Outcomes
from hatgame.rules import Game
from hatgame.views import Small
from hatgame_protocol.notices import Score
from hatgame_server.executioner.effects import Ended, Played, Seated
from hatgame_server.executioner.settings import Settings
from hatgame_server.log.database import LogError, open_for_writing
from hatgame_server.log.reader import LogReader
from hatgame_server.log.rows import Opening, insert
from hatgame_server.tournament.matches import Chunk, Match, Method
from hatgame_server.tournament.troubles import Troubles


class Noted(NamedTuple):
    """The event that goes with each chunk."""

    first_deal: int
    method: Method
    seconds: float
    troubles: dict[str, dict[str, Any]]


@dataclass
class Notes:
    """A match's chunks so far, added up."""

    method: Method | None = None
    done: set[int] = field(default_factory=set)
    seconds: float = 0
    troubles: dict[str, Troubles] = field(default_factory=lambda: defaultdict(Troubles))


@dataclass
class _Table:
    id: str
    game: Game
    settings: Settings


class Ledger:
    def __init__(self, path: Path, practice: bool) -> None:
        self._path = path
        self._practice = practice
        self._db = open_for_writing(path)
        self._reader = LogReader(self._db)

    def close(self) -> None:
        self._db.close()

    def to_play(self, match: Match) -> list[range]:
        """List the chunks that can be played now. Until the first is in, that is the only one."""
        notes = self.notes(match)
        if notes.method is None:
            return [next(match.chunks(), range(0))]
        chunks = match.chunks() if notes.method.kind == "sampled" else ()
        return [deals for deals in chunks if deals.start not in notes.done]

    def commit(self, match: Match, chunk: Chunk, last: bool) -> None:
        played = sum(block.rounds for block in chunk.blocks)
        settings = Settings(
            rounds=match.rounds if chunk.method.kind == "sampled" else played,
            seconds=match.terms.seconds,
            practice=self._practice,
            trust=match.trust,
        )
        records: list[NamedTuple] = []
        if chunk.first_deal == 0:
            records.append(Opening(match.label.upper(), "", match.secret, None))
            records += [Seated(seat, entry.name, "") for seat, entry in enumerate(match.line_up)]
        deal = chunk.first_deal
        for block in chunk.blocks:
            records.append(Played(deal + 1, deal, block))
            deal += block.rounds
        troubles = {name: asdict(each) for name, each in chunk.troubles.items()}
        records.append(Noted(chunk.first_deal, chunk.method, chunk.seconds, troubles))
        if last:
            records.append(Ended("finished"))

        table, now = _Table(match.id, match.game, settings), time.time()
        try:
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                for record in records:
                    insert(self._db, table, chunk.first_deal + 1, record, now)
        except sqlite3.Error as error:
            raise LogError(f"cannot write the log {self._path}: {error}") from None

    def notes(self, match: Match) -> Notes:
        rows = self._db.execute(
            """SELECT data FROM events JOIN tables ON tables.number = table_number
               WHERE id = ? AND kind = 'noted' ORDER BY next_round""",
            [match.id],
        )
        notes = Notes()
        for (data,) in rows:
            noted = Noted(**json.loads(data))
            notes.method = notes.method or Method(*noted.method)
            notes.done.add(noted.first_deal)
            notes.seconds += noted.seconds
            for name, troubles in noted.troubles.items():
                notes.troubles[name].merge(**troubles)
        return notes

    def score(self, match: Match) -> Score:
        return self._reader.table(match.id).score

    def blocks(self, match: Match) -> Iterator[tuple[int, Outcomes]]:
        return self._reader.blocks(self._reader.table(match.id))

    def scores(self, match: Match, first_round: int) -> Small:
        """Give the game's score in each round of one block."""
        _, block = next(self._reader.blocks(self._reader.table(match.id), first_round))
        return (block.won if match.game.score == "win" else block.right).astype("int16")
