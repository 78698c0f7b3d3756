"""Finished rounds as JSON or CSV, one record each."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TextIO

from hatgame.layout import layout_of
from hatgame.referee import tell
from hatgame.scoring import Outcome
from hatgame.text import printable
from hatgame.view import PASS
from hatgame.words import call_in_words, hat_in_words, told_in_words
from hatgame_server.log.reader import LoggedTable, LogReader

Row = dict[str, Any]

# What a spreadsheet would run as a formula, even one that splits cells at semicolons.
_FORMULA = re.compile(r"(^|;)([\s\"]*[=+@-])")


def round_row(table: LoggedTable, number: int, outcome: Outcome) -> Row:
    told = {"told": tell(table.game, outcome.deal)} if table.game.told else {}
    return {
        "table": table.id,
        "round": number,
        **outcome.to_json(table.game),
        **told,
        "faults": outcome.faults,
        "coin": outcome.coin,
        "game": table.game.name,
        "names": table.names_in(number),
        "practice": table.is_practice(number),
        "trust": table.settings.trust,
    }


def seat_rows(log: LogReader, table: LoggedTable, number: int, outcome: Outcome) -> Iterator[Row]:
    """Tell a round seat by seat and in words, for a spreadsheet."""
    game, seated, layout = table.game, table.seated_in(number), layout_of(table.game)
    hats, told = layout.hats_in(outcome.deal), tell(game, outcome.deal)
    shared: Row = {"table": table.id, "game": game.name, "round": number, "won": outcome.won}
    shared["practice"] = table.is_practice(number)
    shared["time"] = f"{log.played_at(table, number).astimezone():%Y-%m-%d %H:%M:%S}"
    if (place := table.settings.place) is not None:
        shared |= {"seating": table.settings.seating, "table_number": place + 1}
    if game.unknowns:
        shared["unknowns"] = layout.unknowns_in(outcome.deal)
    spoken: Any = outcome.to_json(game)["calls"] if game.noise else ()
    misheard = {said["seat"]: said["heard_as"] for said in spoken if "heard_as" in said}

    def guess(call: Any) -> object:
        return _word(call, call_in_words(game, call))

    for seat, code in enumerate(outcome.last_calls):
        said = guess(game.calls.call(code)) if code >= 0 else "pass" if code == PASS else "forfeit"
        row = shared | {"seat": seat, "call": said}
        if occupant := seated[seat]:
            row |= {"name": occupant.name, "bot": "" if occupant.bot is None else occupant.bot}
        row["asking"], row["right"] = outcome.last_askings[seat], outcome.marks[seat]
        if hats:
            row["hat"] = _word(hats[seat], hat_in_words(game, hats[seat]))
        if game.told:
            row["told"] = _word(told[seat], told_in_words(game, seat, told[seat]))
        if seat in misheard:
            row["heard_as"] = guess(misheard[seat])
        yield row


def _word(value: object, words: str) -> object:
    """Keep a number a number, or a negative one would be guarded as if it were a formula."""
    return value if type(value) is int and words == str(value) else words


class Sheet(NamedTuple):
    """A form of CSV."""

    rows: Callable[[LogReader, LoggedTable, int, Outcome], Iterable[Row]]
    columns: tuple[str, ...]
    newer_columns: tuple[str, ...]
    """These follow if any table's game has newer rules."""
    last_columns: tuple[str, ...] = ()

    def columns_for(self, tables: Iterable[LoggedTable]) -> tuple[str, ...]:
        newer = self.newer_columns * any(table.game.features for table in tables)
        return self.columns + newer + self.last_columns


BY_ROUND = Sheet(
    lambda log, *round: [round_row(*round)],
    (
        *("table", "round", "hats", "calls", "right", "wrong", "won"),
        *("faults", "coin", "game", "names", "practice", "trust"),
    ),
    ("seat_right", "unknowns", "told"),
)
BY_SEAT = Sheet(
    seat_rows,
    ("table", "game", "round", "seat", "name", "hat", "call", "asking", "right", "won", "practice"),
    ("unknowns", "told", "heard_as"),
    ("seating", "table_number", "time", "bot"),
)


def write_jsonl(rows: Iterable[Row], out: TextIO) -> None:
    out.writelines(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


def write_csv(rows: Iterable[Row], out: TextIO, columns: Sequence[str]) -> None:
    out.write(",".join(columns) + "\n")
    write_csv_rows(rows, out, columns)


def write_csv_rows(rows: Iterable[Row], out: TextIO, columns: Sequence[str]) -> None:
    cells = ([_cell(row.get(column, "")) for column in columns] for row in rows)
    csv.writer(out, lineterminator="\n").writerows(cells)


def _cell(value: object) -> str:
    if isinstance(value, str):
        return _FORMULA.sub(r"\1'\2", printable(value))
    text = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    # JSON's own escapes keep it valid. A spreadsheet that splits at semicolons ignores our quotes.
    return "".join(_escaped(text)) if ";" in text or not text.isprintable() else text


def _escaped(text: str) -> Iterator[str]:
    for char in text:
        if char == ";":
            yield "\\u003b"
        else:
            yield char if char.isprintable() else json.dumps(char)[1:-1]
