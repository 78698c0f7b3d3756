"""Play a Python strategy as a program: `python -m hatgame_clients.stdio STRATEGY`."""

import json
import os
import sys
from typing import TextIO

from hatgame import Game, HatgameError, Strategy, StrategyError, load_strategy
from hatgame.strategy.base import authors_traceback
from hatgame.strategy.program import Message
from hatgame.text import printable, show_warnings_plainly
from hatgame_clients.faults import Faults
from hatgame_clients.player import TURNS, Player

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


def play(spec: str) -> None:
    inbox, outbox = private_stdio()
    faults, player = Faults(), None

    def send(message: Message) -> None:
        outbox.write(json.dumps(message, separators=(",", ":")) + "\n")

    def accept(message: Message) -> Game:
        if objection := strategy.objection(game := Game.from_json(message["game"])):
            send({"type": "leave", "reason": objection})
            raise StrategyError(f"{strategy.name} does not suit this game: {objection}")
        return game

    strategy = load_strategy(spec)
    send({"type": "join", "batch": _BATCH, "huddle": bool(strategy.huddle)})
    for message in map(json.loads, inbox):
        if message["type"] == "huddle":
            send(_huddle(strategy, accept(message), message["seconds"]))
        elif message["type"] == "welcome":
            accept(message)
            agreed = json.dumps(message.get("huddle"))
            player = Player(strategy.after_huddle(agreed), message, faults)
            send({"type": "ready"})
        elif message["type"] in TURNS and player:
            faults.latest = ""
            answer = player.answer(message)
            send(answer | {"reason": faults.latest} if faults.latest else answer)


def _huddle(strategy: Strategy, game: Game, seconds: float) -> Message:
    try:
        return {"type": "huddle", "huddle": json.loads(strategy.huddle_for(game, seconds))}
    except StrategyError as error:
        if (cause := error.__cause__) and not isinstance(cause, HatgameError):
            print(authors_traceback(cause), file=sys.stderr)
        return {"type": "forfeit", "reason": str(error)}


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        play(sys.argv[1])
    except HatgameError as error:
        print(printable(str(error)), file=sys.stderr)
        sys.exit(2)
