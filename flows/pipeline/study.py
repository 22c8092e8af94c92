"""The study from files to report, in the order of the paper's Figure 2."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import polars as pl

from flows.pipeline import cohort as cohorts
from flows.pipeline import (
    description,
    exposure,
    forecast,
    guards,
    newcomers,
    notes,
    refitting,
    results,
    validation,
    workers,
)
from flows.pipeline.attempts import attempting
from flows.pipeline.cache import Tables
from flows.pipeline.cluster import cluster
from flows.pipeline.cohort import Cohort
from flows.pipeline.inputs import Inputs
from flows.pipeline.learning import Learning, stack
from flows.pipeline.newcomers import Frozen, Previous
from flows.pipeline.run import AsTask, Run, directly
from flows.prepared.source import TableSource
from flows.report import folder, output
from flows.study.settings import Study
from flows.warehouse.database import connect
from flows.warehouse.publish import publishing, settle
from flows.workspace import Workspace
from ml.fitted import RECOMMENDED

log = logging.getLogger("knhanes")


def build_cohort(run: Run, inputs: Inputs) -> tuple[Path, Cohort]:
    name = f"{run.study.name}.duckdb"

    def build(folder: Path) -> None:
        cohorts.build(folder / name, run.workspace.scratch, inputs.contents)

    database = run.cached_folder("cohort", inputs.cohort_key, build) / name
    with connect(database, read_only=True) as connection:
        return database, Cohort.read(connection, inputs.study)


def learn(learning: Learning) -> Tables:
    selected = learning.select()
    selection = selected["selection"]
    for note in notes.about_selection(selection):
        log.info(note)
    trained = learning.train_all(selection)
    fitted, choices = trained.pop("models"), trained.pop("choices", pl.DataFrame())
    tables = stack([selected, trained, learning.evaluate(fitted), learning.explain_all(fitted)])
    tables["models"] = (
        fitted.drop("arrays")
        .with_row_index("sort_order")
        .with_columns(is_recommended=pl.col("model") == RECOMMENDED)
        .join(tables["models"], ["model", "variant"], maintain_order="left")
    )
    tables = stack([tables, validation.cross_validate(learning, fitted)])
    tables = refitting.with_intervals(learning, tables, choices)
    choice = description.Choice.after_selection(selection)
    of_people = description.of_people(learning.cohort, learning.run_stage, choice)
    return stack([tables, description.of_models(learning, tables), of_people])


def with_models(
    run: Run, learning: Learning, years: pl.DataFrame, previous: Frozen | None
) -> Tables:
    cohort, scored = learning.cohort, []
    if previous and (new := years.filter(status="new")["survey_year"].drop_nulls().to_list()):
        work = (newcomers.score_years, newcomers.validate_on)
        scored += run.stage("score newcomers", lambda: [do(cohort, previous, new) for do in work])
    if cohort.study.effort == "exhaustive":
        log.info(forecast.message(cohort.study, learning.forecast()))
    tables = learn(learning)
    unscored = years.filter(~pl.col("has_outcome"), (pl.col("status") != "new") | (not any(scored)))
    if len(unscored):
        ((key, model),) = learning.models(tables["models"].filter("is_recommended")).items()
        frozen = Frozen(run.attempt.run_id, key, model)
        scored.append(newcomers.score_years(cohort, frozen, unscored["survey_year"].to_list()))
    return tables | stack(scored)


def analyse(run: Run, cohort: Cohort, previous: Previous | None) -> Tables:
    study, years = cohort.study, newcomers.years_with_status(cohort, previous)
    workers.single_threaded()
    address = study.dask_scheduler
    with cluster(address) if address else workers.local_pool(study) as pool:
        run_stage = partial(run.cached_tables, pool)
        associations = exposure.associations(cohort, run_stage)
        if study.models:
            frozen = previous.model if previous else None
            tables = with_models(run, Learning(cohort, run_stage), years, frozen)
        else:
            tables = description.of_people(
                cohort, run_stage, description.Choice.without_models(cohort)
            )
    described = {
        ("variables" if n == "dictionary" else n): rows for n, rows in cohort.described.items()
    }
    return stack([tables, associations]) | described | {"years": years}


@contextmanager
def started(workspace: Workspace, study: Study, as_task: AsTask = directly) -> Iterator[Run]:
    """A run that has the workspace to itself, after any interrupted publishing is finished."""
    with workspace.locked(study.name), attempting(workspace, study.name) as attempt:
        settle(workspace, study.name)
        yield Run(workspace, study, attempt, as_task)


def restore_report(run: Run, run_id: str) -> None:
    if not folder.is_current(run.workspace.report(run.study.name), run_id):
        run.stage("report", partial(output.rewrite, run.workspace, run.study.name))


def complete(run: Run, inputs: Inputs) -> str:
    """Runs what has changed, publishes it, and returns the summary."""
    workspace, name = run.workspace, run.study.name
    if (state := workspace.state(name)).get("key") == inputs.key:
        log.info("Nothing has changed since run %s.", state["run_id"])
        restore_report(run, state["run_id"])
        summary = state["summary"]
    else:
        guards.require_replaceable(workspace.warehouse(name), inputs.files, inputs.study.survey)
        database, cohort = build_cohort(run, inputs)
        cohort.require_enough_cases()
        previous = newcomers.previous_run(workspace, cohort)
        tables = stack([analyse(run, cohort, previous), {"steps": inputs.record}])
        said = notes.about_changes(tables["years"], previous, cohort.survey) + inputs.notes
        said += notes.about_cohort(cohort)
        said += (
            notes.about_selection(tables["selection"])
            if cohort.study.models
            else notes.about_absent(cohort)
        )
        previous_id = previous.run_id if previous else None
        publish = partial(results.publish, run, inputs, database, tables, said, previous_id)
        summary = run.stage("publish", publish)
    return (
        f"{summary}\n\n"
        f"Warehouse: {workspace.warehouse(name)}\n"
        f"Report:    {workspace.report(name) / folder.PAGE}"
    )


def run_study(
    workspace: Workspace, study: Study, source: Path | TableSource, as_task: AsTask = directly
) -> str:
    with started(workspace, study, as_task) as run:
        return complete(run, run.stage("ingest", partial(Inputs.read, workspace, study, source)))


def build_only(workspace: Workspace, study: Study, data: Path) -> str:
    """Files to cohort tables, in a warehouse that has no results about other people."""
    warehouse, merged = workspace.warehouse(study.name), []
    with started(workspace, study) as run:
        inputs = run.stage("ingest", partial(Inputs.read, workspace, study, data))
        guards.require_replaceable(warehouse, inputs.files, study.survey)
        database, cohort = build_cohort(run, inputs)
        if run_id := workspace.state(study.name).get("run_id"):
            guards.require_same_cohort(warehouse, database, run_id)
        else:
            with publishing(workspace, study.name, database) as draft:
                merged = draft.notes
    steps = cohort.described["flow"]["step", "people", "rows"].rows()
    width = max(len(step) for step, _, _ in steps) + 1
    weight = (
        [f"Weight: {inputs.weight.column}, because {inputs.weight.reason}."]
        if inputs.weight
        else []
    )
    return "\n".join(
        ["SYNTHETIC DATA"] * cohort.described["years"]["is_synthetic"].any()
        + [f"{step:<{width}}{people:>9,} people {rows:>10,} rows" for step, people, rows in steps]
        + weight
        + inputs.notes
        + notes.about_cohort(cohort)
        + notes.about_absent(cohort)
        + merged
        + [f"Warehouse: {warehouse}"]
    )
