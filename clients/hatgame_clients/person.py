"""A person's seat, held across as many connections as it takes, and what they type into it."""

from collections.abc import AsyncGenerator, Sequence

from hatgame import Game
from hatgame.calls import Heard
from hatgame.errors import InputError
from hatgame.text import brief, fold, listing
from hatgame.view import Call, Message
from hatgame.words import call_in_words
from hatgame_clients.link import Link, LinkError, open_link
from hatgame_clients.retrying import Retries
from hatgame_clients.spellings import objection, spellings_of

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


def read_call(game: Game, seat: int, typed: str, heard: Heard = ()) -> Call:
    """Read a legal guess by its name, the start of its name or its number, or a pass."""
    spellings, legal, text = spellings_of(game), game.calls.guesses(seat, heard), fold(typed)
    calls = spellings.meant_by(typed) or [None] * (text == "-")
    if text and not calls:
        calls = [None] * (game.may_pass and "pass".startswith(text))
        calls += [guess for guess in legal if spellings.begun_by(typed, guess)]
    if not calls:
        raise InputError(f"type {what_to_type(game, legal)}")
    if calls[1:]:
        names = [_name(game, call) for call in calls[:_MOST_LISTED]]
        raise InputError(f"{brief(typed)} could be {listing(names, 'or')}")
    if problem := objection(game, seat, calls[0], heard):
        raise InputError(problem)
    return calls[0]


def what_to_type(game: Game, legal: Sequence[Call]) -> str:
    offer = ["pass"] * game.may_pass
    if len(legal) + len(offer) <= _MOST_LISTED:
        offer += [_name(game, guess) for guess in legal]
    elif game.calls.colours:
        offer += ["a colour"]
    else:
        first, second, last = (_name(game, legal[place]) for place in (0, 1, -1))
        offer += [f"one of {first}, {second}, ... {last}"]
    if game.calls.colours and game.repeats:
        offer += [f"a number from 0 to {legal[-1]}"]
    return listing(offer, "or")


def _name(game: Game, call: Call) -> str:
    return "pass" if call is None else call_in_words(game, call)
