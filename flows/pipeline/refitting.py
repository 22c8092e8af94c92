"""The refit stage, which gives the recommended model's factors their intervals."""

from dataclasses import replace

import numpy as np
import polars as pl

from flows.pipeline.learning import Learning
from ml.explanation import stage as explanation
from ml.fitted import RECOMMENDED
from ml.records import Tables, record, stack
from ml.resampling import ranks
from ml.settings import BUDGETS
from ml.stages.refit import refit

STAGE = "refit"


def refits(learning: Learning, trained: Tables) -> Tables:
    """`trained` is the recommended procedure's, with its choices in each half, if any."""
    study, training = learning.study, learning.narrowed(learning.cohort.training)
    if (choices := trained.get("choices", pl.DataFrame())).is_empty():
        reason = (
            "the paper's protocol has no refits"
            if study.is_by_row
            else f"the training people are in only {len(np.unique(training.psu))} PSUs"
            if study.evaluation.refit
            else "refits were switched off"
        )
        return {"steps": record(STAGE, left_out=reason)}
    # A thousand trials in every half would add days, and hardly move a share of the refits.
    selecting = replace(
        study.recipe(True), effort="quick" if study.effort == "quick" else "standard"
    )
    model = learning.trained(trained["models"].filter(model=RECOMMENDED))
    settings = learning.procedure(RECOMMENDED).recipe, study.selection, selecting
    return learning.cached(STAGE, refit, model, training, choices.drop("variant"), *settings)


def with_intervals(learning: Learning, tables: Tables, found: pl.DataFrame) -> Tables:
    cohort, study = learning.cohort, learning.study
    psus = len(np.unique(cohort.training.psu))
    importance = tables["importance"].filter(model=RECOMMENDED)
    people = explanation.sample(cohort.test, BUDGETS[study.effort].explained, study.seed)
    shap = (
        tables["shap_values"]
        .filter(model=RECOMMENDED)
        .pivot("variable", index="participant_id", values="shap_value")
    )
    keys = pl.DataFrame({"participant_id": people.ids.tolist()})
    shap = keys.join(shap, "participant_id", "left", validate="1:1", maintain_order="left")
    replicated = ranks.among_explained(
        shap[importance["variable"].to_list()].to_numpy(), people, learning.test.replicates()
    )
    intervals = ranks.uncertainty(importance, replicated, found, psus)
    joined = tables["importance"].join(
        intervals.with_columns(model=pl.lit(RECOMMENDED)),
        ["model", "variable"],
        "left",
        maintain_order="left",
    )
    steps = record(STAGE, refits=len(found), psus=psus)
    return stack([tables | {"importance": joined}, {"steps": steps}])
