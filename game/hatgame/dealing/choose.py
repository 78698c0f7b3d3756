"""Choose how to deal a game, or refuse it.

The choice and the block size decide which deals a secret gives, so they depend on the rules alone:
work is counted, never timed. Changing a number here changes seeded deals.
"""

from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from hatgame.compiled import compiled
from hatgame.dealing.counted import Counted, TooManyStatesError
from hatgame.dealing.legal import legal, listed_deals, only_hats
from hatgame.dealing.samplers import Bag, Filtered, Independent, Listed, Sampler, Stacked
from hatgame.dealing.space import legal_deals
from hatgame.dealing.stream import Stream
from hatgame.dealing.tilted import ByCounts, ByTotal
from hatgame.errors import GameError
from hatgame.formulas.arrays import Budget, TooMuchWorkError
from hatgame.layout import layout_of, whole_numbers
from hatgame.referees import deals_at_once
from hatgame.rules import Game

_ENOUGH_HITS = 8
_PROBE_WORK = 10**8
_NO_DEAL = "these rules have no legal deal; loosen {}"
_TOO_RARE = "legal deals are too rare to find, if there are any; use fewer players or loosen {}"
_TOO_SLOW = "it takes too long to find legal deals; simplify or loosen {}"


class Method(NamedTuple):
    sampler: Sampler
    block: int
    """How many deals are drawn from one stream."""
    instant: bool = False
    """Whether a block is so cheap that a server need not leave its event loop."""


@lru_cache(maxsize=16)
def sampler_for(game: Game) -> Method:
    """Choose how to draw the hats and the unknowns. Noise is drawn apart, and needs no choice."""
    layout = layout_of(game)
    method = _for_hats(only_hats(game)) if game.colours else Method(Independent(()), 1024, True)
    if game.unknowns:
        unknowns = Independent(layout.rows[layout.hats : layout.facts])
        method = method._replace(sampler=Stacked(method.sampler, unknowns))
    return _for_where(game, method) if game.where else method


def _for_where(game: Game, source: Method) -> Method:
    where = compiled(game).where
    assert where
    waiting = Filtered(game, source.sampler, deals_at_once(where.root.steps, most=source.block))
    budget = Budget(_PROBE_WORK)
    with suppress(TooMuchWorkError):
        if where.root.may_fail:
            legal(game, source.sampler.draw(Stream(b"", "trial", 0), waiting.tries), budget)
        if method := _probe(waiting, attempts=64 if source.instant else 16, budget=budget):
            return method
    if (deals := legal_deals(game)) is None:
        raise _refusal(game, _TOO_RARE if budget.left >= 0 else _TOO_SLOW)
    return _if_possible(game, Listed(game, deals), source.block)


def _for_hats(game: Game) -> Method:
    block = min(1024, 32768 // game.players)
    plain: Sampler = Bag(game) if game.supply else Independent(layout_of(game).rows)
    weights = game.seat_weights or [game.weights]
    huge_odds = max(sum(whole_numbers(each)) for each in weights) >= 1 << 60
    if not game.conditioned:
        return Method(plain, block, instant=not game.supply and not huge_odds)
    if game.deals:
        return _if_possible(game, Listed(game, listed_deals(game)), block)
    if any(least > stock for least, stock in zip(game.at_least, game.supply, strict=False)):
        raise _refusal(game, _NO_DEAL)

    effort = game.players * (100 if huge_odds else 1) + game.colours
    effort += game.players * game.colours // 4 if game.supply else 0
    if game.neighbours_differ:
        effort += sum(len(game.schedule.sees(seat)) for seat in range(game.players)) // 8
    waiting = Filtered(game, plain, tries=max(1, min(block, 4_000_000 // effort)))
    if method := _probe(waiting, attempts=1, hits=max(_ENOUGH_HITS, waiting.tries // 8)):
        return method
    try:
        return _if_possible(game, Counted(game), block // 16)
    except TooManyStatesError:
        pass
    alike = not game.seat_weights
    if alike and game.total and not game.supply and (method := _probe_tilted(game, ByTotal(game))):
        return method
    if alike and any(game.at_least) and (method := _probe_tilted(game, ByCounts(game))):
        return method
    if method := _probe(waiting, attempts=50_000_000 // (effort * waiting.tries + 50_000)):
        return method
    raise _refusal(game, _TOO_RARE)


def _probe_tilted(game: Game, source: Sampler) -> Method | None:
    tries = 16
    attempts = 1_500_000 // (tries * max(game.players, game.colours, 200))
    return _probe(Filtered(game, source, tries), attempts)


def _probe(
    sampler: Filtered, attempts: int, hits: int = _ENOUGH_HITS, budget: Budget | None = None
) -> Method | None:
    """Accept a sampler that finds enough legal deals on trial: it then surely finds more."""
    stream, found = Stream(b"", "probe", 0), 0
    for attempt in range(1, attempts + 1):
        found += sampler.attempt(stream, budget).shape[1]
        if found >= hits:
            return Method(sampler, block=max(1, found * 3 // (4 * attempt)))
    return None


def _if_possible(game: Game, sampler: Listed | Counted, block: int) -> Method:
    if not sampler.possible:
        raise _refusal(game, _NO_DEAL)
    return Method(sampler, block)


def _refusal(game: Game, message: str) -> GameError:
    in_force = {
        "seat_colours": min(game.seat_colours) < game.colours,
        "supply": game.supply,
        "at_least": any(game.at_least),
        "total": game.total,
        "neighbours_differ": game.neighbours_differ,
        "deals": game.deals,
        "where": game.where,
    }
    return GameError(message.format(" or ".join(key for key, used in in_force.items() if used)))
