"""A rule in a few cases and an "otherwise", for one seat or for several alike."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import and_, or_
from typing import Any, NamedTuple, Self

from hatgame.plans import wording
from hatgame.plans.clues import CHOICES, TERMS, Clue, Kind, Voice
from hatgame.plans.part import Idea, Known, names_hats, where
from hatgame.plans.wording import sentence
from hatgame.rules import Game
from hatgame.schedule import Seats
from hatgame.view import PASS, View

Values = tuple[int, ...]
"""One for each of a rule's clues."""

_COSTS = {
    Kind.NEXT: 2,
    Kind.PREVIOUS: 2,
    Kind.HATS: 3,
    Kind.CALLS: 2,
    Kind.COMMONEST: 4,
    Kind.RAREST: 4,
}


class Answer(NamedTuple):
    """The place of a guess: a number plus some clues, each times a factor, modulo the guesses."""

    base: int
    """With no terms, it may be PASS."""
    terms: tuple[tuple[int, Clue], ...] = ()

    @property
    def rules(self) -> int:
        if not self.terms:
            return 1
        terms = sum(_COSTS.get(clue.kind, 1) + (abs(factor) > 1) for factor, clue in self.terms)
        return terms + (self.base > 0 or all(factor < 0 for factor, _ in self.terms))

    def place(self, known: Known, among: Seats) -> Any:
        if not self.terms:
            return self.base
        total = sum(factor * clue.value(known, among) for factor, clue in self.terms)
        return (self.base + total) % known.game.calls.counts[known.seat]

    def seated(self, seats: Seats) -> "Answer":
        return self._replace(terms=tuple((by, clue.seated(seats)) for by, clue in self.terms))

    def fits(self, game: Game, seat: int, among: Seats) -> bool:
        if not self.terms:
            return (PASS if game.may_pass else 0) <= self.base < game.calls.counts[seat]
        clues = [clue for _, clue in self.terms]
        sayable = names_hats(game) and all(clue.kind in (*TERMS, *CHOICES) for clue in clues)
        return sayable and all(clue.fits(game, seat, among) for clue in clues)

    def is_a_sum(self, game: Game, seat: int) -> bool:
        """Whether it takes arithmetic, rather than a copy, or the other of two colours."""
        if len(self.terms) != 1:
            return bool(self.terms)
        [(factor, clue)] = self.terms
        whole = game.seat_colours[seat] == game.colours or clue.kind in CHOICES
        copy = factor == 1 and whole and (not self.base or game.colours == 2)
        return not copy or clue.kind in (Kind.TOLD, Kind.HATS, Kind.CALLS)

    def guess_in_words(self, voice: Voice) -> str:
        game, seat = voice.game, voice.seats[0]
        if not self.terms:
            return wording.guess(game, game.calls.values[self.base])
        if not self.is_a_sum(game, seat):
            [(_, clue)] = self.terms
            if self.base:
                return f"the opposite of {voice.noun(clue)}"
            return (
                voice.noun(clue)
                if clue.kind in CHOICES
                else f"the same {wording.sort(game)} as {voice.noun(clue)}"
            )
        terms = [(by, f"{wording.times(abs(by))}{voice.noun(clue)}") for by, clue in self.terms]
        terms.sort(key=lambda term: term[0] < 0)
        base = [(1, str(self.base))]
        (_, first), *rest = base + terms if terms[0][0] < 0 else terms + base * bool(self.base)
        words = first + "".join(f" {'minus' if by < 0 else 'plus'} {term}" for by, term in rest)
        modulo = wording.modulo(game, game.calls.counts[seat])
        return f"{words}{',' * bool(modulo)}{modulo}"

    def in_words(self, voice: Voice) -> str:
        return "pass" if self.base == PASS else f"say {self.guess_in_words(voice)}"


@dataclass(frozen=True)
class Cases(Idea):
    among: Seats
    """The seats that the rule takes notice of, in their order round the circle."""
    clues: tuple[Clue, ...]
    cases: tuple[tuple[Answer, tuple[Values, ...]], ...]
    """Each answer, with the values of the clues at which it is given."""
    otherwise: Answer

    @property
    def _answers(self) -> list[Answer]:
        return [*(answer for answer, _ in self.cases), self.otherwise]

    @property
    def rules(self) -> int:
        conditions = sum(len(rows) for _, rows in self.cases) * len(self.clues)
        return len(self.clues) + conditions + sum(answer.rules for answer in self._answers)

    def call(self, known: Known) -> Any:
        values = [clue.value(known, self.among) for clue in self.clues]
        call = self.otherwise.place(known, self.among)
        for answer, rows in reversed(self.cases):
            hits = (reduce(and_, map(_equal, values, row), True) for row in rows)
            call = where(reduce(or_, hits, False), answer.place(known, self.among), call)
        return call

    def seated(self, seats: Seats) -> Self:
        return replace(
            super().seated(seats),
            among=tuple(seats[seat] for seat in self.among),
            clues=tuple(clue.seated(seats) for clue in self.clues),
            cases=tuple((answer.seated(seats), rows) for answer, rows in self.cases),
            otherwise=self.otherwise.seated(seats),
        )

    def fits(self, game: Game) -> bool:
        rows = [row for _, some in self.cases for row in some]
        used: list[Clue | Answer] = [*self.clues, *self._answers]
        return (
            set(self.seats) <= set(self.among) <= set(range(game.players))
            and not any(clue.kind in (*CHOICES, Kind.HATS, Kind.CALLS) for clue in self.clues)
            and all(len(row) == len(self.clues) > 0 for row in rows)
            and all(each.fits(game, seat, self.among) for seat in self.seats for each in used)
        )

    def topic(self, game: Game) -> Hashable:
        return self.seats if self.cases or self.seats[1:] else "one answer"

    def adds_colours(self, game: Game) -> bool:
        return any(answer.is_a_sum(game, self.seats[0]) for answer in self._answers)

    def _voice(self, game: Game) -> Voice:
        return Voice(game, self.seats, self.among, "you")

    def plan(self, game: Game, alike: Sequence[Self]) -> Iterator[str]:
        if self.cases:
            voice = self._voice(game)
            steps = [f"if {self._when(voice, rows)}, {a.in_words(voice)}" for a, rows in self.cases]
            steps.append(f"otherwise {self.otherwise.in_words(voice)}")
            yield sentence(f"{self._who(game)}: {'; '.join(steps)}")
        elif self.seats[1:]:
            yield sentence(f"{self._who(game)}: {self.otherwise.in_words(self._voice(game))}")
        else:
            said = ((part.otherwise.in_words(part._voice(game)), part.seats[0]) for part in alike)
            by_words = wording.grouped(said)
            each = [f"{wording.who(game, some)}: {words}" for words, some in by_words.items()]
            yield sentence(";\n".join(each))
        used = [*self.clues, *(clue for answer in self._answers for _, clue in answer.terms)]
        if self.among[2:] and any(clue.kind in (Kind.NEXT, Kind.PREVIOUS) for clue in used):
            circle = f"{wording.seats(self.among)} sit in a circle"
            yield sentence(
                f"{circle}, so the next after seat {self.among[-1]} is seat {self.among[0]}"
            )

    def _who(self, game: Game) -> str:
        apart = self.seats == self.among and self._voice(game).ignores_some
        return wording.who(game, self.seats) + ", taking notice only of each other" * apart

    def _when(self, voice: Voice, rows: Sequence[Values]) -> str:
        """Put the rows that differ only in their last clue into one claim."""
        *leading, last = self.clues
        claims = []
        for first, values in wording.grouped((row[:-1], row[-1]) for row in sorted(rows)).items():
            parts = [voice.claim(clue, [n]) for clue, n in zip(leading, first, strict=True)]
            settled = len(values) == 2 and last.kind in (Kind.ODD, Kind.WAITED, Kind.GUESSED)
            claims.append(" and ".join([*parts, *[voice.claim(last, values)] * (not settled)]))
        return ", or if ".join(claims)

    def explain(self, view: View) -> str:
        known, voice = Known.of(view), Voice(view.game, (view.seat,), self.among, "I")
        values = tuple(clue.value(known, self.among) for clue in self.clues)
        steps = [voice.claim(clue, [n]) for clue, n in zip(self.clues, values, strict=True)]
        answer = next((a for a, rows in self.cases if values in rows), self.otherwise)
        if answer.terms:
            steps.append(f"my rule is to {answer.in_words(voice)}")
        if answer.is_a_sum(view.game, view.seat):
            terms = (clue for _, clue in answer.terms)
            worth = [
                f"{voice.noun(clue)} counts as {clue.value(known, self.among)}" for clue in terms
            ]
            steps.append(wording.clauses([*worth, f"that gives {answer.place(known, self.among)}"]))
        return "\n".join(map(sentence, steps or ["my call is always the same"]))


def _equal(value: Any, wanted: int) -> Any:
    return value == wanted
