"""Read the parts of a request."""

from starlette.exceptions import HTTPException
from starlette.requests import Request

from hatgame_server.lobby.allowance import address_of
from hatgame_server.lobby.lobby import Lobby


def lobby_of(request: Request) -> Lobby:
    lobby: Lobby = request.app.state.lobby
    return lobby


def bearer(request: Request) -> str | None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    # Starlette reads headers as Latin-1, and a key may be any text.
    return secret.encode("latin-1").decode(errors="replace") if scheme.lower() == "bearer" else None


def address(request: Request) -> str:
    forwarded_for = ",".join(request.headers.getlist("X-Forwarded-For"))
    return address_of(request.client.host if request.client else "", forwarded_for)


def require_key(request: Request) -> None:
    if not lobby_of(request).fits_key(bearer(request), address(request)):
        raise unauthorised("the server's key")


def unauthorised(needed: str) -> HTTPException:
    problem = f'this needs {needed}, sent as "Authorization: Bearer ..."'
    return HTTPException(401, problem, {"WWW-Authenticate": "Bearer"})


def whole(request: Request, name: str, low: int, high: int) -> int | None:
    text = request.query_params.get(name)
    if text is None:
        return None
    if not (text.isascii() and text.isdigit() and len(text) < 20 and low <= int(text) <= high):
        raise HTTPException(400, f"{name} must be a whole number from {low} to {high:,}")
    return int(text)
