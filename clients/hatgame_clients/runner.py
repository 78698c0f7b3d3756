"""Python code as a program on stdin and stdout: a strategy, or an executioner."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from typing import TextIO

from hatgame import Game, HatgameError, Strategy, StrategyError, load_strategy
from hatgame.strategy.base import authors_traceback
from hatgame.strategy.imports import Barrier
from hatgame.text import printable, show_warnings_plainly
from hatgame.view import Message
from hatgame_clients.faults import Faults
from hatgame_clients.player import TURNS, Player
from hatgame_protocol.packed import FEATURE as PACKED

_BATCH = 1000


def private_stdio() -> tuple[TextIO, TextIO]:
    """Take stdin and stdout for messages. A strategy's `print` then goes to stderr."""
    inbox = os.fdopen(os.dup(0), encoding="utf-8")
    outbox = os.fdopen(os.dup(1), "w", buffering=1, encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    show_warnings_plainly()
    return inbox, outbox


def _as_a_seat(spec: str, inbox: Iterable[Message]) -> Iterator[Message]:
    strategy, faults, player = load_strategy(spec), Faults(), None
    # A batch has one deadline, which is too little for a request in each of its rounds.
    pace = {"costly": True} if strategy.costly else {"batch": _BATCH, "features": [PACKED]}
    yield {"type": "join", **pace, "huddle": bool(strategy.huddle)}
    for message in inbox:
        if message["type"] in ("huddle", "welcome"):
            if objection := strategy.objection(game := Game.from_json(message["game"])):
                yield {"type": "leave", "reason": objection}
                raise StrategyError(f"{strategy.name} does not suit this game: {objection}")
            if message["type"] == "huddle":
                yield _huddle(strategy, game, message["seconds"])
            else:
                strategy.remember_huddle(game, json.dumps(message.get("huddle")))
                player = Player(strategy, message, faults)
                yield {"type": "ready"}
        elif message["type"] in TURNS and player:
            faults.latest = ""
            answer = player.answer(message)
            yield answer | {"reason": faults.latest} if faults.latest else answer


def _huddle(strategy: Strategy, game: Game, seconds: float) -> Message:
    try:
        return {"type": "huddle", "huddle": json.loads(strategy.huddle_for(game, seconds))}
    except StrategyError as error:
        if (cause := error.__cause__) and not isinstance(cause, HatgameError):
            print(authors_traceback(cause), file=sys.stderr)
        return {"type": "forfeit", "reason": str(error)}


def _as_the_executioner(spec: str, inbox: Iterator[Message]) -> Iterator[Message]:
    from hatgame.strategy.executioner import PythonExecutioner  # seats start faster without it

    if spec.isidentifier():
        spec = f"hatgame_clients.executioners.{spec}:deal"
    executioner = PythonExecutioner(spec, next(inbox))
    yield {"type": "ready"}
    yield from map(executioner.answer, inbox)


def run(spec: str, role: str = "") -> None:
    inbox, outbox = private_stdio()
    if barred := os.environ.get("HATGAME_BARRED"):
        sys.meta_path.insert(0, Barrier(barred.split(",")))
    play = _as_the_executioner if role else _as_a_seat
    try:
        for message in play(spec, map(json.loads, inbox)):
            outbox.write(json.dumps(message, separators=(",", ":")) + "\n")
    except HatgameError as error:
        print(printable(str(error)), file=sys.stderr)
        sys.exit(2)
