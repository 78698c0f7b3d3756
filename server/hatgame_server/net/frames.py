"""Short cuts for the commonest websocket frame: a whole text message.

`websockets` still writes every header, and reads whatever is not exactly such a frame. Its own
reading and writing of these took a quarter of a round's time.
"""

from functools import lru_cache

from websockets import frames
from websockets.frames import Frame, Opcode

_WHOLE_TEXT, _MASKED = 0x81, 0x80
_SHORT = 126
_CLIENTS_HEADER = 6  # of a short frame: two bytes, and then the mask

_apply_mask = frames.apply_mask  # type: ignore[attr-defined]  # the compiled one, if there is one


@lru_cache(maxsize=4096)
def text_header(size: int) -> bytes:
    return Frame(Opcode.TEXT, bytes(size)).serialize(mask=False)[: -size or None]


def short_text(data: bytes) -> bytes | None:
    """Give the message, if these bytes are one short text frame from a client, and no more."""
    size = len(data) - _CLIENTS_HEADER
    if 0 <= size < _SHORT and data[0] == _WHOLE_TEXT and data[1] == _MASKED + size:
        return _apply_mask(data[_CLIENTS_HEADER:], data[2:_CLIENTS_HEADER])
    return None


def least_size(frame: Frame) -> int:
    """Count the bytes that a client's frame took, if its length was spelled as it should be."""
    size = len(frame.data)
    return _CLIENTS_HEADER + size + (0 if size < _SHORT else 2 if size < 1 << 16 else 8)
