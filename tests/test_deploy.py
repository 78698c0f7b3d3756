"""The compose file, with its services run as local processes, since tests have no Docker engine."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml
from typer.main import get_command
from websockets.sync.client import connect

from hatgame_cli.app import app
from tests.support.broker import DEPLOY, free_port
from tests.support.programs import need
from tests.support.wire import PATIENCE, fetch

TEXT = (DEPLOY.parent / "docker-compose.yml").read_text()
SECRETS = {"HATGAME_KEY": "k", "MQTT_SERVER_PASSWORD": "s@/1", "MQTT_BOTS_PASSWORD": "b#2"}


def test_a_checkout_on_windows_keeps_line_endings(tmp_path):
    if not (DEPLOY.parent / ".git").exists():
        pytest.skip("this is not a git checkout")
    files = ["deploy/bots.sh", "deploy/mosquitto/acl", "tests/released/v1/pair/rounds.jsonl"]
    git = ["git", "-c", "core.autocrlf=true", "checkout-index", f"--prefix={tmp_path}/"]
    subprocess.run([*git, *files], cwd=DEPLOY.parent, check=True)
    assert [name for name in files if b"\r" in (tmp_path / name).read_bytes()] == []


def services(given):
    """Read the file, filling in variables as Compose does."""

    def fill(variable):
        name, operator, rest = variable.groups()
        return given.get(name, rest) if operator == ":-" else given[name]

    text = re.sub(r"(?<!\$)\$\{(\w+)(:[-?])?([^}]*)\}", fill, TEXT).replace("$$", "$")
    return yaml.safe_load(text)["services"]


def test_it_has_no_default_secret_and_stays_on_loopback():
    for name in SECRETS:
        with pytest.raises(KeyError, match=name):
            services({key: value for key, value in SECRETS.items() if key != name})
    ports = [port for service in services(SECRETS).values() for port in service.get("ports", [])]
    assert ports == ["127.0.0.1:1883:1883", "127.0.0.1:8765:8765"]


def test_every_flag_of_the_server_has_a_variable():
    flags = get_command(app).commands["serve"].params
    expected = ["HATGAME_" + flag.opts[0][2:].upper().replace("-", "_") for flag in flags]
    assert [flag.envvar for flag in flags] == expected


def test_the_services_come_up_healthy_and_leave_a_seat_for_a_person(tmp_path):
    need("mosquitto")
    need("mosquitto_pub", "mosquitto-clients")
    web, mqtt = free_port(), free_port()
    here = {"0.0.0.0": "127.0.0.1", "broker:": "127.0.0.1:", "//server:": "//127.0.0.1:"}
    here |= {"8765": str(web), "1883": str(mqtt), "/deploy": str(DEPLOY), "/data": str(tmp_path)}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def local(text):
        return re.sub("|".join(map(re.escape, here)), lambda found: here[found[0]], text)

    with ExitStack() as stack:
        for service in services(SECRETS).values():
            env = {name: local(value) for name, value in service["environment"].items()}
            env |= {"PATH": path, "TMPDIR": str(tmp_path), "ROUNDS": "1"}
            command = [local(word) for word in service["command"]]
            process = subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True)
            stack.enter_context(process)
            stack.callback(process.terminate)
            kind, *check = service["healthcheck"]["test"]
            give_up = time.monotonic() + PATIENCE
            while subprocess.run(
                check, env=env, shell=kind == "CMD-SHELL", capture_output=True
            ).returncode:
                assert time.monotonic() < give_up, check
                time.sleep(0.2)

        code = process.stdout.readline().strip()[-6:]
        me = stack.enter_context(connect(f"ws://127.0.0.1:{web}/ws", proxy=None))
        me.send(json.dumps({"type": "join", "protocol": 1, "code": code}))
        while (message := json.loads(me.recv(PATIENCE)))["type"] != "end":
            if message["type"] == "turn":
                me.send(json.dumps({"type": "call", "id": message["id"], "call": None}))
        assert (message["rounds"], message["faults"], process.wait(PATIENCE)) == (1, 0, 0)
        assert "hatgame_rounds_total 1.0" in fetch(f"ws://127.0.0.1:{web}", "/metrics").text
