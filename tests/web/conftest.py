import json
import os
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from websockets.sync.client import connect

from tests.support.browser import QUIET, Person
from tests.support.command import Command
from tests.support.programs import need
from tests.support.wire import KEY, PATIENCE, fetch


def pytest_collection_modifyitems(config, items):
    """Unless a browser is named, keep only the essential tests here: the rest take minutes."""
    if "HATGAME_BROWSER" not in os.environ:
        ours = (item for item in items if item.path.parent == Path(__file__).parent)
        left_out = [item for item in ours if not item.get_closest_marker("essential")]
        config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if item not in left_out]


class Room:
    def __init__(self, site, opened):
        self.code, token = opened["code"], opened["host_token"]
        self.link = f"room/{self.code}?token={token}"
        self.socket, _ = site.ask("host", code=self.code, host_token=token)

    def order(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))


class Site:
    """`hatgame serve`, and those who visit it."""

    def __init__(self, command, socket_url, browser, stack):
        self.command, self.socket_url, self.browser, self.stack = (
            command,
            socket_url,
            browser,
            stack,
        )
        self.url = "http" + socket_url.removeprefix("ws").removesuffix("ws")
        self.people = []

    def visitor(self, **options):
        self.people.append(person := Person(self.browser, self.url, **options))
        self.stack.callback(person.context.close)
        return person

    def ask(self, kind, **fields):
        """Send a request on a bare websocket. Return that and the reply."""
        socket = self.stack.enter_context(connect(self.socket_url, proxy=None, max_queue=None))
        socket.send(json.dumps({"type": kind, "protocol": 1, **fields}))
        return socket, json.loads(socket.recv(PATIENCE))

    def open(self, game, **fields):
        return self.ask("open", key=KEY, game=game, **{"seconds": 600, **fields})[1]

    def room(self, game, names=(), **fields):
        """Open a room that gathers, with pupils on bare sockets. Return it and those."""
        room = Room(self, self.open(game, gather=True, manual=True, rounds=99, **fields))
        return room, [self.ask("join", code=room.code, name=name)[0] for name in names]

    def bots(self, code, strategy, *seats):
        return self.command.start("bot", code, "-s", strategy, "--url", self.socket_url, *seats)

    def rounds(self, table):
        return fetch(self.url, f"/tables/{table}/rounds").json["rounds"]


@pytest.fixture(scope="module")
def browser():
    name = os.environ.get("HATGAME_BROWSER", "chromium")
    program = need(name)
    with sync_playwright() as playwright:
        if name == "chromium":
            yield playwright.chromium.launch(executable_path=program, args=QUIET)
        else:  # as its makers ship it, over WebDriver BiDi
            yield playwright.firefox.launch(executable_path=program, channel="moz-firefox")


@pytest.fixture(scope="session")
def stage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("web")
    command = Command(folder, folder / "log.db")
    _, url = command.serve("--public-url", "http://classroom.invalid:8765")
    yield command, url
    command.stop_all()


@pytest.fixture
def site(stage, browser):
    with ExitStack() as stack:
        yield (site := Site(*stage, browser, stack))
    for person in site.people:
        assert person.errors == []
        assert [url for url in person.requests if site.url[:-1] not in url] == []
