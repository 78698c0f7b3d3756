"""How one table plays its game."""

from dataclasses import dataclass
from typing import Literal

from hatgame_protocol.notices import Trust


@dataclass(frozen=True, kw_only=True)
class Settings:
    rounds: int
    seconds: float = 30
    pace: float | None = None
    silence: Literal["forfeit", "pass"] = "forfeit"
    wait: bool = False
    rest: float = 0
    manual: bool = False
    spoilers: bool = True
    practice: bool = False
    trust: Trust = "remote"
