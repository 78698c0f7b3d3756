"""Play on this machine: a private server in this process, and its bots in a child."""

import asyncio
import json
import logging
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from fractions import Fraction
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from hatgame import Game
from hatgame.dealing.space import every_deal
from hatgame.errors import HatgameError, InputError
from hatgame.layout import layout_of
from hatgame.shell import SHIELDED
from hatgame_cli.logs import configure_logging
from hatgame_cli.output import progress
from hatgame_cli.wiring import module_command
from hatgame_server.rooms.plan import Plan
from hatgame_server.server import Config, Server, run_server
from hatgame_server.table.outbox import Peer


def each_deal(game: Game) -> list[list[Any]]:
    """List the legal deals as a user would choose them, which leaves any noise to chance."""
    game = replace(game, noise=Fraction(0))
    return [list(layout_of(game).values_in(deal)) for deal in every_deal(game).T.tolist()]


class LocalPlay:
    def __init__(self, server: Server, bots: asyncio.subprocess.Process) -> None:
        self._server = server
        self._bots = bots

    async def play(self, plan: Plan, strategies: Sequence[str], watcher: Peer | None = None) -> str:
        """Seat the strategies in rotation and play the table out. Return its id."""
        team = list(islice(cycle(strategies), plan.game.players))
        await self._order(game=plan.game.to_json(), strategies=team)
        room = self._server.lobby.open(plan)
        if watcher:
            room.runners[0].watch(watcher)
        playing = asyncio.create_task(self._order(url=self._server.url, code=room.code))
        try:
            with progress(plan.game.name) as show:
                while not playing.done():
                    show(room.table.score.rounds, plan.settings.rounds)
                    await asyncio.wait([playing], timeout=0.1)
            await playing
        finally:
            playing.cancel()
        return room.table.id

    async def _order(self, **order: object) -> None:
        assert self._bots.stdin
        assert self._bots.stdout
        self._bots.stdin.write(json.dumps(order).encode() + b"\n")
        line = await self._bots.stdout.readline()
        if not line:
            raise HatgameError(f"the bots' process died, with status {await self._bots.wait()}")
        reply = json.loads(line)
        if "error" in reply:
            raise (InputError if reply["input"] else HatgameError)(reply["error"])


@asynccontextmanager
async def local_play(db: Path) -> AsyncIterator[LocalPlay]:
    configure_logging(logging.WARNING)
    config = Config(db=db, key=secrets.token_urlsafe(), port=0, private=True)
    async with _bots() as bots, run_server(config) as server:
        yield LocalPlay(server, bots)


@asynccontextmanager
async def _bots() -> AsyncIterator[asyncio.subprocess.Process]:
    process = await asyncio.create_subprocess_exec(
        *module_command("hatgame_clients.team"),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        limit=1 << 24,
        **SHIELDED,  # Ctrl-C is for us: we end the table, and that stops the bots
    )
    try:
        yield process
    finally:
        assert process.stdin
        process.stdin.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(process.wait(), timeout=5)
        if process.returncode is None:
            process.kill()
            await process.wait()
