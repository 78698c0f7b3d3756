"""A broker's address, and hatgame's topics on it. `docs/reference/server.md` specifies them."""

import logging
import os
import re
import socket
import ssl
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self
from urllib.parse import parse_qsl, unquote, urlsplit

from hatgame.errors import InputError
from hatgame.extras import needs_extra

if TYPE_CHECKING:
    import aiomqtt

PORTS = {"mqtt": 1883, "mqtts": 8883}
IN_FLIGHT = 100

# paho gives a broker's refusals these MQTT 5 numbers. Its own errors, such as 4, are smaller.
_BAD_LOGIN = (134, 135)
_FORM = "mqtt://user:password@host:1883/prefix, or mqtts://...?ca=FILE&cert=FILE&key=FILE"
_NOT_IN_A_LEVEL = re.compile(r"[^\w.@-]")

# Its complaints come back as exceptions too, which are reported in our own words.
_quiet = logging.getLogger(__name__)
_quiet.disabled = True


def is_broker(address: str) -> bool:
    return address.strip().lower().startswith(("mqtt:", "mqtts:"))


def level(text: str) -> str:
    """Make any text safe as one level of a topic."""
    return _NOT_IN_A_LEVEL.sub("-", text)[:100] or "-"


def explained(error: BaseException) -> str:
    refused = getattr(error, "rc", None) in _BAD_LOGIN
    return "it refuses that user or password" if refused else str(error)


@dataclass(frozen=True)
class Broker:
    host: str
    port: int
    prefix: str
    user: str | None
    password: str | None = field(repr=False)
    tls: ssl.SSLContext | None

    @classmethod
    def at(cls, url: str) -> Self:
        with needs_extra("mqtt", "MQTT"):
            import aiomqtt  # noqa: F401
        try:
            parts = urlsplit(url.strip())
            port, files = parts.port or PORTS[parts.scheme], dict(parse_qsl(parts.query))
            prefix = parts.path.strip("/") or "hatgame"
            known = {"ca", "cert", "key"} if parts.scheme == "mqtts" else set()
            if not parts.hostname or parts.fragment or files.keys() - known:
                raise ValueError
            parts.hostname.encode("idna")
        except (ValueError, KeyError):
            # The address is not repeated, since it may hold a password.
            raise InputError(f"a broker's address looks like {_FORM}") from None
        if any(level(part) != part for part in prefix.split("/")):
            raise InputError("a topic prefix may hold only letters, digits, and . @ - _ /")
        password = unquote(parts.password or "") or os.environ.get("HATGAME_MQTT_PASSWORD")
        user, tls = unquote(parts.username or "") or None, _tls(files) if known else None
        return cls(parts.hostname, port, prefix, user, password if user else None, tls)

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"

    def topic(self, *levels: str) -> str:
        return "/".join([self.prefix, *levels])

    def client(
        self, identifier: str | None = None, will: "aiomqtt.Will | None" = None
    ) -> "aiomqtt.Client":
        import aiomqtt

        return aiomqtt.Client(
            self.host,
            self.port,
            username=self.user,
            password=self.password,
            identifier=identifier,
            will=will,
            tls_context=self.tls,
            keepalive=20,
            logger=_quiet,
            max_inflight_messages=IN_FLIGHT,
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
        )


def _tls(files: dict[str, str]) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=files.get("ca"))
        if "cert" in files:
            context.load_cert_chain(files["cert"], files.get("key"))
    except OSError as error:
        raise InputError(f"cannot use {', '.join(files.values())} for TLS: {error}") from None
    return context
