"""How much one client, or one address, may do."""

import ipaddress
import time
from collections import Counter
from contextlib import suppress

from hatgame_protocol.errors import Code, RefusalError

MAX_PER_ADDRESS = 10_000
GUESSES, GUESSES_PER_SECOND = 600, 1


class Allowance:
    """It holds up to `most`, and is topped up steadily."""

    __slots__ = ("_counted", "_left", "_most", "_per_second")

    def __init__(self, most: float, per_second: float) -> None:
        self._left = self._most = most
        self._per_second = per_second
        self._counted = time.monotonic()

    @property
    def left(self) -> float:
        now = time.monotonic()
        self._left = min(self._most, self._left + (now - self._counted) * self._per_second)
        self._counted = now
        return self._left

    def spend(self, cost: float) -> bool:
        enough = self.left >= cost
        self._left -= cost * enough
        return enough


class Addresses:
    """Each address's connections, and its wrong guesses at codes and keys."""

    def __init__(self) -> None:
        self._connections: Counter[str] = Counter()
        self._guesses: dict[str, Allowance] = {}

    def connect(self, address: str) -> bool:
        allowed = self._connections[address] < MAX_PER_ADDRESS
        self._connections[address] += allowed
        return allowed

    def disconnect(self, address: str) -> None:
        self._connections[address] -= 1
        if not self._connections[address]:
            del self._connections[address]

    def require_a_guess_left(self, address: str) -> None:
        """Refuse even a right guess, or the answer would still tell right from wrong."""
        if address in self._guesses and self._guesses[address].left < 1:
            problem = (
                "there have been too many wrong codes or keys from your address; wait a little"
            )
            raise RefusalError(Code.TOO_FAST, problem)

    def guessed_wrong(self, address: str) -> None:
        self.require_a_guess_left(address)
        self._guesses.setdefault(address, Allowance(GUESSES, GUESSES_PER_SECOND)).spend(1)

    def forget_the_innocent(self) -> None:
        self._guesses = {key: each for key, each in self._guesses.items() if each.left < GUESSES}


def address_of(peer: str, forwarded_for: str | None) -> str:
    """Name a client for its limits. Only a proxy on this machine may speak for another."""
    with suppress(ValueError):
        address = ipaddress.ip_address(peer)
        if forwarded_for and address.is_loopback:
            address = ipaddress.ip_address(forwarded_for.rpartition(",")[2].strip())
        if isinstance(address, ipaddress.IPv6Address):  # one host has a whole /64 to choose from
            return str(address.ipv4_mapped or ipaddress.ip_network((address, 64), strict=False))
        return str(address)
    return peer
