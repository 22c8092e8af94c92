"""Writing a finished run into the next version of the warehouse."""

import json
from pathlib import Path

import polars as pl

from flows.pipeline import attempts
from flows.pipeline.inputs import Inputs
from flows.pipeline.run import Run
from flows.project import versions
from flows.report import output
from flows.report.summary import summary
from flows.study.catalogue import outcome_of
from flows.surveys import surveys
from flows.warehouse import tables
from flows.warehouse.database import Connection, connect
from flows.warehouse.publish import publishing
from ml.records import Tables


def run_row(
    run: Run, inputs: Inputs, results: Tables, notes: list[str], previous_id: str | None
) -> dict[str, object]:
    study, years, outcome = inputs.study, results["years"], outcome_of(inputs.study)
    span = surveys()[study.survey].span(years.filter("has_outcome")["survey_year"].drop_nulls())
    recommended = {}
    if study.models:
        best = results["models"].row(by_predicate=pl.col("is_recommended"), named=True)
        recommended = {"main_variant": study.variants[0]}
        recommended |= {f"recommended_{key}": best[key] for key in ("model", "variant")}
    return {
        "study": study.name,
        "started_at": run.attempt.started_at,
        "finished_at": attempts.now(),
        "is_synthetic": years["is_synthetic"].any(),
        "protocol": study.protocol,
        "caveat": study.caveat,
        "outcome": outcome.name,
        "outcome_label": outcome.label or outcome.name,
        "years": span or None,
        "survey": study.survey if span else None,
        **years["people", "eligible", "cases"].sum().row(0, named=True),
        **recommended,
        "weight": inputs.weight.column if inputs.weight else None,
        "previous_run_id": previous_id,
        "notes": json.dumps(notes, ensure_ascii=False),
        "settings": study.result_settings,
        "file_hashes": json.dumps(inputs.digests),
        "versions": json.dumps(versions()),
        "stage_seconds": json.dumps(run.seconds),
    }


def record_failures(connection: Connection, run: Run) -> None:
    query = "select run_id from results.runs union select run_id from results.failures"
    known = set(tables.read(connection, query)["run_id"])
    new = [
        entry for entry in attempts.unfinished(run.attempt.folder) if entry["run_id"] not in known
    ]
    tables.append(connection, "results.failures", pl.DataFrame(new))


def publish(
    run: Run,
    inputs: Inputs,
    cohort: Path,
    results: Tables,
    notes: list[str],
    previous_id: str | None,
) -> str:
    """Publishes the results together with their report, and returns the run's summary."""
    run_id, study = run.attempt.run_id, run.study.name
    earlier = run.workspace.state(study).get("sources", {})
    sources = {
        path: earlier[path] for path in earlier if path not in inputs.sources
    } | inputs.sources
    with publishing(run.workspace, study, cohort) as draft:
        with connect(draft.path) as connection:
            row = run_row(run, inputs, results, notes + draft.notes, previous_id)
            row["run_number"] = len(tables.read(connection, "select run_id from results.runs")) + 1
            for name, rows in (results | {"runs": pl.DataFrame([row])}).items():
                if not rows.is_empty():
                    tables.append(
                        connection, f"results.{name}", rows.with_columns(run_id=pl.lit(run_id))
                    )
            record_failures(connection, run)
        output.build_tables(draft.path, run.workspace.scratch)
        with connect(draft.path) as connection:
            text = summary(connection)
        draft.state = {
            "key": inputs.key,
            "digests": inputs.digests,
            "sources": sources,
            "run_id": run_id,
            "summary": text,
        }
        with run.stage("report"):
            output.draft_from(run.workspace, study, draft.path, draft.report)
    for path in run.attempt.folder.glob("*.json"):
        if path != run.attempt.path:
            path.unlink()
    return text
