"""Score a line-up on every deal, if its calls depend on the hats and calls alone.

Each seat is asked about each distinct view once, in a secret order, and that answer is used in
every deal with that view. So the score is that of a table from views to calls, however the table
came about. A fresh team must then give the same answers, in another order and with other coins.
"""

from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace

import numpy as np

from hatgame.dealing import Deals
from hatgame.dealing.space import deal_space
from hatgame.rounds import Outcomes
from hatgame.verifier.remembering import MOST_IN_A_CHUNK, Remembering
from hatgame.views import Small, Views
from hatgame_server.tournament.matches import Match, derive
from hatgame_server.tournament.team import Team, play

_PILOT = 256
_LEAST_REPEATED = 2000  # so that a rare whim shows, even in a tiny game


class InexactError(Exception):
    """The message ends a sentence that begins "It is sampled because"."""


def play_every_deal(
    match: Match, new_team: Callable[[], AbstractContextManager[Team]]
) -> list[Outcomes]:
    game, space = match.game, deal_space(match.game)
    examiner = _Examiner(derive(match.secret, "order"))
    hats = space.deals(range(space.size))
    order = examiner.shuffler.permutation(hats.shape[1])
    blocks = []
    with new_team() as team:
        remembering = Remembering(lambda views: examiner.ask_first(team, views))
        starts = range(_PILOT, len(order), MOST_IN_A_CHUNK)
        for index, some in enumerate(np.split(order, starts)):
            # 0 is the coin likeliest to set off a rare branch, which other coins then show up.
            deals = Deals(hats.take(some, axis=1), np.zeros(len(some), np.uint32))
            blocks.append(play(game, deals, 1, lambda views, rounds: remembering(views)))
            if index == 0:  # most that leave things to chance show it at once
                examiner.ask_again(team)
        # Entries in a mixed team have shown in their own matches that fresh copies agree.
        if len(match.entries) > 1 and starts:
            examiner.ask_again(team)
    if len(match.entries) == 1:
        with new_team() as team:
            examiner.ask_again(team)
    return blocks


class _Examiner:
    def __init__(self, secret: bytes) -> None:
        self.shuffler = np.random.default_rng(int.from_bytes(secret))
        self._answered: list[tuple[Views, Small]] = []
        self._asked: dict[int, int] = defaultdict(int)

    def ask_first(self, team: Team, views: Views) -> Small:
        order = self.shuffler.permutation(views.rounds)
        calls = np.empty(views.rounds, np.int16)
        calls[order] = self._ask(team, views.take(order))
        self._answered.append((views, calls))
        return calls

    def ask_again(self, team: Team) -> None:
        total = sum(views.rounds for views, _ in self._answered)
        copies = max(1, _LEAST_REPEATED // total)
        for views, calls in reversed(self._answered):
            order = self.shuffler.permutation(views.rounds * copies) % views.rounds
            coins = self.shuffler.integers(1 << 32, size=len(order), dtype=np.uint32)
            if (self._ask(team, replace(views.take(order), coin=coins)) != calls[order]).any():
                raise InexactError("it answers one view in different ways")

    def _ask(self, team: Team, views: Views) -> Small:
        first = self._asked[views.seat] + 1
        self._asked[views.seat] += views.rounds
        calls = team.ask(views, np.arange(first, first + views.rounds))
        if team.has_stopped:  # which views that costs is a matter of luck
            raise InexactError("a seat stopped answering")
        return calls
