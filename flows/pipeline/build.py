"""From files to the cohort's tables: the start of every run, and all of `knhanes build`."""

from pathlib import Path

from flows.code import code_of
from flows.pipeline import cohort as cohorts
from flows.pipeline import guards, notes
from flows.pipeline.cache import key_of
from flows.pipeline.cohort import Cohort
from flows.pipeline.dispatch import Dispatcher
from flows.pipeline.inputs import Inputs
from flows.pipeline.run import Run, started
from flows.prepared.source import TableSource
from flows.study.settings import Study
from flows.warehouse.database import connect
from flows.warehouse.publish import publishing
from flows.workspace import Workspace


def read_inputs(run: Run, source: Path | TableSource) -> Inputs:
    with run.stage("ingest"):
        return Inputs.read(run.workspace, run.study, source, Dispatcher("ingest", run.local))


def build_cohort(run: Run, inputs: Inputs) -> tuple[Path, Cohort]:
    """Cached by all that dbt is given, so that no setting can be forgotten."""
    name, contents = f"{run.study.name}.duckdb", inputs.contents
    guards.require_replaceable(
        run.workspace.warehouse(run.study.name), inputs.files, run.study.survey
    )
    key = key_of(code_of(cohorts.__name__), name, contents)

    def build(folder: Path) -> None:
        cohorts.build(folder / name, run.workspace.scratch, contents)

    with run.stage("cohort", run.cache.has("cohort", key)):
        database = run.cache.folder("cohort", key, build) / name
    with connect(database, read_only=True) as connection:
        return database, Cohort.read(connection, inputs.study)


def build_only(workspace: Workspace, study: Study, data: Path) -> str:
    """Files to cohort tables, in a warehouse that has no results about other people."""
    warehouse, merged = workspace.warehouse(study.name), []
    with started(workspace, study) as run:
        inputs = read_inputs(run, data)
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
        (["SYNTHETIC DATA"] if cohort.described["years"]["is_synthetic"].any() else [])
        + [f"{step:<{width}}{people:>9,} people {rows:>10,} rows" for step, people, rows in steps]
        + weight
        + inputs.notes
        + notes.about_cohort(cohort)
        + notes.about_absent(cohort)
        + merged
        + [f"Warehouse: {warehouse}"]
    )
