"""Running units of work on a Dask cluster, whose workers may come and go."""

import logging
import pickle
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np

from flows.pipeline.workers import Pool, single_threaded
from flows.project import versions
from ml.errors import InputError
from ml.parallel import Work

log = logging.getLogger("knhanes")
PATIENCE_SECONDS = 60  # for a cluster without workers
MISMATCH = "The Dask workers need the same knhanes-cvd and libraries as this run."


def on_worker(expected: dict[str, str], work: Work, shared: Any, item: Any) -> np.ndarray:
    """Checked with every unit, because a worker may have joined since the run began."""
    if versions() != expected:
        raise InputError(MISMATCH)
    single_threaded()
    return work(shared, item)


def next_finished(finished: SimpleQueue[Any], client: Any) -> Any:
    """Waits for a unit for as long as the cluster has a worker."""
    deadline = None
    while True:
        with suppress(Empty):
            return finished.get(timeout=1)
        if client.nthreads():
            deadline = None
        elif deadline is None:
            log.info("The Dask cluster has no workers. Waiting %d s for one.", PATIENCE_SECONDS)
            deadline = time.monotonic() + PATIENCE_SECONDS
        elif time.monotonic() > deadline:
            raise InputError(
                f"The Dask cluster at {client.scheduler.address} has no workers. Start one."
            )


@contextmanager
def cluster(address: str) -> Iterator[Pool]:
    try:
        import distributed
    except ImportError as error:
        raise InputError(
            "dask_scheduler needs Dask. Install this project's `dask` extra."
        ) from error

    def pool(work: Work, shared: Any, items: dict[int, Any]) -> Iterator[tuple[int, np.ndarray]]:
        # A task and not a scatter, so that the scheduler can remake it if its worker dies.
        data = client.submit(pickle.loads, pickle.dumps(shared), pure=False)
        futures = {
            client.submit(on_worker, versions(), work, data, item, pure=False): i
            for i, item in items.items()
        }
        finished: SimpleQueue[Any] = SimpleQueue()
        for future in futures:
            future.add_done_callback(finished.put)
        for _ in futures:
            future = next_finished(finished, client)
            if future.status != "finished":
                require_same_versions()  # a worker without this code cannot even load a unit
            yield futures[future], future.result()

    def require_same_versions() -> None:
        if any(found != versions() for found in client.run(versions, on_error="return").values()):
            raise InputError(MISMATCH)

    try:
        client = distributed.Client(address, timeout=15, set_as_default=False)
    except OSError as error:
        raise InputError(f"No Dask scheduler answers at {address}.") from error
    with client:
        require_same_versions()
        yield pool
