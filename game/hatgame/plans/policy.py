"""A whole team's plan, put together from parts."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from hatgame.plans import wording
from hatgame.plans.lookup import Lookup
from hatgame.plans.part import Part, idle_call
from hatgame.plans.sums import Sum
from hatgame.rules import Game
from hatgame.view import Call, View

if TYPE_CHECKING:
    from hatgame.views import Views

FEW_RULES = 16
"""As many as a person can be expected to remember."""
_MOST_LISTED = 120


class Policy:
    """A seat is idle if it is in no part, or if its guess is a repeat.

    An idle seat passes, or else makes the first guess that it may.
    """

    def __init__(self, parts: Iterable[Part]) -> None:
        self.parts = tuple(parts)
        self._parts = {seat: part for part in self.parts for seat in part.seats}

    @cached_property
    def rules(self) -> int:
        """How many things a person would have to remember, roughly."""
        fixed = [part.bets for part in self.parts if isinstance(part, Sum) and not part.seats[1:]]
        return sum(part.rules for part in self.parts) - len(fixed) + len(set(fixed))

    @property
    def has_table(self) -> bool:
        return any(isinstance(part, Lookup) for part in self.parts)

    @property
    def short(self) -> bool:
        """Whether it is an idea that a person could remember."""
        return self.rules <= FEW_RULES and not self.has_table

    def guess(self, view: View) -> Call:
        part, calls = self._parts.get(view.seat), view.game.calls
        call = part.guess(view) if part else idle_call(view.game)
        if calls.repeats or calls.allows(view.seat, call, view.heard):
            return call
        return None if calls.may_pass else view.choices[0]

    def guess_many(self, views: "Views") -> Any:
        part = self._parts.get(views.seat)
        return made_legal(views, part.guess_many(views)) if part else idle_calls(views)

    def plan(self, game: Game) -> str:
        tables = [part for part in self.parts if isinstance(part, Lookup)]
        too_long = (rows := sum(len(part.table) for part in tables)) > _MOST_LISTED
        told = [part for part in self.parts if not (too_long and isinstance(part, Lookup))]
        lines = [wording.numbering(game)] * any(part.adds_colours(game) for part in told)
        for alike in wording.grouped((part.topic(game), part) for part in told).values():
            lines += alike[0].plan(game, alike)
        if too_long:
            who = wording.who(game, [part.seats[0] for part in tables], "follow")
            lines.append(wording.sentence(f"{who} a table, with {rows:,} rules in all"))
        if idle := [seat for seat in range(game.players) if seat not in self._parts]:
            who = f"seat {idle[0]}" if len(idle) == 1 else f"everyone{' else' * bool(lines)}"
            does = "passes" if game.may_pass else f"says {wording.guess(game, idle_call(game))}"
            lines.append(wording.sentence(f"{who} {does}"))
        if not game.repeats:
            instead = "pass" if game.may_pass else "make the first guess that is left"
            lines.append(f"If your guess has already been made, {instead}.")
        return "\n".join(lines)

    def explain(self, view: View) -> str:
        part, call = self._parts.get(view.seat), self.guess(view)
        steps = [wording.numbering(view.game)] * bool(part and part.adds_colours(view.game))
        steps.append(part.explain(view) if part else "The plan has no use for my call.")
        steps += ["That guess has already been made."] * bool(part and part.guess(view) != call)
        return "\n".join([*steps, f"So I {wording.say(view.game, call)}."])


def idle_calls(views: "Views") -> Any:
    """Give the code of an idle seat's call in each view."""
    legal = views.game.calls
    if legal.repeats or legal.may_pass:
        return legal.code(idle_call(views.game))
    import numpy as np

    from hatgame.referees import places_of

    made = np.zeros((views.rounds, len(legal.values)), bool)
    if views.heard:
        heard = np.array([calls for _, calls in views.heard])
        made[np.arange(views.rounds), places_of(views.game, heard)] = True
    return np.take(legal.codes, made.argmin(axis=1))


def made_legal(views: "Views", calls: Any) -> Any:
    """Put an idle seat's call in place of each repeat that the game forbids."""
    if views.game.repeats:
        return calls
    import numpy as np

    from hatgame.rounds import illegal

    calls = np.broadcast_to(calls, views.rounds)
    barred = illegal(views, calls)
    return np.where(barred, idle_calls(views), calls) if barred.any() else calls
