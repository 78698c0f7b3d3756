"""Prompts, the endpoint and the example bot, against a stand-in for a model's server."""

import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from time import sleep

import pytest

from hatgame import HatgameError, StrategyError, load_game, load_strategy, verify
from hatgame.view import build_view
from hatgame_clients.text import Endpoint, NoReplyError, UnreadableReplyError, prompt
from hatgame_clients.text.endpoint import MAX_BYTES
from tests.support.stand_in import StandIn, completion

BOT = Path(__file__).parents[2] / "examples" / "language_model.py"
HELLO = [{"role": "user", "content": "Hello"}]


@pytest.fixture
def server():
    with StandIn() as server:
        yield server


@pytest.fixture
def pauses(monkeypatch):
    pauses = []
    monkeypatch.setattr("hatgame_clients.text.endpoint.time.sleep", pauses.append)
    return pauses


@pytest.fixture
def configured(monkeypatch, server):
    monkeypatch.setenv("HATGAME_MODEL_URL", server.url)
    monkeypatch.setenv("HATGAME_MODEL", "tiny")


def contrarian(exchange):
    """Play the pass game as well as it can be played, from the prompt's words alone."""
    reds = exchange.prompt.count(" is red.")
    return ["Both are blue, so I guess red.", "I pass", "Two red.\nFinal answer: **Blue**"][reds]


def test_a_prompt_says_what_the_seat_knows():
    game = load_game("badges", players=3, sight="next")
    view = build_view(game, 0, [1], [(1, None), (2, 0), (1, None)], asking=3, coin=77)
    rules, *rest = prompt(view, plan="Trust nobody.\n", coin=True).split("\n\n")
    assert "- Everyone is told that at least 1 hat is red." in rules
    assert rest == [
        "Your team has agreed on this plan:\nTrust nobody.",
        "You are in seat 0.\n"
        "You see that the hat in seat 1 is blue.\n"
        "At asking 1, you heard that seat 1 passed and seat 2 guessed red.\n"
        "At asking 2, you heard that seat 1 passed.\n"
        "This is asking 3 of 3, and you have passed until now.",
        "This round's random number, known to the whole team, is 77.",
        "Now you are asked about your own hat. You may answer red, blue or pass. "
        'Reason first if you like, and end with "Final answer:" followed by your answer alone.',
    ]
    assert not any(word in prompt(view) for word in ("77", "plan", "badge"))


@pytest.mark.parametrize("path", ["", "/", "/v1/", "/v1/chat/completions"])
def test_a_request(server, monkeypatch, path):
    with StandIn() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        url = f"{server.url.removesuffix('/v1')}{path}?v=2"
        assert Endpoint(url, "tiny", key="k3y\n", options={"temperature": 0})(HELLO) == "Red."
    [sent] = server.requests
    assert (sent.path, sent.headers["Authorization"]) == ("/v1/chat/completions?v=2", "Bearer k3y")
    assert sent.body == {"model": "tiny", "messages": HELLO, "temperature": 0, "stream": False}


def test_a_busy_endpoint_is_asked_again_after_a_bounded_pause(server, pauses):
    refusals = [(500, "", {}), (503, "", {}), (429, "", {"Retry-After": 9000})]
    server.answer = lambda exchange: exchange.send(*refusals.pop(0)) if refusals else "Blue."
    assert Endpoint(server.url, "tiny", retries=3, seconds=20)(HELLO) == "Blue."
    assert pauses == [0.5, 1, 20]


@pytest.mark.parametrize(
    ("response", "message", "requests"),
    [
        ((503, "overloaded"), "answered 503: 'overloaded'", 3),
        ((200, "{", {"Content-Length": 9}), "closed in mid-reply", 3),
        ((401, "bad key k3y\x1b[2J"), r"answered 401: 'bad key ...\\x1b", 1),
        ((307, "", {"Location": "/elsewhere"}), "answered 307", 1),
        ((302, "", {"Location": "/elsewhere"}), "answered 302", 1),
        ((200, "<html>"), "sent no completion: '<html>'", 1),
        ((200, '{"choices": []}'), "sent no completion", 1),
        ((200, completion(7)), "sent no completion", 1),
        ((200, " " * (MAX_BYTES + 1)), "sent over 1,048,576 bytes", 1),
    ],
)
def test_a_failing_endpoint(server, pauses, response, message, requests):
    server.answer = lambda exchange: exchange.send(*response)
    with pytest.raises(NoReplyError, match=message):
        Endpoint(server.url, "tiny", key="k3y")(HELLO)
    assert len(server.requests) == requests


@pytest.mark.parametrize("trickle", [False, True])
def test_a_slow_endpoint_times_out(server, pauses, trickle):
    def dawdle(exchange):
        if trickle:
            exchange.send(200, "", {"Content-Length": MAX_BYTES})
        while not server.closing.is_set():
            exchange.wfile.write(b" " * trickle)
            sleep(0.01)

    server.answer = dawdle
    with pytest.raises(NoReplyError, match=r"no reply from .* in 0\.1 s"):
        Endpoint(server.url, "tiny", seconds=0.1, retries=1)(HELLO)
    assert len(pauses) == 1


def test_the_forms_of_a_completion(server):
    model = Endpoint(server.url, "tiny")
    parts = [{"type": "thinking", "thinking": "Blue?"}, {"type": "text", "text": "Red."}]
    for content, reply in ((parts, "Red."), (None, "")):
        server.answer = lambda exchange, content=content: exchange.send(200, completion(content))
        assert model(HELLO) == reply
    server.answer = lambda exchange: exchange.send(200, completion("I guess red", "length"))
    with pytest.raises(UnreadableReplyError, match="cut short"):
        model(HELLO)


@pytest.mark.usefixtures("configured")
@pytest.mark.parametrize(
    ("setting", "value", "message"),
    [
        ("_URL", "", "set HATGAME_MODEL_URL"),
        ("_URL", "localhost:8000", "not an endpoint's address"),
        ("_URL", "file:///model", "not an endpoint's address"),
        ("_URL", "http://localhost:port", "not an endpoint's address"),
        ("_URL", "http://me:secret@localhost", "cannot hold a password"),
        ("", " ", "set HATGAME_MODEL:"),
        ("_KEY", "secret\nkey", "line break"),
        ("_SECONDS", "nan", "seconds is above 0"),
        ("_RETRIES", "many", "HATGAME_MODEL_RETRIES must be a whole number"),
        ("_RETRIES", "11", "from 0 to 10"),
        ("_OPTIONS", "temperature=0", "must be JSON"),
        ("_OPTIONS", "0", "options are like"),
        ("_TRANSCRIPT", ".", "cannot write the transcript"),
    ],
)
def test_a_bad_setting_is_refused_before_any_request(server, monkeypatch, setting, value, message):
    monkeypatch.setenv(f"HATGAME_MODEL{setting}", value)
    with pytest.raises(StrategyError, match=message) as caught:
        load_strategy(BOT).seat(load_game("ebert"), 0)
    assert "secret" not in str(caught.value)
    assert not server.requests


@pytest.mark.usefixtures("configured")
def test_a_model_is_verified_with_a_new_conversation_for_each_view(server, monkeypatch):
    monkeypatch.setenv("HATGAME_MODEL_PLAN", "Bet against a match.")
    monkeypatch.setenv("OPENAI_API_KEY", "meant for another host")
    server.answer = contrarian
    assert verify("ebert", BOT, exact=True).exact.win == Fraction(3, 4)
    assert len({sent.prompt for sent in server.requests}) == 12
    for sent in server.requests:
        assert len(sent.body["messages"]) == sent.prompt.count("You are in seat") == 1
        assert "Bet against a match." in sent.prompt
        assert "Authorization" not in sent.headers

    server.answer = lambda exchange: "Red or blue."
    with pytest.raises(HatgameError, match="cannot read the reply 'Red or blue"):
        verify("ebert", BOT, exact=True)


def test_at_a_table_faults_are_counted_apart_from_wrong_guesses(hatgame, server, tmp_path):
    def answer(exchange):
        seat = int(exchange.prompt.partition("You are in seat ")[2][0])
        return exchange.send(404, "no such model") if seat == 2 else ["Red.", "Red or blue"][seat]

    server.answer = answer
    hatgame.env |= {"HATGAME_MODEL_URL": server.url, "HATGAME_MODEL": "tiny"}
    hatgame.env["HATGAME_MODEL_TRANSCRIPT"] = "turns.jsonl"
    done = hatgame("run", "ebert", "--strategy", BOT, "--every-deal", "--json")
    result = json.loads(done.stdout)
    assert (result["rounds"], result["right"], result["faults"]) == (8, 4, 16)
    assert "cannot read the reply 'Red or blue'" in done.stderr
    assert "answered 404: 'no such model'" in done.stderr

    turns = map(json.loads, (tmp_path / "turns.jsonl").read_text().splitlines())
    assert sorted((t["seat"], t["reply"], t["call"], t["fault"]) for t in turns) == [
        *[(0, "Red.", 0, None)] * 8,
        *[(1, "Red or blue", None, "unreadable")] * 8,
        *[(2, None, None, "no-reply")] * 8,
    ]


def test_only_the_standard_library_is_needed():
    code = (
        "import sys, hatgame_clients.text; sys.exit(bool({'numpy', 'pydantic'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
