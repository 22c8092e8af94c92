"""The two Prefect flows. Each stage of the study is one task."""

import logging
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

from prefect import flow, task
from prefect.artifacts import (
    create_markdown_artifact,
    create_progress_artifact,
    update_progress_artifact,
)
from prefect.cache_policies import NO_CACHE

from flows.ingest.prepared import TableSource
from flows.pipeline.refresh import reason_to_skip
from flows.service.parameters import Settings
from flows.study.loading import load_study, merge, parse_overrides, parse_study
from flows.study.settings import Study
from flows.workspace import Workspace

log = logging.getLogger("knhanes")
log.setLevel(logging.INFO)


class Tasks:
    """Runs stages as tasks, and moves the run's progress bar as they finish."""

    def __init__(self, study: Study) -> None:
        self.bar: Any = create_progress_artifact(0, description="Stages finished")
        self.done, self.expected = 0, 10 + 2 * len(study.variants)

    def __call__(self, name: str, work: Callable[[], Any]) -> Any:
        # Results stay out of Prefect: they are large, they are health data, and we cache them.
        found: list[Any] = []
        as_task = task(name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False)
        as_task(lambda: found.append(work()))()
        self.done += 1
        update_progress_artifact(self.bar, min(99, 100 * self.done / self.expected))
        return found[0]


def run_as_tasks(workspace: Workspace, study: Study, source: Path | TableSource) -> str:
    from flows.pipeline.study import run_study

    tasks = Tasks(study)
    summary = run_study(workspace, study, source, tasks)
    update_progress_artifact(tasks.bar, 100)
    # Indented, it is a code block, in which users' labels cannot become markup.
    create_markdown_artifact(textwrap.indent(summary, "    "), key="summary", description="Summary")
    return summary


@flow(name="study", persist_result=False)
def study_flow(
    data: str,
    workspace: str,
    study: str = "cvd",
    settings: Settings | None = None,
    overrides: list[str] | None = None,
    table: dict[str, str] | None = None,
) -> str:
    """Run the whole study.

    Args:
        data: The folder of yearly files, or a prepared table.
        workspace: The folder for warehouses and reports.
        study: A bundled study's name, or the full path of a study file.
        settings: Changes to the study's settings.
        overrides: Changes as KEY=VALUE, which `settings` wins over.
        table: For a prepared table, its columns: outcome, and optionally weight, stratum and psu.
    """
    typed = settings.model_dump(exclude_none=True, exclude_unset=True) if settings else {}
    changes = merge(parse_overrides(overrides or []), typed)
    if table:
        return run_as_tasks(
            Workspace.at(workspace), parse_study(study, changes), TableSource(Path(data), **table)
        )
    return run_as_tasks(Workspace.at(workspace), load_study(study, changes), Path(data))


@flow(name="refresh", persist_result=False)
def refresh_flow(
    data: str, workspace: str, study: str = "cvd", overrides: list[str] | None = None
) -> str:
    """Run the study again if a survey year has been added, reissued or removed.

    Args:
        data: The folder of yearly files.
        workspace: The folder for warehouses and reports.
        study: A bundled study's name, or the full path of a study file.
        overrides: Changes to the study's settings, as KEY=VALUE.
    """
    place, settings = Workspace.at(workspace), load_study(study, parse_overrides(overrides or []))
    if reason := reason_to_skip(place, settings, Path(data)):
        log.info(reason)
        return reason
    return run_as_tasks(place, settings, Path(data))
