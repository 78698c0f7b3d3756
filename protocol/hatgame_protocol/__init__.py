"""The wire protocol's messages. `protocol/README.md` is the specification."""

VERSION = 1
DEFAULT_PORT = 8765

SINCE = "since"
"""The feature of a client that need not be told again what it heard in its last turn."""

MAX_MESSAGE_BYTES = 1 << 20
MAX_BATCH = 1000
MAX_PACKED_BATCH = 10_000
MAX_NAME = 100
MAX_CHAT = 500
MAX_PLAN = 2000
MAX_ROUNDS = 10**9
MIN_SECONDS, MAX_SECONDS = 0.01, 86_400
NO_CLOCK = MAX_SECONDS
"""So long a turn that people are shown no clock."""
