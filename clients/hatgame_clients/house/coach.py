"""A coach sits beside one seat, is told only what it is told, and marks it against a plan."""

import time
from dataclasses import dataclass, field

from hatgame import Game, Strategy
from hatgame.calls import frozen
from hatgame.view import Call, Message
from hatgame.words import call_in_words
from hatgame_clients.player import view_of


@dataclass
class _Turn:
    asking: int
    planned: Call
    steps: list[str]
    asks_again: bool
    began: float = field(default_factory=time.monotonic)
    seconds: float | None = None
    hints: int = 0
    call: Call = None
    forfeit: bool = True
    """Until a receipt says otherwise."""
    timed_out: bool = False

    def stop_the_clock(self) -> None:
        if self.seconds is None:
            self.seconds = time.monotonic() - self.began

    @property
    def slip(self) -> str:
        """Say what went wrong, if anything did."""
        if self.timed_out:
            return "Time ran out"
        if self.forfeit:
            return "You gave up the turn"
        if self.call == self.planned:
            return ""
        if self.planned is None:
            return "Too early: the plan passes here" if self.asks_again else "The plan passes here"
        if self.call is None:
            return "Too late: you could have known" if self.asks_again else "The plan guesses here"
        return "Miscounted, or misread the plan"

    def graded(self) -> Message:
        return {
            "asking": self.asking,
            "call": self.call,
            "forfeit": self.forfeit,
            "planned": self.planned,
            "steps": self.steps,
            "followed": not self.slip,
            "timed_out": self.timed_out,
        }


class Coach:
    def __init__(self) -> None:
        self._table = ""
        self._turns: dict[int, _Turn] = {}
        self._review: Message | None = None
        self._streak = self._best_streak = self._rounds = self._followed = 0
        self._seconds = 0.0

    def welcome(self, welcome: Message, strategy: Strategy) -> list[Message]:
        """Follow the seat to a new table or, if it has only resumed, repeat the latest news."""
        if welcome["table"] == self._table:
            if self._turns and self._turns[latest := max(self._turns)].hints:
                return [self._advice(latest, 0)]
            return [self._review] if self._review else []
        self._table, self._turns, self._review = welcome["table"], {}, None
        self._game, self._seat = Game.from_json(welcome["game"]), welcome["seat"]
        self._strategy, self._guess = strategy, strategy.seat(self._game, self._seat)
        return []

    def hear(self, message: Message) -> list[Message]:
        match message["type"]:
            case "dealt":
                self._review = None
            case "turn" if message["id"] not in self._turns:
                for earlier in self._turns.values():
                    earlier.stop_the_clock()
                self._turns[message["id"]] = self._think(message)
            case "receipt" if turn := self._turns.get(message["id"]):
                turn.call, turn.forfeit = frozen(message["call"]), message["forfeit"]
                turn.stop_the_clock()
            case "missed" if turn := self._turns.get(message["id"]):
                turn.timed_out = True
            case "hint" if self._turns:
                return [self._advice(max(self._turns), 1)]
            case "void":
                self._turns = {}
            case "result" if self._turns:
                self._review = self._mark()
                return [self._review]
        return []

    def _think(self, turn: Message) -> _Turn:
        view = view_of(self._game, self._seat, turn)
        call = self._guess(view)
        plainly = "pass" if call is None else f"say {call_in_words(self._game, call)}"
        reasons = self._strategy.reasons_for(view) or f"The plan is to {plainly}."
        if any(turn.slip for turn in self._turns.values()):
            reasons = "You left the plan earlier, so the others' calls can no longer be trusted."
        return _Turn(view.asking, call, reasons.splitlines(), self._game.askings > 1)

    def _advice(self, turn_id: int, more_steps: int) -> Message:
        turn = self._turns[turn_id]
        turn.hints = min(turn.hints + more_steps, len(turn.steps))
        steps, more = turn.steps[: turn.hints], turn.hints < len(turn.steps)
        return {"type": "advice", "id": turn_id, "steps": steps, "more": more}

    def _mark(self) -> Message:
        turns, self._turns = list(self._turns.values()), {}
        for turn in turns:
            turn.stop_the_clock()
        graded = [turn.graded() for turn in turns]
        followed = all(each["followed"] for each in graded)
        hints, seconds = sum(t.hints for t in turns), sum(t.seconds or 0 for t in turns)
        self._streak = self._streak + (not hints) if followed else 0
        self._best_streak = max(self._best_streak, self._streak)
        self._rounds += 1
        self._followed += followed
        self._seconds += seconds
        return {
            "type": "review",
            "followed": followed,
            "verdict": next((turn.slip for turn in turns if turn.slip), "You followed the plan"),
            "turns": graded,
            "hints": hints,
            "seconds": round(seconds, 1),
            "streak": self._streak,
            "best_streak": self._best_streak,
            "rounds": self._rounds,
            "rounds_followed": self._followed,
            "mean_seconds": round(self._seconds / self._rounds, 1),
        }
