"""A room at a glance, for hosts and projectors. It says no more of a round than a watcher knows."""

import asyncio
from collections.abc import Callable

from hatgame_protocol import notices
from hatgame_server.rooms.guests import Guest
from hatgame_server.table.outbox import Outbox, Peer, encode
from hatgame_server.table.table import Table

_GATHER_SECONDS = 0.1


class Scoreboard:
    def __init__(self, outbox: Outbox, describe: Callable[[], notices.Board]) -> None:
        """`describe` gives the board as the host sees it."""
        self.readers: dict[Peer, bool] = {}
        """Each with whether it is the host."""
        self._outbox = outbox
        self._describe = describe
        self._due: asyncio.TimerHandle | None = None

    def show_to(self, peer: Peer, *, host: bool) -> None:
        self.readers[peer] = host
        self._send({peer: host})

    def show(self) -> None:
        if self._due:
            self._due.cancel()
            self._due = None
        if self.readers:
            self._send(self.readers)

    def changed(self) -> None:
        """Show it soon, with whatever else has changed by then."""
        if self.readers and not self._due:
            self._due = asyncio.get_running_loop().call_later(_GATHER_SECONDS, self.show)

    def _send(self, readers: dict[Peer, bool]) -> None:
        board = self._describe()
        data = {
            host: encode(board if host else board.model_copy(update={"guests": []}))
            for host in set(readers.values())
        }
        self._outbox.send([(peer, board.type, data[host]) for peer, host in readers.items()])


def guest_row(guest: Guest) -> notices.BoardGuest:
    return notices.BoardGuest(
        id=guest.id,
        name=guest.name or (f"seat {guest.seat}" if guest.runner else f"guest {guest.id}"),
        table=guest.runner.table.place if guest.runner else None,
        seat=guest.seat if guest.runner else None,
        bot=guest.strategy is not None,
        handed_over=guest.stand_in is not None,
        present=guest.seems_present or guest.strategy is not None,
        claims=guest.claims,
    )


def table_row(table: Table, now: float) -> notices.BoardTable:
    return notices.BoardTable(
        table=table.id,
        names=table.seating.names,
        colour_names=table.game.colour_names,
        score=table.score,
        state=table.state,
        last=notices.Result.model_validate(table.last) if table.last else None,
        void=table.void,
        step=table.step(now),
    )
