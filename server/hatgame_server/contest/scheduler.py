"""Which matches a tournament has, and handing out their chunks until the log has them all."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from functools import partial
from itertools import permutations
from typing import NamedTuple, TypeVar

from hatgame.pipes import in_daemon
from hatgame.rules import Game
from hatgame.verifier.pool import Workers
from hatgame_server.contest.entries import Entry
from hatgame_server.contest.folder import Folder, MatchLog
from hatgame_server.contest.huddles import Huddled, hold_huddle, prepare
from hatgame_server.contest.matches import Chunk, Match, derive, play_chunk
from hatgame_server.contest.plan import Plan
from hatgame_server.contest.remote import RemoteTable
from hatgame_server.contest.scores import Result

T = TypeVar("T")
Progress = Callable[[int, int], None]
"""Is told how many chunks are done, and out of how many."""


def prepare_programs(plan: Plan, workers: Workers, runner: str, progress: Progress) -> Plan:
    """Workers do it, since on a cluster the organiser's own machine runs no entry."""
    ready: list[Entry] = []
    work = partial(prepare, limits=plan.limits, runner=runner)
    for program in workers.map(work, programs := plan.programs.values()):
        ready.append(program)
        progress(len(ready), len(programs))
    return plan.with_programs(ready)


def own_match(plan: Plan, secret: bytes, runner: str, game: Game, entry: Entry) -> Match:
    """Make the match in which an entry has every seat."""
    why_sampled = "it is remote" if entry.remote else None
    if entry.costly:  # an exact score has to be checked by asking thousands of times
        why_sampled = "each of its answers costs a request"
    elif plan.mode == "sampled":
        why_sampled = "the tournament asks for samples"
    elif not plan.may_be_exact(game):
        why_sampled = "there are too many deals to play each one"
    line_up = (entry,) * game.players
    purpose = ["remote", entry.name] if entry.remote else ["local"]
    return Match(
        id=_table_id(secret, game, line_up),
        label=f"{game.name}/{entry.name}",
        game=game,
        line_up=line_up,
        secret=derive(secret, "deals", game.name, *purpose),
        rounds=plan.rounds if plan.objective == "average" else 0,
        why_sampled=why_sampled,
        limits=plan.limits,
        runner=runner,
    )


def duel(plan: Plan, secret: bytes, own: Match, executioner: Entry) -> Match:
    """Make the match in which that team faces an executioner."""
    return replace(
        own,
        id=derive(secret, "duel", own.id, executioner.name).hex()[:32],
        label=f"{own.label}/{executioner.name}",
        secret=derive(own.secret, "duel", executioner.name),
        rounds=plan.rounds_of_duel(own.game),
        why_sampled="it is a duel",
        executioner=executioner,
    )


def hold_huddles(
    matches: Sequence[Match], folder: Folder, workers: Workers, progress: Progress
) -> None:
    """Hold those that are not on disk. No seat runs meanwhile, so each has a core to itself."""
    owed = [
        m for m in matches if m.line_up[0].huddles and not folder.has_huddle(m.game, m.line_up[0])
    ]
    for done, (match, huddled) in enumerate(zip(owed, workers.map(huddle_of, owed), strict=True)):
        folder.keep_huddle(match.game, match.line_up[0], huddled)
        progress(done + 1, len(owed))


def huddle_of(match: Match) -> Huddled:
    return hold_huddle(match.game, match.line_up[0], match.limits, match.runner)


class Pairing(NamedTuple):
    """A match of cross-play, in which two entries share a table."""

    match: Match
    pattern: str
    seats: str
    """A letter for each seat, such as AABB."""
    a: str
    b: str
    seconds: float
    """About how long one worker will take, going by each entry's own match."""


def pairings(secret: bytes, game: Game, results: Sequence[Result]) -> Iterator[Pairing]:
    """Pair, both ways round, the entries behind these results that played this game."""
    played = [result for result in results if result.match.game == game and result.tally.deals]
    patterns = {"halves": ("A" * ((game.players + 1) // 2)).ljust(game.players, "B")}
    if game.players > 2:
        patterns["alternate"] = ("AB" * game.players)[: game.players]
    for pattern, seats in patterns.items():
        for a, b in permutations(played, 2):
            line_up = tuple((a if letter == "A" else b).match.line_up[0] for letter in seats)
            inherited = "one of its entries is" if a.sampled or b.sampled else None
            match = replace(
                a.match,
                id=_table_id(secret, game, line_up),
                label=f"{game.name}/{a.entry}+{b.entry}/{pattern}",
                line_up=line_up,
                secret=derive(secret, "deals", game.name, "cross-play"),
                why_sampled=a.match.why_sampled or inherited,
            )
            # An exact match of its own is played twice, to prove that it repeats itself.
            own = [each.state.seconds / (1 if each.sampled else 2) for each in (a, b)]
            yield Pairing(match, pattern, seats, a.entry, b.entry, sum(own) / 2)


def _table_id(secret: bytes, game: Game, line_up: Sequence[Entry]) -> str:
    return derive(secret, "table", game.name, *(entry.name for entry in line_up)).hex()[:32]


class Dispatcher:
    """Hands out the chunks that the log lacks, and commits each as it comes back."""

    def __init__(
        self, folder: Folder, log: MatchLog, workers: Workers, remote: Mapping[str, RemoteTable]
    ) -> None:
        self._folder = folder
        self._log = log
        self._workers = workers
        self._remote = remote
        self._waiting: deque[tuple[Match, range]] = deque()
        self._running: dict[Future[Chunk], Match] = {}
        self._left: dict[str, int] = {}
        """How many chunks each match may still need."""

    def play(self, matches: Sequence[Match], progress: Progress) -> None:
        for match in matches:
            chunks = self._log.to_play(match)
            begun = not chunks or chunks[0].start > 0
            self._left[match.id] = len(chunks) if begun else _size(match)
            self._offer(match, chunks)
        total = sum(map(_size, matches))
        while self._waiting or self._running:
            progress(total - sum(self._left.values()), total)
            self._fill_workers()
            # With a timeout, since on Windows nothing else lets Ctrl-C in.
            for future in wait(self._running, 1, FIRST_COMPLETED).done:
                self._commit(self._running.pop(future), future.result())

    def _fill_workers(self) -> None:
        """Keep only a few tasks under way, so that memory does not grow with the rounds."""
        busy = sum(not match.remote for match in self._running.values())
        for _ in range(min(len(self._waiting), 2 * self._workers.size - busy)):
            match, deals = self._waiting.popleft()
            task = self._workers.submit(play_chunk, self._folder.with_huddles(match), deals)
            self._running[task] = match

    def _offer(self, match: Match, chunks: list[range]) -> None:
        if not match.remote:
            self._waiting += [(match, deals) for deals in chunks]
        elif chunks:  # one at a time, as it has only one set of seats
            connect = self._remote[match.id].connect
            self._running[in_thread(lambda: play_chunk(match, chunks[0], connect))] = match

    def _commit(self, match: Match, chunk: Chunk) -> None:
        self._left[match.id] = self._left[match.id] - 1 if chunk.method.kind == "sampled" else 0
        last = not self._left[match.id]
        self._log.commit(match, chunk, last)
        if last and match.remote:
            self._remote[match.id].end(self._log.score(match))
        elif match.remote or chunk.first_deal == 0:
            self._offer(match, self._log.to_play(match))


def _size(match: Match) -> int:
    return max(1, -(-match.rounds // match.limits.chunk_for(match.game)))


def in_thread(work: Callable[[], T]) -> Future[T]:
    """Unlike a pool's, this thread cannot keep an interrupted run waiting."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    in_daemon(run)
    return future
