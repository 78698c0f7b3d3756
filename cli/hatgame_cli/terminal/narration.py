"""What a seat is told, printed as it happens."""

from collections import Counter

from rich.text import Text

from hatgame import Game
from hatgame.calls import frozen
from hatgame.scene import aim_of, question_for
from hatgame.text import counted, printable
from hatgame.view import Message, View
from hatgame.words import hat_in_words, size_in_words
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
        self._table = self._note = self._silence = ""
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
            case "missed":
                say(printable(f"Time is up: {self._silence}."))
            case "lesson" if message["note"] != self._note:
                self._note = message["note"]
                say(printable(self._note), "dim")
            case "advice":
                say(printable(f"Hint {len(message['steps'])}: {message['steps'][-1]}"), "italic")
            case "result":
                self._result(message)
            case "void":
                say(
                    printable(f"\nRound {message['round']} is void: {message['reason']}", keep="\n")
                )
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

    @property
    def question(self) -> str:
        asked = self.game.question or self.game.right_when
        return printable(question_for(self.game, self.seat)) if asked else "Your hat?"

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
        self._silence = welcome.get("briefing", {}).get("silence", "")
        heading = f"{self.game.title or self.game.name}: {size_in_words(self.game)}"
        say(printable(f"\n{heading}. You are in seat {self.seat}.", keep="\n"), "bold")
        if first or not self._coached:
            if self.game.story:
                say(printable(f"{self.game.story}\n", keep="\n"), "italic")
            self.rules()
        if first:
            extra = "hint, plan, rules or quit" if self._coached else "plan, rules or quit"
            how = "a guess as it is shown, with or without its brackets and commas"
            if self.game.calls.colours:
                how = "a colour's name, its first letters or its number"
            elif not isinstance(self.game.calls.values[0], tuple):
                how = "a guess as it is shown"
            say(f"Type {how}; or {extra}.", "dim")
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
        if aim := aim_of(self.game):
            say(printable(aim))
        passing = "or pass" if view.choices else "only pass"
        out.print("Calls:", drawing.guesses(view), passing * self.game.may_pass)

    def _crowd(self, view: View) -> None:
        game = self.game
        last = {seat: drawing.call_symbol(game, call) for seat, call in view.heard}
        hats = [
            Text("?" if seat == self.seat else ".")
            if hat is None
            else drawing.hat_symbol(game, hat)
            for seat, hat in enumerate(view.hats)
        ]
        cell = drawing.cell_width(game, last.values())
        for start in range(0, game.players, 10):
            seats = range(start, min(start + 10, game.players))
            parts: list[str | Text] = []
            if game.colours:
                parts += [" hats", drawing.strip(hats[start : start + 10], cell)]
            if last.keys() & seats:
                parts += ["  heard", drawing.strip((last.get(s, Text()) for s in seats), cell)]
            if parts:
                out.print(f"from seat {start:>3}", *parts)
        if game.colours:
            times = " with" * bool(game.numbers)
            seen = sorted(Counter(view.seen).items())
            counts = ", ".join(f"{n}{times} {hat_in_words(game, hat)}" for hat, n in seen)
            say(printable(f"You see {counts or 'no hats'}."))
        if game.told:
            out.print(drawing.told(view))

    def _result(self, result: Message) -> None:
        game = self.game
        for values in (*result["calls"], result.get("unknowns", {})):
            values.update({key: frozen(value) for key, value in values.items()})
        say("")
        if game.players <= _MOST_ROWS:
            out.print(drawing.result_in_full(game, self._names, result))
        else:
            self._result_in_brief(result)
        own = ["Your hat:", drawing.hat(game, result["hats"][self.seat])] if game.colours else []
        score = f"{result['right']} right, {result['wrong']} wrong:"
        out.print(*own, score, drawing.verdict(result["won"]))

    def _result_in_brief(self, result: Message) -> None:
        game = self.game
        for said in result["calls"]:
            if "heard_as" in said:
                spoken, heard = (drawing.call(game, said[key]) for key in ("call", "heard_as"))
                out.print(f"Seat {said['seat']} said", spoken, "but was heard as", heard)
        if game.unknowns:
            out.print(drawing.unknowns(game, result["unknowns"]))
        if not game.guesses_own_colour:
            say(f"You were {'' if result['seat_right'][self.seat] else 'not '}right.")

    def _marks(self, review: Message) -> None:
        self._review = review
        verdict = Text(f"{review['verdict']}.", "green" if review["followed"] else "red")
        out.print(verdict, f"{review['seconds']} s. Streak: {review['streak']}.")
        turn = next((turn for turn in review["turns"] if not turn["followed"]), review["turns"][-1])
        asking = f" at asking {turn['asking']}" if self.game.askings > 1 else ""
        out.print(f"The plan{asking} says", drawing.call(self.game, frozen(turn["planned"])))
        for step in turn["steps"]:
            say(printable(f"  {step}"))
