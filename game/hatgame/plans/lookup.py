"""A table of one seat's calls, for when no idea has been found."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from hatgame.plans import wording
from hatgame.plans.part import Part, idle_call
from hatgame.rules import Game
from hatgame.schedule import Seats
from hatgame.view import Call, View

if TYPE_CHECKING:
    from hatgame.views import Views


class Case(NamedTuple):
    asking: int
    seen: tuple[Any, ...]
    heard: tuple[Call, ...]
    told: Any = None

    @classmethod
    def of(cls, view: View) -> "Case":
        return cls(view.asking, view.seen, tuple([call for _, call in view.heard]), view.told)


@dataclass(frozen=True)
class Lookup(Part):
    """One seat's guess for each case. In any other case it is idle."""

    sees: Seats
    listens: bool
    table: Mapping[Case, Call]

    @property
    def rules(self) -> int:
        return 2 + len(self.table)

    def guess(self, view: View) -> Call:
        case = self._case_of(view)
        return self.table[case] if case in self.table else idle_call(view.game)

    def guess_many(self, views: "Views") -> Any:
        import numpy as np

        from hatgame.columns import distinct
        from hatgame.views import Views

        # Leaving out what the table ignores leaves fewer different views to look up.
        hats = tuple(row if seat in self.sees else None for seat, row in enumerate(views.hats))
        heard, coin = views.heard if self.listens else (), np.zeros(views.rounds, np.uint32)
        views = Views(views.game, views.seat, hats, heard, views.asking, coin, views.told)
        firsts, ranks = distinct(views.keys())
        calls = map(self.guess, views.take(firsts).each())
        return np.fromiter(map(views.game.calls.code, calls), np.int16)[ranks]

    def _case_of(self, view: View) -> Case:
        seen = tuple(map(view.hats.__getitem__, self.sees))
        heard = tuple([call for _, call in view.heard]) if self.listens else ()
        return Case(view.asking, seen, heard, view.told)

    def seated(self, seats: Seats) -> Self:
        return replace(super().seated(seats), sees=tuple(seats[seat] for seat in self.sees))

    def fits(self, game: Game) -> bool:
        [seat] = self.seats
        hats, calls = set(game.numbers or range(game.colours)), {None, *game.calls.values}
        return (
            set(self.sees) <= set(game.sees(seat))
            and all(len(case.seen) == len(self.sees) for case in self.table)
            and all(game.allows(seat, call) for call in set(self.table.values()))
            and all(hats.issuperset(c.seen) and calls.issuperset(c.heard) for c in self.table)
        )

    def plan(self, game: Game, alike: Sequence[Self]) -> Iterator[str]:
        [seat] = self.seats
        heard = game.hears(seat)[: max((len(case.heard) for case in self.table), default=0)]
        sources = ("looking at", self.sees), ("hearing", heard)
        how = "".join(f", {verb} {wording.seats(some)}" for verb, some in sources if some)
        yield f"Seat {seat}{how}:"
        for case in sorted(self.table, key=_rank):
            yield f"  {self._rule(game, case, self.table[case])}"
        if game.may_pass:
            yield f"  {'otherwise' if self.table else 'always'}: passes"

    def explain(self, view: View) -> str:
        return f'My rule is "{self._rule(view.game, self._case_of(view), self.guess(view))}".'

    def _rule(self, game: Game, case: Case, call: Call) -> str:
        from hatgame.words import hat_in_words, told_in_words

        words = [f"asking {case.asking}"] * (game.askings > 1)
        if case.seen:
            words.append(f"sees {', '.join(hat_in_words(game, hat) for hat in case.seen)}")
        if game.told:
            words.append(f"is told {told_in_words(game, self.seats[0], case.told)}")
        if case.heard:
            words.append(f"hears {', '.join(wording.guess(game, each) for each in case.heard)}")
        does = "passes" if call is None else f"says {wording.guess(game, call)}"
        return f"{'; '.join(words) or 'always'}: {does}"


def _rank(value: Any) -> tuple[Any, ...]:
    """Sort values of mixed kinds, with a pass first."""
    if isinstance(value, tuple):
        return 3, *map(_rank, value)
    return (0,) if value is None else (1 + isinstance(value, str), value)
