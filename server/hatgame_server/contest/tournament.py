"""A tournament from start to end: `huddle`, `play`, `cross_play`, and then `reveal`.

The last three return the results so far as plain JSON data, once that is on disk.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from hatgame.errors import HatgameError, InputError
from hatgame.verifier.pool import Workers
from hatgame_server.contest.entries import Entry
from hatgame_server.contest.events import publish_drawn, settle_events
from hatgame_server.contest.folder import Folder, MatchLog, open_folder
from hatgame_server.contest.notes import write_notes
from hatgame_server.contest.plan import Plan, private_paths
from hatgame_server.contest.remote import RemoteTable, admitting
from hatgame_server.contest.results import mixed_row, summarise, write_results
from hatgame_server.contest.scheduler import (
    Dispatcher,
    Pairing,
    Progress,
    duel,
    hold_huddles,
    own_match,
    pairings,
    prepare_programs,
)
from hatgame_server.contest.scores import Event, Result, result_of
from hatgame_server.sandbox.paths import visible_paths


class Tournament:
    def __init__(
        self,
        plan: Plan,
        events: Mapping[str, Event],
        folder: Folder,
        log: MatchLog,
        workers: Workers,
        runner: str,
    ) -> None:
        self.plan = plan
        self.folder = folder
        self.events = events
        self.log = log
        self._workers = workers
        self._own = [
            own_match(plan, folder.secret, runner, event.game, entry)
            for event in events.values()
            for entry in plan.entries
        ]
        duels = (
            duel(plan, folder.secret, m, rival) for m in self._own for rival in plan.executioners
        )
        self._matches = [*self._own, *duels]
        self._remote: dict[str, RemoteTable] = {}
        self.results: list[Result] = []
        self._pairings: list[Pairing] = []
        self._summary: dict[str, Any] = {}

    def huddle(self, progress: Progress) -> None:
        """Hold every huddle, before any hat is dealt. `play` does this if it has not been done."""
        hold_huddles(self._own, self.folder, self._workers, progress)

    @contextmanager
    def admitting(self, host: str, port: int) -> Iterator[str | None]:
        """Let remote entries in, if any have games to play, and yield the address."""
        awaited = [match for match in self._matches if match.remote and self.log.to_play(match)]
        if not awaited:
            yield None
            return
        with admitting(awaited, self.plan, self.folder, host, port) as (url, self._remote):
            invitation = {"url": url, "tokens": self.folder.tokens}
            self.folder.write("remote.json", json.dumps(invitation, indent=1), private=True)
            yield url

    def play(self, progress: Progress) -> dict[str, Any]:
        """Play each entry at each game, and its duels. This is where the standings become final."""
        plan, log = self.plan, self.log
        self.huddle(progress)
        Dispatcher(self.folder, log, self._workers, self._remote).play(self._matches, progress)
        self.results = [result_of(match, log, plan.objective) for match in self._matches]
        self._summary = summarise(plan, self.events, self.results, log)
        self._publish(secret_hash=self.folder.secret_hash)
        write_notes(self.folder, self.plan, self._summary, self.results)

        ranked = (row["entry"] for row in self._summary["standings"])
        best = [name for name in ranked if name not in self.folder.tokens][: plan.cross_play]
        own = [result for result in self.results[: len(self._own)] if result.entry in best]
        for event in self.events.values():
            self._pairings += pairings(self.folder.secret, event.game, own)
        return self._summary

    def cross_play_ahead(self) -> tuple[int, float]:
        """Say how many mixed teams have yet to play, and about how many seconds that will take."""
        ahead = [pairing for pairing in self._pairings if self.log.to_play(pairing.match)]
        workers = min(self._workers.size, len(ahead)) or 1
        return len(ahead), sum(pairing.seconds for pairing in ahead) / workers

    def cross_play(self, progress: Progress) -> dict[str, Any]:
        matches = [pairing.match for pairing in self._pairings]
        Dispatcher(self.folder, self.log, self._workers, {}).play(matches, progress)
        mixed = [result_of(match, self.log, self.plan.objective) for match in matches]
        if mixed:
            write_notes(self.folder, self.plan, self._summary, [*self.results, *mixed])
        return self._publish(cross_play=list(map(mixed_row, self._pairings, mixed)))

    def reveal(self) -> dict[str, Any]:
        publish_drawn(self.plan, self.folder)
        return self._publish(secret=self.folder.secret.hex())

    def _publish(self, **news: object) -> dict[str, Any]:
        self._summary = self._summary | news
        write_results(self.folder, self._summary)
        return self._summary


@contextmanager
def open_tournament(
    plan: Plan,
    out: Path,
    workers: Workers,
    runner: str,
    progress: Progress = lambda *_: None,
    events: Mapping[str, Event] | None = None,
) -> Iterator[Tournament]:
    """Begin or resume. `runner` is the module that plays a Python strategy over stdio.

    `events` are the plan's games, if they have been settled elsewhere.
    """
    require_hidden(plan, out, runner)
    built = prepare_programs(plan, workers, runner, progress)
    with open_folder(out, plan) as folder:
        programs = (_as_at_first(folder, *each) for each in built.programs.items())
        plan = plan.with_programs(programs)
        events = events or settle_events(plan, folder)
        folder.save()
        with closing(MatchLog(folder.log, practice=plan.seed is not None)) as log:
            yield Tournament(plan, events, folder, log, workers, runner)


def _as_at_first(folder: Folder, words: str, program: Entry) -> Entry:
    """A build may run out of time on one day and not on another. The first verdict stands."""
    cause, log = folder.settled("broken", words, lambda: (program.broken, program.build_log))
    if program.broken and not cause:
        raise HatgameError(f"{words} was built before, but not now; try again. {program.broken}")
    return replace(program, broken=cause, build_log=log, huddles=program.huddles and not cause)


def require_hidden(plan: Plan, out: Path, runner: str) -> None:
    programs = plan.programs.values()
    if any(plan.limits.trust(program) == "sandboxed" for program in programs):
        packages = [runner.partition(".")[0], *(program.package for program in programs)]
        for root in visible_paths(packages):
            for path in out, *private_paths(plan).values():
                if path.resolve().is_relative_to(root.resolve()):
                    raise InputError(f"{path} is inside {root}, which every seat can read; move it")
