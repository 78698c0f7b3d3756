"""Bots that win only if every seat has the result of one and the same huddle."""

RAINBOW = {"game": "rainbow", "players": 3}

PYTHON = """
import secrets

def huddle(game):
    # Each seat bets on another total. Seats that huddled apart would rarely have all the totals.
    totals = list(range(game.colours))
    secrets.SystemRandom().shuffle(totals)
    return {"totals": totals, "nonce": secrets.token_hex(8)}

def guess(view):
    return (view.huddle["totals"][view.seat] - sum(view.seen)) % view.game.colours
"""

PROGRAM = """
import json, random, sys
print(json.dumps({"type": "join", "huddle": True}), flush=True)
for message in map(json.loads, sys.stdin):
    if message["type"] == "huddle":
        seats = [0, *message["sees"][0], *message["hears"][0]]
        totals = random.sample(seats, len(seats))
        print(json.dumps({"type": "huddle", "huddle": totals}), flush=True)
    elif message["type"] == "welcome":
        total, colours = message["huddle"][message["seat"]], message["game"]["colours"]
    elif message["type"] == "turn":
        call = (total - sum(filter(None, message["hats"]))) % colours
        print(json.dumps({"type": "call", "id": message["id"], "call": call}), flush=True)
"""

RELEASED_PROGRAM = """
import json, sys
welcome = json.loads(input())  # it takes whatever comes first for a welcome, and the rest for turns
seat, colours = welcome["seat"], welcome["game"]["colours"]
assert "huddle" not in welcome
for message in map(json.loads, sys.stdin):
    if message["type"] not in ("result", "end"):
        call = (seat - sum(filter(None, message["hats"]))) % colours
        print(json.dumps({"type": "call", "id": message["id"], "call": call}), flush=True)
"""
