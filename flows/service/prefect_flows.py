"""The two Prefect flows."""

import logging
import textwrap
from pathlib import Path

from prefect import flow
from prefect.artifacts import (
    create_markdown_artifact,
)

from flows.pipeline.refresh import refresh
from flows.prepared.source import TableSource
from flows.service.parameters import Settings
from flows.study.loading import load_study, merge, parse_overrides, parse_study
from flows.workspace import Workspace

log = logging.getLogger("knhanes")
log.setLevel(logging.INFO)


def show(summary: str | None) -> None:
    if summary:
        # Indented, it is a code block, in which users' labels cannot become markup.
        text = textwrap.indent(summary, "    ")
        create_markdown_artifact(text, key="summary", description="Summary")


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
        table: For a prepared table, its columns: outcome, and optionally id, weight, stratum and
            psu. Also sheet, in a workbook. The outcome is empty if the study defines it.
    """
    from flows.pipeline.study import run_study

    typed = settings.model_dump(exclude_none=True, exclude_unset=True) if settings else {}
    changes = merge(parse_overrides(overrides or []), typed)
    chosen = (parse_study if table else load_study)(study, changes)
    source = TableSource(Path(data), **table) if table else Path(data)
    show(summary := run_study(Workspace.at(workspace), chosen, source))
    return summary


@flow(name="refresh", persist_result=False)
def refresh_flow(
    data: str, workspace: str, study: str = "cvd", overrides: list[str] | None = None
) -> None:
    """Run the study again if a survey year has been added, reissued or removed.

    Args:
        data: The folder of yearly files.
        workspace: The folder for warehouses and reports.
        study: A bundled study's name, or the full path of a study file.
        overrides: Changes to the study's settings, as KEY=VALUE.
    """
    changes = parse_overrides(overrides or [])
    brief = parse_study(study, changes | {"models": []})  # whose libraries are slow to load
    show(refresh(Workspace.at(workspace), brief, Path(data), lambda: load_study(study, changes)))
