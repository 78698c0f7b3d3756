import logging
import secrets
from contextlib import suppress
from typing import Annotated

from typer import Option

from hatgame.errors import InputError
from hatgame_cli import options
from hatgame_protocol import DEFAULT_PORT


def serve(
    host: Annotated[
        str,
        Option(
            envvar="HATGAME_HOST",
            metavar="ADDRESS",
            help="Where to listen. `0.0.0.0` lets other machines in.",
        ),
    ] = "127.0.0.1",
    port: Annotated[
        int,
        Option(envvar="HATGAME_PORT", min=0, max=65535, metavar="N", help="0 picks a free port."),
    ] = DEFAULT_PORT,
    key: Annotated[
        str | None,
        Option(
            envvar="HATGAME_KEY",
            metavar="K",
            help="Needed to open a table. By default one is made up and printed.",
        ),
    ] = None,
    no_key: Annotated[
        bool, Option("--no-key", envvar="HATGAME_NO_KEY", help="Let anyone open tables.")
    ] = False,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Run the server, until Ctrl-C or SIGTERM."""
    import structlog

    from hatgame_cli.logs import configure_logging
    from hatgame_cli.output import print_json, say
    from hatgame_cli.signals import run_until_signalled
    from hatgame_server.server import serve as start

    if no_key and key is not None:
        raise InputError("--no-key cannot go with --key or HATGAME_KEY; keep one")
    made_up = secrets.token_hex(12) if key is None and not no_key else None
    path = options.log_path(db)
    configure_logging(logging.INFO)
    logger = structlog.get_logger()

    async def run() -> None:
        async with start(db=path, key=made_up or key, host=host, port=port) as server:
            logger.info("listening", url=server.url, db=str(path))
            if as_json:
                print_json({"url": server.url, "db": str(path), "key": made_up})
            else:
                key_flag = "" if no_key else f" --key {made_up or 'YOUR-KEY'}"
                say(f"Serving at {server.url}", "bold")
                say(f"Key:           {made_up or ('none' if no_key else 'the one that you gave')}")
                say(f"Open a table:  hatgame open rainbow --url {server.url}{key_flag}")
            await server.serve_forever()

    with suppress(KeyboardInterrupt):
        run_until_signalled(run())
    logger.info("stopped")
