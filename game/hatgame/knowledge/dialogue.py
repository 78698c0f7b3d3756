"""Play a game's `dialogue`: which deals each statement leaves, and the answer in those."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from hatgame.compiled import compiled
from hatgame.dealing.space import legal_deals
from hatgame.errors import GameError
from hatgame.formulas import tree
from hatgame.formulas.arrays import Budget, TooMuchWorkError
from hatgame.formulas.kinds import in_order
from hatgame.knowledge.deals import DealSet, Query, without_tops
from hatgame.knowledge.search import within_tops
from hatgame.knowledge.stages import RULED_OUT, EndlessStage, ListedStage, Stage
from hatgame.rules import Game

MAX_WORK = 10**10
_BEFORE_A_FOCUS = 2 * 10**9
_LISTING_WORK = 3 * 10**9


class Dialogue:
    """The reader's deals are those within the tops, though the players' may not be."""

    def __init__(self, deals: DealSet, work: int, focus: Sequence[tree.Formula] = ()) -> None:
        """Follow only the deals in which the `focus` holds. The players do not know of it."""
        self.game = game = deals.game
        self.budget = Budget(work)
        self.statements, self.answer = compiled(game).dialogue, compiled(game).answer
        stage = EndlessStage(self.budget) if game.open_ended else ListedStage(deals, self.budget)
        self.focus = []
        for fact in focus:
            if (kept := stage.holds(Query.of(fact), deals)).any():
                deals = deals.take(kept)
                self.focus.append(fact)
        self.stages: list[Stage] = [stage]
        """At the start, and after each statement. So is `left`."""
        self.left = [deals]
        try:
            for statement in self.statements:
                self.stages.append(stage := stage.after(statement))
                self.left.append(deals := deals.take(stage.history(deals) != RULED_OUT))
            self.answers = answers_in(stage, deals)
        except RecursionError:
            raise TooMuchWorkError("the players' thoughts are nested too deeply") from None


def play(game: Game) -> Dialogue:
    """Raise GameError, with advice, if the dialogue is past the limits."""
    deals, focus = every_legal_deal(game), plain_facts(game) if game.open_ended else []
    if focus:
        with suppress(TooMuchWorkError):
            return Dialogue(deals, _BEFORE_A_FOCUS)
    try:
        return Dialogue(deals, MAX_WORK, focus)
    except TooMuchWorkError:
        advice = "narrow the ranges, or use fewer players or statements"
        if game.open_ended:
            advice = (
                "with no top, each statement adds deals that someone must imagine, so lower the "
                "tops or use fewer statements"
            )
        raise GameError(f"this dialogue takes too much work to follow; {advice}") from None


def every_legal_deal(game: Game) -> DealSet:
    """List the deals within the tops. Where `where` allows few of very many, search for them."""
    rows = legal_deals(game)
    if rows is None and game.where and (ranged := without_tops(game)):
        with suppress(TooMuchWorkError):
            rows = within_tops(ranged, Budget(_LISTING_WORK))
    if rows is None:
        raise GameError(
            f"{game.name} has too many deals to list for a dialogue; narrow the ranges, or use "
            "fewer players. --calls takes many more players, if their seats are interchangeable"
        )
    return DealSet(game, rows)


def answers_in(stage: Stage, deals: DealSet) -> list[Any]:
    """Give the different values that the game's `answer` has in these deals, in order."""
    game = deals.game
    if game.colours and not game.answer:  # there may be a million, and these sort as they are
        return sorted({deal[: game.players] for deal in deals.values()})
    stage.values(Query.of(compiled(game).answer), deals, found := dict[Any, int]())
    return in_order(found)


def plain_facts(game: Game) -> list[tree.Formula]:
    """List what the statements say outright, such as `hats[0] == 50`. Every answer obeys it."""
    return [
        replace(formula, root=node)
        for manner, formula in compiled(game).dialogue
        for node in _conjuncts(formula.root)
        if manner != "say" and tree.KNOWLEDGE not in node.needs and not node.may_fail
    ]


def _conjuncts(node: tree.Node) -> Iterator[tree.Node]:
    if isinstance(node, tree.Logic) and node.operation == "and":
        for operand in node.operands:
            yield from _conjuncts(operand)
    else:
        yield node
