"""Scoring new years with a frozen model."""

from dataclasses import replace

import numpy as np
import polars as pl

from flows.pipeline.cohort import Cohort
from flows.pipeline.previous import Frozen, Previous
from flows.validation.sample import Sample
from ml.evaluation.metrics import metrics
from ml.evaluation.predictions import Predictions
from ml.evaluation.stage import has_enough, named
from ml.fitted import Model
from ml.records import Tables
from ml.replicates import Replicates


def values_for(cohort: Cohort, model: Model, rows: np.ndarray) -> np.ndarray:
    """Where a whole year lacks a variable, its people are given the typical value."""
    values, is_absent = cohort.values[model.variables], cohort.is_absent[model.variables]
    return model.assuming_typical(values[rows].to_numpy(), is_absent[rows].to_numpy())


def score_years(cohort: Cohort, frozen: Frozen, years: list[int]) -> Tables:
    """Scores everyone in scope and, where the outcome is known, measures how well that went."""
    rows = cohort.rows(pl.col("is_in_scope") & pl.col("survey_year").is_in(years))
    if not len(rows) or not set(frozen.model.variables) <= set(cohort.values.columns):
        return {}
    score = frozen.model.score(values_for(cohort, frozen.model, rows))
    scores = cohort.design[rows]["participant_id", "survey_year"].with_columns(
        score=score, probability=frozen.model.probability(score)
    )
    tables, study, validation = {"newcomers": scores}, cohort.study, []
    for year in years:
        rows = cohort.rows(pl.col("exclusion_reason").is_null() & (pl.col("survey_year") == year))
        people = cohort.people(rows).only(frozen.model.variables)
        people = replace(people, values=values_for(cohort, frozen.model, rows))
        if has_enough(people):
            replicates = Replicates.draw(
                cohort.strata, people, study.evaluation.replicates, study.seed
            )
            found = metrics(Predictions.of(frozen.model, people), people, replicates)
            validation.append(found.with_columns(survey_year=year, **people.head_counts))
    if validation:
        tables["temporal_validation"] = pl.concat(validation)
    return {
        name: named(rows, frozen.key, model_run_id=frozen.run_id) for name, rows in tables.items()
    }


def validate_on(cohort: Cohort, frozen: Frozen, years: list[int]) -> Tables:
    """The new years together, as `knhanes validate` would judge them."""
    with_outcome = cohort.described["years"].filter("has_outcome")["survey_year"]
    if not (years := [year for year in years if year in with_outcome]):
        return {}
    sample = Sample.of_years(cohort, years, frozen.model.variables)
    earlier = cohort.rows((pl.col("split") == "train") & ~pl.col("survey_year").is_in(years))
    is_comparable = len(earlier) and set(frozen.model.variables) <= set(cohort.values.columns)
    if not (is_comparable and has_enough(sample.people)):
        return {}
    models = {frozen.key: frozen.model}
    return sample.tables(frozen.run_id, models, cohort.people(earlier), cohort.study)


def by_last_model(cohort: Cohort, previous: Previous | None) -> Tables:
    if not (previous and previous.model):
        return {}
    given = cohort, previous.model, previous.new_years(cohort)
    return score_years(*given) | validate_on(*given)


def without_outcome(cohort: Cohort, frozen: Frozen, scored: pl.DataFrame | None) -> Tables:
    """Scores the years that lack the outcome, unless the last run's model has `scored` them."""
    years = cohort.described["years"].filter(~pl.col("has_outcome"))["survey_year"]
    return score_years(
        cohort, frozen, [y for y in years if scored is None or y not in scored["survey_year"]]
    )
