"""Heavy libraries are optional, so a missing one must say how to get it."""

from collections.abc import Iterator
from contextlib import contextmanager

from hatgame.errors import HatgameError


class MissingExtraError(HatgameError, ImportError):
    """A feature needs an extra that is not installed."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap the imports of an extra's libraries."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{purpose} needs hatgame's {extra} extra ({error.name} is missing); "
            f'in a clone of hatgame, run: pip install ".[{extra}]"'
        ) from None
