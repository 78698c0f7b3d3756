"""Play a Python strategy as a program: `python -m hatgame_clients.stdio STRATEGY`."""

import json
import os
import sys
from typing import TextIO

from hatgame import Game, HatgameError, StrategyError, load_strategy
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

    strategy = load_strategy(spec)
    for message in map(json.loads, inbox):
        if message["type"] == "welcome":
            if objection := strategy.objection(Game.from_json(message["game"])):
                send({"type": "leave", "reason": objection})
                raise StrategyError(f"{strategy.name} does not suit this game: {objection}")
            player = Player(strategy, message, faults)
            send({"type": "join", "batch": _BATCH})  # only now, so that it also means "ready"
        elif message["type"] in TURNS and player:
            faults.latest = ""
            answer = player.answer(message)
            send(answer | {"reason": faults.latest} if faults.latest else answer)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        play(sys.argv[1])
    except HatgameError as error:
        print(printable(str(error)), file=sys.stderr)
        sys.exit(2)
