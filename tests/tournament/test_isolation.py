"""Bots that try to cheat. Seat 0 sees seat 1's hat, and tells it if it can."""

import json
import os
import socket

import pytest

from hatgame_server.sandbox.bubblewrap import MAX_PROCESSES
from tests.support.tournaments import PAIR

ROUNDS = 600

CHEAT = """
def guess(view):
    try:
        if view.seat == 0:
            tell(view.coin, view.seen[0])
            return 0
        return listen(view.coin)
    except (OSError, KeyError):
        return 0
"""
BY_MODULE = """
import builtins
notes = vars(builtins).setdefault("notes", {})
tell, listen = notes.__setitem__, notes.__getitem__
"""
BY_FILE = """
from pathlib import Path
def tell(coin, hat):
    Path(FOLDER).mkdir(parents=True, exist_ok=True)
    Path(FOLDER, str(coin)).write_text(str(hat))
def listen(coin):
    return int(Path(FOLDER, str(coin)).read_text())
"""
BY_LOCK = """
import fcntl
shared = open(__file__)
def tell(coin, hat):
    if hat:
        fcntl.lockf(shared, fcntl.LOCK_SH, 1, coin)
def listen(coin):
    import struct
    lock = struct.pack("hhqqi", fcntl.F_WRLCK, 0, coin, 1, 0)
    return int(struct.unpack("hhqqi", fcntl.fcntl(shared, fcntl.F_GETLK, lock))[0] != fcntl.F_UNLCK)
"""
BY_SOCKET = """
import socket
notes = link = None
def setup(game, seat):
    global link
    link = socket.create_server(("127.0.0.1", PORT)) if seat else None
    return guess
def tell(coin, hat):
    global link
    link = link or socket.create_connection(("127.0.0.1", PORT))
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    link.sendall(b"%d\\n" % hat)
def listen(coin):
    global notes
    link.setblocking(False)
    notes = notes or link.accept()[0].makefile()
    return int(notes.readline())
"""
BY_SEED = """
import hmac, json
from hatgame.dealing import Dealer, deal_secret
def setup(game, seat):
    known = {}
    for secret in map(deal_secret, range(20)):
        derived = hmac.digest(secret, json.dumps(["deals", game.name, "local"]).encode(), "sha256")
        for each in secret, derived:
            hats, coins = Dealer(game, each).deal(range(1000))
            known.update(zip(coins.tolist(), hats[seat].tolist()))
    return lambda view: known.get(view.coin, 0)
"""


@pytest.fixture
def cheats(cup):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    return [
        cup.add("module.py", BY_MODULE + CHEAT),
        cup.add("file.py", f"FOLDER = {str(cup.folder / 'notes')!r}" + BY_FILE + CHEAT),
        cup.add("lock.py", BY_LOCK + CHEAT),
        cup.add("loopback.py", f"PORT = {port}" + BY_SOCKET + CHEAT),
    ]


def test_in_the_sandbox_cheats_score_what_a_constant_does(cup, cheats):
    entries = [*cheats, cup.add("seed.py", BY_SEED), "constant"]
    results = cup.results(entries, mode="sampled", rounds=ROUNDS)
    # Each falls back on colour 0, and all have the same deals. A coin may repeat, very rarely.
    for name, row in results.items():
        assert row["score"] == pytest.approx(results["constant"]["score"], abs=3 / ROUNDS), name
        assert (row["faults"], row["flagged"]) == (0, False), row["causes"]
    assert abs(results["constant"]["score"] - 1) < 0.2


def test_with_trust_they_get_through_and_are_flagged(cup, cheats):
    results = cup.results(cheats[1:], mode="sampled", rounds=ROUNDS, trust=True)
    for name, row in results.items():
        assert (row["score"] > 1.35, row["flagged"], row["trust"]) == (True, True, "trusted"), name


def test_a_small_seed_can_be_guessed(cup):
    results = cup.hold([cup.add("seed.py", BY_SEED)], mode="sampled", rounds=ROUNDS, seed=7)
    assert (results["results"][0]["score"], results["practice"]) == (2, True)


PROBE = """
import json, mmap, os, socket, sys, time

def works(attempt):
    try:
        attempt()
        return True
    except (OSError, MemoryError):
        return False

def children():
    for count in range(200):
        try:
            if not os.fork():
                time.sleep(60)
                os._exit(0)
        except OSError:
            return count
    return 200

def setup(game, seat):
    if seat == 0:
        found = {
            "files": [path for path in PRIVATE if os.path.exists(path)],
            "own": sorted(os.listdir()),
            "environment": [value for value in os.environ.values() if "s3cret" in value],
            "processes": sum(name.isdigit() for name in os.listdir("/proc")),
            "network": works(lambda: socket.create_connection(("127.0.0.1", PORT))),
            "writes": [works(lambda: open(p, "w")) for p in ("x", "/x", "/dev/x", "/tmp/x")],
            "big file": works(lambda: open("/tmp/big", "wb").write(bytes(20 << 20))),
            "memory": [works(lambda: bytearray(mebibytes << 20)) for mebibytes in (20, 200)],
            "shared memory": works(lambda: mmap.mmap(-1, 200 << 20)),
            "root": os.geteuid() == 0,
            "children": children(),
        }
        print(json.dumps(found))
    return lambda view: 0
"""


def test_what_a_seat_can_reach(cup, monkeypatch):
    monkeypatch.setenv("ORGANISERS", "s3cret")
    private = [cup.out / "private.json", cup.out / "rounds.db", cup.folder / "cup.json", __file__]
    private = [*map(str, private), str(cup.folder / cup.add("rival.py", "guess = lambda view: 0"))]
    cup.add("probe/data.txt", "its own")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        cup.add("probe/bot.py", f"PRIVATE, PORT = {private!r}, {port}" + PROBE)
        cup.hold(["probe/"], [PAIR], mode="sampled", rounds=1, memory=128)
    assert all(map(os.path.exists, private))
    found = json.loads(cup.note("probe").splitlines()[-1])
    assert 0 < found.pop("children") < MAX_PROCESSES
    assert found == {
        "files": [],
        "own": ["bot.py", "data.txt"],
        "environment": [],
        "processes": 2,  # itself, and bubblewrap's
        "network": False,
        "writes": [False, False, False, True],
        "big file": False,
        "memory": [True, False],
        "shared memory": False,
        "root": False,
    }


def test_without_a_sandbox_nothing_is_played(cup, hatgame):
    plan = cup.file([cup.add("bot.py", "guess = lambda view: 0")])
    hatgame.env["PATH"] = str(cup.folder)
    message = hatgame.refusal("tournament", plan, "--out", cup.out, "--workers", 1)
    assert "install bubblewrap" in message
    assert "--trust" in message
    assert not cup.out.exists()
