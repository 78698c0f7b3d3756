"""Dialogues played the slow way: by recursion on the definitions, with Python's own `eval`."""

import ast
from functools import cache

from tests.support.formula_games import FUNCTIONS, of_seat

VERBS = ("could", "knows", "sure")


class SlowDialogue:
    """A deal is its hats and then its unknowns. `nearby(seat, deal)` has all that may be alike."""

    def __init__(self, game, nearby):
        self.game, self.nearby = game, nearby
        self.names = ["hats", *(name for name, _ in game.unknowns)]
        self.statements = []
        self.history, self.alike, self.code = map(cache, (self.history, self.alike, self.code))

    def play(self, deals):
        """Return the deals that are left at the start and after each statement, and the answers."""
        left = [[deal for deal in deals if self.history(0, deal) is not None]]
        for manner, text in self.game.dialogue:
            before, now = None, left[-1]
            while now != before and (before is None or manner == "always"):
                self.statements.append((manner, text))
                level = len(self.statements)
                before, now = now, [deal for deal in now if self.history(level, deal) is not None]
            left.append(now)
        answer = self.game.answer or ", ".join(
            self.names[:1] if self.game.colours else self.names[1:]
        )
        return left, {self.value(answer, deal, len(self.statements)) for deal in left[-1]}

    def history(self, level, deal):
        if not level:
            game = self.game
            wanted = zip(game.numbers or range(game.colours), game.at_least, strict=True)
            enough = all(deal[: game.players].count(hat) >= least for hat, least in wanted)
            return () if enough and self.value(game.where or "True", deal) else None
        if (earlier := self.history(level - 1, deal)) is None:
            return None
        manner, text = self.statements[level - 1]
        value = self.value(text, deal, level - 1)
        return (*earlier, value) if manner == "say" else earlier if value else None

    def alike(self, level, seat, deal):
        def view(deal):
            told = self.game.told and self.value(of_seat(self.game.told, seat), deal, me=seat)
            return [deal[wearer] for wearer in self.game.sees(seat)], told

        if not level:
            legal = (each for each in self.nearby(seat, deal) if self.history(0, each) is not None)
            return [each for each in legal if view(each) == view(deal)]
        mine = self.history(level, deal)
        return [each for each in self.alike(0, seat, deal) if self.history(level, each) == mine]

    def value(self, text, deal, level=0, **more):
        game = self.game
        table = {"players": game.players, "seats": tuple(range(game.players)), **more}
        code = eval(self.code(text), {**FUNCTIONS, **game.colour_numbers, **table})
        return self.apply(code, level, deal)

    def apply(self, code, level, deal):
        def could(seat, subject=None):
            question = of_seat(self.game.question or ["hats[me]"], seat)
            values = (
                self.apply(subject, level, each) if subject else self.value(question, each, me=seat)
                for each in self.alike(level, seat, deal)
            )
            return tuple(sorted(set(values)))

        hats = self.game.players if self.game.colours else 0
        verbs = could, lambda *asked: len(could(*asked)) == 1, lambda *asked: all(could(*asked))
        return code(*verbs, deal[:hats], *deal[hats:])

    def code(self, text):
        """Make a formula, and each subject in it, a function of the verbs and of the deal."""

        def function(body):
            return ast.Lambda(
                ast.parse(f"lambda {', '.join([*VERBS, *self.names])}: 0").body[0].value.args, body
            )

        root = ast.parse(text, mode="eval")
        for node in list(ast.walk(root)):
            if isinstance(node, ast.Call) and node.func.id in VERBS:
                node.args[1:] = map(function, node.args[1:])
        root.body = function(root.body)
        return compile(ast.fix_missing_locations(root), "formula", "eval")
