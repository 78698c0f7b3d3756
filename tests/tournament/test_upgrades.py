"""A folder that one version began must resume in the next."""

import json
import sqlite3
from contextlib import closing
from importlib.metadata import Distribution

import pytest

from hatgame.errors import InputError
from hatgame_server.contest.plan import Limits, Plan
from tests.support.tournaments import Cup

NO_FILES = "4f53cda18c2baa0c0354bb5f9a3ecbe5ed12ab4d8e11ba873c2f11161202b945"
RELEASED_PLAN = {
    **{"rounds": 10_000, "mode": "auto", "objective": "average", "cross_play": 0, "seed": None},
    **{"seconds": 30.0, "startup": 60.0, "batch": 1000, "memory": 512, "sandbox": False},
    "the game ebert": "eb4403a8caca86a08ebba31089051257",
    "the entry hamming": ["hamming", [], False, NO_FILES, "0.1.0"],
}


def hold(cup, **keys):
    return cup.hold(["hamming"], ["ebert"], trust=True, **keys)


def test_the_stored_names_are_those_of_the_first_release(cup):
    hold(cup)
    stored = json.loads((cup.out / "private.json").read_text())["plan"]
    assert stored.items() >= RELEASED_PLAN.items()
    with closing(sqlite3.connect(cup.out / "rounds.db")) as db:
        ((noted,),) = db.execute("SELECT data FROM events WHERE kind = 'noted'")
    assert json.loads(noted) | {"seconds": 0} == {
        "first_deal": 0,
        "method": ["exact", None],
        "seconds": 0,
        "troubles": {"hamming": {"causes": [], "stderr": []}},
        "replaced": 0,
    }


def test_a_new_version_of_hatgame_resumes(cup, monkeypatch):
    before = hold(cup)
    monkeypatch.setattr(Distribution, "version", "99.0")
    assert hold(cup) == before


def test_a_match_that_was_begun_in_other_chunks_comes_out_the_same(cup, monkeypatch):
    def stop_midway(done, total):
        if done >= 2:
            raise KeyboardInterrupt

    keys = {"games": ["ebert"], "mode": "sampled", "rounds": 100, "seed": "x", "trust": True}
    entries, other = ["hamming", "constant"], Cup(cup.folder / "other")
    expected = other.hold(entries, **keys)
    monkeypatch.setattr(Limits, "chunk_for", lambda *_: 45)
    with cup.open(entries, **keys) as run, pytest.raises(KeyboardInterrupt):
        run.play(stop_midway)
    monkeypatch.setattr(Limits, "chunk_for", lambda *_: 70)
    assert cup.hold(entries, **keys) == expected


def test_a_new_setting_refuses_an_old_folder_only_if_it_is_used(cup, monkeypatch):
    before, released = hold(cup), Plan.fingerprints
    # `wait` is no part of the fingerprints, so it can stand for a setting that is yet to come.
    monkeypatch.setattr(Plan, "fingerprints", lambda plan: released(plan) | {"wait": plan.wait})
    assert hold(cup) == before
    with pytest.raises(InputError, match="wait has changed"):
        hold(cup, wait=5)
