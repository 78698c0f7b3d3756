"""Phrases that the parts of a plan share."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from hatgame.rules import Game
from hatgame.schedule import Seats
from hatgame.text import listing
from hatgame.view import Call

K = TypeVar("K")
V = TypeVar("V")

MOST_NAMED = 40
PARITIES = ("even", "odd")
_FEW_COLOURS = 6
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def grouped(pairs: Iterable[tuple[K, V]]) -> dict[K, list[V]]:
    groups: dict[K, list[V]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups


def numbers(values: Sequence[int], last: str = "and") -> str:
    """List numbers in their order, with each long run as its two ends."""
    runs: list[list[int]] = []
    for value in values:
        if runs and value == runs[-1][-1] + 1:
            runs[-1].append(value)
        else:
            runs.append([value])
    if len(runs) > 6 and list(values) == [*range(values[0], values[-1] + 1, _gap(values) or 1)]:
        return f"{values[0]}, {values[1]}, {values[2]} and so on up to {values[-1]}"
    items = [each for run in runs for each in ([f"{run[0]} to {run[-1]}"] if run[3:] else run)]
    return listing(cut(list(map(str, items))), last)


def _gap(values: Sequence[int]) -> int:
    return values[1] - values[0]


def cut(items: Sequence[str]) -> list[str]:
    more = len(items) - MOST_NAMED
    return [*items[:MOST_NAMED], *[f"{more:,} more that the strategy file lists"] * (more > 0)]


def seats(some: Sequence[int]) -> str:
    return f"seat{'s' * (len(some) > 1)} {numbers(some)}"


def hats_on(some: Sequence[int]) -> str:
    return f"the hats on {seats(some)}" if some[1:] else f"seat {some[0]}'s hat"


def small(number: int) -> str:
    return _NUMBERS[number] if number < len(_NUMBERS) else str(number)


def who(game: Game, some: Sequence[int], verb: str = "") -> str:
    """Name some seats as the subject of a verb, such as "say"."""
    everyone = len(some) == game.players > 1
    ending = ("es" if verb.endswith("s") else "s") if verb and (everyone or len(some) == 1) else ""
    return f"{'everyone' if everyone else seats(sorted(some))} {verb}{ending}".strip()


def groups(teams: Sequence[Seats]) -> str:
    size, flat = len(teams[0]), [seat for team in teams for seat in team]
    if teams[4:] and {*map(len, teams)} == {size} and flat == [*range(flat[0], flat[-1] + 1)]:
        return f"{seats(teams[0])}; {seats(teams[1])}; and so on up to {seats(teams[-1])}"
    return "; ".join(cut([seats(team) for team in teams]))


def clauses(items: Sequence[str]) -> str:
    """Join clauses, which may hold lists of their own."""
    if any("," in item for item in items):
        return "; ".join(cut(items))
    return ", ".join([*items[:-1], f"and {items[-1]}"]) if items[1:] else items[0]


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def guess(game: Game, call: Call) -> str:
    from hatgame.words import call_in_words  # most bots never explain themselves

    return call_in_words(game, call)


def say(game: Game, call: Call) -> str:
    return "pass" if call is None else f"say {guess(game, call)}"


def hat(game: Game, place: int) -> str:
    return str(game.numbers[place]) if game.numbers else game.colour_names[place]


def sort(game: Game) -> str:
    return "number" if game.numbers else "colour"


def hats_of(game: Game, place: int, plural: bool = True) -> str:
    noun = "hats" if plural else "hat"
    return f"{noun} with a {hat(game, place)}" if game.numbers else f"{hat(game, place)} {noun}"


def numbering(game: Game) -> str:
    """Say what each hat counts for in a sum."""
    top = game.colours - 1
    if game.colours <= _FEW_COLOURS:
        worth = listing([f"{hat(game, place)} as {place}" for place in range(game.colours)])
    else:
        worth = f"the {sort(game)}s in order, from {hat(game, 0)} as 0 to {hat(game, top)} as {top}"
    return f"Count {worth}{f', and work modulo {game.colours}' * _one_modulus(game)}."


def modulo(game: Game, modulus: int) -> str:
    """Give the words to put after a sum, unless `numbering` has said them."""
    return "" if _one_modulus(game) and modulus == game.colours else f" modulo {modulus}"


def times(factor: int) -> str:
    return {1: "", 2: "twice "}.get(factor, f"{factor} times ")


def _one_modulus(game: Game) -> bool:
    return min(game.seat_colours) == game.colours
