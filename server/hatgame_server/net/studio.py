"""The page's way to the library and the studio. The house's workers do all the studio's work."""

import json
from collections import Counter
from collections.abc import AsyncIterator
from functools import cache
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from hatgame import library
from hatgame.errors import HatgameError
from hatgame.gamefile import MAX_BYTES, built_in_games, small
from hatgame.library.showing import card, in_full
from hatgame.text import brief
from hatgame_protocol.base import Short
from hatgame_server.net.files import fixed
from hatgame_server.net.http import address, bearer, body, site_of, unauthorised

MAX_SECONDS = 300
MAX_JOBS, MAX_JOBS_AT_AN_ADDRESS = 200, 60
"""Those of visitors, running or waiting. A whole class may share an address."""
_VISITORS_BYTES = 100_000


class Job(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    task: Literal["read", "solve", "offers", "try", "watch", "riddle", "share", "draw"]
    name: Short | None = None
    """A built-in puzzle, in place of `text`."""
    text: str = ""
    changes: dict[str, str] = {}
    """The form's fields that are to be written into the text."""
    objective: Literal["average", "worst"] = "average"
    seconds: Annotated[float, Field(ge=1, le=MAX_SECONDS)] = 10
    strategy: Short | None = None
    table: dict[str, str] | None = None
    """A plan that was filled in. With neither, it is the best plan that there is."""
    deals: Literal["fair", "learner", "lost"] = "fair"
    round: Annotated[int, Field(ge=1)] = 1
    seat: Annotated[int, Field(ge=0)] = 0
    depth: Annotated[int, Field(ge=0, le=100)] = 0
    """Of the riddle that is to be drawn."""


def routes() -> list[Route]:
    jobs = Counter[str]()

    async def work(request: Request) -> Response:
        """Answer with lines of `news`, and then a `result` or an `error`."""
        site, who = site_of(request), address(request)
        keyed = site.access.fits_key(bearer(request), who)
        if bearer(request) and not keyed:  # or each keystroke would count as a guess at it
            raise unauthorised("the server's key, or none")
        job = await _job_in(request, keyed)

        async def lines() -> AsyncIterator[str]:
            busy = jobs[who] >= MAX_JOBS_AT_AN_ADDRESS or jobs.total() >= MAX_JOBS
            # The key goes first, and then whoever has the fewest jobs.
            rank = 0 if keyed else 1 + jobs[who]
            jobs[who] += not keyed
            try:
                if busy and not keyed:
                    raise HatgameError("the studio is full just now; try again in a moment")
                house = site.lobby.visitors_house
                async for line in house.work(job.model_dump() | {"keyed": keyed}, rank):
                    yield json.dumps(line) + "\n"
            except HatgameError as error:
                yield json.dumps({"error": str(error)}) + "\n"
            finally:
                jobs[who] -= not keyed
                if not jobs[who]:
                    del jobs[who]

        unbuffered = {"X-Accel-Buffering": "no"}  # or nginx would hold the progress back
        return StreamingResponse(lines(), headers=unbuffered, media_type="application/x-ndjson")

    return [
        Route("/page/library", fixed(_library(), "application/json")),
        Route("/page/library/{name}", _show_puzzle),
        Route("/page/studio", work, methods=["POST"]),
    ]


async def _job_in(request: Request, keyed: bool) -> Job:
    if request.headers.get("Content-Type") != "application/json":  # another site cannot send that
        raise HTTPException(415, "a job must be sent as application/json")
    most = MAX_BYTES if keyed else small.MAX_TEXT
    too_long = "without the server's key, " * (not keyed)
    too_long += f"a game file may hold at most {most:,} characters"
    try:
        job = Job.model_validate_json(
            await body(request, 2 * most if keyed else _VISITORS_BYTES, too_long)
        )
    except ValidationError as error:
        first = error.errors()[0]
        where = brief(first["loc"][0]) if first["loc"] else "the body"
        raise HTTPException(400, f"{where}: {first['msg']}") from None
    if max(len(job.text), sum(map(len, job.changes.values()))) > most:
        raise HTTPException(413, too_long)
    return job


def _show_puzzle(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in library.entries() and name not in built_in_games():
        raise HTTPException(404, f"the library has no puzzle called {brief(name)}")
    return Response(_puzzle(name), media_type="application/json")


@cache
def _library() -> str:
    def cards(chapter: library.Chapter) -> list[object]:
        return [card(library.puzzle_called(entry.name).game) for entry in chapter.entries]

    chapters = [
        {"title": each.title, "about": each.about, "puzzles": cards(each)}
        for each in library.chapters()
    ]
    return json.dumps({"chapters": chapters})


@cache
def _puzzle(name: str) -> str:
    shown, names = in_full(library.puzzle_called(name)), list(library.entries())
    if entry := library.entries().get(name):
        later = [library.puzzle_called(each).game for each in names[names.index(name) + 1 :][:1]]
        shown |= {"text": entry.text, "chapter": entry.chapter, "next": [*map(card, later)]}
    return json.dumps(shown, default=str)
