"""A room's one way out. Messages leave in order, each once all before it is on disk."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

from hatgame_protocol.notices import Notice
from hatgame_server.executioner.effects import Record
from hatgame_server.executioner.table import Table
from hatgame_server.lobby.peer import Peer, encode
from hatgame_server.log.rows import Kept, Opening
from hatgame_server.log.writer import LogWriter

Deliveries = Sequence[tuple[Peer, bytes]]


class _Held:
    __slots__ = ("deliveries", "on_disk", "then")

    def __init__(
        self, on_disk: bool, deliveries: Deliveries, then: Callable[[], object] | None
    ) -> None:
        self.on_disk = on_disk
        self.deliveries = deliveries
        self.then = then


class Outbox:
    def __init__(self, log: LogWriter) -> None:
        self._log = log
        self._held: deque[_Held] = deque()

    def commit(self, table: Table, records: Sequence[Opening | Record]) -> None:
        """Hold back all that follows until these records are on disk."""
        self._log.append(table, records, self._barrier())

    def keep(self, kept: Kept) -> None:
        self._log.keep(kept, self._barrier())

    def send(self, deliveries: Deliveries, then: Callable[[], object] | None = None) -> None:
        self._held.append(_Held(True, deliveries, then))
        self._release()

    def tell(self, peer: Peer, notice: Notice, then: Callable[[], object] | None = None) -> None:
        self.send([(peer, encode(notice))], then)

    def seal(self) -> None:
        """Never release anything more."""
        self._held.appendleft(_Held(False, (), None))

    def _barrier(self) -> Callable[[], None]:
        self._held.append(held := _Held(False, (), None))
        return partial(self._committed, held)

    def _committed(self, held: _Held) -> None:
        held.on_disk = True
        self._release()

    def _release(self) -> None:
        while self._held and self._held[0].on_disk:
            held = self._held.popleft()
            for peer, data in held.deliveries:
                peer.send(data)
            if held.then:
                held.then()
