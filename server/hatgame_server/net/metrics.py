"""Figures for Prometheus. Those about play move only once a round's result is public."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

from hatgame_server.log.records import Played
from hatgame_server.rooms.lobby import Lobby
from hatgame_server.table.runner import Runner

_MOVES = (0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 30, 120)
_COMMITS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5)


class Metrics:
    def __init__(self, lobby: Lobby) -> None:
        lobby.services.observers.append(self._follow)
        # Not the default registry: the process's CPU time and sockets move while hats are on.
        self.registry = ours = CollectorRegistry()
        tables = Gauge("hatgame_tables", "Tables that are open.", registry=ours)
        tables.set_function(lambda: len(lobby.open_tables()))
        seats = Gauge("hatgame_seats", "Seats taken at open tables.", registry=ours)
        seats.set_function(lambda: sum(len(each.seating.occupants) for each in lobby.open_tables()))
        self._rounds = Counter("hatgame_rounds", "Rounds finished.", registry=ours)
        self._forfeits = Counter("hatgame_forfeits", "Forfeits in finished rounds.", registry=ours)
        self._moves = Histogram(
            "hatgame_move_seconds", "From a turn to its answer.", registry=ours, buckets=_MOVES
        )
        self._commits = Histogram(
            "hatgame_commit_seconds",
            "From a round's last call to its result being on disk.",
            registry=ours,
            buckets=_COMMITS,
        )

    def _follow(self, runner: Runner) -> None:
        runner.on_result = self._count

    def _count(self, played: Played, moves: list[float], commit: float) -> None:
        rounds, _, _, forfeits = played.totals()
        self._rounds.inc(rounds)
        if forfeits:
            self._forfeits.inc(forfeits)
        for seconds in moves:
            self._moves.observe(seconds)
        self._commits.observe(commit)
