"""A strategy, whatever it was loaded from, and how its failures are reported."""

import operator
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hatgame.errors import HatgameError, StrategyError
from hatgame.rules import Game
from hatgame.text import brief
from hatgame.view import Call, View

Guess = Callable[[View], Call]

_OWN_CODE = (str(Path(__file__).parent), "<frozen importlib")


@dataclass(frozen=True, kw_only=True)
class Strategy:
    """A named way to play. Get one from `load_strategy`."""

    name: str
    description: str = ""
    setup: Callable[[Game, int], Guess]
    """Return one seat's `guess`."""
    suits: Callable[[Game], object] | None = None
    guess_many: Callable[[Any], Any] | None = None
    plan: Callable[[Game], str] | None = None
    explain: Callable[[View], str] | None = None
    command: tuple[str, ...] = ()
    """The program to run, if this is an `exec:` strategy."""

    def objection(self, game: Game) -> str | None:
        """Say why the strategy does not suit a game, or return None if it does."""
        try:
            verdict = self.suits(game) if self.suits else True
        except (Exception, SystemExit) as error:
            raise StrategyError(f"{self.name}: suits() failed: {locate(error)}") from error
        if isinstance(verdict, str):
            return verdict or None
        return None if verdict is None or verdict else "its suits() says so"

    def seat(self, game: Game, seat: int) -> Guess:
        """Return a seat's `guess`, which makes a legal call or raises StrategyError."""
        try:
            guess = self.setup(game, seat)
        except (Exception, SystemExit) as error:
            raise StrategyError(f"{self.name}: setup() failed: {locate(error)}") from error
        if not callable(guess):
            raise StrategyError(f"{self.name}: setup() must return a function, not {brief(guess)}")
        colours = game.seat_colours[seat]

        def checked(view: View) -> Call:
            try:
                call = guess(view)
            except (Exception, SystemExit) as error:
                raise StrategyError(f"{self.name} failed: {locate(error)}") from error
            if type(call) is int and 0 <= call < colours:
                return call
            return self._unusual(game, seat, call)

        return checked

    def _unusual(self, game: Game, seat: int, call: Any) -> Call:
        """Let a legal pass or a numpy integer through, and refuse all else."""
        try:
            number = None if call is None else operator.index(call)
            if not isinstance(call, bool) and game.allows(seat, number):
                return number
        except TypeError:
            pass
        legal = game.legal_calls(seat, "None")
        raise StrategyError(f"{self.name} called {brief(call)}; a legal call is {legal}")


def locate(error: BaseException) -> str:
    """Describe an error in a strategy on one line, with the place where it was raised."""
    if isinstance(error, HatgameError):
        return str(error)
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__}: {error.msg} ({error.filename}, line {error.lineno})"
    what = f"{type(error).__name__}: {error}".removesuffix(": ")
    frames = _authors_frames(error)
    return f"{what} ({frames[-1].filename}, line {frames[-1].lineno})" if frames else what


def authors_traceback(error: BaseException) -> str:
    """Format an error in a strategy as Python would, without hatgame's frames."""
    report = traceback.TracebackException.from_exception(error)
    report.stack = traceback.StackSummary.from_list(_authors_frames(error))
    return "".join(report.format())


def _authors_frames(error: BaseException) -> list[traceback.FrameSummary]:
    frames = traceback.extract_tb(error.__traceback__)
    return [frame for frame in frames if not frame.filename.startswith(_OWN_CODE)]
