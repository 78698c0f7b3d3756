"""A person's seat, held across as many connections as it takes, and what they type into it."""

from collections.abc import AsyncGenerator

from hatgame import Game
from hatgame.errors import InputError
from hatgame.text import brief, fold, listing
from hatgame.view import Call, Message
from hatgame_clients.link import Link, LinkError, open_link
from hatgame_clients.retrying import Retries

_MOST_LISTED = 12


class Visit:
    def __init__(self, url: str, kind: str, **fields: object) -> None:
        """Arrive with this request, which is answered by `welcome` or `waiting`."""
        self.greeting: Message | None = None
        self._url = url
        self._arrival = kind, fields
        self._link: Link | None = None

    async def messages(self) -> AsyncGenerator[Message, None]:
        """Yield what the server sends, and `{"type": "lost"}` when the connection breaks."""
        retries = Retries()
        while True:
            try:
                async with open_link(self._url) as self._link:
                    kind, fields = self._arrival
                    fields = fields | {"features": Game.known_features()}
                    message = await self._link.request(kind, "welcome", "waiting", **fields)
                    self.greeting = message
                    resume = {"code": message["code"], "token": message["token"], "live": True}
                    self._arrival = "join", resume
                    while True:
                        retries.was_connected()
                        yield message
                        message = await self._link.receive()
                        retries.start_afresh()
            except LinkError as error:
                if self.greeting is None:
                    raise
                if self._link:
                    retries.was_connected()
                    self._link = None
                    yield {"type": "lost"}
                await retries.wait(error)

    async def send(self, kind: str, **fields: object) -> None:
        """Send if connected. A call that is lost is asked for again when the seat resumes."""
        if self._link:
            await self._link.send_if_open({"type": kind, **fields})


def read_call(game: Game, seat: int, typed: str) -> Call:
    """Read a colour by its name, the start of its name or its number, or a pass."""
    names = game.colour_names[: game.seat_colours[seat]]
    choices: dict[str, Call] = {"pass": None} if game.may_pass else {}
    choices |= {fold(name): colour for colour, name in enumerate(names)}
    text = fold(typed)
    if text in choices:
        return choices[text]
    if text == "-" and game.may_pass:
        return None
    if text.isdecimal() and len(text) < 5 and int(text) < len(names):
        return int(text)
    begun = [name for name in choices if text and name.startswith(text)]
    if len(begun) == 1:
        return choices[begun[0]]
    if begun:
        raise InputError(f"{brief(typed)} could be {listing(begun[:_MOST_LISTED], 'or')}")
    if text == "pass":
        raise InputError("nobody may pass in this game")
    offer = list(choices) if len(choices) <= _MOST_LISTED else ["a colour"]
    raise InputError(f"type {listing([*offer, f'a number from 0 to {len(names) - 1}'], 'or')}")
