"""Who is in the contest: people with tokens, and the organiser's reference bots."""

import json
import secrets
import time
from collections.abc import Iterable

from hatgame.errors import InputError, did_you_mean
from hatgame.text import brief, fold
from hatgame_server.contest.entries import Entry
from hatgame_server.hosting.roster import Person
from hatgame_server.hosting.store import Row, Store
from hatgame_server.table.seats import token_hash

_LATEST_SCORED = "SELECT max(number) FROM submissions WHERE entrant = id AND score IS NOT NULL"
COUNTS = f"""CASE WHEN NOT withdrawn THEN coalesce(
    (SELECT number FROM submissions WHERE number = chosen AND score IS NOT NULL), ({_LATEST_SCORED})
) END"""
"""The submission that plays in the final, for a row of `entrants`."""


def invite(store: Store, people: Iterable[Person]) -> tuple[list[Row], list[str]]:
    """Return the new entrants with their tokens, and the names of those who were already in."""
    invited, already = [], []
    with store.transaction():
        store.require_unfinished()
        for name, cells in people:
            known = _find(store, name)
            if known and known["reference"]:
                raise InputError(f"{name} is the name of a reference bot; use another")
            if known:
                already.append(known["name"])
            else:
                store.run("INSERT INTO entrants (name, folded) VALUES (?, ?)", name, fold(name))
                invited.append(replace_token(store, name) | {"roster": cells})
            if cells:
                row = json.dumps(cells)
                store.run("UPDATE entrants SET roster = ? WHERE folded = ?", row, fold(name))
    return invited, already


def replace_token(store: Store, name: str) -> Row:
    entrant, token = named(store, name), secrets.token_hex(16)
    if entrant["reference"]:
        raise InputError(f"{entrant['name']} is a reference bot, and has no token")
    store.run("UPDATE entrants SET token_hash = ? WHERE id = ?", token_hash(token), entrant["id"])
    return {"name": entrant["name"], "token": token}


def withdraw(store: Store, name: str, withdrawn: bool) -> str:
    entrant = named(store, name)
    store.run("UPDATE entrants SET withdrawn = ? WHERE id = ?", withdrawn, entrant["id"])
    return str(entrant["name"])


def with_token(store: Store, token: str) -> Row | None:
    return store.row("SELECT * FROM entrants WHERE token_hash = ?", token_hash(token))


def named(store: Store, name: str) -> Row:
    if entrant := _find(store, name):
        return entrant
    names = [row["name"] for row in store.rows("SELECT name FROM entrants")]
    partly = [each for each in names if fold(name) in fold(each).split()]
    hint = did_you_mean(partly[0] if partly else name, names)
    raise InputError(f"no entrant is named {brief(name)}{hint}")


def everyone(store: Store) -> list[Row]:
    sent = "SELECT count(*) FROM submissions WHERE entrant = id"
    return store.rows(f"SELECT *, {COUNTS} AS counts, ({sent}) AS sent FROM entrants ORDER BY id")


def seat_references(store: Store, bots: Iterable[Entry]) -> None:
    """Queue each reference bot that is new or has changed, and withdraw those that are gone."""
    with store.transaction():
        gone = {row["id"] for row in everyone(store) if row["reference"]}
        for bot in bots:
            known, fingerprint = _find(store, bot.name), json.dumps(bot.fingerprint)
            if known and not known["reference"]:
                raise InputError(f"an entrant is named {bot.name}; rename that reference bot")
            new = "INSERT INTO entrants (name, folded) VALUES (?, ?)"
            entrant = known["id"] if known else store.run(new, bot.name, fold(bot.name))
            gone.discard(entrant)
            if not known or known["reference"] != fingerprint:
                changed = "UPDATE entrants SET reference = ?, withdrawn = 0 WHERE id = ?"
                store.run(changed, fingerprint, entrant)
                sent = "INSERT INTO submissions (entrant, at, file) VALUES (?, ?, ?)"
                store.run(sent, entrant, time.time(), bot.name)
        for entrant in gone:
            store.run("UPDATE entrants SET reference = 'gone', withdrawn = 1 WHERE id = ?", entrant)


def _find(store: Store, name: str) -> Row | None:
    folded = fold(name).encode(errors="replace").decode()
    return store.row("SELECT * FROM entrants WHERE folded = ?", folded)
