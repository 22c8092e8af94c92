"""The study's stages, as Prefect tasks. `study.py` joins them."""

import logging
from pathlib import Path
from typing import NamedTuple

import polars as pl

from flows.pipeline import (
    build,
    cross_validation,
    description,
    exposure,
    forecast,
    newcomers,
    notes,
    refitting,
    results,
)
from flows.pipeline.cohort import Cohort
from flows.pipeline.inputs import Inputs
from flows.pipeline.learning import Learning, about_selection
from flows.pipeline.previous import Frozen, Previous, about_changes, previous_run, years_with_status
from flows.pipeline.run import Run
from flows.pipeline.tasks import stage
from flows.prepared.source import TableSource
from ml.fitted import RECOMMENDED
from ml.records import Tables, stack

log = logging.getLogger("knhanes")


class Built(NamedTuple):
    inputs: Inputs
    database: Path
    cohort: Cohort
    previous: Previous | None


def learning(run: Run, built: Built) -> Learning:
    return Learning(built.cohort, run.cached)


@stage("ingest")
def ingest(run: Run, source: Path | TableSource) -> Inputs:
    return build.read_inputs(run, source)


@stage("cohort")
def cohort(run: Run, inputs: Inputs) -> Built:
    run.warm_up()
    database, cohort = build.build_cohort(run, inputs)
    cohort.require_enough_cases()
    return Built(inputs, database, cohort, previous_run(run.workspace, cohort))


@stage("associations")
def associations(run: Run, built: Built) -> Tables:
    return exposure.associations(built.cohort, run.cached)


@stage("forecast")
def announce(run: Run, built: Built) -> None:
    seconds = run.cached("forecast", forecast.forecast, built.cohort)["forecast"].item()
    log.info(forecast.message(built.cohort.study, seconds))


@stage("score newcomers")
def score_newcomers(run: Run, built: Built) -> Tables:
    with run.stage("score newcomers"):
        return newcomers.by_last_model(built.cohort, built.previous)


@stage("select")
def select(run: Run, built: Built) -> Tables:
    selected = learning(run, built).select()
    for note in about_selection(selected["selection"]):
        log.info(note)
    return selected


@stage("train {name}")
def train(run: Run, built: Built, selected: Tables, name: str) -> Tables:
    return learning(run, built).train(name, selected["selection"])


@stage("evaluate")
def evaluate(run: Run, built: Built, trained: list[Tables]) -> Tables:
    return learning(run, built).evaluate(pl.concat(one["models"] for one in trained))


@stage("explain {name}")
def explain(run: Run, built: Built, trained: Tables, name: str) -> Tables:
    return learning(run, built).explain(name, trained["models"])


@stage("outer fold {number}")
def outer_fold(run: Run, built: Built, selected: Tables, number: int) -> Tables:
    return cross_validation.without_fold(learning(run, built), selected["selection"], number)


@stage("cross-validate")
def cross_validate(run: Run, built: Built, trained: list[Tables], folds: list[Tables]) -> Tables:
    own = learning(run, built)
    return cross_validation.on_everyone(own, own.reported(stack(trained)["models"]), folds)


@stage("refit")
def refit(run: Run, built: Built, trained: Tables) -> Tables:
    return refitting.refits(learning(run, built), trained)


@stage("describe")
def describe(run: Run, built: Built, selected: Tables | None) -> Tables:
    choice = description.Choice.of(built.cohort, selected["selection"] if selected else None)
    return description.of_people(built.cohort, run.cached, choice)


@stage("collect")
def collect(
    run: Run, built: Built, trained: list[Tables], explained: list[Tables], others: list[Tables]
) -> Tables:
    """Joins the learned stages' tables, and adds the little that needs several of them."""
    own, fitted = learning(run, built), stack(trained)
    summaries = own.reported(fitted.pop("models")).drop("arrays").with_row_index("sort_order")
    fitted.pop("choices", None)
    tables = stack([fitted, *explained, *others])
    tables["models"] = summaries.with_columns(is_recommended=pl.col("model") == RECOMMENDED).join(
        tables["models"], ["model", "variant"], maintain_order="left"
    )
    if (refits := tables.pop("refits", None)) is not None:
        tables = refitting.with_intervals(own, tables, refits)
    (recommended,) = own.trained(tables["models"].filter("is_recommended")).models().items()
    frozen = Frozen(run.attempt.run_id, *recommended)
    scored = newcomers.without_outcome(built.cohort, frozen, tables.get("newcomers"))
    return stack([tables, scored, description.of_models(own, tables)])


@stage("publish")
def publish(run: Run, built: Built, found: list[Tables]) -> str:
    inputs, database, cohort, previous = built
    described = cohort.described | {"years": years_with_status(cohort, previous)}
    described["variables"] = described.pop("dictionary")
    tables = stack([*found, {"steps": inputs.record}]) | described
    said = about_changes(tables["years"], previous, cohort.survey) + inputs.notes
    said += notes.about_cohort(cohort)
    said += (
        about_selection(tables["selection"]) if cohort.study.models else notes.about_absent(cohort)
    )
    with run.stage("publish"):
        return results.publish(
            run, inputs, database, tables, said, previous.run_id if previous else None
        )
