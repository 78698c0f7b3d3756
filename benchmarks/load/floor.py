"""The cost of the wire: a bare `websockets` server, with no validation, deadlines or log.

It plays rainbow with 21 messages a round, or a line of 100 in which every call is broadcast.
"""

import asyncio
import json
import random
from itertools import count

from websockets.asyncio.server import broadcast, serve

filling, playing, codes = {}, set(), count()


async def rainbow(seats, rounds):
    for number in range(1, rounds + 1):
        hats = [random.randrange(7) for _ in seats]
        for seat, socket in enumerate(seats):
            seen = [None if wearer == seat else hat for wearer, hat in enumerate(hats)]
            await socket.send(json.dumps({"type": "turn", "id": number, "hats": seen}))
        calls = [json.loads(await socket.recv())["call"] for socket in seats]
        await reveal(seats, hats, calls)


async def line(seats, rounds):
    for number in range(1, rounds + 1):
        hats, calls = [random.randrange(2) for _ in seats], []
        for seat, socket in enumerate(seats):
            await socket.send(json.dumps({"type": "turn", "id": number, "hats": hats[seat + 1 :]}))
            calls.append(json.loads(await socket.recv())["call"])
            broadcast(seats, json.dumps({"type": "heard", "seat": seat, "call": calls[-1]}))
        await reveal(seats, hats, calls)


async def reveal(seats, hats, calls):
    right = sum(hat == call for hat, call in zip(hats, calls, strict=True))
    result = json.dumps({"type": "result", "hats": hats, "calls": calls, "right": right})
    for socket in seats:
        await socket.send(result)


async def attend(socket):
    async for text in socket:
        request = json.loads(text)
        if request["type"] == "open":
            filling[code := str(next(codes))] = (request, [])
            await socket.send(json.dumps({"type": "opened", "code": code, "host_token": ""}))
        elif request["type"] == "join":
            filling[request["code"]][1].append(socket)
            await socket.send(json.dumps({"type": "welcome"}))
            await socket.wait_closed()
        else:
            opened, seats = filling.pop(request["code"])
            playing.add(asyncio.create_task(play(opened, seats)))


async def play(opened, seats):
    await {"rainbow": rainbow, "line": line}[opened["game"]](seats, opened["rounds"])
    broadcast(seats, json.dumps({"type": "end", "rounds": opened["rounds"], "faults": 0}))


async def main():
    async with serve(attend, "127.0.0.1", 0, compression=None) as server:
        print(
            json.dumps({"url": f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"}), flush=True
        )
        await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
