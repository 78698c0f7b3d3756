"""Notice when a puzzle's answer rests on the players knowing where its ranges stop."""

from collections.abc import Sequence

import numpy as np

from hatgame.dealing.space import legal_deals
from hatgame.errors import GameError
from hatgame.formulas import tree
from hatgame.formulas.arrays import Budget, TooMuchWorkError
from hatgame.knowledge.deals import DealSet, without_tops
from hatgame.knowledge.dialogue import Dialogue, plain_facts
from hatgame.knowledge.explanations import answers_in_words
from hatgame.knowledge.nodes import seats_asked
from hatgame.knowledge.search import lookalikes
from hatgame.rules import Game

_TRIED = 200
_WORK = 4 * 10**8
_ADVICE = "If the puzzle gives them no top, add open_ended = true."


def warning_about(dialogue: Dialogue) -> str | None:
    """Try the dialogue with no top if that is quick, and say nothing if the answer is the same."""
    game, deals = dialogue.game, dialogue.left[0]
    roots = [each.root for each in (*(s.formula for s in dialogue.statements), dialogue.answer)]
    knowing = (root for root in roots if tree.KNOWLEDGE in root.needs)
    seats = {seat for root in knowing for seat in seats_asked(root, game.players)}
    if not (warning := _doubt(deals, sorted(seats))) or not (endless := without_tops(game)):
        return None
    try:
        answers = Dialogue(DealSet(endless, deals.rows), _WORK, plain_facts(endless)).answers
    except TooMuchWorkError:
        return warning
    except GameError:
        return None  # open_ended would be no help
    if answers == dialogue.answers:
        return None
    other = f"the answer is {answers_in_words(game, answers)}" if answers else "none of these fits"
    return (
        f"This result rests on the players knowing where the ranges stop. Otherwise {other}. "
        f"{_ADVICE}"
    )


def warning_about_calls(game: Game) -> str | None:
    deals = legal_deals(game) if game.numbers or game.unknowns else None
    return None if deals is None else _doubt(DealSet(game, deals), range(game.players))


def _doubt(deals: DealSet, seats: Sequence[int]) -> str | None:
    """Warn if a seat would think of a deal past the tops, but not of endlessly many."""
    if not (len(deals) and seats) or deals.game.open_ended:
        return None
    if not (endless := without_tops(deals.game)):
        return None
    spread = np.linspace(0, len(deals) - 1, min(len(deals), _TRIED)).astype(np.intp)
    some, budget = DealSet(endless, deals.take(spread).rows), Budget(_WORK)
    try:
        for seat in seats:
            for found in lookalikes(seat, some, budget):
                if not found.within_tops.all():
                    return (
                        "The players are taken to know where the ranges stop, which may change "
                        f"the answer: it is why seat {seat} never thinks of "
                        f"{found.in_words(int(found.within_tops.argmin()))}. {_ADVICE}"
                    )
    except GameError:
        pass  # open_ended would be no help
    return None
