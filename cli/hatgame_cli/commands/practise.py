import logging
import secrets
from typing import Annotated

from typer import Option

from hatgame.gamefile import load_game_and_keys
from hatgame_cli import options
from hatgame_protocol import MAX_SECONDS, MIN_SECONDS, NO_CLOCK


def practise(
    game: options.GameName,
    seat: Annotated[
        int | None, Option(min=0, metavar="N", help="Your seat. By default, one at random.")
    ] = None,
    seconds: Annotated[
        float | None,
        Option(min=MIN_SECONDS, max=MAX_SECONDS, metavar="S", help="A clock for each turn."),
    ] = None,
    vary: Annotated[
        bool, Option("--vary", help="Change the size and the colours each round.")
    ] = False,
    strategy: Annotated[
        str | None,
        Option("--strategy", "-s", metavar="S", help="The plan. By default, the best installed."),
    ] = None,
    rounds: Annotated[
        int | None, Option("--rounds", "-n", min=1, metavar="N", help="Stop after N rounds.")
    ] = None,
    players: options.Players = None,
    colours: options.Colours = None,
    changes: options.Set = None,
    db: options.Db = None,
) -> None:
    """Play with bots in the terminal, and have a coach mark your reasoning."""
    from hatgame.gamefile.values import word
    from hatgame.strategy.loading import installed_strategies
    from hatgame_cli.logs import configure_logging
    from hatgame_cli.signals import run_until_signalled
    from hatgame_cli.terminal.conversation import Conversation
    from hatgame_cli.wiring import house_command
    from hatgame_clients.person import Visit
    from hatgame_server.server import Config, run_server

    _, keys = load_game_and_keys(game, options.overrides(players, colours, changes))
    offers = []
    if strategy and word(strategy) not in installed_strategies():
        offers, strategy = [f"bot={strategy}"], "bot"
    key = secrets.token_urlsafe()
    config = Config(
        db=options.log_path(db),
        key=key,
        port=0,
        house=house_command(offers),
        check_house=True,
        private=True,
    )
    manner = {"seat": seat, "seconds": seconds or NO_CLOCK, "vary": vary}
    configure_logging(logging.WARNING)

    async def run() -> None:
        async with run_server(config) as server:
            plan = strategy and word(strategy)
            visit = Visit(server.url, "practise", key=key, game=keys, strategy=plan, **manner)
            await Conversation(visit, coached=True, rounds=rounds).run()

    run_until_signalled(run())
