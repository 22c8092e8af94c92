"""Units of work on this machine's cores, through joblib."""

import importlib
import os
import pickle
import shutil
import signal
import tempfile
import threading
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol

from joblib import Parallel, cpu_count, delayed, parallel_config
from joblib.externals.loky import process_executor
from threadpoolctl import threadpool_limits

from ml.errors import InputError
from ml.parallel import Work
from ml.quiet import ignore_expected_warnings
from ml.training.twins import SHELF

ONE_BY_ONE: dict[str, Any] = {"return_as": "generator_unordered", "batch_size": 1}
MOST_GROWTH = 10**9  # bytes, in a worker


class LostWorkerError(InputError):
    """The work was cut off, and was not itself at fault."""


class Pool(Protocol):
    def __call__(self, work: Work, shared: Any, items: dict[int, Any]) -> Iterator[tuple[int, Any]]:
        """Each item's key and `work(shared, item)`, as they finish. Any thread may call it."""

    def stop(self) -> None:
        """Ends every call soon, with a `LostWorkerError`."""


def cores() -> int:
    return cpu_count()


def single_threaded() -> None:
    """One thread per unit: no oversubscription, and the same sums on any number of cores."""
    import ml.models  # noqa: F401  (loads SciPy's BLAS and OpenMP, so that they are limited too)

    threadpool_limits(1)
    ignore_expected_warnings()


def on_threads(label: str, work: Work, shared: Any, items: Sequence[Any]) -> list[Any]:
    """A runner that starts at once, for work that releases the interpreter lock."""
    return Parallel(cores(), "threading")(delayed(work)(shared, item) for item in items)


def start_worker(parent: int, folder: Path) -> None:
    def end_with_run() -> None:
        while os.getppid() == parent and folder.exists():
            time.sleep(0.05)
        os._exit(0)

    # On Ctrl-C, scikit-learn would return a half-trained network as a finished one.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_run, daemon=True).start()
    ignore_expected_warnings()
    SHELF.folder = folder
    # joblib replaces a worker that has grown by 300 MB, which loading the libraries alone does.
    process_executor._MAX_MEMORY_LEAK_SIZE = MOST_GROWTH


def preload(_: None, module: str) -> None:
    importlib.import_module(module)


@lru_cache(maxsize=3)
def opened(parcel: Path) -> Any:
    with parcel.open("rb") as file:
        return pickle.load(file)


def unit(work: Work, parcel: Path, key: int, item: Any) -> tuple[int, Any]:
    return key, work(opened(parcel), item)


class Processes:
    """They start when first needed, and live only as long as their folder and this process."""

    def __init__(self, count: int, scratch: Path) -> None:
        self.count, self.folder = count, Path(tempfile.mkdtemp(dir=scratch))
        self.is_stopped, SHELF.folder = False, self.folder
        # joblib replaces a worker whose memory has grown, and runs its units on the next.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")

    def __call__(self, work: Work, shared: Any, items: dict[int, Any]) -> Iterator[tuple[int, Any]]:
        if self.count == 1:
            for key, item in items.items():
                self.require_running()
                yield key, work(shared, item)
        elif items:
            with self.parcel(shared) as parcel:
                yield from self.results(
                    delayed(unit)(work, parcel, *pair) for pair in items.items()
                )

    def require_running(self) -> None:
        if self.is_stopped:
            raise LostWorkerError("The run has been stopped.")

    @contextmanager
    def parcel(self, shared: Any) -> Iterator[Path]:
        """Each worker reads it once. joblib would send it with each unit, or use /dev/shm."""
        self.require_running()
        with tempfile.TemporaryDirectory(dir=self.folder, ignore_cleanup_errors=True) as folder:
            with (path := Path(folder, "shared")).open("wb") as file:
                pickle.dump(shared, file, pickle.HIGHEST_PROTOCOL)
            yield path

    def results(self, calls: Iterator[Any]) -> Iterator[tuple[int, Any]]:
        start = {"initializer": start_worker, "initargs": (os.getpid(), self.folder)}
        with parallel_config("loky", inner_max_num_threads=1, max_nbytes=None, **start):
            parallel = Parallel(self.count, **ONE_BY_ONE)
        try:
            yield from parallel(calls)
        except RuntimeError as error:
            if "executor" not in str(error):
                raise
            raise LostWorkerError(
                "A worker process was killed, perhaps for lack of memory. The same command "
                "resumes, and --set workers=N uses fewer."
            ) from error

    def stop(self) -> None:
        self.is_stopped = True
        shutil.rmtree(self.folder, ignore_errors=True)
