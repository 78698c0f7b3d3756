"""Moments as people write and read them. In between, a moment is seconds since the epoch."""

from contextlib import suppress
from datetime import UTC, datetime

from hatgame.gamefile import values


def read_time(value: object) -> float:
    """A time with no zone is taken in this machine's own."""
    text = str(value).strip().upper().replace(" UTC", "Z")
    with suppress(ValueError, OverflowError, OSError):
        if ":" in text:  # a day alone might mean its start or its end
            return datetime.fromisoformat(text).astimezone(UTC).timestamp()
    raise values.invalid(str(value), "a day and a time, such as 2027-03-01T18:00:00Z")


def iso(moment: float | None) -> str | None:
    return None if moment is None else f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%dT%H:%M:%SZ}"


def in_words(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M:%S} UTC"
