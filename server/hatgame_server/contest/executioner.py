"""An executioner who is a player. He chooses the hats, and is told each result once it is final.

The coins are the fair dealer's, and he is never told one. Whatever goes wrong on his side is his
fault, and that round gets the fair dealer's hats too.
"""

from collections.abc import Mapping
from typing import Any

from hatgame.dealing import Dealing, Deals
from hatgame.errors import GameError
from hatgame.gamefile.deals import read_deals
from hatgame.rules import Game
from hatgame.text import brief
from hatgame.view import Message
from hatgame.views import Small
from hatgame_server.contest.links import LateError, Talk
from hatgame_server.contest.plan import Limits
from hatgame_server.contest.seats import MOST_STOPS, FaultReport
from hatgame_server.sandbox.process import Start, StoppedError


class Executioner:
    """Serves as a `Dealer`, one round at a time."""

    instant = False

    def __init__(
        self, game: Game, fair: Dealing, seed: bytes, start: Start | None, limits: Limits
    ) -> None:
        """`seed` is for his own random choices. Without `start`, every deal is replaced."""
        self.report = FaultReport()
        self._game = game
        self._fair = fair
        self._welcome = {"type": "welcome", "game": game.to_json(), "seed": seed.hex()}
        self._start = start
        self._limits = limits
        self._talk: Talk | None = None
        self._history: list[Message] = []
        self._told = self._stops = 0

    def get_ready(self) -> None:
        """Start his program, unless it is running. Raise StoppedError if it will not start."""
        if self._start and not self._talk:
            start, self._start = self._start, None  # one that fails to start is not tried again
            self._talk, self._told = Talk(start), 0
            self._talk.send(self._welcome)
            try:
                self._talk.wait_for(("ready",), self._limits.startup)
            except LateError:
                raise LateError(f"was not ready within {self._limits.startup:g} seconds") from None
            self._start = start

    def deal(self, numbers: range) -> Deals:
        fair = self._fair.deal(numbers[:1])
        try:
            self.get_ready()
            if self._talk:
                return fair.but_with(self._ask(self._talk))
        except GameError as error:
            self.report.blame(str(error))
        except StoppedError as error:
            self.report.blame(f"It {error}")
            self.close()
            self._stops += 1
            if self._stops == MOST_STOPS:
                self._start = None
        self.report.replaced += 1
        return fair

    def hear(self, result: Mapping[str, Any]) -> None:
        """Take a finished round, as a `result` message tells it."""
        last_calls = {said["seat"]: said["call"] for said in result["calls"]}
        calls = [last_calls[seat] for seat in range(self._game.players)]
        told = ("hats", "unknowns", "right", "won")
        self._history.append({key: result[key] for key in told if key in result})
        self._history[-1]["calls"] = calls

    def close(self) -> None:
        if talk := self._talk:
            self._talk = None
            self.report.keep(talk.close())

    def _ask(self, talk: Talk) -> Small:
        news, self._told = self._history[self._told :], len(self._history)
        turn, seconds = self._told + 1, self._limits.seconds
        talk.send({"type": "deal", "id": turn, "history": news, "seconds": seconds})
        reply = talk.wait_for(("hats", "forfeit"), seconds)
        if reply.get("id") != turn:
            raise StoppedError("answered with the wrong id; repeat each deal's")
        if reply["type"] == "forfeit":
            raise GameError(str(reply.get("reason") or "It gave up a deal"))
        if not isinstance(hats := reply.get("hats"), list):
            raise GameError(f"It dealt {brief(hats)}, which is not a list of hats")
        try:
            return read_deals(self._game, [hats])
        except GameError as error:
            raise GameError(f"Its deal was illegal: {str(error).removeprefix('hats: ')}") from None
