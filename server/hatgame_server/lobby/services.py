"""What the rooms of one server share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from hatgame_server.lobby.metrics import Metrics
from hatgame_server.log.writer import LogWriter

if TYPE_CHECKING:
    from hatgame_server.lobby.sitting import Sitting


@dataclass
class Services:
    log: LogWriter
    metrics: Metrics
    keeps_rooms: bool
    """Whether rooms are to come back after a restart."""
    observers: list[Callable[["Sitting"], None]] = field(default_factory=list)
    """Each is shown every new table."""

    def announce(self, sitting: "Sitting") -> None:
        for observe in self.observers:
            observe(sitting)
