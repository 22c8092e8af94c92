"""The cross-validation stages: the recommended procedure and the baselines, in outer folds."""

import numpy as np
import polars as pl

from flows.pipeline.cache import Tables
from flows.pipeline.cohort import Cohort
from flows.pipeline.learning import BASIC, PLAIN, Learning
from ml.evaluation.stage import evaluate
from ml.fitted import RECOMMENDED
from ml.parallel import Runner, within
from ml.people import People
from ml.records import record
from ml.replicates import Replicates
from ml.resampling import outer_folds
from ml.storage.archive import from_bytes

STAGE = "cross-validate"
PUBLISHED_AS = {
    "metrics": "cross_validation",
    "predictions": "cross_validation_predictions",
    "subgroup_metrics": "cross_validation_subgroups",
    "comparisons": "cross_validation_comparisons",
    "curves": "cross_validation_curves",
}


def participants(cohort: Cohort) -> tuple[People, np.ndarray]:
    """Everyone, with their rows. No model may see a temporal split's later years."""
    sides = ["train"] if cohort.study.split.method == "temporal" else ["train", "test"]
    people, rows = cohort.side(*sides)
    return outer_folds.with_test_fold(people), rows


def obstacle(cohort: Cohort, people: People) -> str | None:
    if cohort.study.is_by_row:
        return "the split by rows puts copies of one person in several folds"
    if not cohort.study.evaluation.cross_validate:
        return "it was switched off"
    return "there are too few folds" if len(people.folds) < outer_folds.FEWEST_FOLDS else None


def verdicts(learning: Learning, fitted: pl.DataFrame, people: People) -> pl.DataFrame:
    """The published models serve for the test set, and the procedure is repeated for the rest."""
    cohort = learning.cohort
    wanted = [RECOMMENDED, *(name for name in cohort.study.baselines if name == "logistic")]
    published = fitted.filter(pl.col("model").is_in([*wanted, BASIC]), variant=PLAIN)
    procedures = {RECOMMENDED: (learning.procedure(PLAIN), wanted)}
    if learning.basics:
        procedures[BASIC] = learning.basic_procedure, [BASIC]

    def compute(run: Runner) -> Tables:
        models = {name: from_bytes(data) for name, data in published["model", "arrays"].iter_rows()}
        own_folds = cohort.training.folds
        found = [
            outer_folds.verdicts(models, people, n) for n in people.folds if n not in own_folds
        ]
        for name, (procedure, names) in procedures.items():
            own = people.only(models[name].variables)
            found.append(
                outer_folds.without_each(own_folds, procedure, own, names, within(name, run))
            )
        return {"verdicts": pl.concat(found)}

    settings = [procedure.get_params() for procedure, _ in procedures.values()]
    inputs = learning.stored(published), people, settings
    return learning.run_stage("outer folds", inputs, compute)["verdicts"]


def cross_validate(learning: Learning, fitted: pl.DataFrame) -> Tables:
    cohort, study = learning.cohort, learning.cohort.study
    people, rows = participants(cohort)
    if reason := obstacle(cohort, people):
        return {"steps": record(STAGE, left_out=reason)}
    found = {
        (own["model"][0], str(PLAIN)): outer_folds.out_of_sample(own, people)
        for own in verdicts(learning, fitted, people).partition_by("model")
    }
    groups, count = cohort.domains[rows], study.evaluation.replicates

    def compute(_: Runner) -> Tables:
        replicates = Replicates.draw(cohort.strata, people, count, study.seed)
        tables = evaluate(found, people, groups, replicates, found, study.has_framingham)
        folds = pl.DataFrame({"participant_id": people.ids.tolist(), "fold": people.fold})
        flags = pl.concat(
            folds.with_columns(model=pl.lit(name), is_flagged=own.cuts["g_mean"].is_flagged)
            for (name, _), own in found.items()
        )
        tables["predictions"] = tables["predictions"].join(
            flags, ["participant_id", "model"], "left", maintain_order="left"
        )
        steps = record(
            STAGE,
            folds=len(people.folds),
            people=len(people),
            degrees=replicates.degrees(people),
            widening=found[RECOMMENDED, PLAIN].widening,
        )
        renamed = {PUBLISHED_AS[n]: t.drop("threshold", strict=False) for n, t in tables.items()}
        return renamed | {"steps": steps}

    inputs = found, people, cohort.strata, groups, count, study.seed, study.has_framingham
    return learning.run_stage(STAGE, inputs, compute)
