"""What the routes share: the server that they belong to, and reading a request."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.routing import BaseRoute

from hatgame_protocol.addresses import is_loopback
from hatgame_server.net.limits import Access, address_of
from hatgame_server.rooms.lobby import Lobby


class HostedContest(NamedTuple):
    """What a contest adds to the port."""

    name: str
    routes: Sequence[BaseRoute]
    samples: Path
    """A log whose tables are served beside the server's own."""
    secret_hash: str


@dataclass(frozen=True)
class Site:
    lobby: Lobby
    access: Access
    page: Path | None
    """The folder of the web page."""
    public_url: str | None
    """Where the operator says that others find the page."""
    lan_url: str | None
    contest: HostedContest | None = None


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def bearer(request: Request) -> str | None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    # Starlette reads headers as Latin-1, and a key may be any text.
    return secret.encode("latin-1").decode(errors="replace") if scheme.lower() == "bearer" else None


def address(request: Request) -> str:
    forwarded_for = ",".join(request.headers.getlist("X-Forwarded-For"))
    return address_of(request.client.host if request.client else "", forwarded_for)


def require_key(request: Request) -> None:
    if not site_of(request).access.fits_key(bearer(request), address(request)):
        raise unauthorised("the server's key")


def unauthorised(needed: str) -> HTTPException:
    problem = f'this needs {needed}, sent as "Authorization: Bearer ..."'
    return HTTPException(401, problem, {"WWW-Authenticate": "Bearer"})


async def body(request: Request, most: int, limit: str) -> bytes:
    """Read no more than is allowed. `limit` says how much that is, in a sentence."""
    data = bytearray()
    try:
        async for chunk in request.stream():
            data += chunk
            if len(data) > most:
                raise HTTPException(413, limit)
    except ClientDisconnect:
        raise HTTPException(400, "the request was abandoned; send it again") from None
    return bytes(data)


def join_url(request: Request) -> str | None:
    """Find an address that works from another device, if there is one."""
    site = site_of(request)
    if site.public_url:
        return None if is_loopback(urlsplit(site.public_url).hostname or "") else site.public_url
    return site.lan_url if is_loopback(request.url.hostname or "") else str(request.base_url)


def whole(request: Request, name: str, low: int, high: int) -> int | None:
    text = request.query_params.get(name)
    if text is None:
        return None
    if not (text.isascii() and text.isdigit() and len(text) < 20 and low <= int(text) <= high):
        raise HTTPException(400, f"{name} must be a whole number from {low} to {high:,}")
    return int(text)
