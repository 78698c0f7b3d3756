"""The HTTP routes, on the same port as the websocket."""

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from hatgame_protocol import VERSION


async def health(request: Request) -> JSONResponse:
    # No counters: they would move while hats are on.
    return JSONResponse({"status": "ok", "protocol": VERSION})


def make_app() -> Starlette:
    return Starlette(routes=[Route("/health", health)])
