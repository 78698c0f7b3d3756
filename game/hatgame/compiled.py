"""A game's formulas, read into typed trees. This is the one place that says what each may name."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from hatgame.errors import GameError
from hatgame.formulas.kinds import NONE, TRUTH, Kind, kind_among, kind_of, list_of, number
from hatgame.formulas.reading import MAX_STEPS, Scope, read_formula
from hatgame.formulas.tree import Apply, Constant, Formula, Name
from hatgame.layout import layout_of
from hatgame.rules import Game, per_game

NAMES = ("hats", "players", "seats", "me", "calls", "right")

_ABSENT = {
    "hats": "a game with unknowns has hats only if it gives colours or numbers",
    "me": "only told, question and right_when are for one seat; try `for i in seats`",
    "calls": "only right_when and win_when know the calls",
    "right": "only win_when knows who is right",
}


class Statement(NamedTuple):
    manner: str
    """`true`, `always` or `say`."""
    formula: Formula


class Compiled:
    """Where a rule has no formula, the classic keys decide it."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._scope = scope = _scope_of(game)
        self.where = read_formula("where", game.where, scope) if game.where else None
        self.told = self._by_seat("told", game.told)
        """A formula for each seat, or none at all. So is `questions`."""
        self.questions = self._by_seat(
            "question", game.question or ["hats[me]"] * bool(game.colours)
        )
        self.dialogue = tuple(
            Statement(manner, read_formula(f"dialogue, statement {count}", text, self._knowing))
            for count, (manner, text) in enumerate(game.dialogue, 1)
        )
        self.answer = read_formula("answer", game.answer or self._whole_deal, self._knowing)

        call = kind_among(game.calls.values) if game.calls.values else self.question_kind
        scope = scope.plus(calls=list_of(call | NONE, game.players, game.players))
        self.right_when: Formula | None = None
        """Without it, a guess is right if it equals the seat's question."""
        if game.right_when:
            self.right_when = read_formula("right_when", game.right_when, self._for_a_seat(scope))
        elif self.questions and not call.may_equal(self.question_kind):
            raise GameError(
                f"choices: these are {call.noun} but the question is {self.question_kind.noun}, "
                "so no guess could be right; give right_when"
            )
        scope = scope.plus(right=list_of(TRUTH, game.players, game.players))
        self.win_when = read_formula("win_when", game.win_when, scope) if game.win_when else None

        rightness = [self.right_when] * game.players if self.right_when else self.questions
        played = [each for each in (*self.told, *rightness, self.win_when) if each]
        self.steps = sum(each.root.steps + each.root.kind.size for each in played)
        """The most work that formulas add to one round."""
        self.may_fail = any(each.root.may_fail for each in played)
        if self.steps > MAX_STEPS:
            costliest = max(played, key=lambda each: each.root.steps * played.count(each))
            raise GameError(
                f"{costliest.key}: with {game.players:,} players, the formulas of one round could "
                f"take {self.steps:,} steps, and the limit is {MAX_STEPS:,}"
            )

    @cached_property
    def question_kind(self) -> Kind:
        kind = Kind()
        for question in set(self.questions):
            kind |= question.root.kind
        return kind

    @cached_property
    def guess_kind(self) -> Kind:
        """What the guesses are, to show them: a number that is compared with a hat is a colour."""
        stated = kind_among(self._game.calls.values)
        if self.right_when and not self._game.question:
            match self.right_when.root:
                case Apply("in", [value, Apply("index", [Name("calls"), _])]):
                    return list_of(value.kind, *stated.lengths or (0, 0))
            return stated
        return self.question_kind

    def kind_of(self, name: str) -> Kind:
        return self._scope.names[name]

    def ask(self, key: str, text: str) -> Formula:
        """Read one more formula of the sort that `answer` is."""
        return read_formula(key, text, self._knowing)

    @property
    def _knowing(self) -> Scope:
        return replace(self._scope, questions=tuple(each.root for each in self.questions))

    @property
    def _whole_deal(self) -> str:
        return "hats" if self._game.colours else ", ".join(name for name, _ in self._game.unknowns)

    def _for_a_seat(self, scope: Scope) -> Scope:
        return scope.plus(me=number(0, self._game.players - 1))

    def _by_seat(self, key: str, texts: Sequence[str]) -> tuple[Formula, ...]:
        if len(texts) == 1:
            return (
                read_formula(key, texts[0], self._for_a_seat(self._scope)),
            ) * self._game.players
        return tuple(
            read_formula(f"{key}, for seat {seat}", text, self._scope.plus(me=number(seat)))
            for seat, text in enumerate(texts)
        )


@per_game
def compiled(game: Game) -> Compiled:
    return Compiled(game)


def _scope_of(game: Game) -> Scope:
    layout, colour = layout_of(game), Kind((0, game.colours - 1), "colour")
    names = {name: kind_among(layout.rows[row].values) for name, row in layout.unknowns.items()}
    if game.colours:
        hat = number(*game.numbers) if game.numbers else colour
        names = {"hats": list_of(hat, game.players, game.players), **names}
    table = {"players": game.players, "seats": tuple(range(game.players))}
    constants = {name: Constant(value, name, kind=kind_of(value)) for name, value in table.items()}
    for name, worn in game.colour_numbers.items():
        if name not in NAMES:
            constants[name] = Constant(worn, name, kind=replace(colour, span=(worn, worn)))
    return Scope(names, constants, _ABSENT)
