"""Check a request for a table and get its dealer ready. It can be slow, so run it off the loop."""

from typing import NamedTuple

from hatgame.dealing import Dealer, deal_secret
from hatgame.dealing.legal import read_deals
from hatgame.errors import GameError
from hatgame.gamefile import load_built_in, load_game
from hatgame.rules import Game
from hatgame.views import Small
from hatgame_protocol.notices import Trust
from hatgame_protocol.requests import Open
from hatgame_server.executioner.settings import Settings

MAX_CALLS_PER_ROUND = 10_000
"""Each turn repeats all that was heard, so a round's traffic grows as the square of this."""


class Plan(NamedTuple):
    game: Game
    settings: Settings
    dealer: Dealer
    secret: bytes
    chosen_hats: Small | None


def plan_table(request: Open, trust: Trust = "remote") -> Plan:
    game = load_built_in(request.game) if isinstance(request.game, str) else load_game(request.game)
    if game.players * game.askings > MAX_CALLS_PER_ROUND:
        raise GameError(
            f"{game.name}: at a table, players times askings may be at most "
            f"{MAX_CALLS_PER_ROUND:,}, not {game.players * game.askings:,}; lower askings"
        )
    chosen = read_deals(game, request.hats) if request.hats else None
    settings = Settings(
        rounds=request.rounds,
        seconds=request.seconds,
        pace=request.pace,
        silence=request.silence,
        wait=request.wait,
        practice=request.seed is not None or chosen is not None,
        trust=trust,
    )
    secret = deal_secret(request.seed)
    return Plan(game, settings, Dealer(game, secret, chosen), secret, chosen)
