"""Why each call of a logged round was made, in its strategy's own words."""

from functools import cache
from typing import NamedTuple

from hatgame import Game, Strategy, View, load_strategy
from hatgame.round import replay_views
from hatgame.scoring import Outcome
from hatgame.strategy.base import Guess
from hatgame.strategy.loading import installed_strategies, require_suited
from hatgame.text import printable
from hatgame.view import Call
from hatgame_cli import drawing
from hatgame_cli.output import out, say
from hatgame_server.log.reader import LoggedTable


class Explanation(NamedTuple):
    seat: int
    asking: int
    strategy: str | None
    steps: list[str]
    call: Call
    """What the strategy calls from that view."""
    followed: bool | None
    """Whether the seat did the same. None without a strategy to ask."""


def explain_round(
    table: LoggedTable, number: int, outcome: Outcome, only: int | None, spec: str | None
) -> list[Explanation]:
    game = table.game

    @cache
    def strategy_of(seat: int) -> Strategy | None:
        if spec:
            require_suited(chosen := load_strategy(spec), game)
            return chosen
        name = table.names_in(number)[seat]
        # Players choose their own names, so a name must never be taken for a file or a command.
        installed = load_strategy(name) if name and name in installed_strategies() else None
        return installed if installed and not installed.objection(game) else None

    @cache
    def guess_of(strategy: Strategy, seat: int) -> Guess:
        return strategy.seat(game, seat)

    def explain(view: View) -> Explanation:
        strategy = strategy_of(view.seat)
        said = outcome.call(game, view.seat, view.asking)
        if strategy is None:
            return Explanation(view.seat, view.asking, None, [], said.call, None)
        call = guess_of(strategy, view.seat)(view)
        steps = (strategy.reasons_for(view) or "It has no explain(view).").splitlines()
        followed = call == said.call and not said.forfeit
        return Explanation(view.seat, view.asking, strategy.name, steps, call, followed)

    return [explain(view) for view in replay_views(game, outcome, only)]


def show_explanations(game: Game, explanations: list[Explanation]) -> None:
    for seat, asking, strategy, steps, call, followed in explanations:
        if strategy is None:
            continue
        when = f", asking {asking}" if game.askings > 1 else ""
        heading = printable(f"Seat {seat}{when}, {strategy}:")
        out.print(heading, drawing.call(game, call), "" if followed else "(not what the seat did)")
        for step in steps:
            say(f"  {printable(step)}")
    if unknown := sorted({each.seat for each in explanations if each.strategy is None}):
        seats = ", ".join(map(str, unknown))
        say(f"No installed strategy played these seats: {seats}. Name one with --strategy.")
