"""What a seat is told, printed as it happens."""

from collections import Counter

from rich.text import Text

from hatgame import Game
from hatgame.scoring import Outcome
from hatgame.text import counted, printable
from hatgame.view import NO_CALL, PASS, Message, View
from hatgame_cli import drawing
from hatgame_cli.output import out, share
from hatgame_clients.player import view_of

_MOST_ROWS = 16


def say(text: str, style: str = "") -> None:
    """Print prose, which wraps between words."""
    out.print(text, style=style)


class Narrator:
    def __init__(self, coached: bool) -> None:
        self.plans: list[str] = []
        self._coached = coached
        self._table = ""
        self._names: list[str | None] = []
        self._rules: list[str] = []
        self._review: Message | None = None

    def tell(self, message: Message) -> None:
        match message["type"]:
            case "welcome" if message["table"] != self._table:
                self._sit(message)
            case "waiting":
                handed_over = message["handed_over"]
                say(
                    "A bot is playing your seat." if handed_over else "The host will seat you soon."
                )
            case "seats":
                self._seats(message)
            case "said":
                say(printable(f"{message['name']} (seat {message['seat']}): {message['text']}"))
            case "clock":
                say("The host has paused the game." if message["paused"] else "Play goes on.")
            case "turn":
                self._turn(message)
            case "advice":
                say(printable(f"Hint {len(message['steps'])}: {message['steps'][-1]}"), "italic")
            case "result":
                self._result(message)
            case "review":
                self._marks(message)
            case "end":
                say(
                    f"The table has closed. Won {share(message['wins'], message['rounds'])}.",
                    "bold",
                )
            case "lost":
                say("Reconnecting...", "dim")
            case "error":
                say(printable(f"The server says: {message['message']}."))

    def rules(self) -> None:
        for rule in self._rules:
            say(printable(f"  {rule}"))

    def plan(self) -> None:
        say(printable(" ".join(self.plans) or "No plan is on show."))

    def farewell(self) -> None:
        if review := self._review:
            followed = f"{review['rounds_followed']} of {counted(review['rounds'], 'round')}"
            pace = f"{review['mean_seconds']} s a round"
            streak = f"Best streak: {review['best_streak']}"
            say(f"You followed the plan in {followed}, at {pace}. {streak}.")

    def _sit(self, welcome: Message) -> None:
        first, self._table = not self._table, welcome["table"]
        self.game, self.seat = Game.from_json(welcome["game"]), welcome["seat"]
        self._rules, self._names = welcome["rules"], []
        size = f"{self.game.players} players, {self.game.colours} colours"
        say(
            printable(f"\n{self.game.name}: {size}. You are in seat {self.seat}.", keep="\n"),
            "bold",
        )
        if first or not self._coached:
            self.rules()
        if first:
            extra = "hint, plan, rules or quit" if self._coached else "plan, rules or quit"
            say(f"Type a colour's name, its first letters or its number; or {extra}.", "dim")
            if not self._coached:
                say("To talk while the hats are off, type say and your words.", "dim")

    def _seats(self, seats: Message) -> None:
        if free := seats["names"].count(None):
            say(f"Waiting for {counted(free, 'more player')}.", "dim")
        changed, self._names, self.plans = (
            seats["plans"] != self.plans,
            seats["names"],
            seats["plans"],
        )
        if changed and self.plans and not self._coached:
            say("The bots' plan:", "bold")
            self.plan()

    def _turn(self, turn: Message) -> None:
        view = view_of(self.game, self.seat, turn)
        asking = f", asking {view.asking}" if self.game.askings > 1 else ""
        # In varied practice, each round is the first of a new table.
        number = self._review["rounds"] + 1 if self._review else turn["round"]
        say(f"\nRound {number}{asking}", "bold")
        if self.game.players <= _MOST_ROWS:
            out.print(drawing.seat_view(view, "? (yours)"))
        else:
            self._crowd(view)
        out.print("Calls:", drawing.legend(self.game), "or pass" * self.game.may_pass)

    def _crowd(self, view: View) -> None:
        names, last = self.game.colour_names, dict(view.heard)
        for start in range(0, self.game.players, 10):
            seats = range(start, min(start + 10, self.game.players))
            hats = [
                drawing.symbol(self.game, view.hats[s], "?" if s == self.seat else ".")
                for s in seats
            ]
            calls = [
                drawing.symbol(self.game, last.get(s), "-" if s in last else " ") for s in seats
            ]
            heard = ["  heard", Text(" ").join(calls)] if last.keys() & seats else []
            out.print(f"from seat {start:>3}  hats", Text(" ").join(hats), *heard)
        counts = ", ".join(f"{n} {names[hat]}" for hat, n in sorted(Counter(view.seen).items()))
        say(printable(f"You see {counts or 'no hats'}."))

    def _result(self, result: Message) -> None:
        calls, askings = [PASS] * self.game.players, [1] * self.game.players
        for said in result["calls"]:
            call = PASS if said["call"] is None else said["call"]
            calls[said["seat"]] = NO_CALL if said.get("forfeit") else call
            askings[said["seat"]] = said["asking"]
        score = (result["right"], result["wrong"], result["won"], result["seat_right"])
        outcome = Outcome(tuple(result["hats"]), 0, tuple(calls), tuple(askings), *score)
        say("")
        if self.game.players <= _MOST_ROWS:
            out.print(drawing.round_in_full(self.game, self._names, outcome))
        own = drawing.hat(self.game, outcome.deal[self.seat])
        out.print(
            "Your hat:", own, f"{score[0]} right, {score[1]} wrong:", drawing.verdict(outcome)
        )

    def _marks(self, review: Message) -> None:
        self._review = review
        verdict = (
            ("You followed the plan.", "green")
            if review["followed"]
            else ("You left the plan.", "red")
        )
        out.print(Text(*verdict), f"{review['seconds']} s. Streak: {review['streak']}.")
        turn = next((turn for turn in review["turns"] if not turn["followed"]), review["turns"][-1])
        asking = f" at asking {turn['asking']}" if self.game.askings > 1 else ""
        out.print(f"The plan{asking} says", drawing.call(self.game, turn["planned"]))
        for step in turn["steps"]:
            say(printable(f"  {step}"))
