"""A game's formulas, read into typed trees. This is the one place that says what each may name."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from hatgame.errors import GameError
from hatgame.formulas.kinds import NONE, TRUTH, Kind, kind_among, kind_of, list_of, number
from hatgame.formulas.reading import MAX_STEPS, Scope, read_condition, read_formula
from hatgame.formulas.tree import Apply, Constant, Formula, Name
from hatgame.layout import layout_of
from hatgame.rules import Game, per_game
from hatgame.text import fold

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
        self.where = read_condition("where", game.where, scope) if game.where else None
        self.told = self._by_seat("told", game.told)
        """A formula for each seat, or none at all. So is `questions`."""
        self.questions = self._by_seat(
            "question", game.question or ["hats[me]"] * bool(game.colours)
        )
        self.dialogue = tuple(self._statement(n, *each) for n, each in enumerate(game.dialogue, 1))
        self.answer = read_formula("answer", game.answer or self._whole_deal, self._knowing)

        call = kind_among(game.calls.values) if game.calls.values else self.question_kind
        scope = scope.plus(calls=list_of(call | NONE, game.players, game.players))
        self.right_when: Formula | None = None
        """Without it, a guess is right if it equals the seat's question."""
        if game.right_when:
            self.right_when = read_condition("right_when", game.right_when, self._for_a_seat(scope))
        elif self.questions and not game.win_when:
            _require_a_right_guess(call, self.question_kind)
        scope = scope.plus(right=list_of(TRUTH, game.players, game.players))
        self.win_when = read_condition("win_when", game.win_when, scope) if game.win_when else None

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
        return stated if self.judged_together else self.question_kind

    @property
    def judged_together(self) -> bool:
        """Whether the guesses are no answers to a question, and matter only to `win_when`."""
        game, win_when = self._game, self.win_when
        unasked = game.choices and not game.question and game.score == "win"
        return bool(unasked and win_when and "right" not in win_when.root.needs)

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

    def _statement(self, count: int, manner: str, text: str) -> Statement:
        read = read_formula if manner == "say" else read_condition
        return Statement(manner, read(f"dialogue, statement {count}", text, self._knowing))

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
    spellings = set(_texts_in((game.choices, *(v for _, v in game.unknowns if type(v) is tuple))))
    times = Counter(map(fold, spellings))
    return Scope(
        names, constants, _ABSENT, texts={fold(s): s for s in spellings if times[fold(s)] == 1}
    )


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for item in value if isinstance(value, tuple) else ():
        yield from _texts_in(item)


def _require_a_right_guess(guess: Kind, answer: Kind) -> None:
    (low, high), (least, most) = guess.span or (0, 0), answer.span or (0, 0)
    apart = guess.is_number and answer.is_number and (high < least or most < low)
    if apart or not guess.may_equal(answer):
        raise GameError(
            "choices: none is a value that the question can take, so no guess could be right; "
            "leave choices out, or give right_when"
        )
