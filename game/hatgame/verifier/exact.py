"""Exact scoring: every deal, for a team whose calls depend on their views and not the coin.

Each seat is asked about each distinct view once, and that answer is used in every deal with that
view. So the score is that of a table from views to calls, however the table came about. A fresh
team must then give the same answers, in another order and with other coins.

`play_every_deal` does all this for strangers' code, which must learn nothing from the order. The
verifier's jobs are trusted and may be far larger, so they take the same steps a stretch at a time.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from hatgame.dealing import Deals
from hatgame.dealing.space import deal_space
from hatgame.rounds import Outcomes
from hatgame.rules import Game
from hatgame.verifier.answers import MOST_IN_A_CHUNK, Answer, AnswerCache, Answered, play
from hatgame.views import Small, Views

PILOT = 256
"""Most teams that leave things to chance show it in this many deals, which saves a long run."""
_LEAST_REPEATED = 2000  # so that a rare whim shows, even in a tiny game

Numbers = NDArray[np.intp]


class InexactError(Exception):
    """The message ends a sentence that begins "It is sampled because"."""


class UntrustedTeam(Protocol):
    @property
    def has_stopped(self) -> bool:
        """Whether any seat has crashed or missed a deadline."""

    def ask(self, views: Views, rounds: Numbers) -> Small:
        """Get a call for each view. `rounds` are the numbers that the seat is told."""


def with_fixed_coin(deals: Small) -> Deals:
    # 0 is the coin likeliest to set off a rare branch, which other coins then show up.
    return Deals(deals, np.zeros(deals.shape[1], np.uint32))


def ask_again(
    answer: Answer, answered: Sequence[Answered], shuffler: np.random.Generator, copies: int = 1
) -> None:
    """Require the same calls, `copies` times each, in another order and with other coins."""
    for views, calls in reversed(answered):
        order = shuffler.permutation(views.rounds * copies) % views.rounds
        coins = shuffler.integers(1 << 32, size=len(order), dtype=np.uint32)
        if (answer(replace(views.take(order), coin=coins)) != calls[order]).any():
            raise InexactError("it answers one view in different ways")


def play_every_deal(
    game: Game,
    new_team: Callable[[], AbstractContextManager[UntrustedTeam]],
    secret: bytes,
    *,
    fresh_team: bool = True,
) -> list[Outcomes]:
    """Play each deal once, in an order drawn from the secret, and have every answer repeated.

    Without `fresh_team`, the team that gave the answers is the one to repeat them.
    """
    shuffler = np.random.default_rng(int.from_bytes(secret))
    answered: list[Answered] = []
    asked = Counter[int]()

    def ask(team: UntrustedTeam, views: Views) -> Small:
        first = asked[views.seat] + 1
        asked[views.seat] += views.rounds
        calls = team.ask(views, np.arange(first, first + views.rounds))
        if team.has_stopped:  # which views that costs is a matter of luck
            raise InexactError("a seat stopped answering")
        return calls

    def ask_shuffled(team: UntrustedTeam, views: Views) -> Small:
        order, calls = shuffler.permutation(views.rounds), np.empty(views.rounds, np.int16)
        calls[order] = ask(team, views.take(order))
        answered.append((views, calls))
        return calls

    def repeat(team: UntrustedTeam) -> None:
        copies = max(1, _LEAST_REPEATED // sum(views.rounds for views, _ in answered))
        ask_again(partial(ask, team), answered, shuffler, copies)

    space = deal_space(game)
    deals = space.deals(range(space.size))
    order = shuffler.permutation(deals.shape[1])
    pilot, *rest = np.split(order, range(PILOT, len(order), MOST_IN_A_CHUNK))
    with new_team() as team:
        cache = AnswerCache(partial(ask_shuffled, team))

        def play_some(some: Numbers) -> Outcomes:
            return play(game, with_fixed_coin(deals.take(some, axis=1)), cache, strict=False)

        blocks = [play_some(pilot)]
        repeat(team)
        blocks += map(play_some, rest)
        if rest and not fresh_team:
            repeat(team)
    if fresh_team:
        with new_team() as team:
            repeat(team)
    return blocks
