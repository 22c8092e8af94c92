"""One attempt at a study: how its stages are timed, cached and stopped."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import copy_context
from pathlib import Path

from flows.code import code_of
from flows.pipeline.attempts import Attempt, attempting
from flows.pipeline.cache import Cache, key_of
from flows.pipeline.cluster import Cluster
from flows.pipeline.dispatch import Dispatcher
from flows.pipeline.workers import LostWorkerError, Pool, Processes, cores, preload
from flows.study.settings import Study
from flows.text import duration
from flows.warehouse.publish import settle
from flows.workspace import Workspace
from ml.records import Tables

log = logging.getLogger("knhanes")


class Run:
    """No dataclass, so that Prefect does not look into it."""

    def __init__(self, workspace: Workspace, study: Study, attempt: Attempt) -> None:
        self.workspace, self.study, self.attempt = workspace, study, attempt
        self.cache = Cache(workspace.cache(study.name))
        self.seconds: dict[str, float] = {}
        self.local = Processes(count := study.workers or cores(), workspace.scratch)
        self.pool: Pool = self.local
        self.failures: dict[str, Exception] = {}
        self.is_stopped = False
        self._under_way: list[str] = []
        self._journal = threading.Lock()
        # Enough stages that the workers stay busy, and not so many that their rows fill the memory.
        # They take their turns in order, on threads that reuse what the last stage has freed.
        self._places = ThreadPoolExecutor(count + 1 if count > 1 or study.dask_scheduler else 1)

    def warm_up(self) -> None:
        """Has the workers load the libraries, on cores that dbt leaves idle."""
        is_wanted = self.study.models and not self.study.dask_scheduler and self.local.count > 1
        modules = dict.fromkeys(
            range(self.local.count) if is_wanted else (), "ml.resampling.refits"
        )

        def load() -> None:
            with suppress(LostWorkerError, OSError):  # the run has ended first
                list(self.local(preload, None, modules))

        threading.Thread(target=load, daemon=True).start()

    def connect(self) -> None:
        """From now on, units go to the study's Dask cluster, if it has one."""
        if self.study.dask_scheduler:
            self.pool = Cluster(self.study.dask_scheduler)

    def stop(self) -> None:
        self.is_stopped = True
        for pool in (self.local, self.pool):
            pool.stop()

    def fail(self, stage: str, error: Exception) -> None:
        self.failures[stage] = error
        self.stop()

    def raise_failure(self) -> None:
        """The first that was a stage's own, if there has been any."""
        if self.failures:
            name = min(self.failures, key=lambda n: isinstance(self.failures[n], LostWorkerError))
            self.attempt.stage = name
            raise self.failures[name]

    @contextmanager
    def stage(self, name: str, is_cached: bool = False) -> Iterator[None]:
        with self._journal:
            self._under_way.append(name)
            self.attempt.record(", ".join(self._under_way))
        started = time.monotonic()
        log.info("%s: %s", name, "unchanged, so reused" if is_cached else "started")
        with self.attempt.cancellable():
            yield
        with self._journal:
            self._under_way.remove(name)
            if self._under_way:
                self.attempt.record(", ".join(self._under_way))
        if not is_cached:
            self.seconds[name] = round(time.monotonic() - started, 2)
            log.info("%s: done in %s", name, duration(self.seconds[name]))

    def cached(self, name: str, function: Callable[..., Tables], *arguments: object) -> Tables:
        """`function(*arguments, runner)`, unless the same code has had these arguments."""

        def compute(units: Path) -> Tables:
            # Only an exhaustive stage is long enough to be worth resuming part-way.
            kept = units if self.study.effort == "exhaustive" else None
            return function(*arguments, Dispatcher(name, self.pool, kept))

        def in_turn() -> Tables:
            if self.is_stopped:
                raise LostWorkerError("The run has been stopped.")
            key = key_of(code_of(function.__module__), arguments)
            with self.stage(name, self.cache.has(name, key)):
                return self.cache.tables(name, key, compute)

        return self._places.submit(copy_context().run, in_turn).result()

    def end(self) -> None:
        """Returns once no stage is writing."""
        self.stop()
        self._places.shutdown()


@contextmanager
def started(workspace: Workspace, study: Study) -> Iterator[Run]:
    """A run that has the workspace to itself, after any interrupted publishing is finished."""
    with workspace.locked(study.name), attempting(workspace, study.name) as attempt:
        settle(workspace, study.name)
        run = Run(workspace, study, attempt)
        try:
            yield run
        finally:
            run.end()
