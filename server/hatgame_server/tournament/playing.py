"""A worker's task: play one chunk, with fresh seats. Playing it again gives the same rounds."""

import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from hatgame.dealing import Dealer
from hatgame.rounds import Outcomes
from hatgame_server.tournament.exact import InexactError, play_every_deal
from hatgame_server.tournament.link import Link, UnsuitedError
from hatgame_server.tournament.matches import Chunk, Match, Method
from hatgame_server.tournament.seat import Conduct
from hatgame_server.tournament.team import Team, local_seats, play
from hatgame_server.tournament.troubles import Troubles, shorten


def play_chunk(match: Match, deals: range, connect: Callable[[int], Link] | None = None) -> Chunk:
    """The first chunk also settles the method. If that is exact, it is the whole match."""
    started = time.monotonic()
    conduct: dict[str, Conduct] = defaultdict(Conduct)
    with nullcontext(connect) if connect else local_seats(match) as seats:
        try:
            method, blocks = _play(match, deals, seats, conduct)
        except UnsuitedError as error:
            method, blocks = Method("unsuited", shorten(str(error))), []
            conduct.clear()
    troubles = {name: each.troubles for name, each in conduct.items()}
    return Chunk(deals.start, method, blocks, troubles, time.monotonic() - started)


def _play(
    match: Match, deals: range, seats: Callable[[int], Link], conduct: dict[str, Conduct]
) -> tuple[Method, list[Outcomes]]:
    # Only a team that has not begun may decline, or it could keep just its lucky chunks.
    may_decline = deals.start == 0 and len(match.entries) == 1

    def new_team() -> AbstractContextManager[Team]:
        return Team(match, seats, conduct).seated(may_decline)

    why = match.why_sampled
    if why is None and deals.start == 0:
        try:
            return Method("exact"), play_every_deal(match, new_team)
        except InexactError as error:
            why = str(error)
        if not match.rounds:
            return Method("unproved", why), []
        for each in conduct.values():
            if not each.late:  # else it is not waited for all over again
                each.troubles = Troubles()

    dealer, size = Dealer(match.game, match.secret), match.terms.batch_for(match.game)
    with new_team() as team:
        batches = (deals[start : start + size] for start in range(0, len(deals), size))
        played = [play(match.game, dealer.deal(some), some.start + 1, team.ask) for some in batches]
    return Method("sampled", why), [Outcomes.join(played)]
