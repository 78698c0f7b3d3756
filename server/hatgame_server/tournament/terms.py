"""The terms on which every seat plays."""

from dataclasses import dataclass

from hatgame.rules import Game
from hatgame_protocol import MAX_BATCH
from hatgame_protocol.notices import Trust
from hatgame_server.tournament.entries import Entry

_VALUES_PER_MESSAGE = 100_000  # keeps a batch within the protocol's 512 KiB
_CALLS_PER_CHUNK = 1_000_000
_ROUNDS_PER_CHUNK = 100_000  # enough that starting the seats is a small part of the work


@dataclass(frozen=True, kw_only=True)
class Terms:
    seconds: float = 2
    """For each message."""
    startup: float = 15
    """For every ten seats to get ready."""
    batch: int = MAX_BATCH
    memory: int = 512
    """MiB for each process in a sandbox."""
    sandbox: bool = True

    def trust(self, entry: Entry) -> Trust:
        if entry.remote:
            return "remote"
        return "sandboxed" if self.sandbox and not entry.built_in else "trusted"

    def startup_for(self, game: Game) -> float:
        return self.startup * max(1, game.players / 10)

    def batch_for(self, game: Game) -> int:
        values = game.players * (1 + game.askings) + 5
        return max(1, min(self.batch, _VALUES_PER_MESSAGE // values))

    def chunk_for(self, game: Game) -> int:
        """Say how many rounds make one task. Like a batch, it never depends on the workers."""
        batch = self.batch_for(game)
        rounds = min(_ROUNDS_PER_CHUNK, _CALLS_PER_CHUNK // (game.players * game.askings))
        return max(1, rounds // batch) * batch
