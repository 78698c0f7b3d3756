import sys
from typing import Annotated

from typer import Argument, Option, prompt

from hatgame.text import printable
from hatgame_cli import options


def play(
    code: Annotated[str, Argument(metavar="CODE", help="The table's code.")],
    url: options.Url = options.DEFAULT_URL,
    name: Annotated[str, Option(help="What the others call you.")] = "",
    seat: Annotated[int | None, Option(min=0, metavar="N", help="Ask for this seat.")] = None,
    token: Annotated[str | None, Option(metavar="T", help="Resume a seat that you left.")] = None,
) -> None:
    """Take a seat yourself, in the terminal."""
    from hatgame_cli.output import say
    from hatgame_cli.signals import run_until_signalled
    from hatgame_cli.terminal.conversation import Conversation
    from hatgame_clients.person import Visit

    if not (name or token) and sys.stdin.isatty():
        name = prompt("Your name")
    visit = Visit(url, "join", code=code, name=name, seat=seat, token=token, live=True, person=True)
    conversation = Conversation(visit)
    try:
        run_until_signalled(conversation.run())
    finally:
        if visit.greeting and conversation.holds_a_seat:
            resume = f"hatgame play {code} --url {url} --token={visit.greeting['token']}"
            say(printable(f"Your seat is kept. To come back: {resume}"))
