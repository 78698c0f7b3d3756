"""A real Mosquitto on a free loopback port, started as `deploy/` starts it."""

import os
import socket
import subprocess
import time
from pathlib import Path

from tests.support.programs import need
from tests.support.wire import PATIENCE

DEPLOY = Path(__file__).parents[2] / "deploy"
PASSWORD = "p@ss/word"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for_port(port):
    give_up = time.monotonic() + PATIENCE
    while True:
        try:
            return socket.create_connection(("127.0.0.1", port)).close()
        except ConnectionRefusedError:
            assert time.monotonic() < give_up, f"nothing listens on {port}"
            time.sleep(0.02)


class Mosquitto:
    def __init__(self, folder):
        need("mosquitto")
        self.folder, self.port, self.process = folder, free_port(), None

    def start(self, *command, **settings):
        env = {
            "MQTT_SERVER_PASSWORD": PASSWORD,
            "MQTT_USERS": f"one:{PASSWORD} two:{PASSWORD}",
            "MQTT_PORT": str(self.port),
            "TMPDIR": str(self.folder),
        }
        self.process = subprocess.Popen(
            command or ["sh", DEPLOY / "mosquitto/start.sh"],
            env=os.environ | env | settings,
            stderr=subprocess.DEVNULL,
        )
        wait_for_port(self.port)

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def url(self, user, scheme="mqtt"):
        return f"{scheme}://{user}:p%40ss%2Fword@127.0.0.1:{self.port}"

    def login(self, user):
        return ["-h", "127.0.0.1", "-p", str(self.port), "-u", user, "-P", PASSWORD, "-q", "1"]
