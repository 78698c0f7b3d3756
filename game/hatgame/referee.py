"""For one deal: what each seat is told, who is right and who wins. See `referees.py` for many."""

from collections.abc import Sequence
from operator import eq
from typing import Any

from hatgame.calls import NO_CALL, PASS
from hatgame.compiled import compiled
from hatgame.errors import FormulaError
from hatgame.formulas.tree import Formula, Names
from hatgame.layout import Deal, layout_of
from hatgame.rules import Game
from hatgame.scoring import wins


def tell(game: Game, deal: Deal) -> tuple[Any, ...]:
    """Say what each seat is told: None in a game that tells nothing."""
    if not game.told:
        return (None,) * game.players
    names, formulas = _names(game, deal), enumerate(compiled(game).told)
    return tuple(_value(game, deal, told, names | {"me": seat}) for seat, told in formulas)


def questions(game: Game, deal: Deal) -> tuple[Any, ...]:
    """Give the true answer to each seat's question, if the game has one."""
    names, formulas = _names(game, deal), enumerate(compiled(game).questions)
    return tuple(_value(game, deal, asked, names | {"me": seat}) for seat, asked in formulas)


def judge(game: Game, deal: Deal, calls: Sequence[int]) -> tuple[tuple[bool, ...], int, int, bool]:
    """Say who is right, how many are right and wrong, and whether the team wins."""
    faults = calls.count(NO_CALL)
    marks = _marks(game, deal, calls)
    right = sum(marks)
    wrong = len(calls) - calls.count(PASS) - right
    if not game.win_when:
        return marks, right, wrong, wins(game, right, wrong, faults)
    # A forfeit loses, since it would otherwise be a sure way not to be right.
    names = _names(game, deal, calls) | {"right": marks}
    won = not faults and _value(game, deal, compiled(game).win_when, names)
    return marks, right, wrong, bool(won)


def _marks(game: Game, deal: Deal, calls: Sequence[int]) -> tuple[bool, ...]:
    if game.guesses_own_colour:
        return tuple(map(eq, calls, deal))
    names, formulas = _names(game, deal, calls), compiled(game)

    def is_right(seat: int) -> bool:
        if not formulas.right_when:
            asked = _value(game, deal, formulas.questions[seat], names | {"me": seat})
            return bool(asked == names["calls"][seat])
        try:
            return bool(_value(game, deal, formulas.right_when, names | {"me": seat}))
        except FormulaError:
            if NO_CALL in calls:  # or a forfeit would be a way to void a round
                return False
            raise

    return tuple(call >= 0 and is_right(seat) for seat, call in enumerate(calls))


def _names(game: Game, deal: Deal, calls: Sequence[int] = ()) -> Names:
    layout = layout_of(game)
    said = tuple(map(game.calls.call, calls))
    return {"hats": layout.hats_in(deal), **layout.unknowns_in(deal), "calls": said}


def _value(game: Game, deal: Deal, formula: Formula | None, names: Names) -> Any:
    assert formula
    try:
        return formula.value(names)
    except FormulaError as error:
        raise on_this_deal(game, error, deal, names["calls"]) from None


def on_this_deal(
    game: Game, error: FormulaError, deal: Deal, calls: Sequence[Any] = ()
) -> FormulaError:
    said = f" and calls = {tuple(calls)!r}" if calls else ""
    return FormulaError(f"{error} when {layout_of(game).describe(deal)}{said}")
