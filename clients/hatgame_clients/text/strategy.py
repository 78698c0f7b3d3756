"""A language model as a strategy.

Every turn is a new conversation, so a seat learns nothing from another seat or another round.
"""

import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hatgame import Game, Strategy, View
from hatgame.errors import InputError
from hatgame.strategy.base import Guess
from hatgame.view import Call
from hatgame_clients.text.endpoint import Conversation
from hatgame_clients.text.prompts import prompt
from hatgame_clients.text.replies import UnreadableReplyError, read_reply


def as_strategy(
    model: Callable[[Conversation], str],
    *,
    plan: str = "",
    coin: bool = False,
    transcript: str | os.PathLike[str] | None = None,
) -> Strategy:
    """Make a strategy of an `Endpoint`, or of any function from chat messages to a reply.

    An unreadable reply raises, so at a table it forfeits. Each turn adds a line to `transcript`.
    """

    def guess(view: View) -> Call:
        question, started = prompt(view, plan=plan, coin=coin), time.monotonic()
        turn: dict[str, Any] = {"reply": None, "call": None, "fault": None, "why": None}
        try:
            turn["reply"] = model([{"role": "user", "content": question}])
            turn["call"] = call = read_reply(turn["reply"], view.game, view.seat, view.heard)
        except UnreadableReplyError as error:
            turn |= {"reply": error.reply, "fault": "unreadable", "why": str(error)}
            raise
        except Exception as error:
            turn |= {"fault": "no-reply", "why": str(error)}
            raise
        finally:
            if transcript:
                known = {"version": 1, "seat": view.seat, "asking": view.asking, "prompt": question}
                turn["seconds"] = round(time.monotonic() - started, 3)
                _append(transcript, json.dumps(known | turn) + "\n")
        return call

    def setup(game: Game, seat: int) -> Guess:
        if transcript:
            _append(transcript, "")  # find out now, before any reply has been paid for
        return guess

    return Strategy(name="language model", setup=setup)


def _append(path: str | os.PathLike[str], text: str) -> None:
    try:
        # One unbuffered write for each line, since every seat adds to the same file.
        with Path(path).expanduser().open("ab", buffering=0) as file:
            file.write(text.encode())
    except OSError as error:
        raise InputError(f"cannot write the transcript {path}: {error.strerror}") from None
