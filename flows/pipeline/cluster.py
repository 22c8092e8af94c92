"""Units of work on a Dask cluster, whose workers may come and go."""

import logging
import pickle
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from joblib import Parallel, ParallelBackendBase, delayed

from flows.pipeline.workers import ONE_BY_ONE, LostWorkerError, single_threaded
from flows.project import versions
from ml.errors import InputError
from ml.parallel import Work

log = logging.getLogger("knhanes")
PATIENCE_SECONDS = 60  # for a cluster without workers
MISMATCH = "The Dask workers need the same knhanes-cvd and libraries as this run."
Unit = tuple[Work, int, Any]


def on_worker(expected: dict[str, str], batch: Callable[[], list[Unit]], shared: Any) -> list[Any]:
    """The versions are checked every time, because a worker may have joined since the run began."""
    if versions() != expected:
        raise InputError(MISMATCH)
    single_threaded()
    return [(key, work(shared, item)) for work, key, item in batch()]


class Backend(ParallelBackendBase):
    """joblib's own for Dask hangs on a lost task, and works locally once one worker is left."""

    supports_retrieve_callback = True

    def __init__(self, cluster: Cluster, shared: Any) -> None:
        super().__init__()
        self.cluster = cluster
        # A task and not a scatter, so that the scheduler can remake it if its worker dies.
        self.shared = cluster.client.submit(pickle.loads, pickle.dumps(shared), pure=False)

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(2, sum(self.cluster.client.nthreads().values()))

    def submit(self, func: Any, callback: Any = None) -> Any:
        future = self.cluster.client.submit(on_worker, versions(), func, self.shared, pure=False)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Any) -> Any:
        return future.result()


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise InputError(
                "dask_scheduler needs Dask. Install this project's `dask` extra."
            ) from error
        try:
            self.client = distributed.Client(address, timeout=15, set_as_default=False)
        except OSError as error:
            raise InputError(f"No Dask scheduler answers at {address}.") from error
        log.info("Working on the Dask cluster at %s.", address)
        self.address, self.stopped = address, threading.Event()
        self.cause: InputError = LostWorkerError("The run has been stopped.")
        threading.Thread(target=self.watch, daemon=True).start()

    def __call__(self, work: Work, shared: Any, items: dict[int, Any]) -> Iterator[tuple[int, Any]]:
        try:
            units = (delayed(tuple)((work, *pair)) for pair in items.items())
            yield from Parallel(backend=Backend(self, shared), **ONE_BY_ONE)(units)
        except Exception as error:
            if self.stopped.is_set():
                raise self.cause from error
            found = self.client.run(versions, on_error="return").values()
            if any(theirs != versions() for theirs in found):  # and so could not load the unit
                raise InputError(MISMATCH) from error
            raise

    def watch(self) -> None:
        """Stops the work if the cluster has had no worker for too long."""
        deadline = None
        while not self.stopped.wait(1):
            if self.client.status == "running" and self.client.nthreads():
                deadline = None
            elif deadline is None:
                log.info("The Dask cluster has no workers. Waiting %d s for one.", PATIENCE_SECONDS)
                deadline = time.monotonic() + PATIENCE_SECONDS
            elif time.monotonic() > deadline:
                self.cause = InputError(
                    f"The Dask cluster at {self.address} has no workers. Start one."
                )
                self.stop()

    def stop(self) -> None:
        self.stopped.set()
        self.client.close()
