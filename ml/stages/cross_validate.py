"""Everyone's out-of-sample predictions, and how good they are."""

import polars as pl

from ml.evaluation.stage import evaluate
from ml.fitted import RECOMMENDED
from ml.parallel import Runner
from ml.records import Tables, record
from ml.resampling import outer_folds
from ml.stages.given import Tested, Trained

PUBLISHED_AS = {
    "metrics": "cross_validation",
    "predictions": "cross_validation_predictions",
    "subgroup_metrics": "cross_validation_subgroups",
    "comparisons": "cross_validation_comparisons",
    "curves": "cross_validation_curves",
}


def cross_validate(
    published: Trained, repeated: pl.DataFrame, everyone: Tested, _: Runner
) -> Tables:
    """The published models serve for the test set, which is the fold that was not `repeated`."""
    people, replicates = everyone.people, everyone.replicates()
    models = {name: model for (name, _), model in published.models().items()}
    tested = [
        outer_folds.verdicts(models, people, n) for n in people.folds if n not in repeated["fold"]
    ]
    found = {
        (own["model"][0], "plain"): outer_folds.out_of_sample(own, people)
        for own in pl.concat([*tested, repeated]).partition_by("model")
    }
    tables = evaluate(found, people, everyone.groups, replicates, found, everyone.with_framingham)
    folds = pl.DataFrame({"participant_id": people.ids.tolist(), "fold": people.fold})
    flags = pl.concat(
        folds.with_columns(model=pl.lit(name), is_flagged=own.cuts["g_mean"].is_flagged)
        for (name, _), own in found.items()
    )
    tables["predictions"] = tables["predictions"].join(
        flags, ["participant_id", "model"], "left", maintain_order="left"
    )
    steps = record(
        "cross-validate",
        folds=len(people.folds),
        people=len(people),
        degrees=replicates.degrees(people),
        widening=found[RECOMMENDED, "plain"].widening,
    )
    renamed = {PUBLISHED_AS[n]: rows.drop("threshold", strict=False) for n, rows in tables.items()}
    return renamed | {"steps": steps}
