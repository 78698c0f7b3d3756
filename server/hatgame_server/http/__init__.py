"""The HTTP routes, on the same port as the websocket."""

import re

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hatgame.errors import InputError
from hatgame_protocol import VERSION
from hatgame_protocol.errors import Code, RefusalError
from hatgame_server.http import history, page
from hatgame_server.http.reading import lobby_of
from hatgame_server.lobby.lobby import Lobby

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; connect-src 'self'"
)


async def health(request: Request) -> JSONResponse:
    # No counters: they would move while hats are on.
    return JSONResponse({"status": "ok", "protocol": VERSION})


async def metrics(request: Request) -> Response:
    figures = generate_latest(lobby_of(request).services.metrics.registry)
    return Response(figures, media_type=CONTENT_TYPE_LATEST)


def make_app(lobby: Lobby, site: page.Site) -> Starlette:
    app = Starlette(
        routes=[
            Route("/health", health),
            Route("/metrics", metrics),
            *history.ROUTES,
            *page.routes(site),
        ],
        middleware=[Middleware(_strict_headers)],
        exception_handlers={HTTPException: _refusal, InputError: _refusal},
    )
    app.state.lobby, app.state.site = lobby, site
    return app


def _refusal(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    too_fast = isinstance(error, RefusalError) and error.code == Code.TOO_FAST
    return JSONResponse({"error": str(error)}, 429 if too_fast else 400)


def _strict_headers(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        # Older phones do not count a websocket to the same host as 'self'.
        host = Headers(scope=scope).get("host", "")
        sockets = f" ws://{host} wss://{host}" if re.fullmatch(r"[a-zA-Z0-9.:-]+", host) else ""

        async def send_strictly(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = _POLICY + sockets
                headers["X-Content-Type-Options"] = "nosniff"
                headers["Referrer-Policy"] = "no-referrer"
                headers["Cache-Control"] = "no-cache"
            await send(message)

        await app(scope, receive, send_strictly)

    return serve
