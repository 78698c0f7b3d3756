"""Figures for Prometheus. Those about play move only once a round's result is public."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate

from prometheus_client import CollectorRegistry, Counter, Gauge
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import INF, floatToGoString

from hatgame_server.log.records import Played
from hatgame_server.rooms.lobby import Lobby
from hatgame_server.table.runner import Runner

_MOVES = (0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 30, 120)
_COMMITS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5)


class _Histogram(Collector):
    """The library's own takes two locks for each value, which was a twentieth of a round."""

    def __init__(self, name: str, meaning: str, bounds: Sequence[float]) -> None:
        self._name, self._meaning, self._bounds = name, meaning, (*bounds, INF)
        self._counts, self._sum = [0] * len(self._bounds), 0.0

    def observe(self, *values: float) -> None:
        self._sum += sum(values)
        for value in values:
            self._counts[bisect_left(self._bounds, value)] += 1

    def collect(self) -> Iterator[HistogramMetricFamily]:
        buckets = zip(map(floatToGoString, self._bounds), accumulate(self._counts), strict=True)
        yield HistogramMetricFamily(self._name, self._meaning, [*buckets], self._sum)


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
        self._moves = _Histogram("hatgame_move_seconds", "From a turn to its answer.", _MOVES)
        meaning = "From a round's last call to its result being on disk."
        self._commits = _Histogram("hatgame_commit_seconds", meaning, _COMMITS)
        ours.register(self._moves)
        ours.register(self._commits)

    def _follow(self, runner: Runner) -> None:
        runner.on_result = self._count

    def _count(self, played: Played, moves: list[float], commit: float) -> None:
        rounds, _, _, forfeits = played.totals()
        self._rounds.inc(rounds)
        if forfeits:
            self._forfeits.inc(forfeits)
        self._moves.observe(*moves)
        self._commits.observe(commit)
