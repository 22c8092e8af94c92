"""The selection stage, on training people only."""

from dataclasses import replace

import numpy as np
import polars as pl

from ml import balancing
from ml.errors import InputError
from ml.parallel import Runner, random_stream, serial
from ml.people import People
from ml.preparation import Preparation, median_filled
from ml.selection.boruta import boruta
from ml.selection.stumps import binned
from ml.selection.trial import Trials
from ml.selection.vif import drop_collinear
from ml.settings import Balancing, Budget, Selection

KEPT_ANYWAY = "Boruta confirmed no variable, so all that passed VIF are kept"


def trials_for(
    people: People, settings: Selection, balance: Balancing, budget: Budget, seed: int
) -> Trials:
    """`people` have had their gaps filled. Trees need no scaling."""
    if settings.on_balanced_rows:
        preparation = Preparation.fit(people.values, people.copies)
        rows = balancing.balanced(people, preparation, balance, random_stream(seed, "boruta"))
    else:
        rows = balancing.Rows(people.values, people.outcome, people.copies * 1.0)
    columns = binned(rows.values, rows.weight) if settings.learner == "boosted" else rows.values.T
    psu = np.unique(people.psu, return_inverse=True)[1]
    return Trials(rows, np.ascontiguousarray(columns), psu, settings, budget, seed)


def select(
    training: People,
    unavailable: dict[str, str],
    settings: Selection,
    balance: Balancing,
    budget: Budget,
    seed: int,
    run: Runner = serial,
) -> pl.DataFrame:
    """One row per variable. `unavailable` gives the reason for each that some year lacks."""
    people = training.take(training.copies > 0)
    filled = median_filled(people.values, people.copies)
    is_constant = np.ptp(filled, axis=0) == 0
    reasons = {v: "constant" for v, flat in zip(people.variables, is_constant, strict=True) if flat}
    reasons |= unavailable
    usable = [j for j, name in enumerate(people.variables) if name not in reasons]
    if not usable:
        raise InputError("Every predictor is constant or absent from some year.")
    names = [people.variables[j] for j in usable]
    passed, factors = drop_collinear(filled[:, usable], people.copies, names, settings.max_vif)
    verdicts = boruta(
        trials_for(replace(people, values=filled).only(passed), settings, balance, budget, seed),
        run,
    )
    if not verdicts["is_kept"].any():
        verdicts["is_kept"] = np.ones(len(passed), bool)
        details = reasons | dict.fromkeys(passed, KEPT_ANYWAY)
    else:
        details = reasons
    variable = pl.col("variable")
    return (
        pl.DataFrame({"variable": people.variables})
        .join(
            pl.DataFrame({"variable": passed, **verdicts}),
            "variable",
            "left",
            maintain_order="left",
        )
        .with_columns(
            pl.col("is_kept").fill_null(False),
            vif=pl.Series([factors.get(name) for name in people.variables], dtype=pl.Float64),
            detail=pl.Series([details.get(name) for name in people.variables], dtype=pl.String),
            dropped_by=pl.when(~variable.is_in(names))
            .then(pl.lit("availability"))
            .when(~variable.is_in(passed))
            .then(pl.lit("vif"))
            .when(~pl.col("is_kept"))
            .then(pl.lit("boruta")),
        )
    )
