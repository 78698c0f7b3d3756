"""The web server on the one port: its routes, its headers, and the way in to the websocket."""

import asyncio
import re
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from typing import cast

import uvicorn
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from hatgame.errors import InputError
from hatgame_protocol import VERSION
from hatgame_protocol.errors import Code, RefusalError
from hatgame_server.net import history, page
from hatgame_server.net.backlog import Backlog
from hatgame_server.net.http import Site
from hatgame_server.net.metrics import Metrics
from hatgame_server.net.websocket import CLOSE_SECONDS, WebSocketPeer

MAX_CONNECTIONS = 20_000
PATIENCE_SECONDS = 30.0
_SLOWEST_UPLOAD = 30_000  # bytes in that time
_ACCEPT_PAUSE = 0.05

_FULL = b"HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\n\r\nThe server is full.\n"
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; connect-src 'self'"
)


@asynccontextmanager
async def serving(site: Site, metrics: Metrics, listener: socket.socket) -> AsyncIterator[None]:
    config = uvicorn.Config(
        _app(site, metrics),
        ws=cast(type[asyncio.Protocol], partial(WebSocketPeer, site, Backlog())),
        http=_Connection,
        proxy_headers=False,
        lifespan="off",
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=int(CLOSE_SECONDS) + 1,
    )
    web = _Uvicorn(config)
    connection = partial(_Connection, config, web.server_state, {})
    running = asyncio.create_task(web.serve(sockets=[]))
    try:
        while not (web.started or running.done()):  # noqa: ASYNC110 (uvicorn has no event)
            await asyncio.sleep(0)
        accepting = asyncio.create_task(_accept(listener, connection))
        try:
            yield
        finally:
            accepting.cancel()
            await asyncio.wait([accepting])
            listener.close()
    finally:
        web.should_exit = True
        await running


async def _accept(listener: socket.socket, connection: Callable[[], asyncio.Protocol]) -> None:
    """Not `create_server`, which on Windows stops listening for good after one failed accept."""
    loop = asyncio.get_running_loop()
    listener.setblocking(False)

    async def attend(client: socket.socket) -> None:
        try:
            await loop.connect_accepted_socket(connection, client)
        except OSError:
            client.close()

    async with asyncio.TaskGroup() as arrivals:
        while True:
            try:
                client, _ = await loop.sock_accept(listener)
            except OSError:  # the client has gone, or there is no file to spare just now
                await asyncio.sleep(_ACCEPT_PAUSE)
            else:
                arrivals.create_task(attend(client))


def _app(site: Site, metrics: Metrics) -> Starlette:
    async def health(request: Request) -> Response:
        # No counters: they would move while hats are on.
        return JSONResponse({"status": "ok", "protocol": VERSION})

    async def figures(request: Request) -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    app = Starlette(
        routes=[
            Route("/health", health),
            Route("/metrics", figures),
            *history.ROUTES,
            *(site.contest.routes if site.contest else ()),
            *(page.routes(site.page) if site.page else ()),
        ],
        middleware=[Middleware(_strict_headers)],
        exception_handlers={HTTPException: _refusal, InputError: _refusal},
    )
    app.state.site = site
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


class _Uvicorn(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave signals to the program: tables must end before connections close."""
        yield


class _Connection(H11Protocol):
    """Each begins as HTTP. Left to itself, uvicorn would let one say nothing for ever."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._last_request: object = None
        self._was_stuck, self._received = False, 0
        self._watchdog = self.loop.call_later(PATIENCE_SECONDS, self._check)
        if len(self.connections) > MAX_CONNECTIONS:
            transport.write(_FULL)
            transport.close()

    def connection_lost(self, exc: Exception | None) -> None:
        self._watchdog.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        super().data_received(data)

    def handle_websocket_upgrade(self, event: object) -> None:
        self._watchdog.cancel()
        super().handle_websocket_upgrade(event)  # type: ignore[arg-type]

    def _check(self) -> None:
        """Drop a client that is getting on with neither a request nor its response."""
        cycle, stuck = self.cycle, self.flow.write_paused
        heard = cycle is not None and (not cycle.more_body or self._received >= _SLOWEST_UPLOAD)
        self._received = 0
        moving = heard and (cycle is not self._last_request or not cycle.response_complete)
        if not moving or (stuck and self._was_stuck):
            self.transport.abort()
        else:
            self._last_request, self._was_stuck = cycle, stuck
            self._watchdog = self.loop.call_later(PATIENCE_SECONDS, self._check)

    def resume_writing(self) -> None:
        self._was_stuck = False
        super().resume_writing()
