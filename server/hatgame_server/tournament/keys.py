"""The keys of a table in a tournament file."""

from collections.abc import Mapping, Sequence
from typing import Any

from hatgame.errors import GameError, did_you_mean
from hatgame.gamefile import values
from hatgame.text import brief


def known_keys(written: Mapping[str, Any], known: Sequence[str]) -> dict[str, Any]:
    """Respell each key in the standard way, and refuse those that mean nothing."""
    keys = {values.word(key).replace("-", "_"): value for key, value in written.items()}
    if len(keys) < len(written):
        raise GameError(f"a key is given twice, among {', '.join(written)}")
    for key in keys:
        if key not in known:
            hint = did_you_mean(key, known)
            raise GameError(f"unknown key {brief(key)}{hint}; the keys are {', '.join(known)}")
    return keys
