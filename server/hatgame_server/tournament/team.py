"""The seats of one line-up, for the length of one chunk."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import numpy as np

from hatgame.dealing import Dealer, Deals
from hatgame.rounds import Outcomes, Rounds
from hatgame.rules import Game
from hatgame.views import Small, Views
from hatgame_server.tournament.launch import launcher
from hatgame_server.tournament.link import Link, Message
from hatgame_server.tournament.matches import Match
from hatgame_server.tournament.process import Process
from hatgame_server.tournament.seat import Conduct, Numbers, Seat, single_turn

Ask = Callable[[Views, Numbers], Small]


def play(game: Game, deals: Deals, first_round: int, ask: Ask) -> Outcomes:
    """Seats are asked one at a time, so that each has a core to itself until its deadline."""
    rounds = Rounds(game, *deals)
    while not rounds.over:
        calls = {
            seat: ask(rounds.views(seat), first_round + rounds.open_rounds(seat))
            for seat in rounds.asked()
        }
        rounds.advance(calls)
    return rounds.outcome()


class Team:
    def __init__(
        self, match: Match, connect: Callable[[int], Link], conduct: dict[str, Conduct]
    ) -> None:
        self._seats = [
            Seat(match.game, seat, match.terms, partial(connect, seat), conduct[entry.name])
            for seat, entry in enumerate(match.line_up)
        ]

    @property
    def has_stopped(self) -> bool:
        return any(seat.stops for seat in self._seats)

    def ask(self, views: Views, rounds: Numbers) -> Small:
        return self._seats[views.seat].answer(views, rounds)

    @contextmanager
    def seated(self, may_decline: bool) -> Iterator["Team"]:
        """No clock runs until every seat is ready. Raise UnsuitedError if the entry declines."""
        first, *rest = self._seats
        with ExitStack() as stack:
            for seat in reversed(self._seats):
                stack.callback(seat.close)
            for group in [first], rest:  # an entry that declines is spared most of the work
                for seat in group:
                    seat.start()
                for seat in group:
                    seat.wait_until_ready(may_decline)
            yield self


@contextmanager
def local_seats(match: Match) -> Iterator[Callable[[int], Link]]:
    """Yield a function that starts a fresh process for a seat."""
    game, seconds = match.game, match.terms.startup_for(match.game)
    welcome = {"type": "welcome", "table": "", "token": "", "game": game.to_json()}
    warm_ups = _warm_ups(game, seconds) if any(each.command for each in match.entries) else {}
    with ExitStack() as stack:
        starts = {
            entry.name: stack.enter_context(launcher(entry, match.terms, match.runner))
            for entry in match.entries
        }

        def connect(seat: int) -> Link:
            entry = match.line_up[seat]
            opening = [welcome | {"seat": seat}, *([warm_ups[seat]] if entry.command else [])]
            return Process(starts[entry.name], opening, seconds)

        yield connect


def _warm_ups(game: Game, seconds: float) -> dict[int, Message]:
    """Make each seat a turn from a round that does not count. An answer shows that it is ready."""
    deals, turns = Dealer(game, b"warm-up").deal(range(1)), {}

    def ask(views: Views, rounds: Numbers) -> Small:
        turns[views.seat] = single_turn(1, next(views.each()), 0, seconds)
        return np.array(deals.hats[views.seat])

    play(game, deals, 0, ask)
    return turns
