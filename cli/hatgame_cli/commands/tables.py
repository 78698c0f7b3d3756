from hatgame.text import printable
from hatgame_cli import options


def tables(db: options.Db = None, as_json: options.Json = False) -> None:
    """List the tables in the log, oldest first."""
    from hatgame_cli.output import grid, out, print_json, say
    from hatgame_cli.tally import voids_of
    from hatgame_server.log.reader import read_log

    with read_log(options.log_path(db)) as log:
        found = list(log.tables())
        void = {table.id for table in found if voids_of(log, table)}
    if as_json:
        print_json({"tables": [table.to_json() for table in found]})
        return
    if not found:
        say("The log has no tables yet. Try: hatgame demo")
        return
    listing = grid("Table", "Opened", "Game", "Players", ">Rounds", ">Won", "Notes")
    listing.columns[0].no_wrap = True
    for table in found:
        names = list(dict.fromkeys(filter(None, table.names)))
        notes = {
            table.status: table.status != "finished",
            "practice": table.settings.practice,
            "forfeits": table.score.faults,
            "void deals": table.id in void,
        }
        game = table.game
        size = f"{game.players}x{game.colours}" if game.colours else f"for {game.players}"
        listing.add_row(
            table.id[:8],
            f"{table.opened.astimezone():%Y-%m-%d %H:%M}",
            f"{game.name} {size}",
            printable(", ".join(names[:3]) + (", ..." if len(names) > 3 else "")),
            f"{table.score.rounds:,}",
            f"{table.score.wins:,}",
            ", ".join(note for note, applies in notes.items() if applies),
        )
    out.print(listing)
