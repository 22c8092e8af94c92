"""`knhanes validate`."""

import logging
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from flows.pipeline import workers
from flows.pipeline.reruns import with_paths
from flows.pipeline.trained_on import people_of, training_people
from flows.prepared.source import TableSource
from flows.report import output
from flows.report.content import Content
from flows.report.external.results import validations
from flows.report.external.text import summary
from flows.report.words import BASELINES
from flows.scoring.stored import Stored, load_model
from flows.study.loading import checked, merge
from flows.study.settings import Study
from flows.validation import from_survey, from_table, strangers
from flows.validation.sample import Sample
from flows.warehouse import tables
from flows.warehouse.database import Connection, connect, reading
from flows.warehouse.publish import publishing, settle
from flows.workspace import Workspace
from ml.errors import InputError
from ml.evaluation.stage import MIN_OF_EACH, has_enough
from ml.fitted import Key, Model
from ml.people import People
from ml.records import Tables
from ml.storage.archive import from_bytes

log = logging.getLogger("knhanes")


@dataclass(frozen=True)
class Request:
    source: Path | TableSource
    survey: str | None = None
    year: int | None = None
    model: str | None = None
    variant: str | None = None
    overrides: dict[str, Any] = field(default_factory=dict)


def with_baselines(connection: Connection, stored: Stored) -> dict[Key, Model]:
    """Those that read no other variables than it does."""
    query = "select model, variant, arrays from results.models where run_id = ? and model in ?"
    rows = tables.read(connection, query, stored.run_id, list(BASELINES)).iter_rows()
    others = {(name, variant): from_bytes(data) for name, variant, data in rows}
    known = set(stored.model.variables)
    return {(stored.name, stored.variant): stored.model} | {
        key: model for key, model in others.items() if set(model.variables) <= known
    }


def read(
    request: Request, stored: Stored, training: People, test: People, scratch: Path
) -> tuple[Sample, Study]:
    source, variables = request.source, stored.model.variables
    if isinstance(source, TableSource):
        study = checked(merge(stored.study.model_dump(), request.overrides), stored.study.name)
        is_described = stored.is_table or "variables" in request.overrides
        sample = from_table.sample_of(study, stored, source, request.year, is_described)
    elif stored.is_table:
        raise InputError("This model was trained on a prepared table. Validate it with --table.")
    else:
        survey = from_survey.survey_of(source, request.survey, stored)
        study = from_survey.study_for(stored, survey, request.overrides)
        sample = from_survey.sample_of(study, stored, source, scratch)
        if survey.survey == stored.study.survey:
            from_survey.require_other_years(sample, training.ids)
    if sample.lacking(variables) == variables:
        raise InputError(
            f"The new data have none of the model's variables: {', '.join(variables)}."
        )
    sample = strangers.checked(sample, training, test, stored.model)
    if not has_enough(people := sample.people):
        raise InputError(
            f"{sample.about['source']} has {people.outcome.sum():,} cases among {len(people):,} "
            f"eligible people. A validation needs {MIN_OF_EACH} cases and as many non-cases."
        )
    return sample, study


def publish(workspace: Workspace, name: str, run_id: str, found: Tables) -> str:
    """The same validation made again takes the place of the first. Returns its summary."""
    key = found["external_validations"]["validation_id"].item()
    state = workspace.state(name)
    with publishing(workspace, name, cohort=None) as draft:
        with connect(draft.path) as connection:
            for table, rows in found.items():
                connection.execute(f"delete from results.{table} where validation_id = ?", [key])
                tables.append(
                    connection, f"results.{table}", rows.with_columns(run_id=pl.lit(run_id))
                )
            text = next(summary(v) for v in validations(Content(connection)) if v.id == key)
        draft.state = state
        log.info("Writing the report")
        output.build_tables(draft.path, workspace.scratch)
        output.draft_from(workspace, name, draft.path, draft.report)
    return "\n".join([text, *(f"Note: {note}" for note in draft.notes)])


def validate(workspace: Workspace, name: str, request: Request) -> str:
    warehouse = workspace.warehouse(name)
    load = partial(load_model, warehouse, None, request.model, request.variant)
    if not warehouse.exists():
        load()  # refuses, before a workspace is made
    workers.single_threaded()
    with workspace.locked(name):
        settle(workspace, name)
        stored = load()
        with reading(warehouse) as connection:
            training, test = (
                training_people(connection, stored.run_id),
                people_of(connection, "test"),
            )
            models = with_baselines(connection, stored)
        sample, study = read(request, stored, training, test, workspace.scratch)
        log.info("Validating on %s people", f"{len(sample.people):,}")
        with_framingham = study.has_framingham and "survey" in sample.about
        found = sample.tables(stored.run_id, models, training, study, with_framingham)
        text = publish(workspace, name, stored.run_id, found)
    return with_paths(text, workspace, name)
