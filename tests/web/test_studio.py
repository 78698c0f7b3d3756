"""Changing a puzzle, and having it solved, tried and shared."""

import base64
import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import ASKED, DESKTOP, MARKUP
from tests.support.wire import KEY


def address(text):
    return "=" + base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


def file_of(me):
    return me.page.get_by_role("textbox", name="Game file")


def test_a_visitor_changes_solves_practises_and_shares_the_pass_game(site):
    me = site.visitor(size=DESKTOP).go()
    me.page.get_by_role("link", name="The pass game", exact=True).click()
    me.page.get_by_text("Change the rules").click()
    me.sees("a hat that is red or blue.")
    me.type(re.compile("^Colours"), 3)
    me.sees("a hat that is red, blue or green.")
    expect(file_of(me)).to_have_value(re.compile(r'colours = \["red", "blue", "green"]'))
    me.press("Solve it")
    me.sees("The best possible: 5/9 (55.56%)")
    expect(me.page.locator(".comparison b")).to_have_text(["1/27 (3.7%)", *["5/9 (55.56%)"] * 2])
    plan = me.page.locator(".plan p").inner_text()
    me.audit("studio")
    me.press("Share it")
    link = me.page.get_by_label("A link to it").input_value()
    me.audit("sharing")

    me.press("Solve it")
    me.press("Practise this plan")
    me.sees("This plan wins 56% of rounds, and no plan does better.")
    assert me.page.locator(".plan > p").first.inner_text() == plan
    me.press("I’m ready")
    me.reads(ASKED)
    me.press("green")
    me.sees("The plan: ")
    assert me.latest("welcome")["game"]["colours"] == 3

    assert link.startswith("http://classroom.invalid:8765/#")
    friend = site.visitor().go(link.partition("#")[2])
    friend.reads("The pass game, my way")
    friend.sees("a hat that is red, blue or green.")
    assert "3/4" not in friend.page.content()
    friend.press("Show the answer")
    friend.sees("The best possible: 5/9")
    friend.audit("shared-link")


def test_the_form_the_drawing_and_the_text_keep_in_step(site):
    me = site.visitor().go("studio/" + address("# Mine\nplayers = 3\n"))
    me.press("Seat 0")
    me.press("Seat 0 sees seat 2")
    me.sees("Seat 0 sees seat 1. Seat 1 sees seats 0 and 2.")
    assert re.sub(r"\s", "", file_of(me).input_value()).startswith(
        "#Mineplayers=3sight=[[1],[0,2],"
    )
    for players in 2, 4:  # the arrows of seat 2 come back
        me.type("Players", players)
        me.sees(f"There are {players} players")
    me.sees("Seat 2 sees seats 0 and 1. Seat 3 sees nobody.")
    expect(me.button("Seat 0 sees seat 3")).to_have_attribute("aria-pressed", "false")
    me.audit("drawing")

    me.type("Right guesses needed", "most")
    beside = me.page.locator("div:has(> .field [aria-invalid=true]) > .error")
    expect(beside).to_contain_text("'most' is not valid")
    expect(me.page.locator(".faulty")).to_have_text('min_right = "most"')
    expect(me.button("Solve it")).to_be_disabled()
    me.audit("mistake")

    file_of(me).fill('players = 5\nsight = "ring"\nmay_pass = tru e"\n')
    expect(me.page.locator(".faulty")).to_contain_text("may_pass")
    expect(me.page.get_by_label("Players", exact=True)).to_be_disabled()
    file_of(me).fill('players = 5\nsight = "ring"\nmay_pass = true\n')
    me.sees("You sit in a circle")
    me.page.reload()
    expect(me.page.get_by_label("Players", exact=True)).to_have_value("5")
    expect(me.page.get_by_label("Each player sees")).to_have_value("ring")
    expect(me.page.get_by_label("A player may pass")).to_be_checked()


def test_a_plan_is_filled_in_and_its_losses_are_played(site):
    me = site.visitor(size=DESKTOP).go("studio/two-friends")
    me.press("Try a plan")
    me.sees("Its exact score: 3/4")
    me.audit("trying")
    me.press("Blue on seats 0 and 1.")
    me.press("Next")
    me.press("Next")
    me.reads("Lost: nobody was right")
    me.press("Close")
    me.page.get_by_label("Seat 0 sees blue on seat 1").select_option("blue")
    me.page.get_by_label("Seat 1 sees red on seat 0").select_option("blue")
    me.sees("It loses 0 of the 4 deals")
    me.page.get_by_label("The plan").select_option("constant")
    me.sees("It loses 1 of the 4 deals")


def test_the_solvers_plan_is_seated_as_bots(site):
    ring = address("players = 4\nsight = ring\ncolours = 3")
    host = site.visitor(size=DESKTOP).go(f"studio/{ring}?key={KEY}")
    host.press("Solve it")
    host.press("Seat it as a bot")
    host.press("Watch bots play")
    host.press("Deal")
    host.reads("Won")
    assert host.latest("board")["tables"][0]["names"] == ["solved"] * 4


@pytest.mark.essential
def test_words_from_a_link_stay_text(site, tmp_path):
    words = dict.fromkeys(("title", "story", "source", "level", "solution", "hints"), MARKUP)
    rules = {"players": 2, "colours": [MARKUP, "blue"], "dialogue": ["hats[0] == 0"]}
    me = site.visitor().go("puzzle/" + address(json.dumps(words | rules)))
    me.reads(MARKUP)
    me.press("A hint")
    me.press("Show the answer")
    me.press("Share")
    (page := tmp_path / "shared.html").write_text(me.saved_by("Download a page"), "utf-8")
    assert me.page.locator("main img").count() == 0

    me.page.goto(page.as_uri())
    me.requests.clear()
    me.reads(MARKUP)
    me.page.get_by_text("Worked rounds").click()
    assert me.page.locator("img, script").count() == 0
    me.audit()
    assert me.requests == []
