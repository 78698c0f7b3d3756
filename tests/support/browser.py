"""People at the page, each in a browser profile of their own."""

import json
import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
QUIET = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-quic", "--no-first-run"),
]
PHONE, DESKTOP = {"width": 375, "height": 667}, {"width": 1280, "height": 720}
PATIENCE_MS = 30_000

expect.set_options(timeout=PATIENCE_MS)


class Person:
    def __init__(self, browser, url, size=PHONE, scheme="light"):
        self.url = url
        self.context = browser.new_context(viewport=size, color_scheme=scheme)
        self.context.set_default_timeout(PATIENCE_MS)
        self.frames, self.errors, self.requests = [], [], []
        self.page = self.new_tab()

    def new_tab(self):
        page = self.context.new_page()
        page.on("console", lambda note: note.type == "error" and self.errors.append(note.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("dialog", lambda dialog: dialog.accept())
        page.on("websocket", lambda socket: socket.on("framereceived", self._note_frame))
        return page

    def _note_frame(self, frame):
        self.frames.append(json.loads(frame))

    def go(self, place=""):
        self.page.goto(f"{self.url}#{place}")
        return self

    def join(self, code, name):
        self.go(code).page.get_by_label("Your name").fill(name)
        self.press("Join")
        expect(self.page.get_by_label("Your name")).to_have_count(0)
        return self

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def reads(self, headline):
        expect(self.page.get_by_role("heading", level=1)).to_contain_text(headline)

    def sees(self, text):
        expect(self.page.locator("main")).to_contain_text(text)

    def latest(self, kind):
        return next(frame for frame in reversed(self.frames) if frame["type"] == kind)

    def audit(self):
        """Require that axe-core finds nothing serious, and that nothing spills off the side."""
        if not AXE.exists():
            (pytest.fail if os.environ.get("CI") else pytest.skip)("axe-core is missing: npm ci")
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE.read_text(encoding="utf-8"))
        found = self.page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")
        grave = [v for v in found["violations"] if v["impact"] in ("serious", "critical")]
        assert [(v["id"], v["nodes"][0]["html"]) for v in grave] == []
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
