"""Websockets, as the protocol to which uvicorn hands a connection that asks for an upgrade.

It is callbacks around the `websockets` state machine rather than an ASGI handler, because ASGI
can neither send without waiting nor drop a client that has stopped reading.
"""

import asyncio
import socket
from http import HTTPStatus
from typing import Any, cast
from urllib.parse import SplitResult, urlsplit

from uvicorn.server import ServerState
from websockets.frames import CloseCode, Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol

from hatgame_protocol import MAX_MESSAGE_BYTES
from hatgame_protocol.errors import Code, RefusalError
from hatgame_server.net.backlog import Backlog
from hatgame_server.net.frames import least_size, short_text, text_header
from hatgame_server.net.http import Site
from hatgame_server.net.limits import address_of
from hatgame_server.net.session import Session

MAX_OUTBOX_BYTES = 8 << 20
PING_SECONDS = 20.0
SILENT_PINGS = 3
CLOSE_SECONDS = 2.0
IDLE_PINGS = 3
"""A connection that is in no room, and sends no message through this many pings, is closed."""

_BITE = 16_384
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


class WebSocketPeer(asyncio.Protocol):
    def __init__(
        self, site: Site, backlog: Backlog, *, server_state: ServerState, **unused: object
    ) -> None:
        self._loop = asyncio.get_running_loop()
        self._connections: set[Any] = server_state.connections
        self._site = site
        self._backlog = backlog
        self._frames: list[bytes] = []
        self._wire = ServerProtocol(max_size=MAX_MESSAGE_BYTES)  # and no compression: it costs more
        self._message = bytearray()
        self._is_text = True
        self._open = self._between_messages = self._mid_message = False
        self._unparsed = 0
        """Bytes that the wire has been given since the handshake, and has made no frame of."""
        self._closing = self._was_behind = False
        self._unanswered_pings = self._idle_pings = 0
        self._session: Session | None = None
        self._address = ""

    # What a room calls

    def send(self, kind: str, message: bytes) -> None:
        if self._open:
            if not self._frames:
                self._backlog.flush_soon(self)
            self._frames += text_header(len(message)), message

    def close(self, code: int = CloseCode.NORMAL_CLOSURE) -> None:
        if self._open:
            self._wire.send_close(code)
        self._obey_the_wire()

    # What the backlog calls

    @property
    def unread(self) -> int:
        return 0 if self._transport.is_closing() else self._transport.get_write_buffer_size()

    @property
    def seated(self) -> bool:
        return self._session is not None and self._session.seated

    def flush(self) -> None:
        data, transport = b"".join(self._frames), self._transport
        self._frames.clear()
        if not data or transport.is_closing():
            return
        transport.write(data)
        if (unread := transport.get_write_buffer_size()) > MAX_OUTBOX_BYTES:
            self.drop()
        elif unread or self._was_behind:
            self._was_behind = unread > 0
            self._backlog.note(self, unread, len(data))

    def drop(self) -> None:
        self._transport.abort()

    # What uvicorn and the event loop call

    def shutdown(self) -> None:
        self.close(CloseCode.GOING_AWAY)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._connections.add(self)
        self._timer = self._loop.call_later(PING_SECONDS, self._keep_alive)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        self._connections.discard(self)
        self._backlog.note(self, 0, 0)
        if self._session:
            self._site.access.disconnect(self._address)
            self._session.disconnect()

    def data_received(self, data: bytes) -> None:
        self._unanswered_pings = 0
        if self._between_messages and self._session and (message := short_text(data)):
            self._idle_pings = 0
            self._session.receive(message)
            return
        for start in range(0, len(data), _BITE):  # so that a flood is cut off early
            if not self._session or self._session.connected:
                self._parse(data[start : start + _BITE])

    def _parse(self, data: bytes) -> None:
        self._unparsed += len(data)
        self._wire.receive_data(data)
        self._open = self._wire.state is State.OPEN
        for event in self._wire.events_received():
            if self._session and isinstance(event, Frame):
                self._unparsed -= least_size(event)
                self._read_frame(event, self._session)
            elif isinstance(event, Request):
                self._unparsed = 0
                self._shake_hands(event)
        self._obey_the_wire()

    def _shake_hands(self, request: Request) -> None:
        peer, *_ = self._transport.get_extra_info("peername") or [""]
        address = address_of(peer, ",".join(request.headers.get_all("X-Forwarded-For")))
        if request.path.partition("?")[0].rstrip("/") != "/ws":
            response = self._wire.reject(HTTPStatus.NOT_FOUND, "The websocket is at /ws.\n")
        elif not _same_origin(request, self._site.public_url):
            response = self._wire.reject(HTTPStatus.FORBIDDEN, "Other sites may not connect.\n")
        elif not self._site.access.connect(address):
            problem = "Your address has too many connections.\n"
            response = self._wire.reject(HTTPStatus.TOO_MANY_REQUESTS, problem)
        else:
            self._address = address
            self._session = Session(self._site.lobby, self._site.access, self, address)
            response = self._wire.accept(request)
        self._wire.send_response(response)
        self._obey_the_wire()

    def _read_frame(self, frame: Frame, session: Session) -> None:
        opcode, message = frame.opcode, bytes(frame.data)
        if opcode is not Opcode.TEXT or not frame.fin:
            session.charge(0)
            if opcode in (Opcode.TEXT, Opcode.BINARY):
                self._is_text = opcode is Opcode.TEXT
            elif opcode is not Opcode.CONT:
                return
            self._message += message
            self._mid_message = not frame.fin
            if self._mid_message:
                return
            message, self._message = bytes(self._message), bytearray()
            if not self._is_text:
                session.refuse(RefusalError(Code.BINARY_FRAME, "send JSON in text frames"))
                return
        self._idle_pings = 0
        session.receive(message)

    def _obey_the_wire(self) -> None:
        """Send what the protocol itself has to say: a handshake, a ping, a pong or a close."""
        self._open = self._wire.state is State.OPEN
        self._between_messages = self._open and not (self._unparsed or self._mid_message)
        if not (chunks := self._wire.data_to_send()):
            return
        self._frames += chunks
        self.flush()
        if not chunks[-1] and not self._transport.is_closing():
            # Half-close: a full close with input unread would reset what we have just written.
            self._transport.write_eof()
        if self._wire.close_expected() and not self._closing:
            self._closing = True
            self._timer.cancel()
            self._timer = self._loop.call_later(CLOSE_SECONDS, self._transport.abort)

    def _keep_alive(self) -> None:
        if self._unanswered_pings == SILENT_PINGS or self._wire.state is not State.OPEN:
            self._transport.abort()
            return
        self._idle_pings = 0 if self._session and self._session.busy else self._idle_pings + 1
        if self._idle_pings > IDLE_PINGS:
            self.close(CloseCode.POLICY_VIOLATION)
            return
        self._unanswered_pings += 1
        self._timer = self._loop.call_later(PING_SECONDS, self._keep_alive)
        self._wire.send_ping(b"")
        self._obey_the_wire()


def _same_origin(request: Request, public_url: str | None) -> bool:
    """A browser names the page that connects, which must be ours. Other clients name none."""
    hosts = request.headers.get_all("Host") + ([urlsplit(public_url).netloc] if public_url else [])

    def is_ours(origin: SplitResult) -> bool:
        port = _DEFAULT_PORTS.get(origin.scheme, "")  # which a browser leaves out
        theirs, *ours = (host.lower().removesuffix(port) for host in (origin.netloc, *hosts))
        return theirs in ours

    try:
        return all(is_ours(urlsplit(origin)) for origin in request.headers.get_all("Origin"))
    except ValueError:
        return False
