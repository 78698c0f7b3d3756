"""Real servers on free loopback ports, in the test's own event loop."""

from contextlib import AsyncExitStack, asynccontextmanager

from hatgame_cli.wiring import PAGE, house_command
from hatgame_server.server import Config, run_server
from tests.support.wire import KEY, Venue

STAFF = {"page": PAGE, "house": house_command()}


@asynccontextmanager
async def open_venue(db, **options):
    config = Config(db=db, key=KEY, port=0, **options)
    async with run_server(config) as server, AsyncExitStack() as stack:
        yield Venue(server.url, stack, server)
