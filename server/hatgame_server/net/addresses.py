"""Where a server listens, and where others can find it."""

import errno
import ipaddress
import socket
from urllib.parse import urlsplit

import ifaddr

from hatgame.errors import InputError
from hatgame.text import brief
from hatgame_protocol.addresses import is_loopback

BACKLOG = 2048

_EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "tun", "tap", "utun", "wg", "zt")


def listen(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        return socket.create_server(address, family=family, backlog=BACKLOG)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(f"port {port} is already in use; choose another with --port") from None
        reason = getattr(error, "strerror", error)
        raise InputError(f"cannot listen on {host}, port {port}: {reason}") from None


def own_address(host: str, port: int) -> str:
    """Say where a listener is, as `host:port`, for a client on the same machine."""
    host = _EVERYWHERE.get(host, host)
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def lan_urls(host: str, port: int) -> list[str]:
    """List the page's addresses for other devices, likeliest first. Nothing is dialled."""
    if host not in _EVERYWHERE:
        return [] if is_loopback(host) else [f"http://{own_address(host, port)}/"]
    found = []
    for adapter in ifaddr.get_adapters():
        name = adapter.nice_name.lower()
        virtual = name.startswith(_VIRTUAL) or "virtual" in name
        for address in (ipaddress.ip_address(str(ip.ip)) for ip in adapter.ips if ip.is_IPv4):
            if not address.is_loopback:
                found.append((virtual, address.is_link_local, not address.is_private, str(address)))
    return [f"http://{address}:{port}/" for *_, address in sorted(found)]


def read_public_url(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}/"
    except ValueError:
        pass
    raise InputError(f"--public-url needs an address such as https://host/hats, not {brief(url)}")
