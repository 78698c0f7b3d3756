"""The wall, at both usual sizes, with the QR code that `--public-url` brings."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, WALLS, answer
from tests.support.wire import fetch

NAMES = [
    f"{name} {chr(65 + n % 26)}"
    for n, name in enumerate(["Jo", "Alexandra", "Mohammed", "Wei", "Anne-Marie"] * 8)
]
MEASURE = """(selector) => {
  const box = (element) => element.getBoundingClientRect();
  const within = (a, b) =>
    a.left > b.left - 2 && a.right < b.right + 2 && a.top > b.top - 2 && a.bottom < b.bottom + 2;
  const names = [...document.querySelectorAll(selector)];
  const fits = (name) =>
    within(box(name), box(name.closest("li"))) && within(box(name), box(name.closest(".measured")));
  const cells = names.map((name) => box(name.closest(".card, .seat, .arrivals li")));
  const span = (low, high) =>
    Math.max(...cells.map((cell) => cell[high])) - Math.min(...cells.map((cell) => cell[low]));
  return {
    count: names.length,
    cut: names.filter((name) => !fits(name)).map((name) => name.textContent),
    smallest: Math.min(...names.map((name) => parseFloat(getComputedStyle(name).fontSize))),
    filled: (span("left", "right") * span("top", "bottom")) / (innerWidth * innerHeight),
  };
}"""


def require_fit(wall, selector, count, name):
    expect(wall.page.locator(selector)).to_have_count(count)
    for size in WALLS:
        wall.page.set_viewport_size(size)
        wall.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        wall.in_sight("h1", ".qr", ".code", ".story li", ".stage > .measured, .scene")
        found = wall.page.evaluate(MEASURE, selector)
        assert found["cut"] == []
        assert found["smallest"] >= size["height"] / 60
        assert found["filled"] > 0.35
        wall.audit(f"{name}-{size['width']}")
    expect(wall.page.locator(".qr")).not_to_have_js_property("naturalWidth", 0)


@pytest.mark.parametrize(("people", "size"), [(40, 5), (36, 3), (40, 20)])
def test_arrivals_and_tables_fill_the_wall(site, people, size):
    room, pupils = site.room("ebert", NAMES[:people])
    wall = site.visitor().go(f"projector/{room.code}")
    if size == 5:
        require_fit(wall, ".arrivals bdi", people, "arrivals")
    room.order("arrange", size=size)
    room.order("deal")
    for number, pupil in enumerate(pupils[:-1]):
        answer(pupil, 0 if number % size == 0 else None)
    wall.reads(f"Waiting for table {people // size}")
    require_fit(wall, ".roster bdi", people, f"tables-of-{size}")


def test_a_line_of_forty_fits_and_a_longer_one_follows_the_speaker(site):
    room, pupils = site.room("line", NAMES)
    wall = site.visitor().go(f"projector/{room.code}")
    room.order("arrange")
    room.order("deal")
    for number, pupil in enumerate(pupils[:25]):
        answer(pupil, number % 3 % 2)
    wall.reads(f"{NAMES[25]} is deciding")
    wall.sees(f"{NAMES[24]} said white.")
    require_fit(wall, ".who", 40, "line")

    room.order("arrange", fill=True, size=100, order=[None] * 55 + list(range(40)))
    room.order("deal")
    wall.reads(f"{NAMES[0]} is deciding")
    wall.sees("Seats 40 to 79 of 100.")
    wall.in_sight(".speaking")


def test_it_counts_rounds_that_come_in_batches(site):
    opened = site.open("ebert", rounds=10**9)
    wall = site.visitor(size=DESKTOP).go(f"projector/{opened['code']}")
    wall.reads("Waiting for 3")
    site.bots(opened["code"], "hamming", "--seats", "all")
    expect(wall.page.locator("main")).to_contain_text(re.compile(r"of \d{4,} rounds"))
    host, _ = site.ask("host", code=opened["code"], host_token=opened["host_token"])
    host.send(json.dumps({"type": "adjust", "paused": True}))
    wall.reads("Paused")
    score = fetch(site.url, f"/tables/{opened['table']}").json
    wall.sees(f"Won {score['wins']} of {score['rounds']} rounds")
    expect(wall.page.locator(".mark")).not_to_have_count(0)
    host.send(json.dumps({"type": "close"}))
