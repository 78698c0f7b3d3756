"""The web page's files, and the private routes that only it uses."""

import asyncio
import io
import json
import re
from contextlib import suppress
from itertools import chain
from pathlib import Path

import segno
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from hatgame.gamefile import MAX_BYTES, load_game_and_keys, small
from hatgame.gamefile.syntax import parse_file
from hatgame.words import rules_in_words
from hatgame_protocol.errors import RefusalError
from hatgame_server.log import export
from hatgame_server.log.reader import LoggedTable, read_log
from hatgame_server.net import files, studio
from hatgame_server.net.history import csv_response, csv_text
from hatgame_server.net.http import address, bearer, body, join_url, site_of, unauthorised


def routes(folder: Path) -> list[BaseRoute]:
    return [
        Route("/page/setup", setup),
        Route("/page/game", read_game, methods=["POST"]),
        *studio.routes(),
        Route("/page/qr/{place:path}.svg", qr_code),
        Route("/page/rooms/{code}.csv", room_as_csv),
        Route("/page/rooms/{code}.json", scores_so_far),
        *files.routes(folder),
    ]


async def setup(request: Request) -> Response:
    site = site_of(request)
    site.lobby.visitors_house.start()  # so that it is ready by the time that a visitor chooses
    return JSONResponse(
        {
            "strategies": await site.lobby.house.strategies(),
            "needs_key": site.access.key is not None,
            "contest": site.contest and site.contest.name,
            "join_url": join_url(request),
            "practice": {"players": small.MAX_PLAYERS, "colours": small.MAX_COLOURS},
        }
    )


async def read_game(request: Request) -> Response:
    """Turn a pasted game file into the keys that `open` takes, and say what they mean."""
    site, secret = site_of(request), bearer(request)
    if not (site.lobby.is_host(secret or "") or site.access.fits_key(secret, address(request))):
        problem = "this needs the server's key, which is in the host link that the server prints"
        raise HTTPException(401, problem, {"WWW-Authenticate": "Bearer"})
    text = await body(request, MAX_BYTES, f"a game file may hold at most {MAX_BYTES:,} bytes")
    async with site.lobby.planning:
        game, keys = await asyncio.to_thread(lambda: load_game_and_keys(parse_file(text), {}))
    game.require_playable()
    answer = {"keys": keys, "players": game.players, "rules": rules_in_words(game)}
    return Response(json.dumps(answer, default=str), media_type="application/json")


def qr_code(request: Request) -> Response:
    place, url = request.path_params["place"], join_url(request)
    if url is None or not re.fullmatch(r"[a-zA-Z]{1,10}|puzzle/[a-z-]{1,60}", place):
        raise HTTPException(404, "there is no link for other devices")
    image = io.BytesIO()
    segno.make(f"{url}#{place}", error="m").save(image, kind="svg", light="white", omitsize=True)
    return Response(image.getvalue(), media_type="image/svg+xml")


async def room_as_csv(request: Request) -> Response:
    code, tables = await _hosts_tables(request)
    rows = csv_text(site_of(request).lobby.db, tables, export.BY_SEAT)
    # Without the byte-order mark, Excel misreads any name with an accent.
    return csv_response(chain("\ufeff", rows), f"hatgame-{code}")


async def scores_so_far(request: Request) -> Response:
    _, tables = await _hosts_tables(request)
    rows = [
        table.to_json()
        | {"game": table.game.title or table.game.name, "by_right": table.game.score == "right"}
        | {"seating": table.settings.seating, "place": table.settings.place}
        for table in tables
        if table.score.rounds
    ]
    return JSONResponse({"tables": rows})


async def _hosts_tables(request: Request) -> tuple[str, list[LoggedTable]]:
    """Give a room's code, and every table that it has had."""
    site, code, room = site_of(request), request.path_params["code"], None
    lobby = site.lobby
    if site.access.may_guess(address(request)):
        await lobby.recall(code)
    with suppress(RefusalError):  # one answer for both, or this would tell which codes are in use
        room = lobby.room(code, even_closed=True)
    if room is None or not room.fits_host_token(bearer(request) or ""):
        site.access.guessed_wrong(address(request))
        raise unauthorised("the room's host token")

    def read(ids: list[str]) -> list[LoggedTable]:
        with read_log(lobby.db) as log:
            return [table for each in ids if (table := log.table_with_id(each))]

    return room.code, await asyncio.to_thread(read, room.tables_so_far.copy())
