"""A room at a glance, for hosts and projectors. It says no more of a round than a watcher knows."""

import asyncio
from typing import TYPE_CHECKING

from hatgame_protocol import notices
from hatgame_server.executioner import live
from hatgame_server.lobby.guest import Guest
from hatgame_server.lobby.peer import Peer, encode
from hatgame_server.lobby.sitting import Sitting

if TYPE_CHECKING:
    from hatgame_server.lobby.room import Room

_GATHER_SECONDS = 0.1


class Board:
    def __init__(self, room: "Room") -> None:
        self.readers: dict[Peer, bool] = {}
        """Each with whether it is the host."""
        self._room = room
        self._due: asyncio.TimerHandle | None = None

    def show_to(self, peer: Peer, *, host: bool) -> None:
        self.readers[peer] = host
        self._room.outbox.tell(peer, self._notice(host))

    def show(self) -> None:
        if self._due:
            self._due.cancel()
            self._due = None
        data = {host: encode(self._notice(host)) for host in set(self.readers.values())}
        self._room.outbox.send([(peer, data[host]) for peer, host in self.readers.items()])

    def changed(self) -> None:
        """Show it soon, with whatever else has changed by then."""
        if self.readers and not self._due:
            self._due = asyncio.get_running_loop().call_later(_GATHER_SECONDS, self.show)

    def note_presence(self, guest: Guest) -> None:
        # A host's screen may be on the wall, where coming and going in mid-round would be a signal.
        if not (guest.sitting and guest.sitting.table.hats_on):
            guest.shown_present = guest.peer is not None
            self.changed()

    def note_news(self, sitting: Sitting) -> None:
        if sitting.table.started and not sitting.table.hats_on:
            for guest in sitting.guests.values():
                guest.shown_present = guest.peer is not None
        self.changed()

    def _notice(self, host: bool) -> notices.Board:
        room = self._room
        places = {sitting: index for index, sitting in enumerate(room.sittings)}
        guests = [
            notices.BoardGuest(
                id=guest.id,
                name=guest.name or (f"seat {guest.seat}" if guest.sitting else f"guest {guest.id}"),
                table=places[guest.sitting] if guest.sitting else None,
                seat=guest.seat if guest.sitting else None,
                bot=guest.strategy is not None,
                handed_over=guest.stand_in is not None,
                present=guest.shown_present or guest.strategy is not None,
            )
            for guest in room.guests.values()
        ]
        guests.sort(key=lambda guest: (guest.table is None, guest.table or 0, guest.seat or 0))
        return notices.Board(
            code=room.code,
            game=room.plan.game,
            rules=live.scene(room.plan.game)["rules"],
            seconds=room.plan.settings.seconds,
            manual=room.plan.settings.manual,
            paused=room.paused,
            locked=room.locked,
            spoilers=room.spoilers,
            closed=room.closed,
            tables=[_line(sitting) for sitting in room.sittings],
            waiting=[guest.name for guest in guests if guest.table is None],
            guests=guests if host else [],
        )


def _line(sitting: Sitting) -> notices.BoardTable:
    table = sitting.table
    return notices.BoardTable(
        table=table.id,
        names=table.seating.names,
        colour_names=table.game.colour_names,
        score=table.score,
        state=table.state,
        last=table.last,
    )
