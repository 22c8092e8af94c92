"""Where units of work run: the threads or processes of this machine, and their progress."""

import hashlib
import logging
import multiprocessing
import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    as_completed,
)
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from threading import Thread
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from flows.files import replacing
from flows.study.settings import Study
from ml.errors import InputError
from ml.parallel import Work

log = logging.getLogger("knhanes")
Pool = Callable[[Work, Any, dict[int, Any]], Iterator[tuple[int, Any]]]
SECONDS_BETWEEN_REPORTS = 5


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def single_threaded() -> None:
    """One thread per unit: no oversubscription, and the same sums on any number of cores."""
    import ml.models  # noqa: F401  (loads SciPy's BLAS and OpenMP, so that they are limited too)
    from ml.quiet import ignore_expected_warnings

    threadpool_limits(1)
    ignore_expected_warnings()


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} hours"


@contextmanager
def local(executor: Executor) -> Iterator[Pool]:
    def pool(work: Work, shared: Any, items: dict[int, Any]) -> Iterator[tuple[int, Any]]:
        futures = {executor.submit(work, shared, item): i for i, item in items.items()}
        for future in as_completed(futures):
            yield futures[future], future.result()

    try:
        yield pool
    finally:
        executor.shutdown(wait=False, cancel_futures=True)


def threads(count: int) -> AbstractContextManager[Pool]:
    """They share memory and imports, and suffice while the work releases the interpreter lock."""
    return local(ThreadPoolExecutor(count))


def start_process(lifeline: Connection) -> None:
    def end_with_lifeline() -> None:
        wait([lifeline])
        os._exit(0)

    # On Ctrl-C, scikit-learn would return a half-trained network as a finished one.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=end_with_lifeline, daemon=True).start()
    single_threaded()


@contextmanager
def processes(count: int) -> Iterator[Pool]:
    """For the authors' grids, where scikit-learn's MLP holds the lock for most of a fit.

    They end at once when their pipe closes, as it does however this process ends.
    """
    spawn = multiprocessing.get_context("spawn")
    theirs, ours = spawn.Pipe(duplex=False)
    executor = ProcessPoolExecutor(count, spawn, start_process, (theirs,))
    try:
        with theirs, ours, local(executor) as pool:
            yield pool
    except BrokenExecutor as error:
        raise InputError(
            "A worker process was killed, perhaps for lack of memory. The same command resumes, "
            "and --set workers=N uses fewer."
        ) from error


def local_pool(study: Study) -> AbstractContextManager[Pool]:
    return (processes if study.effort == "exhaustive" else threads)(study.workers or cores())


@dataclass
class Dispatcher:
    """The `ml.parallel.Runner` of one stage. It reports progress, and can keep finished units."""

    stage: str
    pool: Pool
    units: Path | None = None
    last_report: float = 0.0
    done_before: int = 0
    label: str = ""

    def path(self, label: str, item: Any) -> Path | None:
        name = hashlib.sha256(f"{label} {item!r}".encode()).hexdigest()[:24]
        return self.units / f"{name}.npy" if self.units else None

    def __call__(self, label: str, work: Work, shared: Any, items: Sequence[Any]) -> list[Any]:
        paths = [self.path(label, item) for item in items]
        results = {i: np.load(path) for i, path in enumerate(paths) if path and path.exists()}
        if results:
            log.info("%s: resuming after %d of %d %s", self.stage, len(results), len(items), label)
        waiting = {i: item for i, item in enumerate(items) if i not in results}
        started, earlier = time.monotonic(), self.done_before if label == self.label else 0
        self.last_report = self.last_report or started
        for done, (i, result) in enumerate(self.pool(work, shared, waiting), start=1):
            results[i] = result
            if (path := paths[i]) and isinstance(result, np.ndarray):
                with replacing(path) as scratch, scratch.open("wb") as file:
                    np.save(file, result)
            now = time.monotonic()
            if now - self.last_report > max(SECONDS_BETWEEN_REPORTS, (now - started) / 20):
                left = duration((now - started) / done * (len(waiting) - done))
                count, total = earlier + len(results), earlier + len(items)
                log.info("%s: %s %d of %d, about %s left", self.stage, label, count, total, left)
                self.last_report = now
        self.label, self.done_before = label, earlier + len(items)
        return [results[i] for i in range(len(items))]
