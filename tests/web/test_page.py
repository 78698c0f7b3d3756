"""The page, in Chromium. Every test also fails on a console error or a request to another host."""

import json
import re

from playwright.sync_api import expect

from tests.support.broker import free_port
from tests.support.browser import DESKTOP
from tests.support.wire import KEY, PATIENCE, fetch

ASKED = "What is your hat?"
MARKUP = "<img src=x onerror=alert(1)><b>"


def test_two_browsers_and_a_bot_finish_ebert(site):
    opened = site.open("ebert", rounds=2, hats=[[0, 0, 1], [1, 0, 0]])
    first, second = site.visitor().go(), site.visitor(scheme="dark")
    first.sees("Practise alone")
    first.audit()
    first.page.get_by_label("Code").fill(opened["code"].lower())
    first.page.get_by_label("Your name").fill("first")
    first.page.keyboard.press("Enter")
    first.reads("Waiting for 2 more players")
    second.join(opened["code"], "second")
    site.bots(opened["code"], "hamming")
    first.sees("If the two hats that you see match")
    for person in first, second:
        person.reads(ASKED)
        person.audit()
        person.press("Pass")

    for person, key in (first, "1"), (second, "p"):  # by keyboard, with focus left where it falls
        person.sees("round 2")
        person.reads(ASKED)
        person.page.keyboard.press(key)
    for person in first, second:
        person.sees("Won 2 of 2 rounds")
        person.audit()
    rounds = site.command.rounds(opened["table"])
    assert [(row["right"], row["wrong"], row["won"]) for row in rounds] == [(1, 0, True)] * 2
    assert rounds[0]["names"] == ["first", "second", "hamming"]


def test_a_browser_among_99_bots_finishes_line_and_replays_it(site):
    me = site.visitor().go()
    me.page.get_by_role("link", name="line").click()
    me.page.get_by_label("Players").fill("100")
    me.page.get_by_label("Your seat").fill("60")
    me.audit()
    me.press("Start")
    me.reads(ASKED)
    for part in ".me", ".calls":
        expect(me.page.locator(part)).to_be_in_viewport(ratio=1)
    assert [me.page.locator(f".seats .{kind}").count() for kind in ("covered", "worn")] == [60, 39]
    me.press("Hint")
    me.sees("The back said")
    turn = me.latest("turn")
    black = (sum(filter(None, turn["hats"])) + sum(call for _, call in turn["heard"])) % 2
    me.press("black" if black else "white")
    me.sees("You followed the plan, with 1 hint")
    me.audit()
    [row] = site.rounds(me.latest("welcome")["table"])
    assert row["right"] == 99 + (row["calls"][0]["call"] == row["hats"][0])
    assert (row["won"], row["hats"][60]) == (True, black)

    me.page.get_by_role("link", name="Replay").click()
    me.page.get_by_label("Through the eyes").select_option("97")
    me.sees("as seat 97 knew it")
    me.press("Next")
    me.reads("Seat 0 said")
    assert [me.page.locator(f".seats .{kind}").count() for kind in ("chip", "worn")] == [1, 2]
    me.page.get_by_label("Step").press("End")
    me.reads(f"Won: {row['right']} right")


def test_one_plays_badges_and_keeps_the_seat_through_a_reload(site):
    opened = site.open("badges", rounds=1, hats=[[0, 1, 0, 0, 1]])
    me = site.visitor().join(opened["code"], "me")
    site.bots(opened["code"], "logician", "--seats", "all")
    for asking, call in (1, "Pass"), (2, "Pass"), (3, "red"):
        me.sees(f"asking {asking} of 5")
        if asking == 2:
            me.page.reload()
            me.sees("asking 2 of 5")
            assert me.page.locator(".chip.pass").count() == 5
        me.press(call)
    me.sees("Won 1 of 1 round")
    [row] = site.rounds(opened["table"])
    assert (row["right"], row["faults"], row["names"][0]) == (5, 0, "me")


def test_a_socket_that_only_looks_alive_is_replaced_and_a_lost_call_resent(site):
    opened = site.open({"players": 2}, rounds=1)
    me, sockets = site.visitor(), []

    def relay(page_end):
        server_end = page_end.connect_to_server()
        sockets.append(state := {"cut": False})
        page_end.on_message(lambda text: state["cut"] or server_end.send(text))
        server_end.on_message(lambda text: state["cut"] or page_end.send(text))

    me.page.clock.install()
    me.page.route_web_socket(re.compile("/ws$"), relay)
    me.join(opened["code"], "me")
    other, _ = site.ask("join", code=opened["code"])
    me.reads(ASKED)
    other.send(json.dumps({"type": "forfeit", "id": 1}))
    sockets[-1]["cut"] = True
    me.press("blue")
    me.page.clock.run_for(10_000)
    me.sees("of 1 round")
    assert site.rounds(opened["table"])[0]["calls"][0] == {"seat": 0, "asking": 1, "call": 1}


def test_a_silent_player_forfeits_and_a_second_tab_gets_no_second_seat(site):
    opened = site.open({"players": 2}, rounds=2, seconds=0.3)
    me = site.visitor().join(opened["code"], "me")
    me.reads("Waiting for 1 more player")
    tab, me.page = me.page, me.new_tab()
    me.go(opened["code"]).reads("Waiting for 1 more player")
    expect(tab.get_by_role("heading", level=1)).to_have_text("Your seat is open elsewhere")
    site.ask("join", code=opened["code"])
    me.sees("Won 0 of 2 rounds")
    assert [row["calls"][0].get("forfeit") for row in site.rounds(opened["table"])] == [True, True]


def test_neither_a_page_nor_its_frames_depend_on_a_hidden_hat(site):
    me, wall = site.visitor(), site.visitor(size=DESKTOP, scheme="dark")

    def before_the_reveal(hats):
        opened = site.open({"players": 2, "colours": 3}, hats=[hats], seed=1, seconds=86_400)
        code = opened["code"]
        wall.go(f"projector/{code}").reads("Waiting for 2")
        me.join(code, "me").reads("Waiting for 1")
        me.frames.clear()
        wall.frames.clear()
        site.ask("join", code=code)
        me.reads(ASKED)
        wall.reads("Everyone is deciding")
        wall.audit()
        assert wall.page.locator(".hat.worn").count() == 0
        told = [[f for f in p.frames if f["type"] not in ("pong", "board")] for p in (me, wall)]
        assert told[0][-1]["type"] == "turn"
        known = [json.dumps(told[0]), me.page.content().replace(code, ""), json.dumps(told[1])]
        known.append(wall.page.locator("main").inner_html().replace(code, ""))
        return [re.sub(r'<div id="announcer".*?</div>', "", text) for text in known]

    one, own_differs, seen_differs = map(before_the_reveal, [[0, 1], [2, 1], [0, 2]])
    assert one == own_differs
    assert [a == b for a, b in zip(one, seen_differs, strict=True)] == [False, False, True, True]


def test_a_host_runs_a_class_of_thirty_and_markup_stays_text(site):
    host, wall = site.visitor(size=DESKTOP).go(f"host?key={KEY}"), site.visitor(size=DESKTOP)
    host.page.get_by_label("Your own").check()
    game = f'name = "{MARKUP}"\nplayers = 3\ncolours = ["{MARKUP}", "blue"]\nmay_pass = true'
    host.page.get_by_label("Game file", exact=True).fill(game)
    host.audit()
    assert KEY not in host.page.url
    host.press("Open the room")
    host.reads("Hosting")
    code = host.page.url[-6:]
    link = host.page.get_by_role("img", name=f"http://classroom.invalid:8765/#{code}")
    expect(link).to_have_js_property("complete", True)
    wall.go(f"projector/{code}")

    others = [site.ask("join", code=code, name=f"pupil {n}")[0] for n in range(29)]
    me = site.visitor().join(code, MARKUP)
    wall.reads("30 players so far")
    wall.audit()
    host.press(f"Move up {MARKUP}")
    host.press("Seat everyone")
    seats = [json.loads(socket.recv(PATIENCE)) for socket in others]
    assert len({(seat["table"], seat["seat"]) for seat in seats}) == 29
    me.sees("seat 1")
    me.page.get_by_label("Message").fill(MARKUP)
    me.press("Send")
    expect(me.page.get_by_role("log")).to_have_text(f"1 {MARKUP} {MARKUP}")

    host.page.get_by_role("button", name="Choose hats").last.click()
    host.press("Deal these")
    me.reads(ASKED)
    expect(me.page.get_by_label("Message")).to_be_disabled()
    host.press("Pause")
    me.reads("Paused")
    host.press("Resume")
    me.press(MARKUP)
    for socket in others[-2:]:
        socket.send(json.dumps({"type": "call", "id": 1, "call": None}))
    me.reads("Won: 1 right")
    me.page.reload()
    me.reads("Won: 1 right")
    for person in host, wall, me:
        person.sees("Won 1 of 1 round")
        person.sees(MARKUP)
        assert person.page.locator("main img:not(.qr)").count() == 0
        person.audit()

    with host.page.expect_download() as download:
        host.press("Download CSV")
    assert f",1,1,{MARKUP},{MARKUP},{MARKUP},1,true,true,true" in download.value.path().read_text(
        "utf-8"
    )
    host.press(f"Remove {MARKUP}")
    me.sees("The host has removed you")


def test_a_projector_counts_rounds_that_come_in_batches(site):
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


def test_a_teacher_stops_the_server_and_the_lesson_goes_on(hatgame, site):
    port = free_port()
    server, _ = hatgame.serve("--port", port)
    site.url = f"http://127.0.0.1:{port}/"
    host = site.visitor(size=DESKTOP).go(f"host?key={KEY}")
    host.press("Open the room")
    host.reads("Hosting")
    code = host.page.url[-6:]
    pupils = [site.visitor().join(code, name) for name in ("first", "second")]

    def play(calls):
        host.press("Deal")
        for pupil, call in zip(pupils, calls, strict=True):
            pupil.reads(ASKED)
            pupil.press(call)

    host.sees("second")
    host.press("Seat everyone")
    play(["Pass", "Pass"])
    pupils[0].page.get_by_label("Message").fill("somebody has to guess")
    pupils[0].press("Send")
    pupils[1].sees("somebody has to guess")

    server.terminate()
    server.communicate()
    hatgame.serve("--port", port, "--key", "another")
    for person in host, *pupils:
        person.page.reload()
        person.sees("Won 0 of 1 round")
    pupils[1].sees("somebody has to guess")
    host.page.get_by_text("Play another game").click()
    host.page.get_by_label("Your own").check()
    host.page.get_by_label("Game file", exact=True).fill("players = 2\nmin_right = 0")
    host.press("Seat everyone again")
    host.reads("custom")
    play(["red", "red"])
    host.sees("Won 1 of 1 round")
    host.press("Close the room")
    host.reads("closed")

    parent = site.visitor().go()
    parent.page.get_by_label("Code").fill(code)
    parent.page.get_by_label("Your name").fill("parent")
    parent.press("Join")
    parent.sees("Won 1 of 1 round")
    parent.audit()
    for person in host, *pupils:  # they knocked while nobody was in
        person.errors = [error for error in person.errors if not error.startswith("WebSocket")]
