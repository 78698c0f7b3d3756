"""A tournament from start to end: `play`, then `cross_play`, then `reveal`.

Each of the three returns the results so far as plain JSON data, once that is on disk.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from hatgame.dealing import deal_secret
from hatgame.errors import InputError
from hatgame.rules import Game
from hatgame.solver.bounds import proved_bound
from hatgame.verifier.pool import Workers
from hatgame_server.contest.builds import build
from hatgame_server.contest.folder import Folder, MatchLog, open_folder
from hatgame_server.contest.matches import Match, play_chunk
from hatgame_server.contest.plan import Plan
from hatgame_server.contest.remote import RemoteTable, admitting
from hatgame_server.contest.results import mixed_row, summarise, write_notes, write_results
from hatgame_server.contest.scheduler import Dispatcher, Pairing, Progress, own_match, pairings
from hatgame_server.contest.scores import Result, result_of, standings
from hatgame_server.contest.seats import FaultReport
from hatgame_server.sandbox.bubblewrap import visible_paths

_BOUND_SECONDS = 3


class Tournament:
    def __init__(
        self, plan: Plan, folder: Folder, log: MatchLog, workers: Workers, runner: str
    ) -> None:
        self.folder = folder
        self._plan = plan
        self._log = log
        self._workers = workers
        self._matches = [
            own_match(plan, folder.secret, runner, game, entry)
            for game in plan.games
            for entry in plan.entries
        ]
        self._remote: dict[str, RemoteTable] = {}
        self._results: list[Result] = []
        self._pairings: list[Pairing] = []
        self._summary: dict[str, Any] = {}

    @contextmanager
    def admitting(self, host: str, port: int) -> Iterator[str | None]:
        """Let remote entries in, if any have games to play, and yield the address."""
        awaited = [match for match in self._matches if match.remote and self._log.to_play(match)]
        if not awaited:
            yield None
            return
        with admitting(awaited, self._plan, self.folder, host, port) as (url, self._remote):
            invitation = {"url": url, "tokens": self.folder.tokens}
            self.folder.write("remote.json", json.dumps(invitation, indent=1), private=True)
            yield url

    def play(self, progress: Progress) -> dict[str, Any]:
        """Play each entry at each game. This is where the standings become final."""
        plan, log = self._plan, self._log
        Dispatcher(log, self._workers, self._remote).play(self._matches, progress)
        self._results = [result_of(match, log, plan.objective) for match in self._matches]
        ranked = standings(self._results, log)
        bounds = {game.name: self._bound(game) for game in plan.games}
        self._summary = summarise(plan, ranked, self._results, bounds)
        self._summary["secret_hash"] = self.folder.secret_hash
        write_notes(self.folder, self._results)
        write_results(self.folder, self._summary)

        local = [row.entry for row in ranked if row.entry not in self.folder.tokens]
        best = [r for r in self._results if r.entry in local[: plan.cross_play]]
        for game in plan.games:
            self._pairings += pairings(self.folder.secret, game, best)
        return self._summary

    def cross_play_ahead(self) -> tuple[int, float]:
        """Say how many mixed teams have yet to play, and about how many seconds that will take."""
        ahead = [pairing for pairing in self._pairings if self._log.to_play(pairing.match)]
        workers = min(self._workers.size, len(ahead)) or 1
        return len(ahead), sum(pairing.seconds for pairing in ahead) / workers

    def cross_play(self, progress: Progress) -> dict[str, Any]:
        matches = [pairing.match for pairing in self._pairings]
        Dispatcher(self._log, self._workers, {}).play(matches, progress)
        mixed = [result_of(match, self._log, self._plan.objective) for match in matches]
        write_notes(self.folder, [*self._results, *mixed])
        return self._publish(cross_play=list(map(mixed_row, self._pairings, mixed)))

    def reveal(self) -> dict[str, Any]:
        return self._publish(secret=self.folder.secret.hex())

    def _publish(self, **news: object) -> dict[str, Any]:
        self._summary = self._summary | news
        write_results(self.folder, self._summary)
        return self._summary

    def _bound(self, game: Game) -> tuple[Fraction, str]:
        if game.name not in self.folder.bounds:
            bound = proved_bound(game, self._plan.objective, _BOUND_SECONDS)
            ratio = [hex(part) for part in bound.value.as_integer_ratio()]  # however long
            self.folder.bounds[game.name] = [*ratio, bound.reason]
            self.folder.save()
        numerator, denominator, reason = self.folder.bounds[game.name]
        return Fraction(int(numerator, 16), int(denominator, 16)), reason


@contextmanager
def open_tournament(plan: Plan, out: Path, workers: Workers, runner: str) -> Iterator[Tournament]:
    """Begin or resume. `runner` is the module that plays a Python strategy over stdio."""
    _require_ready(plan, workers, runner)
    _require_hidden(plan, out, runner)
    with open_folder(out, plan) as (folder, log):
        yield Tournament(plan, folder, log, workers, runner)


def _require_ready(plan: Plan, workers: Workers, runner: str) -> None:
    """Ask a worker, since on a cluster the organiser's own machine runs no entry."""
    local = [entry for entry in plan.entries if not (entry.remote or entry.broken)]
    for future in [workers.submit(build, each, plan.limits, runner) for each in local]:
        future.result()


def _require_hidden(plan: Plan, out: Path, runner: str) -> None:
    if any(plan.limits.trust(entry) == "sandboxed" for entry in plan.entries):
        packages = [runner.partition(".")[0], *(entry.package for entry in plan.entries)]
        private = [out, *(entry.path for entry in plan.entries if entry.path)]
        for root in visible_paths(packages):
            for path in private:
                if path.resolve().is_relative_to(root.resolve()):
                    raise InputError(f"{path} is inside {root}, which every seat can read; move it")


def trials(plan: Plan, workers: Workers, runner: str) -> Iterator[dict[str, Any]]:
    """Rehearse: one full batch of each local entry at each game, with nothing kept."""
    _require_ready(plan, workers, runner)
    matches = (
        replace(
            own_match(plan, b"", runner, game, entry),
            secret=deal_secret("check"),
            rounds=min(plan.rounds, plan.limits.batch_for(game)),
            why_sampled="it is a trial",
        )
        for entry in plan.entries
        if not entry.remote
        for game in plan.games
    )
    return workers.map(_trial, matches)


def _trial(match: Match) -> dict[str, Any]:
    chunk, name = play_chunk(match, range(match.rounds)), match.entries[0].name
    report = chunk.reports.get(name, FaultReport())
    return {
        "entry": name,
        "game": match.game.name,
        "ok": not report.causes,
        "suited": chunk.method.kind != "unsuited",
        "broken": chunk.method.kind == "broken",
        "why": chunk.method.why if chunk.method.kind == "unsuited" else None,
        "rounds": sum(block.rounds for block in chunk.blocks),
        "wins": sum(int(block.won.sum()) for block in chunk.blocks),
        "faults": sum(block.faults for block in chunk.blocks),
        "seconds": round(chunk.seconds, 2),
        "trust": match.trust,
        "causes": report.causes,
        "stderr": report.stderr,
    }
