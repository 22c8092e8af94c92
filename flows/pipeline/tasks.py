"""What makes a stage a Prefect task, while its rows stay out of Prefect."""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Concatenate

from prefect import Task, task
from prefect.artifacts import create_progress_artifact, update_progress_artifact
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture, as_completed, wait

from flows.pipeline.run import Run


class Ref[Value]:
    """A stage's result, as Prefect sees it: something to draw an edge for, with nothing inside."""

    def __init__(self, value: Value) -> None:
        self.value = value


def stage[**Given, Value](
    title: str,
) -> Callable[[Callable[Concatenate[Run, Given], Value]], Task[..., Ref[Value]]]:
    """The function takes and gives values, and its task `Ref`s. `title` may name its arguments."""

    def plain(given: Any) -> Any:
        if isinstance(given, list):
            return list(map(plain, given))
        return given.value if isinstance(given, Ref) else given

    def as_task(function: Callable[..., Value]) -> Task[..., Ref[Value]]:
        @functools.wraps(function)
        def by_reference(run: Run, *arguments: Any, **named: Any) -> Ref[Value]:
            try:
                return Ref(
                    function(run, *map(plain, arguments), **{k: plain(v) for k, v in named.items()})
                )
            except Exception as error:
                run.fail(title.format(**dict(zip(names, arguments, strict=False), **named)), error)
                raise

        names = function.__code__.co_varnames[1 : function.__code__.co_argcount]
        name = title.partition(" {")[0]
        # The cache is ours, as Prefect's would store health data.
        return task(name=name, task_run_name=title, cache_policy=NO_CACHE, persist_result=False)(
            by_reference
        )

    return as_task


@contextmanager
def together(run: Run) -> Iterator[Callable[..., PrefectFuture[Any]]]:
    """Yields a function that submits a stage. It ends when all have, or with the first failure."""
    futures: list[PrefectFuture[Any]] = []

    def submit(task: Task[..., Any], *arguments: object) -> PrefectFuture[Any]:
        futures.append(task.submit(run, *arguments))
        return futures[-1]

    try:
        yield submit
        show_progress(futures)
    except BaseException:
        run.stop()
        wait(futures)  # or they would still be writing when the workspace's lock is released
        raise
    run.raise_failure()


def show_progress(futures: Sequence[PrefectFuture[Any]]) -> None:
    bar: Any = create_progress_artifact(0, description="Analysis stages finished")
    for done, _ in enumerate(as_completed(list(futures)), 1):
        update_progress_artifact(bar, 100 * done / len(futures))
