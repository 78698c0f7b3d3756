"""The host's screen."""

import json

from playwright.sync_api import expect

from tests.support.broker import free_port
from tests.support.browser import ASKED, DESKTOP, MARKUP, answer
from tests.support.wire import KEY, PATIENCE


def test_a_host_runs_a_class_of_thirty_and_markup_stays_text(site):
    host, wall = site.visitor(size=DESKTOP).go(f"host?key={KEY}"), site.visitor(size=DESKTOP)
    host.choose_game("Your own game file")
    file = host.page.get_by_label("Game file", exact=True)
    file.fill("players = 1")
    host.press("Open the room")
    expect(host.page.locator("form > .error")).to_contain_text("layers")
    place = host.button("Open the room").bounding_box()
    file.fill(f'name = "{MARKUP}"\nplayers = 3\ncolours = ["{MARKUP}", "blue"]\nmay_pass = true')
    host.sees("There are 3 players")
    expect(host.page.locator("form > .error")).to_be_empty()
    assert host.button("Open the room").bounding_box() == place
    host.audit("host")
    assert KEY not in host.page.url
    host.press("Open the room")
    host.reads("Waiting for players")
    code = host.page.url[-6:]
    wall.go(f"projector/{code}")

    others = [site.ask("join", code=code, name=f"pupil {n}")[0] for n in range(29)]
    me = site.visitor().join(code, MARKUP)
    host.sees("That makes 10 tables of 3.")
    host.audit("gathering")
    host.press(f"Move up {MARKUP}")
    host.press("Seat everyone")
    seats = [json.loads(socket.recv(PATIENCE)) for socket in others]
    assert len({(seat["table"], seat["seat"]) for seat in seats}) == 29
    me.sees("seat 1")
    me.page.get_by_label("Message").fill(MARKUP)
    me.press("Send")
    expect(me.page.get_by_role("log")).to_have_text(f"{MARKUP} {MARKUP}")

    host.press("Turn chat off")
    host.sees("Turn chat on")
    me.page.get_by_label("Message").fill("psst")
    me.press("Send")
    me.sees("The host has turned the chat off.")

    host.page.get_by_role("button", name="Choose hats").last.click()
    host.press("Deal these")
    me.reads(ASKED)
    expect(me.page.get_by_label("Message")).to_be_hidden()
    host.press("Pause")
    me.reads("Paused")
    host.press("Resume")
    me.press(MARKUP)
    answer(others[-1], None)
    host.reads("Waiting for table 10")
    host.sees("Deal now, and only 9 tables of 10 will play.")
    expect(host.page.locator(".playing")).to_contain_text("Everyone is deciding")
    host.in_sight("h1")
    host.audit("hosting")
    host.press("Move on")
    me.reads("Won: you were right")
    me.page.reload()
    for person in host, wall, me:
        person.sees("won 1/1" if person is wall else "Won 1 of 1 round")
        person.sees(MARKUP)
        assert person.page.locator("main img:not(.qr)").count() == 0
        person.audit()

    host.press("Deal")
    me.press("Pass")
    answer(others[-2], None)  # to the turn that it missed
    for other in others[-2:]:
        answer(other, None)
    me.reads("Lost: everyone passed")
    mine = [row for row in host.download("Download CSV") if row["name"] == MARKUP]
    seen = [[row[key] for key in ("seating", "table_number", "bot", "practice")] for row in mine]
    assert seen == [["1", "10", "false", "true"], ["1", "10", "false", "false"]]
    host.press(f"Remove {MARKUP}")
    me.sees("The host has removed you")
    host.errors = [error for error in host.errors if "400" not in error]  # for the bad file


def test_the_form_shows_what_will_happen_and_earlier_scores_stay(site):
    room, pupils = site.room("ebert", ["Ada", "Bo", "Cy"])
    host = site.visitor(size=DESKTOP).go(room.link)
    host.press("Seat everyone")
    host.press("Deal")
    for pupil in pupils:
        answer(pupil, None)
    host.reads("Lost: everyone passed")

    host.press("Change game or seating")
    host.page.get_by_label("Fill spare seats").check()
    host.choose_game("The rainbow hats")
    host.page.get_by_label("Colours", exact=True).fill("5")
    host.choose_game("Ten in a line")
    expect(host.page.get_by_label("Colours", exact=True)).to_have_value("")
    host.type("Seats at a table", 15)
    host.sees("That makes 1 table of 15, with 12 bots. Scores start afresh")
    host.audit("seating")
    host.press("Seat everyone")
    host.sees("ebert, table 1: Won 0 of 1 round. Ada, Bo and Cy")
    late = site.visitor().join(room.code, "Di")
    late.sees("There are 15 players")

    host.sees("Di has no seat.")
    host.press("Give Di a bot’s seat")
    late.reads("Time to make a plan")
    other_phone = site.visitor().go(room.code)
    other_phone.page.get_by_label("Your name").fill("Di")
    other_phone.press("Join")
    other_phone.press("That’s me, on another device")
    other_phone.reads("Ask the host")
    host.sees("says that they are Di")
    host.audit("returning")
    host.press("Give the seat back")
    other_phone.sees("Table 1 · seat 3")
    late.sees("given your place to another device")
    host.sees("Players (4)")


def test_a_lone_host_plays_the_executioner_against_bots(site):
    host = site.visitor(size=DESKTOP)
    for _ in range(2):
        host.go(f"host?key={KEY}").choose_game("The muddy children")
        host.press("Open the room")
        host.reads("Waiting for players")
    host.press("Watch bots play")
    host.press("Choose hats")
    hats = host.page.get_by_role("dialog").get_by_role("combobox")
    for seat in range(5):
        hats.nth(seat).select_option("white")
    host.press("Deal these")
    expect(host.page.get_by_role("dialog").get_by_role("alert")).to_contain_text("one hat is brown")
    host.audit()
    hats.nth(4).select_option("brown")
    host.press("Deal these")
    host.sees("At the first bell, logician 4 said brown.")
    expect(host.page.get_by_role("dialog")).to_have_count(0)
    host.audit("executioner")
    host.page.get_by_role("link", name="Your other rooms").click()
    expect(host.page.locator("a[href^='#room/']")).to_have_count(2)


def test_a_teacher_stops_the_server_in_mid_round_and_the_lesson_goes_on(hatgame, site):
    port = free_port()
    server, _ = hatgame.serve("--port", port)
    site.url = f"http://127.0.0.1:{port}/"
    host = site.visitor(size=DESKTOP).go(f"host?key={KEY}")
    host.press("Open the room")
    host.reads("Waiting for players")
    code = host.page.url[-6:]
    pupils = [site.visitor().join(code, name) for name in ("first", "second")]

    def play(calls):
        host.press("Deal")
        for pupil, call in zip(pupils, calls, strict=False):
            pupil.reads(ASKED)
            pupil.press(call)

    host.sees("second")
    host.press("Seat everyone")
    play(["Pass", "Pass"])
    pupils[0].page.get_by_label("Message").fill("somebody has to guess")
    pupils[0].press("Send")
    pupils[1].sees("somebody has to guess")
    host.press("Turn chat off")
    play(["red"])

    server.kill()
    server.communicate()
    hatgame.serve("--port", port, "--key", "another")
    pupils[1].page.reload()
    for pupil in pupils:
        pupil.reads("That round was void")
        pupil.sees("somebody has to guess")
    pupils[0].audit("void")
    host.page.reload()
    host.sees("Turn chat on")
    host.press("Change game or seating")
    host.choose_game("Your own game file")
    host.page.get_by_label("Game file", exact=True).fill("players = 2\nmin_right = 0")
    host.press("Seat everyone")
    host.sees("Hosting custom")
    play(["red", "red"])
    host.sees("Won 1 of 1 round")
    host.press("Close the room")
    host.reads("Final scores")

    parent = site.visitor().go()
    parent.page.get_by_label("Code").fill(code)
    parent.page.get_by_label("Your name").fill("parent")
    parent.press("Join")
    parent.sees("Won 1 of 1 round")
    parent.audit()
    host.errors = [error for error in host.errors if "400" not in error]  # if it was still empty
    for person in host, *pupils:  # they knocked while nobody was in, though not with a websocket
        person.errors = [error for error in person.errors if "ERR_CONNECTION" not in error]
