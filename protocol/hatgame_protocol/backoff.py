"""The delays with which either end tries a lost connection again."""

import random
from collections.abc import Iterator

FIRST_RETRY_SECONDS = 0.1
LONGEST_RETRY_SECONDS = 5.0


def retry_delays() -> Iterator[float]:
    """Yield doubling delays, each a little random so that a crowd does not return as one."""
    longest = FIRST_RETRY_SECONDS
    while True:
        yield longest * random.uniform(0.5, 1)
        longest = min(2 * longest, LONGEST_RETRY_SECONDS)
