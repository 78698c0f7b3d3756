import json
import queue
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TextIO

from hatgame import Game, HatgameError, StrategyError
from hatgame.view import Message
from hatgame_clients.faults import Faults
from hatgame_clients.house.coach import Coach
from hatgame_clients.house.offers import Offers
from hatgame_clients.house.workers import Reader
from hatgame_clients.player import TURNS, Player
from hatgame_clients.runner import private_stdio

Write = Callable[[Message], None]


class Corner:
    """One room's bots and coach, on a thread of their own: a slow one holds up no other room."""

    def __init__(self, offers: Offers, faults: Faults, write: Write) -> None:
        self.members: set[int] = set()
        self.inbox: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._offers = offers
        self._faults = faults
        self._write = write
        self._strategies: dict[int, str] = {}
        self._players: dict[int, Player] = {}
        self._coaches: dict[int, Coach] = {}
        threading.Thread(target=self._work, daemon=True).start()

    def _work(self) -> None:
        while line := self.inbox.get():
            try:
                for reply in self._handle(line["to"], line):
                    self._write({"from": line["to"], "message": reply})
            except StrategyError as error:
                self._faults.report(str(error), f"A house bot cannot play: {error}")

    def _handle(self, number: int, line: Message) -> list[Message]:
        if role := line.get("role"):
            self._strategies[number] = role["strategy"]
            if role["coach"]:
                self._coaches.setdefault(number, Coach())
        elif message := line.get("message"):
            return self._hear(number, message)
        else:
            known: dict[int, Any]
            for known in self._strategies, self._players, self._coaches:
                known.pop(number, None)
        return []

    def _hear(self, number: int, message: Message) -> list[Message]:
        coach = self._coaches.get(number)
        if message["type"] == "welcome":
            strategy = self._offers.load(self._strategies[number])
            if coach:
                return coach.welcome(message, strategy)
            self._players[number] = Player(strategy, message, self._faults)
        elif coach:
            return coach.hear(message)
        elif message["type"] in TURNS:
            if player := self._players.get(number):
                return [player.answer(message)]
            return [{"type": "forfeit", "id": message["id"]}]
        return []


def keep_house(inbox: TextIO, write: Write, offers: Offers) -> None:
    faults, surveyors = Faults(), ThreadPoolExecutor(4)
    corners: dict[str, Corner] = {}
    rooms: dict[int, str] = {}
    readers: dict[int, Reader] = {}
    for line in map(json.loads, inbox):
        if "job" in line:
            readers[line["ask"]] = reader = Reader(line["rank"], partial(_report, line, write))
            threading.Thread(target=_work, args=(line, reader, offers, write), daemon=True).start()
        elif "plan" in line:
            write({"ask": line["ask"], "file": offers.studio.file_of(line["plan"])})
        elif "game" in line:
            surveyors.submit(partial(_answer, line, offers, write))
        elif line.get("ask") in readers:
            readers.pop(line["ask"]).left.set()
        if "ask" in line:
            continue
        number = line["to"]
        if "role" in line:
            room = rooms[number] = line["role"]["room"]
            if room not in corners:
                corners[room] = Corner(offers, faults, write)
            corners[room].members.add(number)
        if number in rooms:
            corner = corners[rooms[number]]
            corner.inbox.put(line)
            if len(line) == 1:
                room = rooms.pop(number)
                corner.members.remove(number)
                if not corner.members:
                    corners.pop(room).inbox.put(None)


def _answer(question: Message, offers: Offers, write: Write) -> None:
    try:
        game = Game.from_json(question["game"])
        if text := question.get("file"):
            offers.studio.keep_plan(text)
        answer = offers.choose(game, question["strategy"], question["lesson"])._asdict()
    except HatgameError as error:
        answer = {"error": str(error)}
    write({"ask": question["ask"], **answer})


def _work(question: Message, reader: Reader, offers: Offers, write: Write) -> None:
    answer: Message = {"error": "the studio has failed; the server's log says how"}
    try:
        answer = {"result": offers.studio.answer(question["job"], reader)}
    except HatgameError as error:
        answer = {"error": str(error)}
    finally:
        write({"ask": question["ask"], **answer})


def _report(question: Message, write: Write, news: Message) -> None:
    write({"ask": question["ask"], "news": news})


def main() -> None:
    inbox, outbox = private_stdio()
    lock = threading.Lock()

    def write(line: Message) -> None:
        with lock:
            outbox.write(json.dumps(line) + "\n")

    try:
        offers = Offers(sys.argv[1:])
    except HatgameError as error:
        write({"error": str(error)})
        return
    write({"strategies": list(offers.specs)})
    keep_house(inbox, write, offers)


if __name__ == "__main__":
    main()
