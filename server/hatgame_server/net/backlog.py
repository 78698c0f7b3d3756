"""What all connections have yet to be sent: written in one go, and held to one budget."""

import asyncio
from typing import Protocol

MAX_UNREAD_BYTES = 32 << 20
_SEATS_GRACE_SECONDS = 5  # a large table's results can pass the budget for a moment


class Connection(Protocol):
    @property
    def unread(self) -> int: ...

    @property
    def seated(self) -> bool: ...

    def flush(self) -> None: ...

    def drop(self) -> None: ...


class Backlog:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._due: list[Connection] = []
        self._behind: dict[Connection, float] = {}
        """Since when each has had unread messages, oldest first."""
        self._added = 0

    def flush_soon(self, connection: Connection) -> None:
        """Not at once, so that a result and the next turn share one write."""
        if not self._due:
            self._loop.call_soon(self._flush)
        self._due.append(connection)

    def note(self, connection: Connection, unread: int, written: int) -> None:
        if unread <= written:  # it had read all that came before
            self._behind.pop(connection, None)
        if unread:
            self._behind.setdefault(connection, self._loop.time())
            self._added += min(written, unread)
            if self._added > MAX_UNREAD_BYTES // 8:
                self._trim()

    def _flush(self) -> None:
        due, self._due = self._due, []
        for connection in due:
            connection.flush()

    def _trim(self) -> None:
        """Drop those that have been behind for longest. They may come back."""
        self._added, patience = 0, self._loop.time() - _SEATS_GRACE_SECONDS
        total = sum(connection.unread for connection in self._behind)
        for connection, since in list(self._behind.items()):
            if (
                total > MAX_UNREAD_BYTES
                and connection.unread
                and (since < patience or not connection.seated)
            ):
                total -= connection.unread
                connection.drop()
