"""Workers on a Dask cluster."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from hatgame.errors import HatgameError, InputError
from hatgame.extras import needs_extra

if TYPE_CHECKING:
    from hatgame.verifier.pool import Workers

Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Send the work to this Dask scheduler: `tcp://host:8786`."),
]

_CONNECT_SECONDS = 10
_JOIN_SECONDS = 60


@contextmanager
def cluster_at(
    address: str | None, local: int | None, advice: str = ""
) -> Iterator["Workers | None"]:
    """Connect to a scheduler, if one is named. `local` is the rival option, --workers."""
    if address is None:
        yield None
        return
    if local:
        raise InputError("--workers counts local processes and --scheduler replaces them; keep one")
    from hatgame.verifier.pool import Workers, lost_work

    with needs_extra("cluster", "--scheduler"):
        from distributed import KilledWorker

    with _connect(address) as client:
        _require_hatgame(client)
        executor = client.get_executor(pure=False)
        try:
            yield Workers(executor.submit, max(1, sum(client.nthreads().values())))
        except KilledWorker:
            raise lost_work("one task killed several of the cluster's workers", advice) from None
        except CancelledError:
            raise lost_work(f"the scheduler at {address} has gone away", advice) from None
        finally:
            executor.shutdown(wait=False)


def _connect(address: str) -> Any:
    from distributed import Client
    from distributed.comm.addressing import get_address_host_port

    try:
        get_address_host_port(address)  # a client that fails on this hangs as it closes
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except OSError:
        raise HatgameError(f"no Dask scheduler answers at {address}") from None
    except ValueError as error:
        raise InputError(f"--scheduler needs an address such as tcp://host:8786: {error}") from None


def _require_hatgame(client: Any) -> None:
    """Tasks name their functions rather than carry them, so the versions must match."""
    from importlib.metadata import version

    try:
        client.wait_for_workers(1, timeout=_JOIN_SECONDS)
    except TimeoutError:
        raise HatgameError(f"no worker has joined the cluster in {_JOIN_SECONDS} seconds") from None
    ours = version("hatgame")
    for worker, theirs in client.run(version, "hatgame", on_error="return").items():
        if theirs != ours and not isinstance(theirs, OSError):  # Dask copes with one that is gone
            raise HatgameError(f"install hatgame {ours} on the worker at {worker}: it has {theirs}")
