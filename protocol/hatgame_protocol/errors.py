"""The stable codes with which a server refuses a message."""

from enum import StrEnum

from hatgame.errors import InputError


class Code(StrEnum):
    """Why a message was refused. More codes may be added."""

    BAD_JSON = "bad_json"
    BINARY_FRAME = "binary_frame"
    UNKNOWN_TYPE = "unknown_type"
    BAD_MESSAGE = "bad_message"
    WRONG_PROTOCOL = "wrong_protocol"
    WRONG_KEY = "wrong_key"
    WRONG_TOKEN = "wrong_token"
    BAD_GAME = "bad_game"
    MISSING_FEATURE = "missing_feature"
    SERVER_FULL = "server_full"
    NO_TABLE = "no_table"
    NO_SEAT = "no_seat"
    SEAT_TAKEN = "seat_taken"
    NAME_TAKEN = "name_taken"
    TABLE_FULL = "table_full"
    ALREADY_JOINED = "already_joined"
    ALREADY_STARTED = "already_started"
    LOCKED = "locked"
    NOT_HOST = "not_host"
    NOT_NOW = "not_now"
    BAD_STRATEGY = "bad_strategy"
    NOT_SEATED = "not_seated"
    NOT_YOUR_TURN = "not_your_turn"
    ILLEGAL_CALL = "illegal_call"
    ALREADY_CALLED = "already_called"
    TOO_LATE = "too_late"
    REPLACED = "replaced"
    REMOVED = "removed"
    TOO_FAST = "too_fast"
    SERVER_FAULT = "server_fault"


class RefusalError(InputError):
    """An `error` message as an exception, on either side of the wire."""

    def __init__(self, code: str, message: str, turn: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.turn = turn
