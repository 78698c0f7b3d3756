"""A match is one line-up at one game: a table in the log, played in chunks.

A chunk is a worker's task. It has fresh seats, so playing it again gives the same rounds.
"""

import hmac
import json
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from hatgame.dealing import Dealer, Dealing
from hatgame.rounds import Outcomes, Rounds
from hatgame.rules import Game
from hatgame.verifier.answers import finish
from hatgame.verifier.exact import InexactError, play_every_deal
from hatgame_server.contest.builds import launch
from hatgame_server.contest.entries import Entry
from hatgame_server.contest.executioner import Executioner
from hatgame_server.contest.huddles import Huddled
from hatgame_server.contest.links import Connect, UnsuitedError, local_seats
from hatgame_server.contest.plan import Limits
from hatgame_server.contest.seats import BATCHES_AHEAD, FaultReport, Team, shorten

if TYPE_CHECKING:  # workers start faster without the messages
    from hatgame_protocol.notices import Trust

EXECUTIONER = ""
"""His key among the entries' names."""
_CALLS_IN_STEP = 80_000


def derive(secret: bytes, *purpose: str) -> bytes:
    """Make a secret for one purpose, which tells nothing of the others."""
    return hmac.digest(secret, json.dumps(purpose).encode(), "sha256")


@dataclass(frozen=True, kw_only=True)
class Match:
    """All that a worker needs to play any chunk of it."""

    id: str
    label: str
    game: Game
    line_up: tuple[Entry, ...]
    """The entry in each seat."""
    secret: bytes
    rounds: int
    """If it is sampled. 0 if it may not be."""
    why_sampled: str | None
    """None if it is to be exact, so long as the line-up is deterministic."""
    limits: Limits
    runner: str
    """The module that plays a Python strategy over stdio."""
    executioner: Entry | None = None
    """Who chooses the hats, if this is a duel."""
    huddles: Mapping[str, Huddled] = field(default_factory=dict)
    """By entry. They may be large, so they are added only as a chunk is handed out."""

    @cached_property
    def entries(self) -> list[Entry]:
        return list({entry.name: entry for entry in self.line_up}.values())

    @property
    def remote(self) -> bool:
        return self.line_up[0].remote

    @property
    def trust(self) -> "Trust":
        levels = {self.limits.trust(entry) for entry in self.entries}
        return "sandboxed" if "sandboxed" in levels else levels.pop()

    def chunks(self, deals: range | None = None) -> Iterator[range]:
        """Yield the deal numbers of each chunk of a sample, or of this part of it."""
        size, deals = (
            self.limits.chunk_for(self.game),
            range(self.rounds) if deals is None else deals,
        )
        return (deals[start : start + size] for start in range(0, len(deals), size))


class Method(NamedTuple):
    """How a match is scored, which its first chunk finds out."""

    kind: str
    """`exact`, `sampled`, `unsuited`, `broken`, `huddle_failed` or `unproved`."""
    why: str | None = None


class Chunk(NamedTuple):
    """What comes back from a worker."""

    first_deal: int
    method: Method
    blocks: list[Outcomes]
    reports: dict[str, FaultReport]
    """By entry, and under EXECUTIONER."""
    seconds: float


def play_chunk(match: Match, deals: range, connect: Connect | None = None) -> Chunk:
    """The first chunk also settles the method. If that is exact, it is the whole match."""
    entry, reports = match.line_up[0], defaultdict[str, FaultReport](FaultReport)
    huddled = match.huddles.get(entry.name, Huddled())
    if cause := entry.broken or huddled.failure:
        reports[entry.name].blame(cause)
        reports[entry.name].keep(huddled.stderr)
        method = Method("broken" if entry.broken else "huddle_failed", shorten(cause))
        return Chunk(0, method, [], dict(reports), 0)
    if objection := next(
        filter(None, (each.objection(match.game) for each in match.entries)), None
    ):
        return Chunk(0, Method("unsuited", objection), [], {}, 0)
    started = time.monotonic()
    results = {name: each.result for name, each in match.huddles.items()}
    local = local_seats(match.game, match.line_up, results, match.limits, match.runner)
    with nullcontext(connect) if connect else local as seats:
        try:
            method, blocks = _play(match, deals, seats, reports)
        except UnsuitedError as error:
            method, blocks = Method("unsuited", shorten(str(error))), []
            reports.clear()
    if blocks and len(match.entries) == 1 and not match.executioner:
        reports[entry.name].keep(huddled.stderr)
    return Chunk(deals.start, method, blocks, dict(reports), time.monotonic() - started)


def _play(
    match: Match, deals: range, connect: Connect, reports: dict[str, FaultReport]
) -> tuple[Method, list[Outcomes]]:
    game, mixed = match.game, len(match.entries) > 1
    # Only a team that has not begun may decline, or it could keep just its lucky chunks.
    may_decline = deals.start == 0 and not mixed

    def new_team() -> AbstractContextManager[Team]:
        by_seat = [reports[entry.name] for entry in match.line_up]
        return Team(game, match.limits, connect, by_seat).seated(may_decline)

    why = match.why_sampled
    if why is None and deals.start == 0:
        try:
            # Entries in a mixed team have shown in their own matches that fresh copies agree.
            secret = derive(match.secret, "order")
            return Method("exact"), play_every_deal(game, new_team, secret, fresh_team=not mixed)
        except InexactError as error:
            why = str(error)
        for name, report in reports.items():
            if match.rounds and not report.late:  # else it is not waited for all over again
                reports[name] = FaultReport()
    if not match.rounds:
        return Method("unproved", why), []

    dealer = Dealer(game, match.secret)
    with new_team() as team:
        if match.executioner:
            played, reports[EXECUTIONER] = _duel(match, match.executioner, team, dealer)
        else:
            played = list(_play_deals(match, team, dealer, deals))
    return Method("sampled", why), [Outcomes.join(played)]


def _play_deals(match: Match, team: Team, dealer: Dealer, deals: range) -> Iterator[Outcomes]:
    """Play several batches in step while the team is quick, as waking a seat costs much of one.

    Each seat gets the same messages either way. A team that may run out of time goes a batch at a
    time, so that it keeps all the rounds that it could finish.
    """
    game, limits = match.game, match.limits
    size, batches = limits.batch_for(game), 1
    most = min(BATCHES_AHEAD, _CALLS_IN_STEP // (size * game.players))
    if game.askings > 1 or limits.game_seconds:
        most = 1
    while deals:
        some, deals, started = deals[: size * batches], deals[size * batches :], time.monotonic()
        yield _play_batch(team, dealer, game, some)
        quick = time.monotonic() - started < batches * limits.seconds / 4
        batches = max(1, most) if quick and team.reads_ahead and not team.has_stopped else 1


def _duel(
    match: Match, rival: Entry, team: Team, fair: Dealer
) -> tuple[list[Outcomes], FaultReport]:
    game, played = match.game, []
    with ExitStack() as stack:
        start = (
            None if rival.broken else stack.enter_context(launch(rival, match.limits, match.runner))
        )
        seed = derive(match.secret, "executioner")
        executioner = Executioner(game, fair, seed, start, match.limits)
        stack.callback(executioner.close)
        executioner.report.blame(rival.broken)
        for number in range(match.rounds):
            played.append(_play_batch(team, executioner, game, range(number, number + 1)))
            executioner.hear(next(played[-1].each()).to_json(game))
    return played, executioner.report


def _play_batch(team: Team, dealer: Dealing, game: Game, deals: range) -> Outcomes:
    """Seats are asked one at a time, so that each has a core to itself until its deadline.

    Every round must count, so one on which a formula fails is lost, and not void.
    """
    rounds, first = Rounds(game, *dealer.deal(deals), strict=False), deals.start + 1
    return finish(rounds, lambda views: team.ask(views, first + rounds.open_rounds(views.seat)))
