"""What a paper says of its people and its models, beside their performance."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from flows.pipeline.cohort import Cohort
from flows.pipeline.learning import Cached, Learning, available
from flows.study.catalogue import Catalogue
from ml.evaluation import sample_size
from ml.explanation.additive import coefficients
from ml.fitted import RECOMMENDED
from ml.people import People
from ml.records import Tables, record, stack
from ml.stages.describe import Description, describe

ALWAYS_ADJUSTED = ("age", "is_female")  # even where VIF drops them


@dataclass(frozen=True)
class Choice:
    """The predictors that are described, and those of them that get no odds ratio."""

    shown: list[str]
    collinear: list[str]

    @classmethod
    def of(cls, cohort: Cohort, selection: pl.DataFrame | None) -> Choice:
        if selection is None:
            return cls([n for n in cohort.study.candidates if n not in cohort.unavailable], [])
        usable = available(selection)
        collinear = usable.filter(dropped_by="vif")["variable"]
        return cls(usable["variable"].to_list(), [n for n in collinear if n not in ALWAYS_ADJUSTED])


def cohort_steps(cohort: Cohort) -> pl.DataFrame:
    eligible, split = cohort.design[cohort.eligible_rows], cohort.study.split
    ages = cohort.values[cohort.eligible_rows].get_column("age", default=pl.Series([None]))
    test_years = eligible.filter(split="test")["survey_year"].drop_nulls().unique().sort()
    return record(
        "cohort",
        ages=[ages.min(), ages.max()] if ages.count() else None,
        psus=eligible["psu"].n_unique(),
        strata=eligible["stratum"].n_unique(),
        split=split.method,
        test_share=split.test_share,
        test_years=test_years.to_list(),
        test_psus=eligible.filter(split="test")["psu"].n_unique(),
        folds=len(cohort.training.folds),
    )


def references_of(cohort: Cohort) -> dict[str, float]:
    own = cohort.study.variables.items()
    return {name: code for name, v in own if (code := v.reference_code) is not None}


def standard_population(cohort: Cohort) -> dict[int, int]:
    """The people in each age band, by its youngest age. A prepared table has none."""
    is_table = cohort.design["survey_year"].has_nulls()
    rows = Catalogue(cohort.study, is_table).seed("standard_population")
    return {int(row["first_age"]): int(row["people"]) for row in rows}


def of_people(cohort: Cohort, cached: Cached, choice: Choice) -> Tables:
    study, eligible = cohort.study, cohort.people(cohort.eligible_rows)
    described = cohort.side("train", "test", "removed")[0] if study.is_by_row else eligible
    reason = pl.col("exclusion_reason")
    in_scope = cohort.rows(reason.is_null() | (reason == "unknown_outcome"))
    sides = cohort.design[in_scope].with_columns(outcome=reason.is_not_null())
    with_excluded = People.from_frames(sides, cohort.values[in_scope], cohort.categorical)
    groups = cohort.domains[cohort.eligible_rows].drop("income", strict=False)
    ages = (
        eligible.column("age") if "age_band" in groups.columns else np.full(len(eligible), np.nan)
    )
    shown = {name: cohort.kinds[name] for name in choice.shown or study.exposure.variables}
    given = Description(
        eligible=eligible.only(list(shown)),
        in_table_1=described.only(list(shown)),
        with_excluded=with_excluded.only(list(shown)),
        strata=cohort.strata,
        groups=groups,
        ages=ages,
        standard=standard_population(cohort),
        standard_name=cohort.survey.standard,
        kinds=shown,
        adjusted=[name for name in choice.shown if name not in choice.collinear],
        references=references_of(cohort),
        impute=study.missing == "impute",
        is_by_row=study.is_by_row,
        seed=study.seed,
    )
    collinear = pl.DataFrame({"variable": choice.collinear}, {"variable": str}).with_columns(
        note=pl.lit("left out: dropped by VIF among the training people")
    )
    more = {"odds_ratios": collinear, "steps": cohort_steps(cohort)}
    return stack([cached("describe", describe, given), more])


def of_models(learning: Learning, tables: Tables) -> Tables:
    """The sample size that they call for, and the logistic model written out."""
    performance = tables.get("cross_validation", tables["metrics"])
    auc = performance.filter(model=RECOMMENDED, metric="auc")["estimate"].item()
    training = learning.cohort.training.only(available(tables["selection"])["variable"].to_list())
    found = {"sample_size": sample_size.assess(training, auc)}
    for model in learning.trained(tables["models"].filter(model="logistic")).models().values():
        found["coefficients"] = coefficients(model, training)
    return found
