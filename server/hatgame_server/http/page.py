"""The web page's files, and the private routes that only it uses."""

import asyncio
import io
import json
import mimetypes
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import segno
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from hatgame.gamefile import MAX_BYTES, built_in_games, built_in_keys, load_game, load_game_and_keys
from hatgame.gamefile.syntax import parse_file
from hatgame.words import rules_in_words
from hatgame_protocol.addresses import is_loopback
from hatgame_protocol.errors import RefusalError
from hatgame_server.http.history import csv_response, csv_text
from hatgame_server.http.reading import bearer, lobby_of, require_key, unauthorised
from hatgame_server.lobby import practice
from hatgame_server.log import export
from hatgame_server.log.reader import read_log


@dataclass
class Site:
    folder: Path | None = None
    public_url: str | None = None
    """Where the operator says that others find the page."""
    lan_url: str | None = None


def routes(site: Site) -> list[BaseRoute]:
    if site.folder is None:
        return []
    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which will not run
    return [
        Route("/page/setup", setup),
        Route("/page/game", read_game, methods=["POST"]),
        Route("/page/qr/{code}.svg", qr_code),
        Route("/page/rooms/{code}.csv", room_as_csv),
        Mount("/", StaticFiles(directory=site.folder, html=True)),
    ]


async def setup(request: Request) -> Response:
    lobby = lobby_of(request)
    return JSONResponse(
        {
            "games": [_built_in(name) for name in built_in_games()],
            "strategies": await lobby.house.strategies(),
            "needs_key": lobby.has_key,
            "join_url": _join_url(request),
            "practice": {"players": practice.MAX_PLAYERS, "colours": practice.MAX_COLOURS},
        }
    )


async def read_game(request: Request) -> Response:
    """Turn a pasted game file into the keys that `open` takes, and say what they mean."""
    lobby = lobby_of(request)
    require_key(request)
    text = b""
    async for chunk in request.stream():
        if len(text := text + chunk) > MAX_BYTES:
            raise HTTPException(413, f"a game file may hold at most {MAX_BYTES:,} bytes")
    async with lobby.planning:
        game, keys = await asyncio.to_thread(lambda: load_game_and_keys(parse_file(text), {}))
    answer = {"keys": keys, "players": game.players, "rules": rules_in_words(game)}
    return Response(json.dumps(answer, default=str), media_type="application/json")


def qr_code(request: Request) -> Response:
    code, url = request.path_params["code"], _join_url(request)
    if url is None or not (code.isascii() and code.isalpha() and len(code) <= 10):
        raise HTTPException(404, "there is no link for other devices")
    image = io.BytesIO()
    segno.make(f"{url}#{code}", error="m").save(image, kind="svg", light="white", omitsize=True)
    return Response(image.getvalue(), media_type="image/svg+xml")


async def room_as_csv(request: Request) -> Response:
    lobby = lobby_of(request)
    room = None
    with suppress(RefusalError):  # one answer for both, or this would tell which codes are in use
        room = lobby.room(request.path_params["code"], even_closed=True)
    if room is None or not room.fits_host_token(bearer(request) or ""):
        raise unauthorised("an open room's host token")

    def rows(ids: list[str]) -> Iterator[str]:
        with read_log(lobby.db) as log:
            tables = [table for each in ids if (table := log.table_with_id(each))]
        yield from csv_text(lobby.db, tables, export.SEAT_COLUMNS, export.seat_rows)

    # Without the byte-order mark, Excel misreads any name with an accent.
    return csv_response(chain("\ufeff", rows(room.tables_so_far.copy())), f"hatgame-{room.code}")


@cache
def _built_in(name: str) -> dict[str, Any]:
    game = load_game(name)
    return {
        "name": name,
        "description": game.description,
        "players": game.players,
        "colour_names": game.colour_names,
        "keys": built_in_keys(name),
    }


def _join_url(request: Request) -> str | None:
    """Find an address that works from another device, if there is one."""
    site: Site = request.app.state.site
    if site.public_url:
        return None if is_loopback(urlsplit(site.public_url).hostname or "") else site.public_url
    return site.lan_url if is_loopback(request.url.hostname or "") else str(request.base_url)
