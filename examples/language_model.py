"""Seat a language model, behind any OpenAI-compatible endpoint.

    export HATGAME_MODEL_URL=http://localhost:8000/v1 HATGAME_MODEL=NAME
    hatgame run ebert --strategy examples/language_model.py --rounds 10

docs/reference/models.md explains the other settings.
"""

import json
import os

from hatgame import StrategyError
from hatgame_clients.text import Endpoint, as_strategy


def setting(name, default=None, read=str):
    """Read an environment variable. One with no default must be set."""
    value = os.environ.get(name, "").strip()
    if not value and default is None:
        raise StrategyError(
            f"set {name}: no endpoint or model is assumed. A tournament needs --trust"
        )
    try:
        return read(value) if value else default
    except ValueError:
        kind = {int: "a whole number", float: "a number"}.get(read, "JSON")
        raise StrategyError(f"{name} must be {kind}, not {value!r}") from None


model = Endpoint(
    setting("HATGAME_MODEL_URL"),
    setting("HATGAME_MODEL"),
    key=setting("HATGAME_MODEL_KEY", ""),
    seconds=setting("HATGAME_MODEL_SECONDS", 25, float),
    retries=setting("HATGAME_MODEL_RETRIES", 2, int),
    options=setting("HATGAME_MODEL_OPTIONS", {}, json.loads),
    at_once=setting("HATGAME_MODEL_AT_ONCE", 8, int),
)
setup = as_strategy(
    model,
    plan=setting("HATGAME_MODEL_PLAN", ""),
    transcript=setting("HATGAME_MODEL_TRANSCRIPT", ""),
).setup
