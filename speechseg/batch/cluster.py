"""The same work on a Dask cluster, whose workers have speechseg and see the same files."""

import logging
import threading
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from functools import partial
from typing import Any

import speechseg
from speechseg.batch.job import Job, Outcome, Runner
from speechseg.errors import InputError, MissingExtraError, UsageError
from speechseg.formats.read import Piece
from speechseg.processes import AHEAD

CONNECT_SECONDS = 15
_runners: dict[str, Runner] = {}
_loading = threading.Lock()


def on_cluster(
    job: Job,
    pieces: Iterable[Piece],
    address: str,
    if_dead: Callable[[Piece], list[Outcome]],
    warn: Callable[[str], None],
) -> Generator[list[Outcome], None, None]:
    """Each piece's outcomes, in order. The scheduler gives the work of a worker that dies to another."""
    client = _connect(address)
    from distributed import KilledWorker

    run = uuid.uuid4().hex
    running: deque[tuple[Piece, Any]] = deque()

    def oldest() -> list[Outcome]:
        piece, future = running.popleft()
        try:
            return future.result()
        except KilledWorker:
            return if_dead(piece)
        except ImportError as fault:
            raise InputError(f"a worker cannot run speechseg: {fault}", address) from None

    try:
        with client:
            threads = 0
            for number, piece in enumerate(pieces):
                # Workers come and go, so the number of tasks in flight follows them.
                if number % AHEAD == 0:
                    threads = sum(client.nthreads().values())
                if not threads:
                    warn(f"{address} has no workers yet; waiting for one")
                call = partial(_work, job, piece, run, speechseg.__version__)
                running.append((piece, client.submit(call, key=f"speechseg-{run}-{number}", priority=-number)))
                while running and (len(running) > AHEAD * max(threads, 1) or running[0][1].done()):
                    yield oldest()
            while running:
                yield oldest()
    except (CancelledError, OSError) as fault:
        raise InputError(f"the connection to the scheduler was lost ({type(fault).__name__})", address) from None


def _connect(address: str) -> Any:
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise MissingExtraError("--scheduler", "cluster") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        # A client that is given a malformed address hangs when Python exits, so the address is parsed first.
        get_address_host_port(address)
    except ValueError:
        raise UsageError(f'the scheduler is "{address}", but must be an address such as tcp://HOST:8786') from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError:
        raise InputError(f"no Dask scheduler answered within {CONNECT_SECONDS} s", address) from None
    except (RuntimeError, ValueError) as fault:
        raise InputError(f"cannot connect: {fault}", address) from None


def _work(job: Job, piece: Piece, run: str, version: str) -> list[Outcome]:
    """Runs on a worker, which loads the model once for each run."""
    if version != speechseg.__version__:
        raise InputError(f"a worker has speechseg {speechseg.__version__}, but this is {version}")
    with _loading:
        if run not in _runners:
            # A few are kept, since several runs may share a cluster.
            for stale in list(_runners)[:-3]:
                del _runners[stale]
            _runners[run] = Runner(job)
        runner = _runners[run]
    return runner(piece)
