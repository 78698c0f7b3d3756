"""Hand out the chunks that the log lacks, and commit each as it comes back, in any order."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait

from hatgame.verifier.pool import Workers
from hatgame_server.tournament.door import Door
from hatgame_server.tournament.ledger import Ledger
from hatgame_server.tournament.matches import Chunk, Match
from hatgame_server.tournament.playing import play_chunk

Progress = Callable[[int, int], None]
"""Is told how many chunks are done, and out of how many."""


class Dispatch:
    def __init__(self, ledger: Ledger, workers: Workers, door: Door | None) -> None:
        self._ledger = ledger
        self._workers = workers
        self._door = door
        self._waiting: deque[tuple[Match, range]] = deque()
        self._running: dict[Future[Chunk], Match] = {}
        self._left: dict[str, int] = {}
        """How many chunks each match may still need."""

    def play(self, matches: Sequence[Match], progress: Progress) -> None:
        for match in matches:
            chunks = self._ledger.to_play(match)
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
            self._running[self._workers.submit(play_chunk, match, deals)] = match

    def _offer(self, match: Match, chunks: list[range]) -> None:
        if not match.remote:
            self._waiting += [(match, deals) for deals in chunks]
        elif chunks:  # one at a time, as it has only one set of seats
            assert self._door
            connect = self._door.tables[match.id].connect
            self._running[_in_thread(lambda: play_chunk(match, chunks[0], connect))] = match

    def _commit(self, match: Match, chunk: Chunk) -> None:
        self._left[match.id] = self._left[match.id] - 1 if chunk.method.kind == "sampled" else 0
        last = not self._left[match.id]
        self._ledger.commit(match, chunk, last)
        if last and match.remote and self._door:
            self._door.end(match, self._ledger.score(match))
        elif match.remote or chunk.first_deal == 0:
            self._offer(match, self._ledger.to_play(match))


def _size(match: Match) -> int:
    return max(1, -(-match.rounds // match.terms.chunk_for(match.game)))


def _in_thread(work: Callable[[], Chunk]) -> Future[Chunk]:
    """Unlike a pool's, this thread cannot keep an interrupted run waiting for a remote bot."""
    future: Future[Chunk] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
