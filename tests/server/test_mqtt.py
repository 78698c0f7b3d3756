import asyncio
import json
import subprocess
from contextlib import AsyncExitStack, asynccontextmanager

import aiomqtt
import pytest

from hatgame import HatgameError
from hatgame.errors import InputError
from hatgame_clients import seat
from hatgame_clients.bot import run_bots
from hatgame_protocol.mqtt import Broker, explained, level
from hatgame_server.log.reader import read_log
from hatgame_server.net import mqtt
from hatgame_server.net.broker import publish_standings, weakness
from tests.support.broker import DEPLOY, Mosquitto
from tests.support.programs import need
from tests.support.venues import open_venue
from tests.support.wire import PATIENCE, Venue, call_all

PAIR = {"players": 2, "order": "in-turn", "colours": 5}


@pytest.fixture
def broker(tmp_path):
    yield (mosquitto := Mosquitto(tmp_path))
    mosquitto.stop()


def bridged(db, url, seats=True):
    return open_venue(db, broker=Broker.at(url), mqtt_seats=seats)


@asynccontextmanager
async def subscriber(broker, user, topic):
    """Run `mosquitto_sub`, and yield what reads its next message, once the server is online."""
    command = [need("mosquitto_sub", "mosquitto-clients"), *broker.login(user), "-v"]
    topics = ["-t", topic, *["-t", "hatgame/status"] * (topic != "#")]
    process = await asyncio.create_subprocess_exec(*command, *topics, stdout=subprocess.PIPE)

    async def read():
        topic, payload = (await asyncio.wait_for(process.stdout.readline(), PATIENCE)).split(
            None, 1
        )
        return topic.decode(), json.loads(payload)

    try:
        assert (await read())[1]["online"]
        yield read
    finally:
        process.kill()
        await process.communicate()


async def publish(broker, user, topic, kind, **fields):
    text = json.dumps({"type": kind, **fields})
    command = ["mosquitto_pub", *broker.login(user), "-t", topic, "-m", text]
    await asyncio.to_thread(subprocess.run, command, check=True)


async def test_a_mixed_table_wins_rainbow_over_tls(broker, db, tmp_path, hatgame):
    cert, key = str(tmp_path / "cert.pem"), str(tmp_path / "key.pem")
    make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    command = [need("openssl"), *make.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-out", cert, "-keyout", key]
    await asyncio.to_thread(subprocess.run, [*command, *files], check=True, capture_output=True)
    broker.start(MQTT_CERT=cert, MQTT_KEY=key)
    async with bridged(db, f"{broker.url('hatgame-server', 'mqtts')}?ca={cert}") as venue:
        code = (await venue.open("rainbow", rounds=50))["code"]
        doubter = ("bot", code, "-s", "random", "--url", broker.url("one", "mqtts"))
        refusal = await asyncio.to_thread(hatgame.refusal, *doubter, status=1)
        assert "certificate verify failed" in refusal
        ends = await asyncio.gather(
            run_bots(f"{broker.url('one', 'mqtts')}?ca={cert}", code, "sum-mod-k", seats=[0, 2, 4]),
            run_bots(venue.url, code, "sum-mod-k", seats=[1, 3, 5, 6]),
        )
    assert [(end["wins"], end["right"], end["faults"]) for end in ends] == [(50, 50, 0)] * 2


async def test_a_round_by_hand_with_a_user_who_hears_all_that_it_can(broker, db):
    broker.start()
    up, down = "hatgame/seats/one/desk/up", "hatgame/seats/one/desk/down"
    async with (
        bridged(db, broker.url("hatgame-server")) as venue,
        subscriber(broker, "one", down) as mine,
        subscriber(broker, "two", "#") as everything,
    ):
        code = (await venue.open(PAIR, rounds=1, hats=[[3, 4]]))["code"]
        await publish(broker, "one", up, "join", protocol=1, code=code)
        token = (await mine())[1]["token"]
        other = await venue.join(code)
        assert (await mine())[1]["hats"] == [None, 4]
        await publish(broker, "one", up, "join", protocol=1, code=code, token=token)
        assert [(await mine())[1]["type"] for _ in range(2)] == ["welcome", "turn"]

        await publish(broker, "two", up, "call", id=1, call=0)
        await publish(broker, "two", "hatgame/seats/two/desk/up", "call", id=1, call=0)
        await publish(broker, "two", down, "result", won=False)
        for call in 3, 3, 1:
            await publish(broker, "one", up, "call", id=1, call=call)
        assert [(await mine())[1]["code"] for _ in range(2)] == ["already_called"] * 2
        assert (await call_all([other], 4))[0]["heard"] == [[0, 3]]
        assert (await mine())[1]["right"] == 2

        heard = []
        while (message := await everything())[1]["type"] != "result":
            heard.append(message)
    assert {topic for topic, _ in heard if "/tables/" not in topic} == {
        "hatgame/seats/two/desk/down"
    }
    assert [topic.rsplit("/", 1)[1] for topic, _ in heard if "/tables/" in topic] == [
        *("watching", "seats", "seats", "dealt", "step", "heard", "step", "heard")
    ]
    assert [event["hats"] for _, event in heard if "hats" in event] == [[None, None]]
    assert code not in json.dumps(heard)


async def test_a_broker_that_starts_late_and_restarts_loses_no_round(broker, db, monkeypatch):
    monkeypatch.setattr(seat, "MAX_PACKED_BATCH", 1)
    async with bridged(db, broker.url("hatgame-server")) as venue:
        _, seats = await venue.table(PAIR, rounds=1)
        await call_all(seats, 0, 0)
        await seats[0].expect("result")

        broker.start()
        code = (await venue.open(PAIR, rounds=3, seconds=1000))["code"]
        me = await venue.join(code)
        bot = asyncio.create_task(run_bots(broker.url("one"), code, "constant"))
        results = []
        for number in range(3):
            turn = await me.expect("turn")
            if number == 1:
                broker.stop()
            await me.send("call", id=turn["id"], call=0)
            if number == 1:
                await asyncio.to_thread(broker.start)
            results.append(await me.expect("result"))
        assert ((await bot)["rounds"], bot.result()["faults"]) == (3, 0)
    with read_log(db) as log:
        logged = [list(outcome.deal) for _, outcome in log.rounds(log.table(code))]
    assert logged == [result["hats"] for result in results]


def test_what_waits_for_the_broker_is_bounded(monkeypatch):
    monkeypatch.setattr(mqtt, "MAX_SPOOL_BYTES", 10_000)
    waiting = mqtt.Spool(asyncio.Event())
    for number in range(100):
        waiting.add(str(number), bytes(700))
    assert ([topic for topic, _ in waiting.take(100)], waiting.dropped) == (
        [str(number) for number in range(90, 100)],
        90,
    )


@pytest.mark.parametrize(
    ("old", "new"), [("%u", "%c"), ("pattern read hatgame/status", "pattern read #")]
)
async def test_a_weak_acl_keeps_seats_off(broker, db, write, old, new):
    acl = write("acl", (DEPLOY / "mosquitto/acl").read_text().replace(old, new))
    broker.start(MQTT_ACL=str(acl))
    assert "no ACL" in await weakness(Broker.at(broker.url("hatgame-server")))
    async with bridged(db, broker.url("hatgame-server")) as venue:
        with pytest.raises(HatgameError, match="seats nobody"):
            await run_bots(broker.url("one"), (await venue.open(PAIR))["code"], "constant")


async def test_an_open_broker_is_found_out_and_seats_are_off_unless_asked_for(broker, db, write):
    config = write("open.conf", f"listener {broker.port} 127.0.0.1\nallow_anonymous true")
    broker.start(need("mosquitto"), "-c", config)
    assert "no password" in await weakness(Broker.at(broker.url("hatgame-server")))
    async with bridged(db, broker.url("hatgame-server"), seats=False) as venue:
        with pytest.raises(HatgameError, match="seats nobody"):
            await run_bots(broker.url("one"), (await venue.open(PAIR))["code"], "constant")


@pytest.mark.parametrize(
    "url",
    ["http://u:secret@h", "mqtt://u:secret@", "mqtt://u:secret@h:x", "mqtt://u:secret@h/a+b"],
)
def test_a_bad_address_is_refused_without_its_password(url):
    with pytest.raises(InputError) as refusal:
        Broker.at(url)
    assert "secret" not in str(refusal.value)


def test_a_name_stays_one_level_of_a_topic():
    assert level("a/b+#\0 é") == "a-b----é"


def test_a_tournaments_standings_are_published(broker, hatgame, write):
    broker.start()
    write("spring+cup.toml", 'games = ["ebert"]\nentries = ["hamming", "constant"]')
    command = ("tournament", "spring+cup.toml", "--out", "out", "--trust", "--workers", 1)
    results = hatgame.json(*command, "--mqtt", broker.url("hatgame-server"))
    topic = ["-t", "hatgame/tournaments/spring-cup/standings", "-C", "1", "-W", str(PATIENCE)]
    heard = subprocess.check_output([need("mosquitto_sub"), *broker.login("one"), *topic])
    assert json.loads(heard)["standings"] == results["standings"]


async def test_standings_that_the_broker_drops_or_refuses_are_reported(broker, monkeypatch):
    monkeypatch.setattr("hatgame_server.net.broker.ECHO_SECONDS", 0.1)
    broker.start()
    results = {"name": "cup", "practice": False, "standings": []}
    for user, why in ("one", "does not let one write"), ("nobody", "refuses that user or password"):
        with pytest.raises(HatgameError, match=why):
            await publish_standings(Broker.at(broker.url(user)), results)


async def test_a_lost_connection_is_not_blamed_on_the_password(broker):
    broker.start()
    with pytest.raises(aiomqtt.MqttError) as caught:
        await Broker.at(broker.url("one")).client().publish("hatgame/status")
    assert "not currently connected" in explained(caught.value)


async def test_a_seat_resumes_through_the_broker_after_a_crash(broker, hatgame):
    broker.start()
    flags = ("--mqtt", broker.url("hatgame-server"), "--mqtt-seats", "--offer", "slow-start=random")
    server, url = hatgame.serve(*flags)
    async with AsyncExitStack() as stack:
        venue = Venue(url, stack)
        code = (await venue.open("ebert", rounds=20, rest=0.02))["code"]
        watcher = await venue.watch(code)
        bots = asyncio.create_task(run_bots(broker.url("one"), code, "hamming", seats=3))
        await watcher.until("result")
        server.kill()
    server.wait()
    await asyncio.to_thread(hatgame.serve, *flags)
    assert ((await bots)["rounds"], bots.result()["faults"]) == (20, 0)
