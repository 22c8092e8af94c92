"""What a paper says of its people and its models, beside their performance."""

import polars as pl

from flows.pipeline.cache import Tables
from flows.pipeline.cohort import Cohort
from flows.pipeline.learning import Learning, available, stack
from ml.evaluation import sample_size
from ml.explanation.additive import coefficients
from ml.fitted import RECOMMENDED
from ml.parallel import Runner
from ml.people import People
from ml.records import record

ALWAYS_ADJUSTED = ("age", "is_female")  # even where VIF drops them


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


def of_people(learning: Learning, selection: pl.DataFrame) -> Tables:
    cohort, study = learning.cohort, learning.cohort.study
    eligible = cohort.people(cohort.eligible_rows)
    described = cohort.side("train", "test", "removed")[0] if study.is_by_row else eligible
    reason = pl.col("exclusion_reason")
    in_scope = cohort.rows(reason.is_null() | (reason == "unknown_outcome"))
    sides = cohort.design[in_scope].with_columns(outcome=reason.is_not_null())
    with_excluded = People.from_frames(sides, cohort.values[in_scope], cohort.categorical)
    groups = cohort.domains[cohort.eligible_rows].drop("income", strict=False)

    own, usable = study.variables, available(selection)
    references = {n: v.reference_code for n, v in own.items() if v.reference_code is not None}
    shown = {name: cohort.kinds[name] for name in usable["variable"]}
    is_out = pl.col("dropped_by").eq_missing("vif") & ~pl.col("variable").is_in(ALWAYS_ADJUSTED)
    adjusted = {name: shown[name] for name in usable.filter(~is_out)["variable"]}
    for_odds = adjusted, references, study.missing == "impute", study.seed

    def compute(run: Runner) -> Tables:
        from ml.survey import characteristics, odds, prevalence

        return odds.odds_ratios(eligible, cohort.strata, *for_odds, run) | {
            "characteristics": characteristics.characteristics(
                described, cohort.strata, shown, study.is_by_row
            ),
            "exclusions": characteristics.exclusions(with_excluded, shown),
            "prevalence": prevalence.prevalence(eligible, cohort.strata, groups),
        }

    inputs = eligible, with_excluded, described, cohort.strata, shown, for_odds, groups
    collinear = usable.filter(is_out).select(
        "variable", note=pl.lit("left out: dropped by VIF among the training people")
    )
    more = {"odds_ratios": collinear, "steps": cohort_steps(cohort)}
    return stack([learning.run_stage("describe", inputs, compute), more])


def of_models(learning: Learning, tables: Tables) -> Tables:
    """The sample size that they call for, and the logistic model written out."""
    performance = tables.get("cross_validation", tables["metrics"])
    auc = performance.filter(model=RECOMMENDED, metric="auc")["estimate"].item()
    training = learning.cohort.training.only(available(tables["selection"])["variable"].to_list())
    found = {"sample_size": sample_size.assess(training, auc)}
    for model in learning.models(tables["models"].filter(model="logistic")).values():
        found["coefficients"] = coefficients(model, training)
    return found
