"""Live events: what a seat that asked for them, or a watcher, learns while the hats are on."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from hatgame.rules import Game
from hatgame.view import Call
from hatgame.words import rules_in_words
from hatgame_protocol.notices import Dealt, Heard, Step
from hatgame_server.executioner.effects import Address
from hatgame_server.executioner.plays import Single

_MOST_DRAWN = 24


@lru_cache(maxsize=64)
def scene(game: Game) -> dict[str, Any]:
    """What a page needs to show a game without working out any rule."""
    drawn = range(game.players if game.players <= _MOST_DRAWN else 0)
    complete = max(game.players, game.colours, len(game.deals)) <= _MOST_DRAWN
    return {
        "rules": rules_in_words(game, complete=complete),
        "sees": [game.schedule.sees(seat) for seat in drawn],
    }


def dealt(play: Single, to: Address) -> Dealt:
    # Every hat is hidden from its wearer, so none is known to every seat.
    unseen = (None,) * play.engine.game.players
    hats = play.engine.view(to).hats if isinstance(to, int) else unseen
    return Dealt(round=play.number, hats=hats)


def step(play: Single, seconds: float) -> Step:
    asking, seats = play.engine.step
    return Step(round=play.number, asking=asking, seats=seats, seconds=seconds)


def heard(play: Single, to: Address, spoken: Sequence[tuple[int, Call]]) -> Iterator[Heard]:
    """Yield the calls within earshot, or nothing: an empty event would still be news."""
    schedule = play.engine.game.schedule
    audible = schedule.hears(to).__contains__ if isinstance(to, int) else schedule.heard_by_all
    if calls := [call for call in spoken if audible(call[0])]:
        yield Heard(round=play.number, calls=calls)
