import csv
import io
from types import SimpleNamespace

import pytest
from prometheus_client.parser import text_string_to_metric_families

from hatgame_server.net import addresses
from tests.support.wire import KEY, call_all

WHISPERS = {"players": 3, "sight": "next", "order": "in-turn", "hearing": "previous"}


async def test_history_has_finished_rounds_and_nothing_else(venue):
    code, seats = await venue.table(WHISPERS, hats=[[1, 0, 1], [0, 1, 1]])
    table = f"/tables/{seats[0].welcome['table']}"
    await call_all(seats, 1, 1, 0)
    result = await seats[0].expect("result")
    await call_all(seats[:1], 0)

    [row] = (await venue.get(f"{table}/rounds")).json["rounds"]
    assert (row["hats"], row["calls"]) == (result["hats"], result["calls"])
    assert (await venue.get(f"{table}/rounds?from=2")).json == {"rounds": [], "next": None}
    assert (await venue.get(f"{table}/rounds/2?seat=0")).status == 404
    [line] = csv.DictReader(io.StringIO((await venue.get(f"{table}/rounds.csv")).text))
    assert line["hats"] == "[1,0,1]"
    seen = (await venue.get(f"{table}/rounds/1?seat=2")).json["as_seen"]
    assert seen["hats"] == [None] * 3
    assert [step["calls"] for step in seen["steps"]] == [[], [[1, 1]], [[2, 0]]]
    summary = await venue.get(table)
    assert (summary.json["rounds"], code in summary.text) == (1, False)
    for query in "rounds?from=0", "rounds?limit=x", "rounds/1?seat=3":
        assert "whole number" in (await venue.get(f"{table}/{query}")).json["error"]


async def test_history_needs_the_whole_id_and_the_list_needs_the_key(venue):
    opened = await venue.open("ebert")
    for name in opened["code"], opened["table"][:31], "last", "%25":
        assert (await venue.get(f"/tables/{name}/rounds")).status == 404
    assert [(await venue.get("/tables", key)).status for key in (None, "wrong")] == [401, 401]
    assert [t["table"] for t in (await venue.get("/tables", KEY)).json["tables"]] == [
        opened["table"]
    ]


async def test_a_rooms_csv_is_for_its_host_and_holds_no_formula(staffed):
    code, host, _ = await staffed.room({"players": 2, "colours": ["@red", "blue"]})
    seats = [await staffed.join(code, "waiting", name=name) for name in ("=1+1", "é;-2\n+3")]
    await host.order("arrange")
    await host.order("deal", hats=[0, 1])
    await call_all([seat for seat in seats if await seat.expect("welcome")], 0, 0)
    await seats[0].expect("result")
    assert (await staffed.get(f"/page/rooms/{code}.csv", KEY)).status == 401
    text = (await staffed.get(f"/page/rooms/{code}.csv", host.token)).text
    rows = list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))
    assert [(row["name"], row["hat"], row["call"], row["right"]) for row in rows] == [
        ("'=1+1", "'@red", "'@red", "true"),
        ("é;'-2\\n+3", "blue", "'@red", "false"),
    ]


async def test_a_pasted_game_is_read_as_a_file_would_be(staffed):
    text = "\ufeffPlayers = 2\r\nweights = [0.1, 0.9]\r\nsight = ring".encode()
    refusal = await staffed.get("/page/game", None, text)
    assert (refusal.status, "host link" in refusal.json["error"]) == (401, True)
    keys = (await staffed.get("/page/game", KEY, text)).json["keys"]
    assert (await staffed.table(keys))[1][0].welcome["game"]["weights"] == ["1/10", "9/10"]
    assert "did you mean" in (await staffed.get("/page/game", KEY, b"playrs = 2")).json["error"]


async def test_the_join_link_is_never_this_machine_alone(staffed):
    assert (await staffed.get("/page/setup")).json["join_url"] is None
    assert (await staffed.get("/page/qr/BCDFGH.svg")).status == 404
    page = await staffed.get("/")
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        ("0.0.0.0", ["192.168.1.20", "169.254.0.9", "172.17.0.1"]),
        ("10.0.0.5", ["10.0.0.5"]),
        ("127.0.0.1", []),
    ],
)
def test_the_likeliest_network_comes_first(monkeypatch, host, expected):
    found = {
        "lo": "127.0.0.1",
        "docker0": "172.17.0.1",
        "en1": "169.254.0.9",
        "wl0": "192.168.1.20",
    }
    adapters = [
        SimpleNamespace(nice_name=name, ips=[SimpleNamespace(ip=ip, is_IPv4=True)])
        for name, ip in found.items()
    ]
    monkeypatch.setattr("ifaddr.get_adapters", lambda: adapters)
    assert addresses.lan_urls(host, 80) == [f"http://{address}:80/" for address in expected]


async def test_metrics_move_only_at_a_result(venue):
    async def figures():
        families = text_string_to_metric_families((await venue.get("/metrics")).text)
        return {s.name: s.value for family in families for s in family.samples if not s.labels}

    _, seats = await venue.table({"players": 3})
    for seat in seats:
        await seat.expect("turn")
    before = (await venue.get("/metrics")).text
    await seats[0].send("forfeit", id=1)
    await seats[1].send("call", id=1, call=0)
    for seat in seats[:2]:
        await seat.drain()
        await seat.socket.close()
    assert (await venue.get("/metrics")).text == before
    await seats[2].send("call", id=1, call=0)
    await seats[2].expect("result")
    names = "tables seats rounds_total forfeits_total move_seconds_count commit_seconds_count"
    after = await figures()
    assert [after[f"hatgame_{name}"] for name in names.split()] == [1, 3, 1, 1, 3, 1]
