"""The front page, a puzzle's page, and riddles."""

import base64
import re
import tomllib

import pytest
from playwright.sync_api import expect

from hatgame import load_game
from hatgame.knowledge.dialogue import play
from hatgame.library import entries
from tests.support.browser import ASKED, DESKTOP
from tests.support.wire import KEY


@pytest.mark.essential
def test_one_tap_practises_watches_or_hosts_a_puzzle(site):
    me = site.visitor(size=DESKTOP).go()
    expect(me.page.locator(".game .picture")).to_have_count(len(entries()))
    me.audit("library")

    me.press("Watch: Four round a pillar")
    me.reads("The hats go on")
    me.page.get_by_label("Through the eyes").select_option("2")
    me.sees("as Seat 2 knew it")
    me.press("Next")
    expect(me.page.locator(".reasons p").first).to_contain_text(re.compile("^Seat 2: .*So I say"))
    me.audit("watching")
    me.press("Next")
    me.reads("Won")
    me.press("Next")
    me.sees("Round 2, as")
    me.press("Close")

    me.press("Practise: The pass game for five")
    me.sees("This plan wins 78% of rounds, and no plan does better.")
    me.press("Finish")
    me.page.get_by_text("Back to the puzzle").click()
    me.reads("The pass game for five")

    me.press("Host")  # a visitor is asked for the key, and after that one tap is enough
    expect(me.page.get_by_role("combobox", name="Game")).to_have_value("pass-game-of-five")
    me.page.get_by_label("Server key").fill(KEY)
    me.audit("host-a-puzzle")
    me.press("Open the room")
    me.sees("Hosting The pass game for five")
    me.go().press("Host: Two doors")
    me.sees("Hosting Two doors")


def test_hints_come_one_at_a_time_and_the_answer_last(site):
    me = site.visitor().go()
    me.audit("library-phone")
    me.page.get_by_text("Start with an easy one").click()
    me.reads("The last hat")
    for count, label in enumerate(["A hint", "Another hint", "Another hint"], 1):
        me.press(label)
        expect(me.page.locator(".steps li")).to_have_count(count)
    expect(me.button("Another hint")).to_be_hidden()
    assert "If you see red, say blue" not in me.page.locator("main").inner_text()
    me.press("Show the answer")
    me.sees("If you see red, say blue")
    me.audit("puzzle")
    me.page.get_by_role("link", name="The friend who didn’t know").click()
    me.press("blue")
    me.sees("✗ Not blue.")
    me.press("red")
    me.sees("✓ Yes: red.")
    me.page.get_by_text("All puzzles").click()
    me.sees("✓ Answered")


def test_a_new_riddle_is_made_at_the_chosen_depth(site):
    me = site.visitor().go()
    me.press("Depth 3")
    me.reads("A riddle of depth 3")
    first = me.page.url
    text = base64.urlsafe_b64decode(first.partition("/=")[2] + "==").decode()
    [hat] = play(load_game(tomllib.loads(text))).answers
    me.press(", ".join(hat))
    me.sees("✓ Yes")
    me.audit("new-riddle")
    me.press("Depth 3")
    expect(me.page).not_to_have_url(first)


def test_a_riddle_strikes_out_its_deals(site):
    me = site.visitor(size=DESKTOP, scheme="dark").go("puzzle/sum-and-product")
    for typed, verdict in [
        ("4", "has 2 parts"),
        ("13, 4", "Check the order."),
        ("4 and 13", "✓ Yes"),
    ]:
        me.page.get_by_label("Your answer").fill(typed)
        me.press("Check")
        me.sees(verdict)
    standing = me.page.locator(".deals li:not(:has(s))")
    expect(standing).to_have_count(2352)
    for left in 145, 86, 1:
        me.press("Next statement")
        expect(standing).to_have_count(left)
    expect(standing).to_have_text("4, 13")
    expect(me.page.locator(".deals s")).to_have_count(85)

    me.go().press("Watch: Cheryl’s birthday")
    me.press("Next statement")
    me.sees("1 of 3. Albert does not know")
    expect(me.page.locator(".deals s")).to_have_count(5)
    me.audit("riddle")
    me.press("Close")
    me.page.get_by_label("Host: Cheryl’s birthday").click()
    me.in_sight("button:text('August, 17')", "text=A hint")
    me.audit("riddle-wall")
    assert me.page.locator(".qr").evaluate("image => image.decode().then(() => true)")


def test_the_duel_is_practised_with_the_coin_in_sight(site):
    me = site.visitor().go("puzzle/duel")
    me.press("Practise")
    me.press("I’m ready")
    me.reads(ASKED)
    me.sees(f"The coin shows {me.latest('turn')['coin']}.")
    me.audit("coin")
