"""The server's side: start the judge, start it again if it stops, and offer the routes."""

import asyncio
import json
import pickle
import sqlite3
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing, suppress

import structlog

from hatgame.errors import HatgameError, InputError
from hatgame.shell import SHIELDED
from hatgame.times import iso
from hatgame_server.hosting.routes import routes
from hatgame_server.hosting.store import Store
from hatgame_server.hosting.terms import Brief
from hatgame_server.net.http import HostedContest

_PAUSE_SECONDS = 1, 10  # before a judge starts again, and after one that could not start
_STOP_SECONDS = 5

logger = structlog.get_logger()


@asynccontextmanager
async def hosting(brief: Brief, judge: Sequence[str]) -> AsyncIterator[HostedContest]:
    """`judge` is the command that runs one."""
    for note in brief.terms.plan.skipped:
        logger.warning(note)
    with suppress(OSError):  # opening the store explains any failure
        brief.folder.mkdir(mode=0o700, parents=True)
    with closing(Store(brief.folder)) as store:
        ready = asyncio.get_running_loop().create_future()
        keeping = asyncio.create_task(_keep_a_judge(brief, judge, store, ready))
        try:
            await asyncio.wait([ready, keeping], return_when=asyncio.FIRST_COMPLETED)
            if not ready.done():
                await keeping
            yield HostedContest(store["name"], routes(store), store.samples, store["secret_hash"])
        finally:
            keeping.cancel()
            await asyncio.wait([keeping])


async def _keep_a_judge(
    brief: Brief, command: Sequence[str], store: Store, ready: asyncio.Future[None]
) -> None:
    while True:
        async with _judge(command, brief) as judge:
            error = await _news(judge)
            if began := error is None:
                if not ready.done():
                    ready.set_result(None)
                error = await _news(judge)
        if await asyncio.to_thread(lambda: store.phase) == "final" and ready.done():
            return
        assert error
        if not ready.done():
            raise error
        logger.error("the judge has stopped, and will start again", cause=str(error))
        fault = {"at": iso(time.time()), "cause": str(error)}
        with suppress(sqlite3.Error):  # a full disk may be the very cause
            await asyncio.to_thread(store.__setitem__, "last_fault", fault)
        await asyncio.sleep(_PAUSE_SECONDS[not began])


async def _news(judge: Process) -> HatgameError | None:
    assert judge.stdout
    if not (line := await judge.stdout.readline()):
        return HatgameError("the judge was killed, or crashed")
    news = json.loads(line)
    return (InputError if news["input"] else HatgameError)(news["error"]) if news else None


@asynccontextmanager
async def _judge(command: Sequence[str], brief: Brief) -> AsyncIterator[Process]:
    judge = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, **SHIELDED)
    assert judge.stdin
    try:
        judge.stdin.write(pickle.dumps(brief))
        yield judge
    finally:
        with suppress(ProcessLookupError):
            judge.terminate()
        with suppress(TimeoutError):
            await asyncio.wait_for(judge.wait(), _STOP_SECONDS)
        judge.stdin.close()
