"""What the server needs of the clients' package, which it may not import."""

import sys
from collections.abc import Sequence
from pathlib import Path

import hatgame_clients

PAGE = Path(hatgame_clients.__file__).parent / "web"
STARTERS = Path(__file__).parent / "starters"
RUNNER = "hatgame_clients.stdio"
"""Plays a Python strategy or executioner as a program."""


def module_command(module: str, *arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", module, *arguments]  # -P: ./random.py is not a module


def house_command(offers: Sequence[str] = ()) -> list[str]:
    return module_command("hatgame_clients.house", *offers)
