"""What the outer folds are given: the recommended procedure and the baselines, and everyone."""

import polars as pl

from flows.pipeline.cohort import Cohort
from flows.pipeline.learning import BASIC, PLAIN, Learning
from ml.fitted import RECOMMENDED
from ml.records import Tables, record
from ml.resampling import outer_folds
from ml.stages.cross_validate import cross_validate
from ml.stages.given import Trained
from ml.stages.outer_fold import outer_fold

STAGE = "cross-validate"


def obstacle(cohort: Cohort) -> str | None:
    if cohort.study.is_by_row:
        return "the split by rows puts copies of one person in several folds"
    if not cohort.study.evaluation.cross_validate:
        return "it was switched off"
    folds = cohort.in_outer_folds[0].folds
    return "there are too few folds" if len(folds) < outer_folds.FEWEST_FOLDS else None


def repeated_folds(cohort: Cohort) -> list[int]:
    return [] if obstacle(cohort) else cohort.training.folds


def without_fold(learning: Learning, selection: pl.DataFrame, number: int) -> Tables:
    people, baselines = learning.cohort.in_outer_folds[0], learning.study.baselines
    wanted = {RECOMMENDED: [RECOMMENDED, *(name for name in baselines if name == "logistic")]}
    wanted |= {BASIC: [BASIC]} if learning.basics else {}
    repeated = [
        (learning.procedure(name), people.only(learning.variables(name, selection)), models)
        for name, models in wanted.items()
    ]
    return learning.cached(f"outer fold {number}", outer_fold, number, repeated)


def on_everyone(learning: Learning, models: pl.DataFrame, folds: list[Tables]) -> Tables:
    cohort = learning.cohort
    if reason := obstacle(cohort):
        return {"steps": record(STAGE, left_out=reason)}
    verdicts = pl.concat(fold["verdicts"] for fold in folds)
    rows = models.filter(pl.col("model").is_in(verdicts["model"].implode()), variant=PLAIN)
    everyone = learning.tested(*cohort.in_outer_folds, cohort.strata)
    published = Trained(rows["model", "variant", "arrays"])
    return learning.cached(STAGE, cross_validate, published, verdicts, everyone)
