"""A game's rules, views and deals in plain sentences, for people and for language models.

The words come from the rules alone. A description goes stale when a key is overridden, and a name
would let a model recall the famous answer.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from typing import Any, TypeVar

from hatgame.rules import Game
from hatgame.schedule import Seats
from hatgame.text import counted
from hatgame.view import Call, View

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
    parts = teller.hats, teller.conditions, teller.sight, teller.calls, teller.goal
    return [rule for part in parts for rule in part()]


@lru_cache(maxsize=64)
def scene(game: Game) -> dict[str, Any]:
    """What a page needs to show a game without working out any rule."""
    drawn = range(game.players if game.players <= _MOST_DRAWN else 0)
    complete = max(game.players, game.colours, len(game.deals)) <= _MOST_DRAWN
    return {
        "rules": rules_in_words(game, complete=complete),
        "sees": [game.schedule.sees(seat) for seat in drawn],
    }


def view_in_words(view: View) -> str:
    """Say what a seat knows, to follow "it": sees red on seat 1, and has heard blue from seat 0."""
    teller = _brief_teller(view.game)
    seen = zip(view.game.sees(view.seat), view.seen, strict=True)
    words = f"sees {teller.by_colour(seen, 'on') or 'no hat'}"
    # A guess is a seat's last call, so all that it said before were passes.
    if heard := teller.by_colour(sorted(dict(view.heard).items()), "from"):
        words += f", and has {'last ' if view.asking > 1 else ''}heard {heard}"
    return words + (f", at asking {view.asking}" if view.game.askings > 1 else "")


def deal_in_words(game: Game, hats: Sequence[int]) -> str:
    return _brief_teller(game).by_colour(enumerate(hats), "on")


def call_in_words(game: Game, call: Call) -> str:
    return "a pass" if call is None else game.colour_names[call]


def seats_in_words(game: Game, seats: Iterable[int]) -> str:
    return _brief_teller(game).seats(sorted(seats))


def _brief_teller(game: Game) -> "_Teller":
    return _Teller(game, complete=game.players <= _MOST_DRAWN)


def listing(items: Sequence[str], last: str = "and") -> str:
    """Join items as a sentence does: a, b and c."""
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if items[1:] else "".join(items)


class _Teller:
    def __init__(self, game: Game, complete: bool) -> None:
        self.game = game
        self.complete = complete
        self.names = game.colour_names

    def hats(self) -> Iterator[str]:
        game, names = self.game, self.names
        seats = self.seats(range(game.players))
        yield f"There are {game.players:,} players, in {seats}. They are one team."
        yield f"Each player wears a hat that is {self.colours(game.colours)}."
        if game.supply:
            stock = [(count, name) for count, name in zip(game.supply, names, strict=True) if count]
            bag = self.some(stock, lambda each: f"{each[0]:,} {each[1]}", "{} more colours")
            spare = " The spare hats stay hidden." if sum(game.supply) > game.players else ""
            yield f"The hats are drawn at random from a bag, and not put back. It has {bag}.{spare}"
        elif len(set(game.weights)) > 1:
            odds = self.some(range(game.colours), self.chance, "{} more colours")
            yield f"Each hat is chosen by its own roll of the dice, with these chances: {odds}."
        else:
            yield "Each hat is chosen by its own roll of the dice, and no colour is favoured."

    def conditions(self) -> Iterator[str]:
        game, names = self.game, self.names
        if limits := sorted(set(game.seat_colours) - {game.colours}):
            yield f"Some seats wear and guess fewer colours. {self.clauses(limits, self.limit)}"
        if least := [colour for colour, count in enumerate(game.at_least) if count]:
            yield f"Everyone is told that {self.some(least, self.minimum, '{} more such facts')}."
        if game.total:
            worth = self.some(range(game.colours), lambda c: f"{names[c]} as {c}", "so on")
            yield f"Count {worth}. Then the hats add up to {self.numbers(game.total, 'or')}."
        if game.neighbours_differ:
            yield "Nobody wears the same colour as a hat that they can see."
        if game.deals:
            ways = counted(len(game.deals), "way")
            if self.complete or len(game.deals) * game.players <= _FEW * 4:
                deals = [f"({', '.join(names[hat] for hat in deal)})" for deal in game.deals]
                yield f"The hats can fall in only {ways}, from seat 0 up: {listing(deals, 'or')}."
            else:
                yield f"The hats can fall in only {ways}, on a list that everyone knows."
        if game.conditioned:
            yield "If the hats do not fit these rules, all are drawn again before anyone looks."

    def sight(self) -> Iterator[str]:
        lists = self.game.sight_lists
        yield _SIGHT.get(self.game.sight) or (
            f"Each player sees only some hats, and never their own. {self.relation('sees', lists)}"
        )

    def calls(self) -> Iterator[str]:
        game = self.game
        may_pass = "or passes" if game.may_pass else "and may not pass"
        yield f"Each player guesses the colour of their own hat, {may_pass}."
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

    def goal(self) -> Iterator[str]:
        game = self.game
        needs = []
        if game.right_counts:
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

    def chance(self, colour: int) -> str:
        weight: Fraction = self.game.weights[colour]
        if self.complete or weight.denominator <= _SHORT_FRACTION:
            return f"{self.names[colour]} {weight.numerator:,} in {weight.denominator:,}"
        return f"{self.names[colour]} about {float(weight):.3%}"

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

    def by_colour(self, pairs: Iterable[tuple[int, Call]], link: str) -> str:
        """Group seats by their hats or calls: red on seats 0 and 2, blue on seat 1."""
        groups: dict[Call, list[int]] = defaultdict(list)
        for seat, colour in pairs:
            groups[colour].append(seat)
        parts = [
            f"{call_in_words(self.game, colour)} {link} {self.seats(seats)}"
            for colour, seats in sorted(groups.items(), key=lambda g: (g[0] is None, g[0]))
        ]
        shown = self.shown(parts)
        return ", ".join([*shown, *["and so on"] * (len(shown) < len(parts))])

    def colours(self, count: int) -> str:
        return self.some(self.names[:count], str, "{} other colours", last="or")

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
