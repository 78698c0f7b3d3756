"""The final: an ordinary tournament among the submissions that count, in the folder `final`."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from hatgame.verifier.pool import Workers
from hatgame_server.contest.entries import Entry
from hatgame_server.contest.folder import clear_if_changed
from hatgame_server.contest.tournament import open_tournament
from hatgame_server.hosting import queue, submissions
from hatgame_server.hosting.entrants import everyone
from hatgame_server.hosting.store import Row, Store
from hatgame_server.hosting.terms import Terms

_SHOWN = ("entry", "rank", "score", "interval", "flagged")


class _CalledOffError(Exception):
    """The deadline or the line-up has changed. Nothing was announced, so nothing is lost."""


def line_up(store: Store) -> list[Row] | None:
    """List those who play, or return None if it is not time for the final."""
    if store.phase != "closed" or queue.waiting(store):
        return None
    return [
        {"name": each["name"], "reference": each["reference"], "number": each["counts"]}
        for each in everyone(store)
        if each["counts"]
    ]


def hold_final(
    store: Store,
    terms: Terms,
    entry_of: Callable[[Row], Entry],
    workers: Workers,
    runner: str,
    render_report: Callable[[Row], str],
) -> None:
    if (playing := line_up(store)) is None:
        return
    checked = 0.0

    def doing(step: str) -> Callable[[int, int], None]:
        def progress(done: int, total: int) -> None:
            nonlocal checked
            if time.monotonic() > checked + 1:
                checked = time.monotonic()
                store["final_progress"] = {"step": step, "done": done, "total": total}
                if line_up(store) != playing:
                    raise _CalledOffError

        return progress

    entries, secret = tuple(map(entry_of, playing)), bytes.fromhex(store["secret"])
    plan = replace(terms.plan, games=terms.final_games, entries=entries, secret=secret)
    clear_if_changed(store.final, plan)
    standings = []
    with suppress(_CalledOffError):
        if entries:
            with open_tournament(plan, store.final, workers, runner, doing("building")) as run:
                run.huddle(doing("huddling"))
                run.play(doing("playing"))
                run.cross_play(doing("playing mixed teams"))
                results = run.reveal()
                run.folder.write("report.html", render_report(results))
            sent = {each["name"]: _as_scored(store, each["number"]) for each in playing}
            standings = [
                {key: row[key] for key in _SHOWN} | sent[row["entry"]]
                for row in results["standings"]
            ]
        with store.transaction():
            if line_up(store) == playing:
                store["final"], store["finished"] = {"standings": standings}, time.time()
    store["final_progress"] = None


def _as_scored(store: Store, number: int) -> Row:
    """The submission that plays need not be the one that was on the board."""
    row = submissions.find(store, number, None)
    assert row
    told = submissions.details(store, row, with_hidden=False)
    return {"at": told["at"], "samples": told["samples"], "provisional": told["score"]}
