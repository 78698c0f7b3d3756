"""The folder of results: which tournament it belongs to, its secrets, and its log of rounds.

The log is of the same kind as live play's, and all results are worked out from it. A chunk is
committed whole or not at all, so after a kill the log says exactly what is left.
"""

import hashlib
import json
import os
import secrets
import shutil
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from hatgame.dealing import deal_secret
from hatgame.errors import HatgameError, InputError
from hatgame.rounds import Outcomes
from hatgame.rules import Game
from hatgame_protocol.notices import Score
from hatgame_server.contest.entries import Entry
from hatgame_server.contest.huddles import Huddled
from hatgame_server.contest.matches import EXECUTIONER, Chunk, Match, Method, derive
from hatgame_server.contest.plan import Plan
from hatgame_server.contest.seats import FaultReport
from hatgame_server.log.database import LogError, claim, open_for_writing
from hatgame_server.log.reader import LoggedTable, LogReader
from hatgame_server.log.records import Ended, Noted, Opened, Played, Record, Seated, Settings
from hatgame_server.log.writer import TableChange, commit

_FORMAT = 1
_LOG = "rounds.db"
_STATE = "private.json"
_OURS = (
    *(_LOG, "results.json", "results.csv", "standings.csv", "duels.csv", "report.html"),
    *("entries", "executioners", "huddles", "drawn"),
)


T = TypeVar("T")


class Folder:
    def __init__(self, path: Path, plan: Plan) -> None:
        self.path, self.log = path, path / _LOG
        self.resumed = (path / _STATE).exists()
        self._state = self._resume(plan) if self.resumed else self._begin(plan)
        self.secret = bytes.fromhex(self._state["secret"])
        self.secret_hash = hashlib.sha256(self.secret.hex().encode()).hexdigest()
        self.tokens: dict[str, str] = self._state["tokens"]

    def settled(self, kind: str, name: str, find: Callable[[], T]) -> T:
        """Find a fact once, which might not come out the same twice. `save` makes it last."""
        known = self._state.setdefault(kind, {})
        if name not in known:
            known[name] = find()
        fact: T = known[name]
        return fact

    def save(self) -> None:
        """Until the first time, the tournament has not begun, and the folder is as good as new."""
        self.write(_STATE, json.dumps(self._state, default=str), private=True)
        self.write("secret.sha256", f"{self.secret_hash}\n")

    def has_huddle(self, game: Game, entry: Entry) -> bool:
        return (self.path / _huddle_file(game, entry)).exists()

    def keep_huddle(self, game: Game, entry: Entry, huddled: Huddled) -> None:
        stored = {"format": _FORMAT, "game": game.name, "entry": entry.name, **huddled._asdict()}
        self.write(_huddle_file(game, entry), json.dumps(stored), private=True)

    def with_huddles(self, match: Match) -> Match:
        huddles = {}
        for entry in match.entries:
            path = self.path / _huddle_file(match.game, entry)
            try:
                stored = json.loads(path.read_bytes())
                huddles[entry.name] = Huddled(*(stored[key] for key in Huddled._fields))
            except FileNotFoundError:
                continue
            except (OSError, ValueError, KeyError, TypeError):
                raise InputError(f"{path} is damaged; use a new --out") from None
        return replace(match, huddles=huddles)

    def write(self, name: str, text: str, *, private: bool = False) -> Path:
        """Replace a file in one step, so that a kill leaves the old one or the new."""
        path = self.path / name
        draft = path.with_name(f".{path.name}.draft")
        try:
            path.parent.mkdir(exist_ok=True)
            flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)
            with os.fdopen(os.open(draft, flags, 0o600 if private else 0o666), "wb") as file:
                file.write(text.encode(errors="backslashreplace"))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        except OSError as error:
            raise HatgameError(f"cannot write {path}: {error.strerror}") from None
        return path

    def _begin(self, plan: Plan) -> dict[str, Any]:
        for name in _OURS:
            if (self.path / name).exists():
                raise InputError(f"{self.path / name} would be overwritten; use a new --out")
        return {
            "format": _FORMAT,
            "secret": (plan.secret or deal_secret(plan.seed)).hex(),
            "tokens": {entry.name: secrets.token_hex(16) for entry in plan.entries if entry.remote},
            "plan": plan.fingerprints(),
        }

    def _resume(self, plan: Plan) -> dict[str, Any]:
        try:
            state: dict[str, Any] = json.loads((self.path / _STATE).read_bytes())
            version, before = state["format"], dict(state["plan"])
        except (OSError, ValueError, KeyError, TypeError):
            raise InputError(f"{self.path / _STATE} is damaged; use a new --out") from None
        if version != _FORMAT:
            raise InputError(f"{self.path} was begun by another version of hatgame")
        if changes := list(plan.changes_since(before)):
            raise InputError(
                f"{self.path} holds a tournament that differs from this one: {'; '.join(changes)}. "
                "Undo that to resume it, or start afresh with a new --out"
            )
        return state


def _huddle_file(game: Game, entry: Entry) -> str:
    return f"huddles/{derive(b'', game.name, entry.name).hex()[:32]}.json"


@dataclass
class MatchState:
    """A match's chunks so far, added up."""

    method: Method | None = None
    seconds: float = 0
    reports: dict[str, FaultReport] = field(default_factory=lambda: defaultdict(FaultReport))


class MatchLog:
    def __init__(self, path: Path, practice: bool) -> None:
        self._path = path
        self._practice = practice
        self._db = open_for_writing(path)
        self._reader = LogReader(self._db)

    def close(self) -> None:
        self._db.close()

    def to_play(self, match: Match) -> list[range]:
        """List the chunks that can be played now. Until the first is in, that is the only one."""
        state = self.state(match)
        if state.method is None:
            return [next(match.chunks(), range(0))]
        if state.method.kind != "sampled":
            return []
        # By what is missing, since the release that began the match may have had other chunks.
        played = self._db.execute(
            """SELECT first_deal, first_deal + rounds FROM blocks
               JOIN tables ON tables.number = table_number WHERE id = ? ORDER BY first_round""",
            [match.id],
        )
        ends = [0, *chain.from_iterable(played), match.rounds]
        return [deals for gap in map(range, ends[::2], ends[1::2]) for deals in match.chunks(gap)]

    def commit(self, match: Match, chunk: Chunk, last: bool) -> None:
        played = sum(block.rounds for block in chunk.blocks)
        settings = Settings(
            rounds=match.rounds if chunk.method.kind == "sampled" else played,
            seconds=match.limits.seconds,
            practice=self._practice or bool(match.executioner),
            trust=match.trust,
        )
        records: list[Record] = []
        if chunk.first_deal == 0:
            records.append(Opened(match.label.upper(), settings, "", match.secret, None))
            records += [Seated(seat, entry.name, "") for seat, entry in enumerate(match.line_up)]
        deal = chunk.first_deal
        for block in chunk.blocks:
            records.append(Played(deal + 1, deal, block))
            deal += block.rounds
        reports = {
            name: {"causes": report.causes, "stderr": report.stderr}
            for name, report in chunk.reports.items()
        }
        method = chunk.method.kind, chunk.method.why
        replaced = sum(report.replaced for report in chunk.reports.values())
        records.append(Noted(chunk.first_deal, method, chunk.seconds, reports, replaced))
        if last:
            records.append(Ended("finished"))

        try:
            commit(self._db, [TableChange(match.id, match.game, chunk.first_deal + 1, records)])
        except sqlite3.Error as error:
            raise LogError(f"cannot write the log {self._path}: {error}") from None

    def state(self, match: Match) -> MatchState:
        rows = self._db.execute(
            """SELECT data FROM events JOIN tables ON tables.number = table_number
               WHERE id = ? AND kind = 'noted' ORDER BY next_round""",
            [match.id],
        )
        state = MatchState()
        for noted in (Noted(**json.loads(data)) for (data,) in rows):
            state.method = state.method or Method(*noted.method)
            state.seconds += noted.seconds
            state.reports[EXECUTIONER].replaced += noted.replaced
            for name, report in noted.troubles.items():
                for cause in report["causes"]:
                    state.reports[name].blame(cause)
                for text in report["stderr"]:
                    state.reports[name].keep(text)
        return state

    def score(self, match: Match) -> Score:
        return self._table(match).score

    def blocks(self, match: Match, first_round: int = 1) -> Iterator[tuple[int, Outcomes]]:
        return self._reader.blocks(self._table(match), first_round)

    def _table(self, match: Match) -> LoggedTable:
        table = self._reader.table_with_id(match.id)
        assert table
        return table


def clear_if_changed(path: Path, plan: Plan) -> None:
    """Remove a folder that could not be resumed. It is for those that hold no announced result."""
    try:
        Folder(path, plan)
    except InputError:
        shutil.rmtree(path)


@contextmanager
def open_folder(path: Path, plan: Plan) -> Iterator[Folder]:
    """Begin or resume, as the only tournament that is running in this folder."""
    for entry in plan.programs.values():
        if entry.can_read(path / _STATE):
            raise InputError(f"--out is inside {entry.path}, which {entry.name} can read")
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        problem = "it is a file" if path.is_file() else error.strerror
        raise InputError(f"cannot use {path} as the folder of results: {problem}") from None
    with closing(claim(path / _LOG, f"another tournament is running in {path}")):
        yield Folder(path, plan)
