import io
import json
import sys
from enum import StrEnum
from itertools import islice
from typing import Annotated

from typer import Option

from hatgame.errors import HatgameError
from hatgame_cli import options

_MOST_NAMED = 20


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    SEATS = "seats"


def export(
    table: Annotated[
        str | None, Option(metavar="T", help=f"{options.TABLE_FORMS} By default, every table.")
    ] = None,
    form: Annotated[
        Format,
        Option(
            "--format",
            case_sensitive=False,
            help="`seats` is CSV with a line for each player in each round.",
        ),
    ] = Format.JSONL,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Write the finished rounds to stdout, one line each."""
    from hatgame_server.log.export import BY_ROUND, BY_SEAT, round_row, write_csv, write_jsonl
    from hatgame_server.log.reader import read_log

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # data, so never in the console's code page
    path, damage = options.log_path(db), dict[str, None]()
    with read_log(path, on_damage=damage.setdefault) as log:
        if table is None:
            log.check_file()
        tables = list(log.tables()) if table is None else log.tables_named(table)
        rows = (round_row(each, *pair) for each in tables for pair in log.rounds(each))
        if as_json:
            sys.stdout.write('{"rounds": [')
            sys.stdout.writelines(", " * bool(n) + json.dumps(row) for n, row in enumerate(rows))
            sys.stdout.write("]}\n")
        elif form is Format.JSONL:
            write_jsonl(rows, sys.stdout)
        else:
            sheet = BY_SEAT if form is Format.SEATS else BY_ROUND
            rounds = ((each, *pair) for each in tables for pair in log.rounds(each))
            lines = (row for one in rounds for row in sheet.rows(log, *one))
            write_csv(lines, sys.stdout, sheet.columns_for(tables))
    if damage:
        named = "; ".join(islice(damage, _MOST_NAMED)) + "; and more" * (len(damage) > _MOST_NAMED)
        advice = "Every round that is whole was written; play on with another --db"
        raise HatgameError(f"the log {path} is damaged: {named}. {advice}")
