"""A tournament from start to end: `play`, then `cross_play`, then `reveal`.

Each of the three returns the results so far as plain JSON data, once that is on disk.
"""

import json
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

from hatgame.errors import InputError
from hatgame.rules import Game
from hatgame.solver.bounds import proved_bound
from hatgame.verifier.pool import Workers
from hatgame_server.tournament import summary
from hatgame_server.tournament.crossplay import Pairing, pairings
from hatgame_server.tournament.dispatch import Dispatch, Progress
from hatgame_server.tournament.door import Door
from hatgame_server.tournament.entries import Entry
from hatgame_server.tournament.files import write_results, write_troubles
from hatgame_server.tournament.folder import LOG, Folder, open_folder
from hatgame_server.tournament.launch import require_runnable
from hatgame_server.tournament.ledger import Ledger
from hatgame_server.tournament.matches import Match, derive
from hatgame_server.tournament.plan import Plan
from hatgame_server.tournament.results import Result, result_of
from hatgame_server.tournament.sandbox import visible_paths
from hatgame_server.tournament.standings import standings

_BOUND_SECONDS = 3


class Tournament:
    def __init__(
        self, plan: Plan, folder: Folder, ledger: Ledger, workers: Workers, runner: str
    ) -> None:
        self.folder = folder
        self._plan = plan
        self._ledger = ledger
        self._workers = workers
        self._runner = runner
        self._matches = [
            self._match(game, (entry,) * game.players, entry.name)
            for game in plan.games
            for entry in plan.entries
        ]
        self._door: Door | None = None
        self._results: list[Result] = []
        self._pairings: list[tuple[Pairing, Match]] = []
        self._summary: dict[str, Any] = {}

    @contextmanager
    def admitting(self, host: str, port: int) -> Iterator[str | None]:
        """Let remote entries in, if any have games to play, and yield the address."""
        awaited = [match for match in self._matches if match.remote and self._ledger.to_play(match)]
        if not awaited:
            yield None
            return
        self._door = Door(self._plan, awaited, self.folder.tokens, self.folder.resumed)
        with self._door.open(host, port):
            invitation = {"url": self._door.url, "tokens": self.folder.tokens}
            self.folder.write("remote.json", json.dumps(invitation, indent=1), private=True)
            yield self._door.url

    def play(self, progress: Progress) -> dict[str, Any]:
        """Play each entry at each game. This is where the standings become final."""
        plan, ledger = self._plan, self._ledger
        Dispatch(ledger, self._workers, self._door).play(self._matches, progress)
        self._results = [result_of(match, ledger, plan.objective) for match in self._matches]
        ranked = standings(self._results, ledger)
        bounds = {game.name: self._bound(game) for game in plan.games}
        self._summary = summary.summarise(plan, ranked, self._results, bounds)
        self._summary["secret_hash"] = self.folder.secret_hash
        write_troubles(self.folder, self._results)
        write_results(self.folder, self._summary)

        local = [row.entry for row in ranked if row.entry not in self.folder.tokens]
        best = [r for r in self._results if r.match.entries[0].name in local[: plan.cross_play]]
        for game in plan.games:
            for pairing in pairings(game, best):
                label = f"{pairing.a.name}+{pairing.b.name}/{pairing.pattern}"
                self._pairings.append(
                    (pairing, self._match(game, pairing.line_up, label, pairing.exact))
                )
        return self._summary

    def cross_play_ahead(self) -> tuple[int, float]:
        """Say how many mixed teams have yet to play, and about how many seconds that will take."""
        ahead = [pairing for pairing, match in self._pairings if self._ledger.to_play(match)]
        workers = min(self._workers.size, len(ahead)) or 1
        return len(ahead), sum(pairing.seconds for pairing in ahead) / workers

    def cross_play(self, progress: Progress) -> dict[str, Any]:
        matches = [match for _, match in self._pairings]
        Dispatch(self._ledger, self._workers, None).play(matches, progress)
        mixed = [result_of(match, self._ledger, self._plan.objective) for match in matches]
        write_troubles(self.folder, [*self._results, *mixed])
        pairs = zip(self._pairings, mixed, strict=True)
        rows = [summary.mixed_row(pairing, result) for (pairing, _), result in pairs]
        return self._publish(cross_play=rows)

    def reveal(self) -> dict[str, Any]:
        return self._publish(secret=self.folder.secret.hex())

    def _publish(self, **news: object) -> dict[str, Any]:
        self._summary = self._summary | news
        write_results(self.folder, self._summary)
        return self._summary

    def _match(
        self, game: Game, line_up: tuple[Entry, ...], who: str, steady: bool = True
    ) -> Match:
        plan, secret = self._plan, self.folder.secret
        names = [entry.name for entry in line_up]
        why_sampled = None if steady else "one of its entries is"
        if line_up[0].remote:
            purpose, why_sampled = ["remote", names[0]], "it is remote"
        else:
            purpose = ["cross-play"] if len(set(names)) > 1 else ["local"]
        if plan.mode == "sampled":
            why_sampled = "the tournament asks for samples"
        elif not plan.may_be_exact(game):
            why_sampled = "there are too many deals to play each one"
        return Match(
            id=derive(secret, "table", game.name, *names).hex()[:32],
            label=f"{game.name}/{who}",
            game=game,
            line_up=line_up,
            secret=derive(secret, "deals", game.name, *purpose),
            rounds=plan.rounds if plan.objective == "average" else 0,
            why_sampled=why_sampled,
            terms=plan.terms,
            runner=self._runner,
        )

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
    require_ready(plan, workers, runner)
    _require_hidden(plan, out, runner)
    with ExitStack() as stack:
        folder = stack.enter_context(open_folder(out, plan))
        ledger = stack.enter_context(closing(Ledger(out / LOG, practice=plan.seed is not None)))
        yield Tournament(plan, folder, ledger, workers, runner)


def require_ready(plan: Plan, workers: Workers, runner: str) -> None:
    """Ask a worker, since on a cluster the organiser's own machine runs no entry."""
    local = [entry for entry in plan.entries if not entry.remote]
    for future in [workers.submit(require_runnable, each, plan.terms, runner) for each in local]:
        future.result()


def _require_hidden(plan: Plan, out: Path, runner: str) -> None:
    if any(plan.terms.trust(entry) == "sandboxed" for entry in plan.entries):
        packages = [runner.partition(".")[0], *(entry.package for entry in plan.entries)]
        private = [out, *(entry.path for entry in plan.entries if entry.path)]
        for root in visible_paths(packages):
            for path in private:
                if path.resolve().is_relative_to(root.resolve()):
                    raise InputError(f"{path} is inside {root}, which every seat can read; move it")
