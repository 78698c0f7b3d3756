"""A player's screen. A browser test also fails on a console error or a request to another host."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import ASKED, DESKTOP, Line, answer


def test_people_at_an_open_table_get_time_to_plan_and_a_reveal(site):
    opened = site.open("ebert", rounds=2, hats=[[0, 0, 1], [1, 0, 0]])
    first, second = site.visitor().go(), site.visitor(scheme="dark")
    first.sees("Join a game")
    first.audit("home")
    first.page.get_by_label("Code").fill(opened["code"].lower())
    first.page.get_by_label("Your name").fill("Ada")
    first.page.keyboard.press("Enter")
    first.reads("Waiting for 2 more players")
    second.join(opened["code"], "Bo")
    site.bots(opened["code"], "hamming")
    first.reads("Time to make a plan")
    expect(first.page.locator(".story li")).to_have_count(3)
    expect(first.page.get_by_text("There are 3 players")).to_be_hidden()
    first.sees("If the two hats that you see match")
    first.page.get_by_label("Message").fill("Shall we follow the bot?")
    first.press("Send")
    second.sees("Ada Shall we follow the bot?")
    second.audit("planning")
    for person in first, second:
        person.press("I’m ready")
    for person in first, second:
        person.reads(ASKED)
        expect(person.button("Pass")).to_be_enabled()
        person.audit("turn")
        person.press("Pass")
    first.reads("Won: hamming was right")
    first.sees("Your hat was red, and you passed.")
    first.audit("reveal")

    first.page.get_by_label("Message").focus()  # keys must work wherever the focus was
    second.press("Next round")
    first.button("Next round").dispatch_event("click")
    for person, key in (first, "b"), (second, "p"):
        person.reads(ASKED)
        expect(person.button("Pass")).to_be_enabled()
        person.page.keyboard.press(key)
    first.sees("Won 2 of 2 rounds")
    rounds = site.command.rounds(opened["table"])
    assert [(row["right"], row["wrong"], row["won"]) for row in rounds] == [(1, 0, True)] * 2
    assert rounds[0]["names"] == ["Ada", "Bo", "hamming"]

    late = site.visitor().go(opened["code"])
    late.sees("Won 2 of 2 rounds")


@pytest.mark.essential
def test_each_bell_is_narrated_and_a_second_tap_answers_nothing(site):
    room, others = site.room(
        {"players": 3, "may_pass": True, "askings": 3, "at_least": {"red": 1}}, ["Ada", "Bo"]
    )
    me = site.visitor()
    me.page.clock.install()
    me.join(room.code, "me")
    room.order("arrange")
    room.order("deal", hats=[0, 1, 0])
    me.reads(f"First bell. {ASKED}")
    me.page.clock.pause_at(me.page.evaluate("Date.now() / 1000 + 1"))
    for other in others:
        answer(other, None)
    me.button("Pass").click(force=True)
    while me.latest("turn")["asking"] < 2:
        me.page.wait_for_timeout(20)
    me.page.clock.run_for(400)
    me.sees("✓ You passed")
    me.button("Pass").click(force=True)
    me.page.keyboard.press("p")
    me.page.clock.resume()
    expect(me.button("Pass")).to_be_enabled()
    me.page.reload()
    me.reads(f"Second bell. {ASKED}")
    me.sees("Nobody knew at the first bell.")
    me.in_sight("text=At least one hat is red.")

    answer(others[0], 0)
    answer(others[1], None)
    me.press("Pass")
    me.sees("At the second bell, Ada said red.")
    me.sees("Seat 0, Ada, hat red, said red at the second bell.")
    expect(me.page.locator("#announcer p").last).to_contain_text("Ada said red")
    expect(me.button("Pass")).to_be_enabled()
    me.audit("bells")


def test_a_phone_held_sideways_and_a_silence_that_is_a_pass(site):
    room, _ = site.room({"players": 3, "may_pass": True, "order": "in-turn"}, silence="pass")
    me = site.visitor(size={"width": 667, "height": 375}).join(room.code, "me")
    others = [site.ask("join", code=room.code, name=name)[0] for name in ("Ada", "Bo")]
    room.order("arrange")
    room.order("deal")
    me.reads(ASKED)
    me.in_sight("h1", ".who", ".call")
    room.order("move_on", table=0)
    me.sees("Time ran out: that counts as a pass.")
    for other in others:
        answer(other, None)
    me.reads("Lost: everyone passed")
    me.in_sight("h1", ".who", ".chat input")
    me.audit("sideways")


def test_what_is_sent_on_a_dead_line_arrives_or_is_said_not_to(site):
    room, [other] = site.room({"players": 2}, ["Ada"])
    me = site.visitor()
    me.page.clock.install()
    line = Line(me)
    me.join(room.code, "me")
    room.order("arrange")
    me.page.get_by_label("Message").fill("hello?")
    line.cut()
    me.press("Send")
    me.page.clock.run_for(10_000)
    me.sees("That message did not arrive.")
    expect(me.page.get_by_label("Message")).to_have_value("hello?")

    for in_time in True, False:
        room.order("deal", hats=[1, 1])
        answer(other, 0)
        expect(me.button("blue")).to_be_enabled()
        line.cut()
        me.press("blue")
        me.sees("Sending")
        if not in_time:
            room.order("move_on", table=0)
            while json.loads(other.recv())["type"] != "result":
                pass
        me.page.clock.run_for(10_000)
        me.reads("Won: you were right" if in_time else "Lost")
    me.sees("Your call, blue, did not arrive in time: that counts as a wrong guess.")


def test_silence_in_a_line_is_explained_before_and_after(site):
    line = {"players": 30, "sight": "ahead", "order": "in-turn", "colours": ["white", "black"]}
    room, _ = site.room(line | {"min_right": 30}, seconds=60)
    me = site.visitor().join(room.code, "me")
    others = [site.ask("join", code=room.code, name=f"pupil {n}")[0] for n in range(1, 30)]
    room.order("arrange")
    rule = "that counts as a wrong guess, and the others hear white."
    me.sees(f"You have 60 seconds for a turn. If they run out, {rule}")
    me.press("Rules")
    me.audit("rules")
    room.order("deal", hats=[0] * 30)
    expect(me.page.get_by_role("dialog")).to_have_count(0)
    me.in_sight("h1", ".seat", ".call")
    room.order("move_on", table=0)
    me.reads("pupil 1 is deciding")
    me.page.reload()
    me.sees(f"Time ran out: {rule}")
    me.audit("line")
    for other in others:
        answer(other, 0)
    me.reads("Lost: time ran out for you")
    others[5].send(json.dumps({"type": "say", "text": "wake up"}))
    me.in_sight("text=wake up", ".seat")


def test_a_turn_finds_a_player_in_the_replay_and_a_replay_takes_no_seat(site):
    room, [other] = site.room({"players": 2, "colours": 20}, ["Ada"])
    me = site.visitor().join(room.code, "me")
    room.order("arrange")
    room.order("deal")
    answer(other, 0)
    me.reads(ASKED)
    me.in_sight(".call")
    expect(me.page.locator(".call").last).to_contain_text("cream")
    me.audit("twenty")
    me.page.keyboard.type("17")
    me.sees("you said cyan")

    me.press("Replay")
    me.press("Next")
    me.audit("replay")
    tab = me.new_tab()
    tab.goto(f"{site.url}#history/{me.latest('welcome')['table']}")
    expect(tab.locator("h1")).to_have_text("The hats go on")
    tab.close()
    room.order("deal")
    me.reads(ASKED)
    expect(me.page).to_have_title(re.compile("^Your turn"))
    answer(other, 0)
    me.press("red")

    me.page.route(re.compile("/tables/"), lambda route: route.abort())
    me.press("Replay")
    me.sees("The server cannot be reached.")
    me.errors = [error for error in me.errors if "ERR_FAILED" not in error]


def test_a_name_can_be_mended_and_a_seat_given_up(site):
    room, [other] = site.room({"players": 2}, ["Ada"])
    me = site.visitor().go(room.code)
    for name, problem in ("  ", "Type a name"), ("ADA", "already called Ada"):
        me.page.get_by_label("Your name").fill(name)
        me.press("Join")
        me.sees(problem)
    me.audit("join")
    me.join(room.code, "Boo").reads("You’re in, Boo")
    me.audit("waiting")
    room.order("arrange")
    room.order("deal")
    answer(other, 0)
    me.press("red")
    me.sees("Your hat was")
    expect(me.button("Replay")).to_be_enabled()
    me.press("Menu")
    me.page.get_by_label("Your name").fill("Bo")
    me.audit()
    me.press("Change my name")
    wall = site.visitor(size=DESKTOP).go(f"projector/{room.code}")
    wall.sees("Seat 1, Bo,")

    tab, me.page = me.page, me.new_tab()
    me.go(room.code).press("Menu")
    expect(tab.locator("h1")).to_have_text("Your seat is open elsewhere")
    me.press("Leave")
    me.sees("Join a game")
    wall.sees("Seat 1, bot for Bo,")


@pytest.mark.essential
def test_neither_a_page_nor_its_frames_depend_on_a_hidden_hat(site):
    me, wall = site.visitor(), site.visitor(size=DESKTOP, scheme="dark")

    def before_the_reveal(hats):
        game = {"players": 2, "colours": 3}
        opened = site.open(game, hats=[hats], seed=1, seconds=86_400, wait=True)
        code = opened["code"]
        wall.go(f"projector/{code}").reads("Waiting for 2")
        me.join(code, "me").reads("Waiting for 1")
        me.frames.clear()
        wall.frames.clear()
        site.ask("join", code=code)
        site.ask("start", code=code, host_token=opened["host_token"])
        me.reads(ASKED)
        wall.reads("Everyone is deciding")
        assert wall.page.locator(".hat.worn").count() == 0
        told = [[f for f in p.frames if f["type"] not in ("pong", "board")] for p in (me, wall)]
        assert told[0][-1]["type"] == "turn"
        pages = [each.page.locator("main").inner_html().replace(code, "") for each in (me, wall)]
        return [json.dumps(told[0]), pages[0], json.dumps(told[1]), pages[1]]

    one, own_differs, seen_differs = map(before_the_reveal, [[0, 1], [2, 1], [0, 2]])
    assert one == own_differs
    assert [a == b for a, b in zip(one, seen_differs, strict=True)] == [False, False, True, True]


def test_the_first_load_is_small_and_has_all_that_a_player_needs(site):
    me = site.visitor().go()
    me.sees("rainbow")
    entries = "performance.getEntries().map((each) => [each.name, each.encodedBodySize])"
    needed, loaded = {"replay.js", "coach.js", "table.js", "games.js"}, []
    while needed - {name.rpartition("/")[2] for name, _ in loaded}:  # they follow the first screen
        me.page.wait_for_timeout(50)
        loaded = me.page.evaluate(entries)
    assert 20_000 < sum(size or 0 for _, size in loaded) < 150_000
