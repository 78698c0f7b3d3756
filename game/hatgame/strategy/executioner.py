"""An executioner written in Python, as a player: messages in, deals out."""

import inspect
import random
import sys
from collections.abc import Callable
from typing import Any

from hatgame.calls import frozen
from hatgame.errors import HatgameError, StrategyError
from hatgame.rules import Game
from hatgame.strategy.base import authors_traceback, locate
from hatgame.strategy.loading import run_python
from hatgame.strategy.signatures import require_fit
from hatgame.view import Message


class Round(dict[str, Any]):
    """An item of `history`. Its fields can be read as attributes or as keys."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"a round has {', '.join(self)}, but no {name}")
        return self[name]


class PythonExecutioner:
    """Holds one match's history, and asks `deal` about it."""

    def __init__(self, spec: str, welcome: Message) -> None:
        random.seed(welcome["seed"])  # so that a seeded match repeats
        self._deal = _load(spec)
        self._game = Game.from_json(welcome["game"])
        self._history: list[Round] = []
        self._failed = False

    def answer(self, request: Message) -> Message:
        self._history += map(_as_round, request["history"])
        try:
            hats = self._deal(self._game, self._history)
            if isinstance(hats, list | tuple) or hasattr(hats, "tolist"):
                hats = list(map(_plain, hats))
            else:
                raise StrategyError(f"it must return a list of hats, not {type(hats).__name__}")
        except (Exception, SystemExit) as error:
            if not (self._failed or isinstance(error, HatgameError)):
                print(authors_traceback(error), file=sys.stderr)
            self._failed = True
            reason = f"deal() failed: {locate(error)}"
            return {"type": "forfeit", "id": request["id"], "reason": reason}
        return {"type": "hats", "id": request["id"], "hats": hats}


def _as_round(fields: Message) -> Round:
    played = Round({name: frozen(value) for name, value in fields.items()})
    if "unknowns" in played:
        played["unknowns"] = {name: frozen(value) for name, value in played.unknowns.items()}
    return played


def _plain(hat: Any) -> object:
    """Whether a hat is legal is for the other side to judge, so anything must get there."""
    hat = hat.tolist() if hasattr(hat, "tolist") else hat
    if isinstance(hat, list | tuple):  # an unknown's value
        return list(map(_plain, hat))
    return hat if isinstance(hat, int | str) else repr(hat)


def _load(spec: str) -> Callable[[Game, list[Round]], Any]:
    try:
        _, source = run_python(spec) or (None, None)
        deal: Callable[[Game, list[Round]], Any] | None = getattr(source, "deal", None)
        if deal is None and inspect.isroutine(source):
            deal = source
        if deal is None:
            raise StrategyError("it defines no deal(game, history)")
        require_fit(deal, "deal")
    except (Exception, SystemExit) as error:
        raise StrategyError(f"cannot load executioner {spec}: {locate(error)}") from error
    return deal
