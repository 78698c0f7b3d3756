"""A hosted contest's judge, as the process that `hatgame serve --contest` starts."""

import json
import os
import pickle
import signal
import sys
import threading
from contextlib import ExitStack, suppress

from hatgame.errors import HatgameError, InputError
from hatgame.verifier.pool import cores, local_workers
from hatgame_cli.cluster import cluster_at
from hatgame_cli.report import render_report
from hatgame_cli.wiring import RUNNER, STARTERS
from hatgame_server.hosting.judge import Judge
from hatgame_server.hosting.store import Store
from hatgame_server.hosting.terms import Brief

_NICENESS = 10  # its workers and their seats inherit it, so the server's own tables come first


def main() -> None:
    brief: Brief = pickle.load(sys.stdin.buffer)
    news = os.fdopen(os.dup(1), "w")  # which no child inherits
    os.dup2(2, 1)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    if sys.platform != "win32":
        os.nice(_NICENESS)

    def tell(**fields: object) -> None:
        print(json.dumps(fields), file=news, flush=True)

    try:
        with ExitStack() as stack:
            workers = stack.enter_context(cluster_at(brief.scheduler, brief.workers))
            judge = Judge(
                terms=brief.terms,
                store=Store(brief.folder),
                workers=workers or stack.enter_context(local_workers(cores(brief.workers))),
                runner=RUNNER,
                starters=STARTERS,
                render_report=render_report,
            )
            stack.callback(signal.signal, signal.SIGTERM, signal.SIG_IGN)  # once it is leaving
            judge.sit(brief.rescore, on_ready=tell)
    except HatgameError as error:
        tell(error=str(error), input=isinstance(error, InputError))


def _end_with_the_server() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main()
