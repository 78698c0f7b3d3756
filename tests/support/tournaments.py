"""Hold small tournaments in the test's own process, which saves starting the command."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from textwrap import dedent

from hatgame.verifier.pool import Workers
from hatgame_server.contest.plan import read_plan
from hatgame_server.contest.tournament import open_tournament
from tests.support.programs import need

STARTER = str(Path(__file__).parents[2] / "clients" / "javascript" / "bot.js")
PAIR = {"name": "pair", "players": 2, "score": "right"}
"""Two seats are the cheapest to start. Whatever an honest team does, it gets 1 right on average."""


def quiet(done, total):
    pass


def wait_for(condition):
    while not (found := condition()):  # the test's own time limit ends this
        time.sleep(0.01)
    return found


class Cup:
    def __init__(self, folder):
        self.folder = folder
        self.out = folder / "out"

    def add(self, name, source):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(source).lstrip(), encoding="utf-8")
        return name

    def file(self, entries, games=(PAIR,), **keys):
        """Deadlines are long unless a test is about them, since the machine may be busy."""
        keys = {"games": games, "entries": entries, "seconds": 30, "startup": 60, **keys}
        return self.folder / self.add("cup.json", json.dumps(keys))

    @contextmanager
    def open(self, *args, trust=False, workers=None, **keys):
        if not trust:
            need("bwrap", "bubblewrap")
        plan = read_plan(self.file(*args, **keys))
        plan = replace(plan, limits=replace(plan.limits, sandbox=not trust))
        with ThreadPoolExecutor(2) as threads:
            workers = workers or Workers(threads.submit, 2)
            with open_tournament(plan, self.out, workers, "hatgame_clients.stdio") as run:
                yield run

    def hold(self, *args, **keys):
        with self.open(*args, **keys) as run:
            run.play(quiet)
            run.cross_play(quiet)
            return run.reveal()

    def results(self, *args, **keys):
        """Hold a tournament of one game, and return its results by entry."""
        return {row["entry"]: row for row in self.hold(*args, **keys)["results"]}

    def note(self, entry):
        return (self.out / "entries" / f"{entry}.txt").read_text(encoding="utf-8")
