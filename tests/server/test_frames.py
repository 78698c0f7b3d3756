"""The short cuts in reading and writing frames never disagree with `websockets`."""

import json
import random

import pytest
from websockets.frames import Frame, Opcode

from hatgame_server.net.frames import least_size, short_text, text_header


def masked(data, opcode=Opcode.TEXT, fin=True):
    return Frame(opcode, data, fin).serialize(mask=True)


def call(turn, padding=0):
    return json.dumps({"type": "call", "id": turn, "call": 0}).encode() + b" " * padding


@pytest.fixture
async def watcher(venue):
    """A client, and the server's end of it, so that a test chooses how its bytes arrive."""
    code = (await venue.open("ebert"))["code"]
    client = await venue.watch(code)
    [peer] = venue.server.lobby.room(code).runners[0].watchers
    return client, peer


@pytest.mark.parametrize("size", [0, 1, 125, 126, 65_535, 65_536])
def test_sizes_at_the_edges(size):
    frame = Frame(Opcode.TEXT, message := b"x" * size)
    assert text_header(size) + message == frame.serialize(mask=False)
    assert least_size(frame) == len(masked(message))
    assert short_text(masked(message)) == (message if size < 126 else None)
    assert short_text(frame.serialize(mask=False)) is None


async def test_each_message_is_read_once_wherever_the_bytes_are_cut(watcher):
    (client, peer), chance, pieces = watcher, random.Random(0), []
    for turn in range(1, 201):
        text = call(turn, chance.choice([0, 0, 200]))
        halves = masked(text[:9], fin=False), masked(text[9:], Opcode.CONT)
        for frame in chance.choice(
            [[masked(text)], [halves[0], masked(b"", Opcode.PING), halves[1]]]
        ):
            cut = chance.choice([0, 0, 1, 2, 6, len(frame) - 1])
            pieces += filter(None, [frame[:cut], frame[cut:]])
    while pieces:
        count = chance.choice([1, 1, 1, 2])
        peer.data_received(b"".join(pieces[:count]))
        del pieces[:count]
    assert [error["id"] for error in await client.drain()] == list(range(1, 201))


async def test_a_frames_contents_are_never_taken_for_a_frame(watcher):
    (client, peer), inner = watcher, masked(call(7))
    peer.data_received(bytes([0x82, 0x80 + len(inner), 0, 0, 0, 0]))
    peer.data_received(inner)
    assert [error["code"] for error in await client.drain()] == ["binary_frame"]


async def test_a_message_may_not_interrupt_another(watcher):
    client, peer = watcher
    peer.data_received(masked(b"", fin=False))
    peer.data_received(masked(call(7)))
    await client.socket.wait_closed()
    assert client.socket.close_code == 1002
