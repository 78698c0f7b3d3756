"""The errors that hatgame raises on purpose. Their messages are written for users."""

from collections.abc import Iterable


class HatgameError(Exception):
    """Something went wrong, and the message says what."""


class InputError(HatgameError, ValueError):
    """The fault lies in something that the user gave: a file, an option, a name."""


class GameError(InputError):
    """The rules cannot be read or played, or a deal breaks them."""


class FormulaError(GameError):
    """One of the game's formulas has no value on some deal."""


class StrategyError(InputError):
    """A strategy cannot be loaded, does not suit the game, or fails to make a legal call."""


def did_you_mean(typo: str, choices: Iterable[str]) -> str:
    """Return a bracketed hint with a leading space, or nothing if no choice is close."""
    from difflib import get_close_matches  # here, since every seat loads this module

    close = get_close_matches(typo.casefold()[:100], list(choices), n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""
