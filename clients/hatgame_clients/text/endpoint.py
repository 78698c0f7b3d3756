"""A model behind an OpenAI-compatible `chat/completions` endpoint."""

import json
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from typing import Any
from urllib import request
from urllib.parse import SplitResult, urlsplit

from hatgame import HatgameError
from hatgame.errors import InputError
from hatgame.text import brief
from hatgame_clients.text.replies import UnreadableReplyError
from hatgame_protocol.addresses import is_loopback

Conversation = Sequence[Mapping[str, str]]

MAX_BYTES = 1 << 20
_FIRST_PAUSE = 0.5
_BUSY = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


class NoReplyError(HatgameError):
    """The endpoint could not be reached, refused the request, or sent no reply from a model."""


class _TryAgainError(NoReplyError):
    pause = 0.0
    """How long the endpoint asked to be left alone."""


class Endpoint:
    """Call it with a conversation to get the model's reply. It remembers nothing.

    Each request may take `seconds`, and is repeated up to `retries` times after a brief fault.
    `options`, such as `temperature`, are sent with it.
    """

    def __init__(
        self,
        url: str,
        model: str,
        *,
        key: str = "",
        seconds: float = 25,
        retries: int = 2,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        address, key = _read_address(url), key.strip()
        if not model.strip():
            raise InputError("the model needs a name: the one by which its endpoint knows it")
        if not (key.isascii() and key.isprintable()):
            raise InputError("the key has a line break or a character that is not ASCII")
        if not 0 < seconds <= 86_400:
            raise InputError(f"seconds is above 0 and at most 86,400, not {brief(seconds)}")
        if type(retries) is not int or not 0 <= retries <= 10:
            raise InputError(f"retries is a whole number from 0 to 10, not {brief(retries)}")
        if not isinstance(options, Mapping | None):
            raise InputError(f'options are like {{"temperature": 0}}, not {brief(options)}')
        self._url, self._host = address.geturl(), address.netloc
        self._key, self._seconds, self._retries = key, seconds, retries
        self._fields = {**(options or {}), "model": model.strip(), "stream": False}
        # No handler follows redirects, which would carry the key to another host.
        self._opener = request.OpenerDirector()
        proxies = request.ProxyHandler({} if is_loopback(address.hostname or "") else None)
        for handler in (
            proxies,
            request.HTTPHandler(),
            request.HTTPSHandler(),
            request.UnknownHandler(),
        ):
            self._opener.add_handler(handler)

    def __call__(self, conversation: Conversation) -> str:
        body = json.dumps({**self._fields, "messages": conversation}).encode()
        for retry in range(self._retries):
            try:
                return self._ask(body)
            except _TryAgainError as error:
                time.sleep(min(max(error.pause, _FIRST_PAUSE * 2**retry), self._seconds))
        return self._ask(body)

    def _ask(self, body: bytes) -> str:
        headers = {"Content-Type": "application/json", "User-Agent": "hatgame"}
        headers |= {"Authorization": f"Bearer {self._key}"} if self._key else {}
        deadline = time.monotonic() + self._seconds
        try:
            with self._opener.open(
                request.Request(self._url, body, headers), timeout=self._seconds
            ) as response:
                text = self._read(response, deadline)
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            if isinstance(cause, TimeoutError):
                raise _TryAgainError(f"no reply from {self._host} in {self._seconds:g} s") from None
            raise _TryAgainError(f"the connection to {self._host} failed: {cause}") from None
        if response.status == HTTPStatus.OK:
            return self._content(text)
        problem = f"{self._host} answered {response.status}: {self._quote(text)}"
        if response.status < HTTPStatus.INTERNAL_SERVER_ERROR and response.status not in _BUSY:
            raise NoReplyError(problem)
        busy = _TryAgainError(problem)
        with suppress(ValueError):
            busy.pause = int(response.headers.get("Retry-After", ""))
        raise busy

    def _read(self, response: HTTPResponse, deadline: float) -> str:
        data = bytearray()
        while chunk := response.read1(1 << 16):
            data += chunk
            if len(data) > MAX_BYTES:
                raise NoReplyError(f"{self._host} sent over {MAX_BYTES:,} bytes")
            if time.monotonic() > deadline:  # a trickle would never trip the socket's own timeout
                raise TimeoutError
        if response.length:
            raise ConnectionError("it closed in mid-reply")
        return data.decode("utf-8-sig", errors="replace")

    def _content(self, text: str) -> str:
        try:
            choice = json.loads(text)["choices"][0]
            content = choice["message"].get("content") or ""
            if not isinstance(content, str):
                content = "".join(part["text"] for part in content if part["type"] == "text")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise NoReplyError(f"{self._host} sent no completion: {self._quote(text)}") from None
        if choice.get("finish_reason") == "length":
            raise UnreadableReplyError("the reply was cut short by its limit of tokens", content)
        return str(content)

    def _quote(self, text: str) -> str:
        """Quote the endpoint, which may itself quote the key."""
        return repr(" ".join((text.replace(self._key, "...") if self._key else text).split())[:300])


def _read_address(url: str) -> SplitResult:
    """Complete an address that stops at the host, or at the API's root."""
    if "@" in url.partition("://")[2].partition("/")[0]:
        raise InputError("an endpoint's address cannot hold a password; give it as the key")
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        plain = parts.geturl().isascii() and " " not in parts.geturl()
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and plain:
            parts.hostname.encode("idna")
            root = parts.path.rstrip("/") or "/v1"
            return parts._replace(path=f"{root.removesuffix('/chat/completions')}/chat/completions")
    raise InputError(f"{brief(url)} is not an endpoint's address, such as https://HOST/v1")
