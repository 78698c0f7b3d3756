"""A table's one countdown, which the host can stop, and what it waits for between rounds."""

from collections.abc import Collection, Iterable

from hatgame_server.log.records import Settings

RETURN_SECONDS = 30
PLANNING_SECONDS = 120
REVEAL_SECONDS = 15


class Clock:
    def __init__(self) -> None:
        self.paused = False
        self.deadline: float | None = None
        """When it runs out. None while it is paused, or not counting."""
        self._kept: float | None = None

    def set(self, seconds: float | None, now: float) -> None:
        self._kept = seconds
        self.deadline = None if self.paused or seconds is None else now + seconds

    def pause(self, paused: bool, now: float) -> None:
        left = self._left(now)
        self.paused = paused
        self.set(left, now)

    def extend(self, seconds: float) -> None:
        if self.deadline is not None:
            self.deadline += seconds

    def due(self, now: float) -> bool:
        return self.deadline is not None and now >= self.deadline

    def seconds_left(self, now: float) -> float:
        return round(self._left(now) or 0.0, 3)

    def _left(self, now: float) -> float | None:
        return self._kept if self.deadline is None else max(0.0, self.deadline - now)


class Gate:
    """It holds the next deal for the host, for a rest, for people, or for seats after a restart."""

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._manual, self._rest = settings.manual, settings.rest
        self._clock = clock
        self._for_host = settings.wait or settings.manual
        self.resting = False
        self.unready: set[int] = set()
        """The people for whom it is resting."""
        self._awaited: set[int] = set()

    @property
    def is_open(self) -> bool:
        return not (self._for_host or self.resting or self._clock.paused)

    def open(self, now: float) -> None:
        self._for_host = self.resting = False
        self._awaited.clear()
        self.unready.clear()
        self._clock.set(None, now)

    def when_full(self, people: Collection[int], now: float) -> None:
        if not self._for_host:
            self.resting, self.unready = bool(people), set(people)
            self._clock.set(PLANNING_SECONDS if people else None, now)

    def after_a_round(self, people: Collection[int], now: float) -> None:
        """People are given time to see the reveal, unless the host has set the pace."""
        self._close(resting=self._rest > 0 or bool(people))
        self.unready = set(people) if self.resting and not self._rest else set()
        self._clock.set(self._rest or REVEAL_SECONDS if self.resting else None, now)

    def note_ready(self, seat: int, now: float) -> None:
        if seat in self.unready:
            self.unready.remove(seat)
            if not self.unready:
                self.open(now)

    def after_a_restart(self, seats: Iterable[int]) -> None:
        """No clock runs until one of these is back: a class may have gone home for the night."""
        self._awaited = set(seats)
        self._close(resting=bool(self._awaited))

    def note_return(self, seat: int, now: float) -> None:
        if self.resting and seat in self._awaited:
            self._awaited.remove(seat)
            if not self._awaited:
                self.open(now)
            elif self._clock.deadline is None:
                self._clock.set(RETURN_SECONDS, now)

    def tick(self, now: float) -> None:
        if self.resting and self._clock.due(now):
            self.open(now)

    def _close(self, *, resting: bool) -> None:
        self._for_host, self.resting = self._manual, resting and not self._manual
