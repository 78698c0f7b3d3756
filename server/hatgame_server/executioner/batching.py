"""How many rounds to put in the next batch."""

from hatgame.rules import Game
from hatgame_protocol import MAX_BATCH

FIRST_BATCH = 1

_MESSAGE_BYTES = 1 << 19
_BYTES_PER_VALUE = 5  # "1000,"
_VALUES_PER_BATCH = 2_000_000  # over all seats, so that encoding a step never stalls the server


class BatchSize:
    """Starts small and grows while answers are quick, so that a slow bot misses no deadline.

    It moves only between batches, so it tells nothing about a round in play.
    """

    def __init__(self, game: Game, seconds: float) -> None:
        in_turn, in_result = game.players * (1 + game.askings), 3 * game.players
        values = max(in_turn, in_result) + 10
        by_bytes = _MESSAGE_BYTES // (values * _BYTES_PER_VALUE)
        self._most = max(1, min(MAX_BATCH, by_bytes, _VALUES_PER_BATCH // (values * game.players)))
        self._comfortable = min(seconds / 10, 1)
        self.rounds = FIRST_BATCH

    def learn(self, rounds: int, slowest_step: float) -> None:
        growth = self._comfortable / max(slowest_step, self._comfortable / 4)
        self.rounds = max(1, min(self._most, int(rounds * growth)))
