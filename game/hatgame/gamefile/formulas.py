"""The keys that hold formulas, as text. `compiled.py` reads what the text means."""

from collections.abc import Mapping
from decimal import Decimal

from hatgame.errors import GameError
from hatgame.formulas.syntax import MAX_LENGTH, tidy
from hatgame.gamefile import values
from hatgame.rules import Game
from hatgame.text import printable

MAX_STATEMENTS = 200
MAX_CHARACTERS = 20_000


def formula(written: object) -> str:
    if isinstance(written, bool | Decimal) or (type(written) is int and abs(written) < 10**18):
        written = str(written)
    if isinstance(written, list | tuple):
        raise values.invalid(written, "one formula in quotes, with `and` between its conditions")
    if not isinstance(written, str):
        raise values.invalid(written, 'a formula in quotes, such as "sum(hats) > 3"')
    text = tidy(written)
    if not 0 < len(text) <= MAX_LENGTH:
        raise GameError(f"a formula needs from 1 to {MAX_LENGTH:,} characters, not {len(text):,}")
    if printable(text) != text:
        raise values.invalid(written, "a formula with no control characters")
    return text


def by_seat(written: object, players: int) -> tuple[str, ...]:
    """Read one formula, or one for each seat."""
    if not isinstance(written, list | tuple):
        return (formula(written),)
    texts = values.items(written, formula, players, "seat")
    return tuple(texts if len(set(texts)) > 1 else texts[:1])


def dialogue(written: object) -> tuple[tuple[str, str], ...]:
    statements = written if isinstance(written, list | tuple) else [written]
    if len(statements) > MAX_STATEMENTS:
        raise GameError(f"it may have {MAX_STATEMENTS} statements, and has {len(statements):,}")
    return tuple(_statement(number, each) for number, each in enumerate(statements, 1))


def _statement(number: int, written: object) -> tuple[str, str]:
    try:
        if not isinstance(written, Mapping):
            return "true", formula(written)
        if len(written) != 1:
            raise values.invalid(written, 'a formula, { always = "..." } or { say = "..." }')
        [(manner, text)] = written.items()
        return values.choice(manner, ("always", "say")), formula(text)
    except GameError as error:
        raise GameError(f"statement {number}: {error}") from None


def require_short(game: Game) -> None:
    """Reading formulas takes time too."""
    texts = [game.where, *game.told, *game.question, game.right_when, game.win_when, game.answer]
    length = sum(map(len, [*texts, *(text for _, text in game.dialogue)]))
    if length > MAX_CHARACTERS:
        raise GameError(f"its formulas have {length:,} characters; the limit is {MAX_CHARACTERS:,}")
