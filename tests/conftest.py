import gc
import os
import subprocess
import sys
from contextlib import AsyncExitStack, ExitStack

import pytest
from hypothesis import HealthCheck, settings

from hatgame_server.server import serve
from tests.support.command import Command
from tests.support.stand_in import StandIn
from tests.support.tournaments import wait_for
from tests.support.venues import STAFF, open_venue
from tests.support.wire import KEY, Venue

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # in each child, its idle threads spin while numpy loads
gc.set_threshold(20_000)  # as the command does; the default walks every module over and over

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def db(tmp_path):
    return tmp_path / "log.db"


@pytest.fixture
async def venue(db):
    """A real server on a free loopback port, in the test's own event loop."""
    async with serve(db=db, key=KEY, port=0) as server, AsyncExitStack() as stack:
        yield Venue(server.url, stack, server)


@pytest.fixture
async def staffed(db):
    """A venue with house bots and the web page, as `hatgame serve` has."""
    async with open_venue(db, **STAFF) as venue:
        yield venue


@pytest.fixture
def hatgame(tmp_path, db):
    """The command, run in an empty folder with a log of its own."""
    command = Command(tmp_path, db)
    yield command
    command.stop_all()


@pytest.fixture
def provider():
    with StandIn() as server:
        yield server


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def cluster(tmp_path_factory):
    """A scheduler and two workers, which start in a folder of their own."""
    distributed = pytest.importorskip("distributed")
    folder, quiet = tmp_path_factory.mktemp("cluster"), {"stderr": subprocess.DEVNULL}
    options = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster, ExitStack() as stack:
        workers = {}
        for name in "ab":
            command = [sys.executable, "-m", "distributed.cli.dask_worker", "--name", name]
            command += ["--host", "127.0.0.1", "--no-nanny", "--no-dashboard", "--nthreads", "1"]
            command += ["--dashboard-address", "127.0.0.1:0", cluster.scheduler_address]
            workers[name] = stack.enter_context(subprocess.Popen(command, cwd=folder, **quiet))
            stack.callback(workers[name].kill)
        wait_for(lambda: len(cluster.scheduler.workers) == 2)
        yield cluster.scheduler, workers, folder
