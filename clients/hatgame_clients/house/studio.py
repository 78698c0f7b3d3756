"""The studio's desk: it hands jobs to workers, and remembers their results and plans.

`hatgame_clients.studio` does the jobs. Nothing here reads a visitor's text.
"""

import hashlib
import json
import threading
from contextlib import suppress

from cachetools import LRUCache

from hatgame import Game, HatgameError, Strategy, StrategyError
from hatgame.library import entry_for, proved_best
from hatgame.strategy.loading import installed_strategies
from hatgame.strategy.solved import read_text
from hatgame.text import brief
from hatgame.view import Message
from hatgame_clients.house.workers import Reader, Workers

SOLVED = "solved"
VISITORS_SECONDS = 3
_SPARE_SECONDS = 7  # to verify a plan and put it in words, on a busy machine
_QUICK_SECONDS = {False: 5, True: 30}  # by whether the reader has the key
_KEPT_LETTERS = 1 << 25


class Studio:
    def __init__(self) -> None:
        # Two lanes, so that reading and watching never wait for a search.
        self._quick = Workers(2)
        self._searchers = Workers(2, "hatgame.solver.simple.simplifying")
        self._lock = threading.Lock()
        self._results = LRUCache[str, str](_KEPT_LETTERS, len)
        self._plans = LRUCache[str, str](_KEPT_LETTERS, len)

    def answer(self, request: Message, reader: Reader) -> Message:
        """Do what the page asks, which the server has checked. Raise HatgameError if it fails."""
        task, keyed = request["task"], request["keyed"]
        if task == "draw":
            job = {"task": task, "depth": request["depth"]}
            return self._quick.run(job, _QUICK_SECONDS[keyed], reader)
        source = {key: request[key] for key in ("name", "text", "changes", "keyed")}
        read = self._remembered(source | {"task": "read"}, _QUICK_SECONDS[keyed], reader)
        if task == "read":
            self._searchers.warm_up()
            return read
        if "problem" in read:
            raise HatgameError(read["problem"]["message"])
        game = Game.from_json(read["puzzle"]["game"])
        seconds = request["seconds"] if keyed else VISITORS_SECONDS
        if task == "solve":
            return self.solve(game, request["objective"], seconds, reader)
        job = {"task": task, "game": game.to_json()}
        if task == "share":
            playable = read["puzzle"]["playable"]
            job |= {"source": source, "found": self._best(game, reader) if playable else None}
        elif task in ("try", "watch"):
            job["plan"] = self._plan(game, request["strategy"], request["table"], reader)
            job |= {key: request[key] for key in ("deals", "round", "seat") if task == "watch"}
        return self._remembered(job, _QUICK_SECONDS[keyed], reader)

    def solve(self, game: Game, objective: str, seconds: float, reader: Reader) -> Message:
        """Each plan that was found is kept, and its `strategy` is the name to ask for it by."""
        found = self._recall(job := _search(game, objective))
        if not found or not (found["optimal"] or found["given"] >= seconds):
            found = self._searchers.run(
                job | {"seconds": seconds}, seconds + _SPARE_SECONDS, reader
            )
            self._keep(job, found := found | {"given": seconds})
        for each in filter(None, [found, found["simpler"]]):
            each["strategy"] = self.keep_plan(text) if (text := each.pop("file")) else None
        return found

    def keep_plan(self, text: str) -> str:
        name = f"{SOLVED}#{hashlib.sha256(text.encode()).hexdigest()[:16]}"
        with self._lock:
            self._plans[name] = text
        return name

    def bound_of(self, game: Game) -> float:
        """Give the best bound that is known without a search."""
        from hatgame.solver.bounds import proved_bound

        if (best := proved_best(game)) is not None:
            return float(best)
        found = self._recall(_search(game, "average"))
        return float(found["bound"]["value"] if found else proved_bound(game).value)

    def strategy(self, name: str) -> Strategy | None:
        """Give a plan that `solve` found, unless it has been forgotten."""
        text = self.file_of(name)
        return read_text(text, SOLVED) if text else None

    def close(self) -> None:
        self._quick.close()
        self._searchers.close()

    def file_of(self, name: str) -> str | None:
        with self._lock:
            return self._plans.get(name)

    def _best(self, game: Game, reader: Reader) -> Message | None:
        """Give the solver's answer with its `file`, unless the library has one or there is none."""
        with suppress(HatgameError):
            if not entry_for(game):
                found = self.solve(game, "average", VISITORS_SECONDS, reader)
                return found | {"file": self.file_of(found["strategy"] or "")}
        return None

    def _plan(self, game: Game, name: str | None, table: Message | None, reader: Reader) -> Message:
        """Say what to play. A name from the page is looked up, and never taken for a path."""
        if table is not None:
            return {"table": table}
        if name is None:
            entry, found = entry_for(game), self._best(game, reader)
            return {"spec": entry and entry.strategy, "file": found and found["file"]}
        if name in installed_strategies():
            return {"spec": name}
        if text := self.file_of(name):
            return {"file": text}
        if name.startswith(SOLVED):
            raise StrategyError("the server no longer has that plan; solve the game again")
        raise StrategyError(f"there is no plan called {brief(name)} for this game")

    def _remembered(self, job: Message, seconds: float, reader: Reader) -> Message:
        if not (result := self._recall(job)):
            self._keep(job, result := self._quick.run(job, seconds, reader))
        return result

    def _recall(self, job: Message) -> Message | None:
        with self._lock:
            text = self._results.get(_key(job))
        return json.loads(text) if text else None

    def _keep(self, job: Message, result: Message) -> None:
        text = json.dumps(result)
        with self._lock:
            self._results[_key(job)] = text


def _search(game: Game, objective: str) -> Message:
    return {"task": "solve", "game": game.to_json(), "objective": objective}


def _key(job: Message) -> str:
    """Games with one fingerprint share results, if their colours have the same names."""
    if game := job.get("game"):
        job = job | {"game": [game["fingerprint"], game["colour_names"]]}
    return hashlib.sha256(json.dumps(job, sort_keys=True).encode()).hexdigest()
