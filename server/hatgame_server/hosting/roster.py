"""A class list, as a spreadsheet saves it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hatgame.errors import InputError, did_you_mean
from hatgame.gamefile import values
from hatgame.text import brief, decode, fold, word

MAX_BYTES = 4 << 20
MAX_ROWS = 10_000
_MOST_COLUMNS = 200
LIMIT = (
    f"a roster may have {MAX_ROWS:,} people and {_MOST_COLUMNS} columns, in {MAX_BYTES >> 20} MiB"
)

_NAMES = ("name", "full-name", "student-name", "student", "entrant", "team-name", "team")
_GIVEN = ("first-name", "firstname", "given-name", "forename", "first")
_FAMILY = ("last-name", "lastname", "family-name", "surname", "last")


class Person(NamedTuple):
    name: str
    cells: dict[str, str]
    """The roster's row, by heading."""


def people_named(names: Iterable[str]) -> list[Person]:
    return _checked((f"name {number}", Person(name, {})) for number, name in enumerate(names, 1))


def read_roster(data: bytes, column: str = "") -> list[Person]:
    """`column` is the heading of the names, if it is an unusual one."""
    rows = _rows(data)
    width = max(len(cells) for _, cells in rows)
    # A title may stand above the headings.
    headed = (n for n, (_, cells) in enumerate(rows[:10]) if _has_names(cells, column))
    del rows[: next(headed, 0) if width > 1 else 0]
    headings = _headings(rows[0][1], width)
    if named := _name_columns(headings, column):
        del rows[0]
    elif width == 1:
        headings = named = ["name"]
    else:
        raise InputError(
            f"no column of the roster is headed Name; its first row has {brief(headings)}. "
            "Head one Name, or say which has the names with --column"
        )

    def person(cells: list[str]) -> Person:
        row = dict(zip(headings, cells + [""] * width, strict=False))
        return Person(" ".join(row[heading] for heading in named), row)

    return _checked((f"row {number}", person(cells)) for number, cells in rows)


def require_text(data: bytes) -> bytes:
    if data.startswith((b"PK\3\4", b"\xd0\xcf")):
        raise InputError("the roster is a workbook; save it as CSV")
    if len(data) > MAX_BYTES:
        raise InputError(LIMIT)
    return data


def _rows(data: bytes) -> list[tuple[int, list[str]]]:
    """Give each row that is not blank, with its number."""
    try:
        text = re.sub(r"\Asep=.\n", "", decode(require_text(data), "the roster"))

        def read(delimiter: str) -> Iterator[tuple[int, list[str]]]:
            lines = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            for number, line in enumerate(lines, 1):
                cells = [cell.strip() for cell in line]
                while cells and not cells[-1]:
                    cells.pop()
                if cells:
                    yield number, cells

        first = next((line for line in text.split("\n") if line.strip(" ,;\t")), "")
        rows = list(read(max(",;\t", key=re.sub(r'"[^"]*"', "", first).count)))
    except (UnicodeDecodeError, csv.Error):
        raise InputError("the roster is not text in rows; save it as CSV") from None
    if not rows:
        raise InputError("the roster is empty")
    if len(rows) > MAX_ROWS + 1 or max(len(cells) for _, cells in rows) > _MOST_COLUMNS:
        raise InputError(LIMIT)
    return rows


def _headings(first_row: list[str], width: int) -> list[str]:
    headings: list[str] = []
    for number, heading in enumerate((first_row + [""] * width)[:width], 1):
        clashes = not heading or heading in headings
        headings.append(f"{heading or 'column'} {number}" if clashes else heading)
    return headings


def _has_names(cells: list[str], column: str) -> bool:
    return word(column) in map(word, cells) if column else bool(_name_columns(cells, ""))


def _name_columns(headings: list[str], column: str) -> list[str]:
    by_word = {word(heading): heading for heading in reversed(headings)}

    def find(words: Iterable[str]) -> list[str]:
        return [by_word[each] for each in words if each in by_word][:1]

    if column and not find([word(column)]):
        raise InputError(
            f"the roster has no column {brief(column)}{did_you_mean(column, headings)}"
        )
    halves = find(_GIVEN) + find(_FAMILY)
    if column:
        return find([word(column)])
    if len(halves) == 1 and find(["name"]):  # as in Name and Surname, or First name and Name
        return halves + find(["name"]) if find(_GIVEN) else find(["name"]) + halves
    return find(_NAMES) or halves


def _checked(placed: Iterable[tuple[str, Person]]) -> list[Person]:
    people, places = [], dict[str, str]()
    for place, person in placed:
        try:
            name = values.text(person.name, values.MAX_NAME)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        if not name:
            raise InputError(f"{place} has no name")
        if (earlier := places.setdefault(fold(name), place)) != place:
            advice = "tell them apart, or name people by another column with --column"
            raise InputError(f"{earlier} and {place} are both {name}; {advice}")
        people.append(person._replace(name=name))
    if not people:
        raise InputError("there is nobody to invite")
    return people
