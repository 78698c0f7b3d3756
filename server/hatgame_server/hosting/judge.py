"""The judge: it takes submissions from the queue until the close, and then holds the final.

It may be killed at any moment. The next one redoes whatever this one had not written down.
"""

import shutil
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from hatgame.errors import HatgameError, InputError
from hatgame.text import fold
from hatgame.verifier.pool import Workers
from hatgame_server.contest.entries import Entry
from hatgame_server.contest.scheduler import in_thread
from hatgame_server.contest.tournament import require_hidden
from hatgame_server.hosting import queue, scoring, submissions
from hatgame_server.hosting.final import hold_final
from hatgame_server.hosting.setup import Provisional, set_up
from hatgame_server.hosting.store import Row, Store
from hatgame_server.hosting.terms import Terms
from hatgame_server.log.database import claim, open_for_writing
from hatgame_server.sandbox.bubblewrap import NoSandboxError, require_sandbox

_LOOK_SECONDS = 0.2
_NOT_ITS_FAULT = (HatgameError, CancelledError, OSError, sqlite3.Error)


@dataclass(frozen=True, kw_only=True)
class Judge:
    terms: Terms
    store: Store
    workers: Workers
    runner: str
    """The module that plays a Python strategy over stdio."""
    starters: Path
    render_report: Callable[[Row], str]

    def sit(self, rescore: bool, on_ready: Callable[[], None]) -> None:
        """Return only once the final is over. `rescore` lets the rules change."""
        store = self.store
        with closing(claim(store.path, f"another server is hosting the contest in {store.folder}")):
            if store.phase == "final":
                on_ready()
                return
            self._require_a_sandbox()
            open_for_writing(store.samples).close()
            provisional = set_up(store, self.terms, self.starters, rescore)
            queue.give_back(store)
            shutil.rmtree(store.folder / "work", ignore_errors=True)
            (store.folder / "work").mkdir(exist_ok=True)
            on_ready()
            self._work(provisional)

    def _require_a_sandbox(self) -> None:
        try:
            self.workers.submit(require_sandbox, self.runner).result()
        except NoSandboxError as error:
            raise InputError(error.with_no_waiver) from None
        plan = self.terms.plan
        with_a_stranger = replace(plan, entries=(*plan.entries, Entry("")))
        require_hidden(with_a_stranger, self.store.folder, self.runner)

    def _work(self, provisional: Provisional) -> None:
        # One at a time is quickest for each, unless its games are too few to fill the workers.
        at_once = max(1, self.workers.size // len(provisional.events))
        running: dict[Future[queue.Verdict], Row] = {}
        while self.store.phase != "final":
            while len(running) < at_once and (job := queue.take(self.store)):
                running[in_thread(partial(self._score, provisional, job))] = job
            if running:
                for future in wait(running, _LOOK_SECONDS, FIRST_COMPLETED).done:
                    self._write_down(running.pop(future), future)
            else:
                self._hold_final_if_due()
                time.sleep(_LOOK_SECONDS)

    def _score(self, provisional: Provisional, job: Row) -> queue.Verdict:
        built = partial(queue.set_stage, self.store, job, "built")
        entry = self._entry(job)
        return scoring.score(
            self.store, provisional, job["number"], entry, self.workers, self.runner, built
        )

    def _write_down(self, job: Row, scored: Future[queue.Verdict]) -> None:
        if (error := scored.exception()) and not isinstance(error, _NOT_ITS_FAULT):
            queue.crashed(self.store, job)
        queue.finish(self.store, job, scored.result())

    def _hold_final_if_due(self) -> None:
        hold_final(
            self.store, self.terms, self._entry, self.workers, self.runner, self.render_report
        )

    def _entry(self, job: Row) -> Entry:
        if not job["reference"]:
            try:
                return scoring.as_entry(submissions.source(self.store, job["number"]), job["name"])
            except InputError as error:  # it would stop every judge in turn
                return Entry(job["name"], broken=f"It cannot be unpacked: {error}")
        bots = (bot for bot in self.terms.plan.entries if fold(bot.name) == fold(job["name"]))
        gone = Entry(job["name"], broken="It is no longer in the contest's file")
        return replace(next(bots, gone), name=job["name"])
