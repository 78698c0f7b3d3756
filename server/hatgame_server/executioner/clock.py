"""A table's one countdown, which the host can stop."""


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

    def due(self, now: float) -> bool:
        return self.deadline is not None and now >= self.deadline

    def seconds_left(self, now: float) -> float:
        return round(self._left(now) or 0.0, 3)

    def _left(self, now: float) -> float | None:
        return self._kept if self.deadline is None else max(0.0, self.deadline - now)
