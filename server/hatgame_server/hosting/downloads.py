"""What the organiser takes away: the grades, and an archive of everything."""

import io
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from hatgame.bundle import Bundle, File
from hatgame.times import iso
from hatgame_server.contest.notes import file_name
from hatgame_server.hosting import submissions
from hatgame_server.hosting.board import board
from hatgame_server.hosting.entrants import everyone
from hatgame_server.hosting.store import Row, Store
from hatgame_server.log.export import write_csv_rows

_GRADES = ("entry", "status", "rank", "score", "low", "high", "provisional", "flagged")
_WORK = ("submission", "submitted", "submissions")
_PUBLISHED = ("report.html", "results.json", "*.csv", "entries/*.txt", "drawn/*.toml")


def grades(store: Store) -> str:
    """Give a row for each person. Until the final is over, scores say that they are provisional."""
    standings = board(store, frozen_at=None)
    places = {row["entry"]: row for row in standings["standings"]}
    rows = []
    for entrant in (each for each in everyone(store) if not each["reference"]):
        row = {"entry": entrant["name"], "submissions": entrant["sent"]}
        if place := places.get(entrant["name"]):
            row |= place | dict(zip(("low", "high"), place["interval"] or (), strict=False))
            row["status"] = "final" if standings["final"] else "provisional"
            row.setdefault("provisional", row["score"])
        else:
            row["status"] = "withdrawn" if entrant["withdrawn"] else "nothing scored"
        if counts := submissions.find(store, entrant["counts"] or 0, None):
            row |= {"submission": counts["number"], "submitted": iso(counts["at"])}
        rows.append((json.loads(entrant["roster"]), row))
    return beside_the_roster(rows, (*_GRADES, *_WORK))


def beside_the_roster(rows: Sequence[tuple[Row, Row]], ours: Sequence[str]) -> str:
    """Write CSV with the roster's columns, and then ours. A row is a pair, with a part of each."""
    theirs = list(dict.fromkeys(heading for cells, _ in rows for heading in cells))
    taken = {heading.casefold() for heading in theirs}
    names = {key: f"hatgame {key}" if key in taken else key for key in ours}
    # From a sheet that has been here before, these are out of date.
    columns = [heading for heading in theirs if heading not in names.values()]
    columns += names.values()
    lines = (cells | {name: own.get(key, "") for key, name in names.items()} for cells, own in rows)
    write_csv_rows(
        [dict(zip(columns, columns, strict=True)), *lines], out := io.StringIO(), columns
    )
    return out.getvalue()


def archive(store: Store) -> Iterator[File]:
    yield File("grades.csv", grades(store).encode("utf-8-sig"))
    yield File("secret.sha256", f"{store['secret_hash']}\n".encode())
    if store.phase == "final":
        yield File("secret.txt", store["secret"].encode())
        yield from published(store, *_PUBLISHED)
    for entrant in everyone(store):
        for sent in submissions.history(store, entrant)["submissions"]:
            folder = f"submissions/{file_name(entrant['name'])}/{sent['submission']}"
            for file in submissions.source(store, sent["submission"]).files:
                yield file._replace(name=f"{folder}/{file.name}")
            row = submissions.find(store, sent["submission"], None)
            assert row
            told = submissions.details(store, row, with_hidden=True)
            yield File(f"{folder}.json", json.dumps(told, indent=1).encode())


def published(store: Store, *patterns: str) -> Iterator[File]:
    paths: list[Path] = [path for each in patterns for path in sorted(store.final.glob(each))]
    for path in paths:
        yield from Bundle.read(store.final, [path]).files
