"""The solver's strategies, as data: parts that each tell a few seats what to call.

A part's arithmetic works on numbers and on arrays alike, so that a table and the verifier run the
same code. Only the standard library is needed for numbers. It counts hats and guesses by their
places among the game's, while a lookup holds the values that players see.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial, reduce
from itertools import compress
from operator import xor
from typing import TYPE_CHECKING, Any, NamedTuple

from hatgame.rules import Game
from hatgame.schedule import Seats
from hatgame.view import PASS, Call, View

if TYPE_CHECKING:
    from hatgame.views import Views

MAX_MODULUS = 1 << 40  # a thousand hats times this still fit in 64 bits
_MOST_NAMED = 12


class Known(NamedTuple):
    """A view, with a place or an array of them for each hat and call. A pass is PASS."""

    game: Game
    seat: int
    asking: int
    hats: Sequence[Any]
    heard: Sequence[tuple[int, Any]]


class Case(NamedTuple):
    asking: int
    seen: tuple[Any, ...]
    heard: tuple[Call, ...]
    told: Any = None

    @classmethod
    def of(cls, view: View) -> "Case":
        return cls(view.asking, view.seen, tuple([call for _, call in view.heard]), view.told)


@dataclass(frozen=True)
class Lookup:
    """One seat's guess for each case. In any other case it is idle."""

    seat: int
    sees: Seats
    listens: bool
    rules: Mapping[Case, Call]

    @property
    def seats(self) -> Seats:
        return (self.seat,)

    def guess(self, view: View) -> Call:
        case = self._case_of(view)
        return self.rules[case] if case in self.rules else _idle(view.game)

    def guess_many(self, views: "Views") -> Any:
        import numpy as np

        from hatgame.columns import distinct
        from hatgame.views import Views

        # Leaving out what the rules ignore leaves fewer different views to look up.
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

    def plan(self, game: Game) -> Iterator[str]:
        speakers = [seat for group in game.schedule.groups for seat in group]
        earshot = tuple(seat for seat in speakers if seat in game.schedule.hears(self.seat))
        heard = earshot[: max((len(case.heard) for case in self.rules), default=0)]
        sources = ("looking at", self.sees), ("hearing", heard)
        yield f"Seat {self.seat}{''.join(f', {verb} {_seats(s)}' for verb, s in sources if s)}:"
        for case in sorted(self.rules, key=_rank):
            yield f"  {self._in_words(game, case)}: {_says(game, self.rules[case])}"
        if game.may_pass:
            yield f"  {'otherwise' if self.rules else 'always'}: passes"

    def explain(self, view: View) -> str:
        case = self._in_words(view.game, self._case_of(view))
        return f'My rule is "{case}: {_says(view.game, self.guess(view))}".'

    def _in_words(self, game: Game, case: Case) -> str:
        from hatgame.words import hat_in_words, told_in_words

        words = [f"asking {case.asking}"] * (game.askings > 1)
        if case.seen:
            words.append(f"sees {', '.join(hat_in_words(game, hat) for hat in case.seen)}")
        if game.told:
            words.append(f"is told {told_in_words(game, self.seat, case.told)}")
        if case.heard:
            words.append(f"hears {', '.join(_name(game, call) for call in case.heard)}")
        return "; ".join(words) or "always"


@dataclass(frozen=True)
class Sum:
    """Each seat bets on the sum of these seats' hats, and says the colour that would make it true.

    The sum is taken modulo a multiple of every seat's colours. A hat counts in steps that take its
    seat once round, so a bet covers one step's worth of sums. A leader's call stands for its hat,
    as does the call of any seat out of sight.
    """

    seats: Seats
    bets: tuple[int, ...]
    askings: tuple[int, ...]
    leader: int | None

    def steps(self, game: Game) -> tuple[int, list[int]]:
        return _steps(game, self.seats)

    def call(self, known: Known) -> Any:
        place = self.seats.index(known.seat)
        if known.asking < self.askings[place]:
            return PASS
        modulus, steps = self.steps(known.game)
        short = self.bets[place] - self._others(known, steps)
        return (short + steps[place] - 1) % modulus // steps[place]

    def _others(self, known: Known, steps: list[int]) -> Any:
        hats, leader = known.hats, self.leader
        seen = {s: step for s, step in zip(self.seats, steps, strict=True) if hats[s] is not None}
        if leader is None:
            return _dot([hats[seat] for seat in seen], seen.values())
        seen.pop(leader, None)
        unseen = {s: step for s, step in zip(self.seats, steps, strict=True) if s not in seen}
        heard = [(call, unseen[seat]) for seat, call in known.heard if seat in unseen]
        values = [hats[seat] for seat in seen] + [call for call, _ in heard]
        return _dot(values, [*seen.values(), *(step for _, step in heard)])

    def plan(self, game: Game) -> Iterator[str]:
        modulus, steps = self.steps(game)
        if len(self.seats) == 1:
            yield f"Seat {self.seats[0]} {_says(game, game.calls.values[self.bets[0] % modulus])}."
            return
        scaled = f", times {_numbers(steps)} in turn" * (max(steps) > 1)
        worth = (
            "the hats' places among the numbers, from 0" if game.numbers else "the colours' numbers"
        )
        yield f"For {_seats(self.seats)}, add up {worth}{scaled}, modulo {modulus}."
        yield f"  Each says the {_sort(game)} that would make the sum its bet."
        if len(set(self.bets)) == 1:
            yield f"  All bet on {self.bets[0]}."
        else:
            yield f"  In turn, they bet on {_numbers(self.bets)}."
        if max(steps) > 1:
            yield "  A bet covers as many sums, from there up, as the seat's multiplier."
        if self.leader is not None:
            yield f"  Count seat {self.leader}'s call in place of its hat, and any unseen seat's."
        if max(self.askings) > 1:
            yield f"  Pass until you have heard seat {self.leader}."

    def explain(self, known: Known) -> str:
        place, (modulus, steps) = self.seats.index(known.seat), self.steps(known.game)
        if len(self.seats) == 1:
            return "My call is always the same."
        if known.asking < self.askings[place]:
            return f"I wait to hear seat {self.leader}."
        return (
            f"I bet that {_seats(self.seats)} add up to {self.bets[place]} modulo {modulus}.\n"
            f"The others add up to {self._others(known, steps) % modulus}."
        )


@dataclass(frozen=True)
class Code:
    """With two colours: XOR the labels of the seats in colour 1, and bet against some results."""

    seats: Seats
    labels: tuple[int, ...]
    avoid: tuple[int, ...]

    @cached_property
    def _avoided(self) -> frozenset[int]:
        return frozenset(self.avoid)

    def _results(self, known: Known) -> tuple[Any, Any]:
        """Return the XOR if this seat wears colour 0, and if it wears colour 1."""
        hats, labels = [known.hats[seat] for seat in self.seats], list(self.labels)
        place = self.seats.index(known.seat)
        del hats[place], labels[place]
        others = _xor(hats, labels)
        return others, others ^ self.labels[place]

    def call(self, known: Known) -> Any:
        results = self._results(known)
        if isinstance(results[0], int):
            zero, one = (result in self._avoided for result in results)
        else:
            import numpy as np

            zero, one = np.isin(results, self.avoid)
        return PASS + 2 * (zero > one) + (one > zero)

    def plan(self, game: Game) -> Iterator[str]:
        yield f"Label {_seats(self.seats)} with {_numbers(self.labels)}."
        yield f"  XOR the labels of those in {game.colour_names[1]}."
        yield f"  Bet that the result is not among these: {_numbers(self.avoid)}."
        own = f"{_sort(game)} on your head"
        yield f"  If just one {own} would lose that bet, say the other. Else pass."

    def explain(self, known: Known) -> str:
        return "\n".join(
            f"With {name} on my head the labels XOR to {result}, which we "
            + ("bet against." if result in self._avoided else "allow.")
            for name, result in zip(known.game.colour_names, self._results(known), strict=False)
        )


@dataclass(frozen=True)
class Wait:
    """Each seat in turn passes if it sees the colour on a later one. The first that cannot says it.

    So silence tells a seat that the colour is on its own head or a later one.
    """

    seats: Seats
    askings: tuple[int, ...]
    colour: int

    def call(self, known: Known) -> Any:
        place = self.seats.index(known.seat)
        if known.asking != self.askings[place]:
            return PASS
        quiet: Any = False
        for seat in self.seats[place + 1 :]:
            quiet = quiet | (known.hats[seat] == self.colour)
        earlier = set(self.seats[:place])
        for seat, call in known.heard:
            if seat in earlier:
                quiet = quiet | (call >= 0)
        return self.colour + quiet * (PASS - self.colour)

    def plan(self, game: Game) -> Iterator[str]:
        name = game.colour_names[self.colour]
        when = f", at askings {_numbers(self.askings)}" * (game.askings > 1)
        yield f"Take turns in this order: {_seats(self.seats)}{when}."
        yield f"  Say {name} if nobody has guessed and you see no {name} on a later seat."
        yield "  Otherwise pass."

    def explain(self, known: Known) -> str:
        name = known.game.colour_names[self.colour]
        if self.call(known) == PASS:
            return f"It is not my turn, or someone has guessed, or a later seat wears {name}."
        return f"Nobody has guessed, and no later seat wears {name}."


Part = Lookup | Sum | Code | Wait


class Policy:
    """A whole team's strategy. A seat is idle if it is in no part, or its guess is a repeat.

    An idle seat passes, or else makes the first guess that it may.
    """

    def __init__(self, parts: Iterable[Part]) -> None:
        self.parts = tuple(parts)
        self._parts = {seat: part for part in self.parts for seat in part.seats}

    @property
    def rules(self) -> int:
        """How many lines it takes to spell out, roughly."""
        return sum(len(part.rules) if isinstance(part, Lookup) else 1 for part in self.parts)

    def guess(self, view: View) -> Call:
        part, calls = self._parts.get(view.seat), view.game.calls
        if isinstance(part, Lookup):
            call = part.guess(view)
        elif part:
            call = None if (place := part.call(_known(view))) == PASS else calls.values[place]
        else:
            call = _idle(view.game)
        if calls.repeats or calls.allows(view.seat, call, view.heard):
            return call
        return None if calls.may_pass else view.choices[0]

    def guess_many(self, views: "Views") -> Any:
        part = self._parts.get(views.seat)
        if part is None:
            return idle_calls(views)
        ask = part.guess_many if isinstance(part, Lookup) else partial(_call_many, part)
        return made_legal(views, ask(views))

    def plan(self, game: Game) -> str:
        if self.rules > 120:
            return f"Each seat looks up its call, among {self.rules:,} rules in all."
        lines = [line for part in self.parts for line in part.plan(game)]
        if len(self._parts) < game.players:
            lines.append(f"Every {'other ' * bool(lines)}seat {_says(game, _idle(game))}.")
        if not game.repeats:
            instead = "passes" if game.may_pass else "makes the first guess that is left"
            lines.append(f"A seat whose guess has already been made {instead}.")
        return "\n".join(lines)

    def explain(self, view: View) -> str:
        part, call = self._parts.get(view.seat), self.guess(view)
        if isinstance(part, Lookup):
            reason = part.explain(view)
        else:
            reason = part.explain(_known(view)) if part else "The plan has no use for my call."
        return f"{reason}\nSo I {'pass' if call is None else f'say {_name(view.game, call)}'}."


def idle_calls(views: "Views") -> Any:
    """Give the code of an idle seat's call in each view."""
    legal = views.game.calls
    if legal.repeats or legal.may_pass:
        return legal.code(_idle(views.game))
    import numpy as np

    from hatgame.referees import places_of

    made, rounds = np.zeros((views.rounds, len(legal.values)), bool), np.arange(views.rounds)
    for _, calls in views.heard:
        made[rounds, places_of(views.game, calls)] = True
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


def _idle(game: Game) -> Call:
    return None if game.may_pass else game.calls.values[0]


def _known(view: View) -> Known:
    hats, heard = view.hats, view.heard
    if numbers := view.game.numbers:
        places: dict[Any, Any] = {
            None: None,
            **{number: place for place, number in enumerate(numbers)},
        }
        hats, heard = tuple(map(places.get, hats)), tuple((s, places[call]) for s, call in heard)
    said = [(seat, PASS if call is None else call) for seat, call in heard]
    return Known(view.game, view.seat, view.asking, hats, said)


def _call_many(part: Sum | Code | Wait, views: "Views") -> Any:
    game = views.game
    if not game.numbers:
        return part.call(Known(game, views.seat, views.asking, views.hats, views.heard))
    import numpy as np

    from hatgame.referees import places_of

    order = np.argsort(numbers := np.array(game.numbers))
    hats = [row if row is None else order[numbers[order].searchsorted(row)] for row in views.hats]
    heard = [(seat, places_of(game, calls)) for seat, calls in views.heard]
    places = part.call(Known(game, views.seat, views.asking, hats, heard))
    return np.array([*game.calls.codes, PASS])[places]


@lru_cache(maxsize=1024)
def _steps(game: Game, seats: Seats) -> tuple[int, list[int]]:
    colours = [game.seat_colours[seat] for seat in seats]
    modulus = math.lcm(*set(colours))
    return modulus, [modulus // count for count in colours]


def _dot(values: Sequence[Any], factors: Iterable[int]) -> Any:
    """Multiply each hat or call by its factor, and add them up. A pass counts for nothing."""
    if not values or isinstance(values[0], int):
        return sum(value * by for value, by in zip(values, factors, strict=True) if value > 0)
    import numpy as np

    return np.einsum("i,ij", np.fromiter(factors, np.int64), np.maximum(values, 0))


def _xor(hats: Sequence[Any], labels: Sequence[int]) -> Any:
    if not hats or isinstance(hats[0], int):
        return reduce(xor, compress(labels, hats), 0)
    import numpy as np

    return np.bitwise_xor.reduce(np.array(labels)[:, None] * hats)


def _rank(value: Any) -> tuple[Any, ...]:
    """Sort values of mixed kinds, with a pass first."""
    if isinstance(value, tuple):
        return 3, *map(_rank, value)
    return (0,) if value is None else (1 + isinstance(value, str), value)


def _name(game: Game, call: Call) -> str:
    from hatgame.words import call_in_words  # most bots never explain themselves

    return "pass" if call is None else call_in_words(game, call)


def _says(game: Game, call: Call) -> str:
    return "passes" if call is None else f"says {_name(game, call)}"


def _sort(game: Game) -> str:
    return "number" if game.numbers else "colour"


def _numbers(numbers: Sequence[int]) -> str:
    if len(numbers) > 3 and list(numbers) == list(range(numbers[0], numbers[0] + len(numbers))):
        return f"{numbers[0]} to {numbers[-1]}"
    more = len(numbers) - _MOST_NAMED
    return ", ".join(map(str, numbers[:_MOST_NAMED])) + f" and {more:,} more" * (more > 0)


def _seats(seats: Seats) -> str:
    return f"seat{'s' * (len(seats) > 1)} {_numbers(seats)}"
