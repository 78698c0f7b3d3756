"""The folder of results: which tournament it belongs to, and the secrets that it keeps."""

import hashlib
import json
import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from hatgame.dealing import deal_secret
from hatgame.errors import HatgameError, InputError
from hatgame_server.tournament.plan import Plan, holds

FORMAT = 1
LOG = "rounds.db"
_STATE = "private.json"
_LOCK = ".lock"
_OURS = (LOG, "results.json", "results.csv", "standings.csv", "report.html", "entries")


class Folder:
    def __init__(self, path: Path, plan: Plan) -> None:
        self.path = path
        self.resumed = (path / _STATE).exists()
        self._state = self._resume(plan) if self.resumed else self._begin(plan)
        self.secret = bytes.fromhex(self._state["secret"])
        self.secret_hash = hashlib.sha256(self.secret.hex().encode()).hexdigest()
        self.tokens: dict[str, str] = self._state["tokens"]
        self.bounds: dict[str, list[str]] = self._state["bounds"]
        """Kept, since a search against the clock may not prove the same twice."""
        self.save()
        self.write("secret.sha256", f"{self.secret_hash}\n")

    def save(self) -> None:
        self.write(_STATE, json.dumps(self._state, indent=1), private=True)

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
            "format": FORMAT,
            "secret": deal_secret(plan.seed).hex(),
            "tokens": {entry.name: secrets.token_hex(16) for entry in plan.entries if entry.remote},
            "plan": plan.fingerprints(),
            "bounds": {},
        }

    def _resume(self, plan: Plan) -> dict[str, Any]:
        try:
            state: dict[str, Any] = json.loads((self.path / _STATE).read_bytes())
            version, before = state["format"], dict(state["plan"])
        except (OSError, ValueError, KeyError, TypeError):
            raise InputError(f"{self.path / _STATE} is damaged; use a new --out") from None
        if version != FORMAT:
            raise InputError(f"{self.path} was begun by another version of hatgame")
        if changes := list(_changes(before, plan.fingerprints())):
            raise InputError(
                f"{self.path} holds a tournament that differs from this one: {'; '.join(changes)}. "
                "Undo that to resume it, or start afresh with a new --out"
            )
        return state


def _changes(before: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    for what in before | now:
        if what not in before or what not in now:
            yield f"{what} is {'new' if what in now else 'gone'}"
        elif before[what] != now[what]:
            yield f"{'--trust' if what == 'sandbox' else what} has changed"


@contextmanager
def open_folder(path: Path, plan: Plan) -> Iterator[Folder]:
    for entry in plan.entries:
        if holds(entry, path / _STATE):
            raise InputError(f"--out is inside {entry.path}, which {entry.name} can read")
    try:
        path.mkdir(parents=True, exist_ok=True)
        # SQLite's lock works on every system, and is let go however the process ends.
        lock = sqlite3.connect(path / _LOCK, timeout=0, isolation_level=None)
    except (OSError, sqlite3.Error) as error:
        problem = "it is a file" if path.is_file() else getattr(error, "strerror", error)
        raise InputError(f"cannot use {path} as the folder of results: {problem}") from None
    with closing(lock):
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            raise InputError(f"another tournament is running in {path}") from None
        yield Folder(path, plan)
