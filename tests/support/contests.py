"""Host small contests with the real command, and ask them things over HTTP."""

import json
import time

import httpx
import psutil

from tests.support.programs import need
from tests.support.wire import KEY, PATIENCE

GAME = {"name": "private-rules", "players": 2, "colours": 2}
"""Two seats are the cheapest to start. One right guess wins."""
PERFECT = "def guess(view): return (view.seat - sum(view.seen)) % view.game.colours\n"
FAIR = "def guess(view): return 0\n"  # wins 3/4
POOR = "def guess(view): return view.seen[0]\n"  # wins 1/2
BROKEN = "def guess(view): raise ValueError('<b>oops</b>')\n"


class Hosted:
    def __init__(self, command):
        need("bwrap", "bubblewrap")
        self.command = command
        self.folder = command.folder / "kept"
        self.tokens = {}
        self.http = httpx.Client(trust_env=False, timeout=PATIENCE)

    def file(self, contest=(), **keys):
        """Deadlines are long, since the machine may be busy."""
        keys = {"name": "Cup", "games": [GAME], "seconds": 30, "startup": 60, **keys}
        keys["contest"] = {"submissions_per_hour": 100, **dict(contest)}
        (path := self.command.folder / "cup.json").write_text(json.dumps(keys))
        return path

    def start(self, *flags, **keys):
        flags = flags if {"--scheduler", "--workers"} & set(flags) else ("--workers", 1, *flags)
        words = ("--contest", self.file(**keys), "--out", self.folder, *flags)
        self.process, self.url = self.command.serve(*words)
        self.page = "http" + self.url.removeprefix("ws").removesuffix("ws")
        return self

    def kill(self):
        """Return the server's log. The judge and its workers hold that open until they end."""
        self.process.kill()
        return self.process.communicate()[1]

    @property
    def judge(self):
        children = psutil.Process(self.process.pid).children()
        return next(child for child in children if "hatgame_cli.judge" in child.cmdline())

    def send(self, method, route, who=None, **options):
        """`who` is an entrant's name, or else the secret itself."""
        secret = self.tokens.get(who, who)
        headers = {"Authorization": f"Bearer {secret}"} if secret else {}
        return self.http.request(method, f"{self.page}contest{route}", headers=headers, **options)

    def get(self, route, who=None):
        return _accepted(self.send("GET", route, who))

    def post(self, route, who=KEY, **fields):
        return _accepted(self.send("POST", route, who, json=fields))

    def invite(self, *names):
        invited = self.post("/entrants", names=names)["entrants"]
        self.tokens |= {each["name"]: each["token"] for each in invited}
        return self

    def upload(self, who, source, file="bot.py"):
        return self.send("POST", "/submissions", who, content=source, params={"file": file})

    def submit(self, who, source, file="bot.py"):
        return _accepted(self.upload(who, source, file))["submission"]

    def scored(self, who, source, file="bot.py"):
        number = self.submit(who, source, file)
        return self.until(f"/submissions/{number}", lambda sent: sent["status"] != "queued", who)

    def until(self, route, condition, who=KEY):
        while not condition(found := self.get(route, who)):  # the test's own time limit ends this
            time.sleep(0.1)
        return found

    def settle(self):
        return self.until("/queue", lambda queue: not queue["waiting"])

    def close(self):
        self.post("/close")
        return self.until("/standings", lambda board: board["final"])

    def board(self):
        return {row["entry"]: row["score"] for row in self.get("/standings")["standings"]}


def _accepted(response):
    assert response.is_success, response.text
    return response.json()
