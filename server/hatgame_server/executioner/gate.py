"""What a table waits for between rounds: its host, a rest, or its seats after a restart."""

from collections.abc import Iterable

from hatgame_server.executioner.clock import Clock
from hatgame_server.executioner.settings import Settings

RETURN_SECONDS = 30


class Gate:
    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._manual, self._rest = settings.manual, settings.rest
        self._clock = clock
        self._for_host = settings.wait or settings.manual
        self._resting = False
        self._awaited: set[int] = set()

    @property
    def is_open(self) -> bool:
        return not (self._for_host or self._resting or self._clock.paused)

    def open(self, now: float) -> None:
        self._for_host = self._resting = False
        self._awaited.clear()
        self._clock.set(None, now)

    def after_a_round(self, now: float) -> None:
        self._close_for(self._rest, now)

    def after_a_restart(self, seats: Iterable[int], now: float) -> None:
        self._awaited = set(seats)
        self._close_for(RETURN_SECONDS, now)

    def note_return(self, seat: int, now: float) -> None:
        if self._resting and seat in self._awaited:
            self._awaited.remove(seat)
            if not self._awaited:
                self.open(now)

    def tick(self, now: float) -> None:
        if self._resting and self._clock.due(now):
            self.open(now)

    def _close_for(self, seconds: float, now: float) -> None:
        self._for_host = self._manual
        self._resting = seconds > 0 and not self._manual
        self._clock.set(seconds if self._resting else None, now)
