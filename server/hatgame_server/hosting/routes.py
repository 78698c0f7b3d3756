"""A contest's HTTP routes. Each says who may use it, and runs off the event loop."""

import asyncio
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import BaseRoute, Route

from hatgame import zips
from hatgame.errors import InputError
from hatgame.times import iso, read_time
from hatgame_server.contest.notes import note_file
from hatgame_server.hosting import downloads, entrants, queue, roster, submissions
from hatgame_server.hosting.board import Board
from hatgame_server.hosting.store import ClosedError, Row, Store
from hatgame_server.net.history import csv_response
from hatgame_server.net.http import address, bearer, body, join_url, site_of, unauthorised

Who = Literal["anyone", "entrant", "either", "organiser"]

_NEEDED = {
    "entrant": "your token as the organiser last gave it",
    "either": "an entrant's token or the server's key",
    "organiser": "the server's key",
}
_QUEUE_SHOWN = 200
_BODIES_EACH = 3


class Order(BaseModel):
    """The fields that a JSON body may have."""

    model_config = ConfigDict(extra="forbid")

    name: str = ""
    names: list[str] = []
    submission: int | None = None
    closes: str = ""
    undo: bool = False


class Asked(NamedTuple):
    store: Store
    request: Request
    entrant: Row | None
    """None for the organiser, and for a route that anyone may use."""
    data: bytes

    @property
    def order(self) -> Order:
        try:
            return Order.model_validate_json(self.data or b"{}")
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "the body"
            raise InputError(f"{where}: {first['msg']}") from None

    @property
    def submission(self) -> Row:
        number = self.request.path_params["number"]
        if row := submissions.find(self.store, number, self.entrant):
            return row
        raise HTTPException(404, f"{'you have' if self.entrant else 'there is'} no such submission")

    def with_link(self, entrant: Row) -> Row:
        # A browser sends nothing after the #, so the token is in no server's or proxy's log.
        page = join_url(self.request) or self.request.base_url
        return entrant | {"link": f"{page}#enter/{entrant['token']}"}


Handler = Callable[[Asked], Row | Response]
_ROUTES: list[tuple[str, str, Who, Handler]] = []


def _route(line: str, who: Who) -> Callable[[Handler], None]:
    method, path = line.split()
    return lambda handler: _ROUTES.append((method, path, who, handler))


def routes(store: Store) -> list[BaseRoute]:
    board = Board(store)
    # They would queue for the store anyway, and a crowd of threads would starve the event loop.
    posting = asyncio.Lock()
    # One sender's other bodies wait in the network, and not in memory.
    uploading = defaultdict[object, asyncio.Semaphore](partial(asyncio.Semaphore, _BODIES_EACH))

    def standings(request: Request) -> Response:
        return Response(board.as_json(), media_type="application/json")

    async def serve(who: Who, handler: Handler, request: Request) -> Response:
        entrant = None if who == "anyone" else await _identify(store, request, who)
        post = request.method == "POST"
        try:
            async with uploading[entrant and entrant["id"]] if post else nullcontext():
                data = await _read_body(request, entrant) if post else b""
                async with posting if post else nullcontext():
                    answer = await run_in_threadpool(handler, Asked(store, request, entrant, data))
        except submissions.TooSoonError as error:
            raise HTTPException(429, str(error), {"Retry-After": str(error.seconds)}) from None
        except ClosedError as error:
            raise HTTPException(409, str(error)) from None
        return answer if isinstance(answer, Response) else JSONResponse(answer)

    return [
        Route("/contest/standings", standings),
        *(
            Route(path, partial(serve, who, handler), methods=[method])
            for method, path, who, handler in _ROUTES
        ),
    ]


async def _identify(store: Store, request: Request, who: Who) -> Row | None:
    secret, access = bearer(request), site_of(request).access
    entrant = await run_in_threadpool(entrants.with_token, store, secret or "")
    if entrant and who != "organiser":
        return entrant
    if not entrant and access.fits_key(secret, address(request)) and who != "entrant":
        return None
    raise unauthorised(_NEEDED[who] + ", and what you gave is not that" * bool(secret))


async def _read_body(request: Request, entrant: Row | None) -> bytes:
    if entrant:
        return await body(request, zips.MAX_ZIPPED, zips.LIMIT)
    return await body(request, roster.MAX_BYTES, roster.LIMIT)


def _zip(name: str, pieces: Iterator[bytes]) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}.zip"'}
    return StreamingResponse(pieces, media_type="application/zip", headers=headers)


# Anyone's


@_route("GET /contest", "anyone")
def _task(asked: Asked) -> Row:
    store = asked.store
    facts = {key: store[key] for key in ("name", "secret_hash")}
    return {**facts, **store.calendar(), **store["task"]}


@_route("GET /contest/kit.zip", "anyone")
def _kit(asked: Asked) -> Response:
    return _zip("kit", iter([asked.store.kit.read_bytes()]))


@_route("GET /contest/final-games.zip", "anyone")
def _final_games(asked: Asked) -> Response:
    if asked.store.phase != "final":
        raise HTTPException(404, "the final's games stay hidden until it is over")
    return _zip("final-games", iter([zips.zipped(downloads.published(asked.store, "drawn/*"))]))


# An entrant's


@_route("POST /contest/submissions", "entrant")
def _submit(asked: Asked) -> Response:
    store, entrant = asked.store, asked.entrant
    assert entrant
    submissions.require_welcome(store, entrant)
    if not (file := asked.request.query_params.get("file")):
        raise InputError("name the file, as in ?file=bot.py or ?file=bot.zip")
    row = submissions.find(store, submissions.accept(store, entrant, file, asked.data), entrant)
    assert row
    return JSONResponse(submissions.details(store, row, with_hidden=False), 201)


@_route("POST /contest/choose", "entrant")
def _choose(asked: Asked) -> Row:
    assert asked.entrant
    submissions.choose(asked.store, asked.entrant, asked.order.submission)
    return submissions.history(asked.store, asked.entrant)


@_route("GET /contest/history", "either")
def _history(asked: Asked) -> Row:
    store = asked.store
    entrant = asked.entrant or entrants.named(store, asked.request.query_params.get("name", ""))
    note = store.final / note_file("entries", entrant["name"])
    over = store.phase == "final" and note.exists()
    final = {"final_notes": "THE FINAL\n" + note.read_text("utf-8") if over else None}
    return submissions.history(store, entrant) | final


@_route("GET /contest/submissions/{number:int}", "either")
def _details(asked: Asked) -> Row:
    with_hidden = not asked.entrant or asked.store.phase == "final"
    return submissions.details(asked.store, asked.submission, with_hidden=with_hidden)


@_route("GET /contest/submissions/{number:int}/source.zip", "either")
def _source(asked: Asked) -> Response:
    number = asked.submission["number"]
    if not (files := submissions.source(asked.store, number).files):
        raise HTTPException(404, "a reference bot's source is where the contest's file says")
    return _zip(f"submission-{number}", iter([zips.zipped(files)]))


# The organiser's


@_route("POST /contest/entrants", "organiser")
def _invite(asked: Asked) -> Row:
    return _invited(asked, roster.people_named(asked.order.names))


@_route("POST /contest/roster", "organiser")
def _invite_a_roster(asked: Asked) -> Row:
    column = asked.request.query_params.get("column", "")
    return _invited(asked, roster.read_roster(asked.data, column))


def _invited(asked: Asked, people: list[roster.Person]) -> Row:
    invited, already = entrants.invite(asked.store, people)
    pairs = [(each.pop("roster"), asked.with_link(each)) for each in invited]
    sheet = [(cells, own | {"entry": own["name"]}) for cells, own in pairs]
    return {
        "entrants": [own for _, own in pairs],
        "already": already,
        "csv": downloads.beside_the_roster(sheet, ("entry", "link", "token")),
    }


@_route("GET /contest/entrants", "organiser")
def _entrants(asked: Asked) -> Row:
    rows = [
        {"name": each["name"], "submissions": each["sent"], "counts": each["counts"]}
        | {key: bool(each[key]) for key in ("reference", "withdrawn")}
        for each in entrants.everyone(asked.store)
    ]
    return {"entrants": rows}


@_route("GET /contest/queue", "organiser")
def _queue(asked: Asked) -> Row:
    store, jobs = asked.store, queue.waiting(asked.store)
    rows = [
        {"submission": job["number"], "entry": job["name"], "file": job["file"]}
        | {"at": iso(job["at"]), "stage": job["stage"] or "waiting", "again": job["waiting"] > 1}
        for job in jobs[:_QUEUE_SHOWN]
    ]
    news = {key: store[key] for key in ("final_progress", "last_fault")}
    return {**store.calendar(), **news, "waiting": len(jobs), "queue": rows}


@_route("POST /contest/token", "organiser")
def _replace_token(asked: Asked) -> Row:
    return asked.with_link(entrants.replace_token(asked.store, asked.order.name))


@_route("POST /contest/withdraw", "organiser")
def _withdraw(asked: Asked) -> Row:
    withdrawn = not asked.order.undo
    name = entrants.withdraw(asked.store, asked.order.name, withdrawn)
    return {"name": name, "withdrawn": withdrawn, "phase": asked.store.phase}


@_route("POST /contest/rescore", "organiser")
def _rescore(asked: Asked) -> Row:
    return {"waiting": queue.rescore(asked.store, asked.order.names)}


@_route("POST /contest/extend", "organiser")
def _extend(asked: Asked) -> Row:
    asked.store.extend(read_time(asked.order.closes))
    return asked.store.calendar()


@_route("POST /contest/freeze", "organiser")
def _freeze(asked: Asked) -> Row:
    asked.store.freeze(not asked.order.undo)
    return asked.store.calendar()


@_route("POST /contest/close", "organiser")
def _close(asked: Asked) -> Row:
    asked.store.close_now()
    return asked.store.calendar()


@_route("GET /contest/grades.csv", "organiser")
def _grades(asked: Asked) -> Response:
    # Without the byte-order mark, Excel misreads any name with an accent.
    return csv_response(["\ufeff", downloads.grades(asked.store)], "grades")


@_route("GET /contest/all.zip", "organiser")
def _archive(asked: Asked) -> Response:
    def pieces() -> Iterator[bytes]:
        with tempfile.TemporaryFile(dir=asked.store.folder) as file:
            zips.write_zip(downloads.archive(asked.store), file)
            file.seek(0)
            yield from iter(partial(file.read, 1 << 16), b"")

    return _zip("contest", pieces())
