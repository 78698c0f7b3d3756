"""What one client, or one address, may do: the server's key, and the limits."""

import hmac
import ipaddress
import time
from collections import Counter
from contextlib import suppress

from cachetools import LRUCache

from hatgame_protocol.errors import Code, RefusalError
from hatgame_server.table.seats import token_hash

MAX_PER_ADDRESS = 10_000
GUESSES, GUESSES_PER_SECOND = 600, 1
VISITORS_LOG_BYTES = 500 << 20
"""What practice without the key may add to the log. One address may have a quarter of it."""
_LOG_REFILL_SECONDS = 7 * 86_400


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


class Access:
    """The key, and each address's connections and wrong guesses at codes and keys."""

    def __init__(self, key: str | None) -> None:
        self.key = key
        self._sweep_at = 1000
        self._connections: Counter[str] = Counter()
        self._guesses: dict[str, Allowance] = {}
        self._log_space = _log_space(VISITORS_LOG_BYTES)
        self._log_space_of = LRUCache[str, Allowance](10_000)

    def connect(self, address: str) -> bool:
        allowed = self._connections[address] < MAX_PER_ADDRESS
        self._connections[address] += allowed
        return allowed

    def disconnect(self, address: str) -> None:
        self._connections[address] -= 1
        if not self._connections[address]:
            del self._connections[address]

    def fits_key(self, key: str | None, address: str) -> bool:
        if self.key is None or not key:
            return self.key is None
        self.require_a_guess_left(address)
        if not (fits := hmac.compare_digest(token_hash(key), token_hash(self.key))):
            self.guessed_wrong(address)
        return fits

    def spend_log_space(self, address: str, size: int) -> None:
        own = self._log_space_of.setdefault(address, _log_space(VISITORS_LOG_BYTES / 4))
        if not (own.spend(size) and self._log_space.spend(size)):
            problem = "visitors have used their share of this server's log for now"
            raise RefusalError(Code.SERVER_FULL, f"{problem}; try later, or give its key")

    def may_guess(self, address: str) -> bool:
        return address not in self._guesses or self._guesses[address].left >= 1

    def require_a_guess_left(self, address: str) -> None:
        """Refuse even a right guess, or the answer would still tell right from wrong."""
        if not self.may_guess(address):
            problem = "there have been too many wrong codes or keys from your address"
            raise RefusalError(Code.TOO_FAST, f"{problem}; wait a little")

    def guessed_wrong(self, address: str) -> None:
        self.require_a_guess_left(address)
        if len(self._guesses) > self._sweep_at:  # forget those who have served their time
            self._guesses = {who: has for who, has in self._guesses.items() if has.left < GUESSES}
            self._sweep_at = 2 * len(self._guesses) + 1000
        self._guesses.setdefault(address, Allowance(GUESSES, GUESSES_PER_SECOND)).spend(1)


def _log_space(most: float) -> Allowance:
    return Allowance(most, most / _LOG_REFILL_SECONDS)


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
