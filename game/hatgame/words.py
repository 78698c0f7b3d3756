"""A game's rules, views and deals in plain sentences, for people and for language models.

The words come from the rules alone. A description goes stale when a key is overridden, and a name
would let a model recall the famous answer.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import groupby
from typing import Any, TypeVar

from hatgame.calls import Call
from hatgame.compiled import compiled
from hatgame.formulas.english import as_a_claim, in_english, is_quoted, value_in_english
from hatgame.formulas.kinds import Kind, in_order
from hatgame.formulas.tree import Formula
from hatgame.layout import Deal, Row, layout_of
from hatgame.rules import Game
from hatgame.schedule import Seats
from hatgame.text import counted, listing
from hatgame.view import View

T = TypeVar("T")

_FEW = 8
"""The longest list that is given whole, unless the rules must be complete."""
_SHORT_FRACTION = 10**6
_MOST_DRAWN = 24

_SIGHT = {
    "all": "Each player sees every hat but their own.",
    "ahead": "The players stand in a line, with seat 0 at the back. "
    "Each sees all the hats ahead, in the higher seats, and no others.",
    "next": "Each player sees only the hat in the next seat up. The last player sees none.",
    "ring": "The players sit in a circle, in seat order. Each sees only the hats beside them.",
    "path": "The players sit in a row, in seat order. Each sees only the hats beside them.",
    "none": "Nobody sees any hat, not even their own.",
}
_HEARING = {
    "all": "Everyone hears every earlier answer, but is not told whether it was right.",
    "previous": "Each player hears only the earlier answers of the seat just below theirs, "
    "and is not told whether they were right. Seat 0 hears none.",
    "none": "Nobody hears anyone else's answer.",
}


def rules_in_words(game: Game, *, complete: bool = False) -> list[str]:
    """State the rules, one to an item. Long lists are cut short unless `complete`."""
    teller = _Teller(game, complete)
    asks = game.colours or game.question or game.right_when
    parts = [teller.deal, teller.conditions, teller.sight]
    parts += [teller.calls, teller.goal] if game.calls.values and asks else []
    return [rule for part in [*parts, teller.notation] for rule in part()]


def view_in_words(view: View) -> str:
    """Say what a seat knows, to follow "it": sees red on seat 1, and has heard blue from seat 0."""
    teller = _brief_teller(view.game)
    seen = zip(view.game.sees(view.seat), view.seen, strict=True)
    words = f"sees {teller.by_value(seen, 'on', teller.hat) or 'no hat'}"
    if view.game.told:
        told = f"is told {told_in_words(view.game, view.seat, view.told)}"
        words = f"{words}, {told}" if view.seen else told
    # A guess is a seat's last call, so all that it said before were passes.
    if heard := teller.by_value(sorted(dict(view.heard).items()), "from", teller.call):
        words += f", and has {'last ' if view.asking > 1 else ''}heard {heard}"
    return words + (f", at asking {view.asking}" if view.game.askings > 1 else "")


def deal_in_words(game: Game, deal: Deal) -> str:
    """Tell a deal as `Layout` has it: red on seats 0 and 2, blue on seat 1, x is 4."""
    teller, layout = _brief_teller(game), layout_of(game)
    hats = teller.by_value(enumerate(layout.hats_in(deal)), "on", teller.hat)
    unknowns = layout.unknowns_in(deal).items()
    named = (f"{name} is {unknown_in_words(game, name, value)}" for name, value in unknowns)
    return ", ".join(filter(None, [hats, *named]))


def size_in_words(game: Game) -> str:
    hats = f"{game.colours} {'numbers' if game.numbers else 'colours'}"
    return f"{game.players} players, {hats if game.colours else 'no hats'}"


def hat_in_words(game: Game, hat: int) -> str:
    """Name a hat as a view has it: by its colour's number, or by the number on it."""
    return str(hat) if game.numbers else game.colour_names[hat]


def call_in_words(game: Game, call: Call) -> str:
    """Name a call as a view has it, which is not always its code."""
    if call is None:
        return "a pass"
    if game.calls.colours:
        return game.colour_names[call]
    return value_in_words(game, call, compiled(game).guess_kind)


def told_in_words(game: Game, seat: int, told: Any) -> str:
    return value_in_words(game, told, compiled(game).told[seat].root.kind)


def unknown_in_words(game: Game, name: str, value: Any) -> str:
    return value_in_words(game, value, compiled(game).kind_of(name))


def value_in_words(game: Game, value: Any, kind: Kind) -> str:
    """Name a formula's value: a colour by its name, and a truth as yes or no."""
    return value_in_english(value, kind, game.colour_names)


def formula_in_words(game: Game, formula: Formula, seat: int | None = None) -> str:
    """Name what a formula gives, as in "the sum of the hats". A seat's own things are "their"."""
    return in_english(formula, _colours(game), seat)


def claim_in_words(game: Game, formula: Formula) -> str:
    """Say that a formula is true, as in "seat 0 does not know x"."""
    return as_a_claim(formula, _colours(game))


def _colours(game: Game) -> tuple[str, ...]:
    return () if game.numbers else game.colour_names


def seats_in_words(game: Game, seats: Iterable[int]) -> str:
    return _brief_teller(game).seats(sorted(seats))


def _brief_teller(game: Game) -> "_Teller":
    return _Teller(game, complete=game.players <= _MOST_DRAWN)


class _Teller:
    def __init__(self, game: Game, complete: bool) -> None:
        self.game = game
        self.complete = complete
        self.names = game.colour_names
        self.sort = "number" if game.numbers else "colour"
        self.hat = partial(hat_in_words, game)
        self.call = partial(call_in_words, game)
        self.quoted: set[str] = set()
        """The names in the formulas that had to be shown as they are."""

    def deal(self) -> Iterator[str]:
        game, layout = self.game, layout_of(self.game)
        seats = self.seats(range(game.players))
        yield f"There are {game.players:,} players, in {seats}. They are one team."
        if game.colours:
            yield from self.hats()
        if game.unknowns:
            each = (self.unknown(name, layout.rows[row]) for name, row in layout.unknowns.items())
            secret = "Some values are" if game.unknowns[1:] else "A value is"
            yield f"{secret} picked at random, in secret: {'; '.join(each)}."
        if game.open_ended:
            yield "Reason as if each range went on for ever, though nothing past its top is dealt."

    def unknown(self, name: str, row: Row) -> str:
        return f"{name} is {self.values(row.values, partial(unknown_in_words, self.game, name))}"

    def hats(self) -> Iterator[str]:
        game, names, more = self.game, self.names, f"{{}} more {self.sort}s"
        with_ = "marked with" if game.numbers else "that is"
        yield f"Each player wears a hat {with_} {self.colours(game.colours)}."
        if game.supply:
            stock = [(count, name) for count, name in zip(game.supply, names, strict=True) if count]
            bag = self.some(
                stock,
                lambda each: f"{each[0]:,} {'of number ' * bool(game.numbers)}{each[1]}",
                more,
            )
            spare = " The spare hats stay hidden." if sum(game.supply) > game.players else ""
            yield f"The hats are drawn at random from a bag, and not put back. It has {bag}.{spare}"
        elif game.seat_weights:
            each = list(enumerate(game.seat_weights))
            odds = self.clauses(each, lambda own: f"Seat {own[0]}: {self.chances(own[1])}.")
            yield f"Each hat is chosen by its own roll of the dice, with its seat's chances. {odds}"
        elif len(set(game.weights)) > 1:
            odds = self.chances(game.weights)
            yield f"Each hat is chosen by its own roll of the dice, with these chances: {odds}."
        else:
            yield f"Each hat is chosen by its own roll of the dice, and no {self.sort} is favoured."

    def conditions(self) -> Iterator[str]:
        game, names = self.game, self.names
        if limits := sorted(set(game.seat_colours) - {game.colours}):
            guess = "" if game.choices else " and guess"
            yield f"Some seats wear{guess} fewer {self.sort}s. {self.clauses(limits, self.limit)}"
        if least := [colour for colour, count in enumerate(game.at_least) if count]:
            yield f"Everyone is told that {self.some(least, self.minimum, '{} more such facts')}."
        if game.total:
            worth = self.some(range(game.colours), lambda c: f"{names[c]} as {c}", "so on")
            yield f"Count {worth}. Then the hats add up to {self.numbers(game.total, 'or')}."
        if game.neighbours_differ:
            yield f"Nobody wears the same {self.sort} as a hat that they can see."
        if game.deals:
            ways = counted(len(game.deals), "way")
            if self.complete or len(game.deals) * game.players <= _FEW * 4:
                deals = [f"({', '.join(map(self.hat, deal))})" for deal in game.deals]
                yield f"The hats can fall in only {ways}, from seat 0 up: {listing(deals, 'or')}."
            else:
                yield f"The hats can fall in only {ways}, on a list that everyone knows."
        if where := game.where and compiled(game).where:
            yield f"Everyone knows that {self.claim(where)}."
        if game.conditioned:
            drawn = "values" if game.unknowns else "hats"
            yield f"If the {drawn} do not fit these rules, all are drawn again before anyone looks."

    def sight(self) -> Iterator[str]:
        game, lists = self.game, self.game.sight_lists
        if game.colours:
            yield _SIGHT.get(game.sight) or (
                "Each player sees only some hats, and never their own. "
                + self.relation("sees", lists)
            )
        if game.told:
            yield self.by_seat(compiled(game).told, "is told, in private,")

    def calls(self) -> Iterator[str]:
        game = self.game
        may_pass = "or passes" if game.may_pass else "and may not pass"
        if not (game.question or game.choices or game.right_when):
            yield f"Each player guesses the {self.sort} of their own hat, {may_pass}."
        else:
            if game.question:
                yield self.by_seat(compiled(game).questions, "is asked")
            other = game.question or game.right_when or compiled(game).judged_together
            own = "" if other else " at their own hat"
            guesses = self.values(game.calls.values, self.call)
            yield f"Each player makes one guess{own}, {may_pass}. A guess is {guesses}."
        if right_when := game.right_when and compiled(game).right_when:
            yield f"A player is right if {self.claim(right_when)}."
        if not game.repeats:
            yield "Nobody may make a guess that has already been made."
        if game.order == "together":
            yield "Everyone answers at the same moment."
        elif game.order == "in-turn":
            yield "The players answer one at a time, in seat order, starting with seat 0."
        else:
            groups = self.clauses(
                list(enumerate(game.order_lists)),
                lambda group: f"{'Then' if group[0] else 'First'} {self.seats(group[1])}.",
            )
            yield f"The players answer in groups, each group at the same moment. {groups}"
        if game.askings > 1:
            yield (
                f"Players who pass are asked again in the same way, up to {game.askings:,} times "
                "in all. A guess is final."
            )
        if game.schedule.length > 1:
            yield _HEARING.get(game.hearing) or (
                "Each player hears only some of the earlier answers, and is not told whether they "
                f"were right. {self.relation('hears', game.hearing_lists)}"
            )
        if game.noise:
            odds = f"{game.noise.numerator:,} in {game.noise.denominator:,}"
            yield (
                f"Each guess has a chance of {odds} of being misheard as another, picked at "
                "random. All who hear it hear the same, and it is scored as it was spoken."
            )

    def goal(self) -> Iterator[str]:
        game = self.game
        needs = []
        if win_when := game.win_when and compiled(game).win_when:
            needs.append(self.claim(win_when))
        elif game.right_counts:
            needs.append(f"the number of right guesses is {self.numbers(game.right_counts, 'or')}")
        elif game.min_right == game.players:
            needs.append("everyone guesses right")
        elif game.min_right:
            needs.append(f"at least {_guesses(game.min_right)} right")
        if game.max_wrong < game.players:
            most = f"at most {_guesses(game.max_wrong)}" if game.max_wrong else "no guess is"
            needs.append(f"{most} wrong")
        yield f"The team wins if {' and '.join(needs)}." if needs else "The team always wins."
        if game.may_pass:
            yield "A pass is neither right nor wrong."
        if game.score == "right":
            yield "Win or lose, the team scores a point for each right guess."

    def notation(self) -> Iterator[str]:
        """Explain the formulas that the other rules have quoted."""
        game = self.game
        meanings = {
            "hats": "hats[i] is the hat of seat i",
            "calls": "calls[i] is the guess of seat i" + ", or None for a pass" * game.may_pass,
            "right": "right[i] is whether seat i is right",
            "me": "me is the player's own seat",
        }
        notes = [meaning for name, meaning in meanings.items() if name in self.quoted]
        if self.quoted:
            yield f"Formulas are written as in Python{': ' * bool(notes)}{'; '.join(notes)}."
        if "hats" in self.quoted and _colours(game):
            worth = self.some(range(game.colours), lambda c: f"{self.names[c]} is {c}", "so on")
            yield f"In them, {worth}."

    def note(self, formula: Formula, words: str) -> str:
        if is_quoted(words):
            self.quoted |= formula.root.needs | {""}
        return words

    def claim(self, formula: Formula) -> str:
        return self.note(formula, claim_in_words(self.game, formula))

    def by_seat(self, formulas: Sequence[Formula], verb: str) -> str:
        """Say something of all seats at once if that reads well, and otherwise of each."""
        game, first = self.game, formulas[0]
        if len(set(formulas)) == 1:
            words = formula_in_words(game, first)
            apart = game.players <= _FEW and not is_quoted(formula_in_words(game, first, 0))
            if not (is_quoted(words) and apart):
                return f"Each player {verb} {self.note(first, words)}."

        def sentence(seat: int) -> str:
            words = formula_in_words(game, formulas[seat], seat)
            return f"Seat {seat} {verb} {self.note(formulas[seat], words)}."

        return self.clauses(range(game.players), sentence)

    def chances(self, weights: Sequence[Fraction]) -> str:
        def chance(colour: int) -> str:
            name, weight = self.names[colour] + " at" * bool(self.game.numbers), weights[colour]
            if self.complete or weight.denominator <= _SHORT_FRACTION:
                return f"{name} {weight.numerator:,} in {weight.denominator:,}"
            return f"{name} about {float(weight):.3%}"

        return self.some(range(len(weights)), chance, f"{{}} more {self.sort}s")

    def limit(self, count: int) -> str:
        seats = [seat for seat, own in enumerate(self.game.seat_colours) if own == count]
        return f"In {self.seats(seats)}, a hat can only be {self.colours(count)}."

    def minimum(self, colour: int) -> str:
        count = self.game.at_least[colour]
        verb = "is" if count == 1 else "are"
        return f"at least {counted(count, 'hat')} {verb} {self.names[colour]}"

    def relation(self, verb: str, lists: Sequence[Seats]) -> str:
        return self.clauses(
            range(len(lists)), lambda seat: f"Seat {seat} {verb} {self.seats(lists[seat])}."
        )

    def by_value(
        self, pairs: Iterable[tuple[int, Any]], link: str, name: Callable[[Any], str]
    ) -> str:
        """Group seats by their hats or calls: red on seats 0 and 2, blue on seat 1."""
        groups: dict[Any, list[int]] = defaultdict(list)
        for seat, value in pairs:
            groups[value].append(seat)
        values = sorted(in_order(groups), key=lambda value: value is None)
        parts = [f"{name(value)} {link} {self.seats(groups[value])}" for value in values]
        shown = self.shown(parts)
        return ", ".join([*shown, *["and so on"] * (len(shown) < len(parts))])

    def colours(self, count: int) -> str:
        if self.game.numbers:
            return self.values(self.game.numbers[:count], str)
        return self.some(self.names[:count], str, "{} other colours", last="or")

    def values(self, values: Sequence[Any], name: Callable[[Any], str]) -> str:
        """List what something may be, with a long run of numbers as its two ends."""
        first, last = values[0], values[-1]
        ranged = type(first) is int and tuple(values) == tuple(range(first, first + len(values)))
        if ranged and values[3:] and name(first) == str(first):
            return f"a whole number from {first} to {last}"
        return self.some(values, name, "one of {} others", last="or")

    def seats(self, seats: Sequence[int]) -> str:
        return f"seat{'s' if seats[1:] else ''} {self.numbers(seats)}" if seats else "nobody"

    def numbers(self, numbers: Sequence[int], last: str = "and") -> str:
        """List rising numbers, with each long run as its two ends."""
        parts: list[str] = []
        for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
            run = [str(number) for _, number in pairs]
            parts += [f"{run[0]} to {run[-1]}"] if run[3:] else run
        return self.some(parts, str, "others", last)

    def some(
        self, items: Sequence[T], say: Callable[[T], str], rest: str, last: str = "and"
    ) -> str:
        """List items within a sentence. `rest` stands for any that are cut, and {} their count."""
        shown = self.shown(items)
        cut = len(items) - len(shown)
        more = [rest.format(f"{cut:,}")] if cut else []
        return listing([*map(say, shown), *more], last)

    def clauses(self, items: Sequence[T], say: Callable[[T], str]) -> str:
        """Give each item a sentence."""
        shown = self.shown(items)
        cut = len(items) - len(shown)
        more = [f"The list goes on for {cut:,} more."] if cut else []
        return " ".join([*map(say, shown), *more])

    def shown(self, items: Sequence[T]) -> Sequence[T]:
        return items if self.complete or len(items) <= _FEW else items[: _FEW // 2]


def _guesses(count: int) -> str:
    return "1 guess is" if count == 1 else f"{count:,} guesses are"
