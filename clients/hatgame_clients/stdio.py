"""Play a Python strategy as a program: `python -m hatgame_clients.stdio STRATEGY`."""

import json
import os
import sys
from typing import TextIO

from hatgame import HatgameError, load_strategy
from hatgame.text import printable
from hatgame_clients.faults import Faults
from hatgame_clients.player import TURNS, Player


def private_stdio() -> tuple[TextIO, TextIO]:
    """Take stdin and stdout for messages. A strategy's `print` then goes to stderr."""
    inbox = os.fdopen(os.dup(0), encoding="utf-8")
    outbox = os.fdopen(os.dup(1), "w", buffering=1, encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return inbox, outbox


def play(spec: str) -> None:
    inbox, outbox = private_stdio()
    strategy, faults, player = load_strategy(spec), Faults(), None
    for message in map(json.loads, inbox):
        if message["type"] == "welcome":
            player = Player(strategy, message, faults)
        elif message["type"] in TURNS and player:
            print(json.dumps(player.answer(message)), file=outbox)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        play(sys.argv[1])
    except HatgameError as error:
        print(printable(str(error)), file=sys.stderr)
        sys.exit(2)
