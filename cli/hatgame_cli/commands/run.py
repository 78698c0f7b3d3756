from typing import TYPE_CHECKING, Annotated

from typer import Option

from hatgame.errors import InputError
from hatgame.gamefile import load_game_and_keys
from hatgame.text import counted, printable
from hatgame_cli import options

if TYPE_CHECKING:
    from hatgame_cli.tally import Played


def run(
    game: options.GameName,
    strategy: options.Team,
    rounds: options.Rounds = None,
    seconds: options.Seconds = 30,
    players: options.Players = None,
    colours: options.Colours = None,
    changes: options.Set = None,
    seed: options.Seed = None,
    hats: options.Hats = None,
    every_deal: Annotated[
        bool,
        Option("--every-deal", help="Play each legal deal once.", rich_help_panel=options.DEALS),
    ] = False,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Play one game with bots, on a private server.

    For example: `hatgame run line --strategy sum-mod-k --colours 3 --rounds 100`
    """
    from hatgame.dealing import space
    from hatgame_cli.local import local_play
    from hatgame_cli.output import err, print_json
    from hatgame_cli.signals import run_until_signalled
    from hatgame_cli.tally import tally

    rules, keys = load_game_and_keys(game, options.overrides(players, colours, changes))
    if every_deal and hats:
        raise InputError("--every-deal and --hats both choose the deals; keep one")
    if len(strategy) > rules.players:
        raise InputError(f"{len(strategy)} strategies cannot share {rules.players} seats")
    deals = space.every_deal(rules).T.tolist() if every_deal else hats
    request = options.table_request(keys, rounds, deals, seconds=seconds, seed=seed)
    if len(strategy) > 1:
        err.print(printable(f"One mixed team, seated in rotation: {', '.join(strategy)}."))

    async def play() -> str:
        async with local_play(options.log_path(db)) as local:
            return await local.play(request, strategy)

    result = tally(options.log_path(db), run_until_signalled(play(), fast=True))
    if as_json:
        extra = {"spread": result.spread, "seat_right": result.tally.seat_right}
        print_json(result.table.to_json() | extra)
    else:
        _show(result, " + ".join(strategy), options.db_flag(db))


def _show(result: "Played", team: str, db_flag: str) -> None:
    from hatgame_cli.output import grid, out, say, share

    table, game, score = result.table, result.table.game, result.table.score
    practice = " (practice: the deals were not secret)" if table.settings.practice else ""
    say(printable(f"{game.name}: {game.players} players, {game.colours} colours, {team}"), "bold")
    say(f"Won {share(score.wins, score.rounds)}{practice}")
    say(f"{score.right / score.rounds:.4g} right per round, {counted(score.faults, 'forfeit')}\n")
    if min(result.tally.seat_passed) == score.rounds:
        say("Every call was a pass. In Python, a function with no return passes.\n")
    spread = grid(">Right", ">Rounds", "")
    for right, rounds in result.spread.items():
        spread.add_row(str(right), f"{rounds:,}", "█" * round(30 * rounds / score.rounds))
    out.print(spread)
    replay = f"hatgame replay {table.id[:8]}"
    say(f"\nSee the rounds:  {replay}{db_flag}")
    if loss := result.tally.first_loss:
        say(f"The first loss:  {replay} {loss.number}{db_flag}")
