"""The page, at games with the newer rules."""

import re

from playwright.sync_api import expect

from hatgame import Game
from hatgame_cli.wiring import PAGE
from tests.support.browser import answer
from tests.support.faces import CHERYL, FRAGILE, NO_REPEATS, NOISY, NUMBERED, PAIRS, THOUSANDS


def beside(site, me, game, deal, seat=1):
    """Seat the page among bare sockets. Return the table, and a way for those to call in order."""
    opened = site.open(game, manual=True, rounds=1, hats=deal and [deal])
    joining = {"code": opened["code"], "features": Game.known_features()}
    others = [site.ask("join", seat=s, **joining)[0] for s in range(game["players"]) if s != seat]
    me.join(opened["code"], "me")
    if deal:
        site.ask("start", code=opened["code"], host_token=opened["host_token"])

    def call(*guesses):
        for guess in guesses:
            others.append(socket := others.pop(0))
            answer(socket, guess)

    return opened, call


def test_the_page_lists_every_feature():
    """Teach the page a new rule before you add it to its list."""
    listed = re.search(r"FEATURES = \[(.*?)\]", (PAGE / "lib/wording.js").read_text(), re.DOTALL)
    assert re.findall(r"\w+", listed[1]) == Game.known_features()


def test_a_host_chooses_an_unknown_and_a_seat_is_told_only_its_part(site):
    me, host = site.visitor(), site.visitor()
    opened, call = beside(site, me, CHERYL, None)
    host.go(f"room/{opened['code']}?token={opened['host_token']}").press("Choose the deal")
    me.sees("Each is told <b>half</b>.")
    host.page.get_by_role("dialog").get_by_role("combobox").select_option("(7, 16)")
    host.press("Deal these")
    me.reads("What is d?")
    expect(me.page.locator(".secret")).to_have_text(re.compile("private: 16 the second part of d$"))
    me.audit("told")
    me.press("(5, 16)")
    call([7, 16])
    me.sees("d was (7, 16)")
    me.sees("Seat 1, You, said (5, 16), wrong.")
    me.sees("said (7, 16), right.")
    host.go(f"history/{opened['table']}?seat=0").sees("7 the first part of d")
    host.audit("history")


def test_each_sort_of_guess(site):
    me = site.visitor()
    _, call = beside(site, me, NUMBERED, [40000, -1, 7])
    me.sees("hat 40000.")
    me.press("-1")
    call(7, 7)
    me.sees("Seat 1, You, hat -1, said -1, right.")

    _, call = beside(site, me, PAIRS, [0, 3])
    me.sees("You are right if your own hat is among")
    me.press("(red, yellow)")
    call([1, 2])
    me.sees("hat yellow, which counts 3, said (red, yellow), right.")

    _, call = beside(site, me, NO_REPEATS, [0, 1, 2])
    call(3)
    expect(me.page.get_by_role("button", name="yellow taken")).to_be_disabled()

    _, call = beside(site, me, NOISY, [0, 1, 1], seat=2)
    call(0, 1)
    me.press("blue")
    me.sees("seat 0 said red, but the others heard blue.")

    _, call = beside(site, me, THOUSANDS, [1233])
    me.sees("(yes, 1233000000000001233)")
    me.page.get_by_label("Your guess").fill("123")
    me.audit("search")
    me.press("1233")
    call(None)
    me.reads("Won: you were right")

    _, call = beside(site, me, FRAGILE, [0, 0])
    me.page.get_by_label("Your guess").fill("999")
    me.page.keyboard.press("Enter")
    call(999)
    me.sees("was void, and is dealt again: right_when")
