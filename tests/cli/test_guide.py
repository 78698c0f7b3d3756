"""Follow each page of the manual as its reader would, in an empty folder.

A fenced block is one of these:

- `sh`: commands, which must succeed. `hatgame serve` runs on until the page ends.
- No language: part of what the block before it printed, where `...` stands for anything. KEY and
  YOUR-LINK stand for one word, which later commands may use.
- A file, if the text before it ends with its name and a colon. A later command must use it.
- `python` with no name: a script, which is run.
- `text`, which is a drawing, or anything after `<!-- Not run: REASON -->`.

`<!-- Meanwhile: PAGE -->` follows another page there, as another person would.
"""

import os
import re
import shlex
import signal
from contextlib import ExitStack
from pathlib import Path

import pytest
from typer.main import get_command

from hatgame.gamefile.keys import KEYS
from hatgame_cli.app import app
from tests.support.broker import free_port
from tests.support.command import Command
from tests.support.forks import forks
from tests.support.programs import need
from tests.support.tournaments import wait_for

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
MEANWHILE = re.compile(r"<!-- Meanwhile: (\S+) -->")
PLACEHOLDER = re.compile(r"(?<![\w$])(KEY|YOUR-LINK)\b")


def read(page):
    return page.read_text(encoding="utf-8")


def each_of(pages):
    return pytest.mark.parametrize("page", pages, ids=[str(p.relative_to(ROOT)) for p in pages])


def flat(text):
    return " ".join(re.sub("─+", "─", text).split())


class Reader:
    """One person's terminal. `actual` has what stands for the manual's addresses and keys."""

    def __init__(self, folder, env, actual, stack):
        self.folder, self.env = folder, env
        self.actual, self.stack = actual, stack
        self.printed = []
        self.unused = {}

    def follow(self, page):
        *steps, _ = FENCE.split(read(page))
        for before, language, block in zip(steps[::3], steps[1::3], steps[2::3], strict=True):
            for other in MEANWHILE.findall(before):
                self.meanwhile(page.parent / other)
            if language == "text" or re.search(r"<!-- Not run: .+ -->\s*$", before):
                continue
            if name := re.search(r"`([\w/]+\.\w+)`:\s*$", before):
                self.save(name[1], block)
            elif language:
                self.printed = []
                {"sh": self.type, "python": self.script}[language](block)
            else:
                self.expect(block)
        assert not self.unused

    def meanwhile(self, page):
        (folder := self.folder / page.stem).mkdir()
        env = {name: value for name, value in self.env.items() if name != "HATGAME_KEY"}
        Reader(folder, env, self.actual, self.stack).follow(page)

    def save(self, name, text):
        assert name not in self.unused
        self.unused[name] = text
        (self.folder / name).write_text(text, encoding="utf-8")

    def script(self, source):
        self.save("script.py", source)
        self.run(["python", "script.py"])

    def type(self, commands):
        for line in commands.splitlines():
            # A test stays on loopback, so that has to stand for the local network.
            line = line.replace("--lan", "--public-url http://127.0.0.1:8765")
            match shlex.split(self.fill_in(line), comments=True):
                case ["export", setting]:
                    self.env.update([setting.split("=", 1)])
                case ["cd", folder]:
                    self.folder /= folder
                case ["mkdir", folder]:
                    (self.folder / folder).mkdir()
                case words:
                    assert words[0] == "hatgame"
                    self.run(words)

    def run(self, words):
        if words[1] == "tournament" or "--contest" in words:
            need("bwrap", "bubblewrap")
        for word in words:
            self.unused.pop(word, None)
        output = self.folder / f".printed-{len(list(self.folder.glob('.printed-*')))}"
        output.touch()
        self.printed.append(output)
        pid = forks().start(words, self.folder, self.env, output)
        if words[1] == "serve":
            self.stack.callback(forks().wait, pid)
            self.stack.callback(os.kill, pid, signal.SIGTERM)
            last = "to publish now" if "--contest" in words else "For bots"
            wait_for(lambda: last in read(output) or "hatgame: " in read(output))
        else:
            assert forks().wait(pid) == 0, read(output)

    def expect(self, shown):
        printed = "".join(map(read, self.printed))
        parts = (re.escape(flat(part)) for part in self.fill_in(shown).split("..."))
        pattern = ".*?".join(parts).replace(r"YOUR\-LINK", "YOUR-LINK")
        found = re.search(PLACEHOLDER.sub(r"(\\S+)", pattern), flat(printed))
        assert found, f"The page shows:\n{shown}\nThe commands printed:\n{printed}"
        self.actual.update(zip(PLACEHOLDER.findall(pattern), found.groups(), strict=True))

    def fill_in(self, text):
        text = re.sub(r"http://[\w.]+:\d+(/v1)?", lambda url: self.actual[url[0]], text)
        return PLACEHOLDER.sub(lambda word: self.actual.get(word[0], word[0]), text)


VISITED = {page.parent / other for page in PAGES for other in MEANWHILE.findall(read(page))}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs fork")
@each_of([page for page in PAGES if page not in VISITED and FENCE.search(read(page))])
def test_the_examples_do_what_the_page_shows(page, tmp_path, db, provider):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    env = Command(tmp_path, db).env | {"HATGAME_PORT": str(port), "HATGAME_URL": url}
    env["PYTHONUNBUFFERED"] = "1"
    env["LOKY_MAX_CPU_COUNT"] = "1"  # each further worker takes longer to start than the work
    actual = dict.fromkeys(["http://127.0.0.1:8765", "http://192.168.1.20:8765"], url)
    actual["http://localhost:11434/v1"] = provider.url
    with ExitStack() as stack:
        Reader(tmp_path, env, actual, stack).follow(page)


@each_of(PAGES)
def test_commands_in_the_text_exist_and_have_those_options(page):
    top = get_command(app)
    for span in re.findall(r"`hatgame\s([^`]+)`", FENCE.sub("", read(page))):
        command, words = top, span.split()
        while hasattr(command, "commands") and words and words[0].isalpha() and words[0].islower():
            command = command.commands[words.pop(0)]
        known = {name for param in command.params for name in param.opts + param.secondary_opts}
        assert {word for word in words if word.startswith("-")} <= known | {"--help"}, span


def test_the_reference_has_every_key_of_a_game_file():
    reference = read(ROOT / "docs" / "reference" / "game-files.md")
    assert [key for key in KEYS if f"`{key}`" not in reference] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", read(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", FENCE.sub("", read(page))):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@each_of([*PAGES, ROOT / "protocol" / "README.md"])
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_every_page_and_picture_is_linked_to():
    linked = {target for page in PAGES for target, _ in links(page) if target != page}
    assert set((ROOT / "docs").resolve().rglob("*.*")) <= linked
