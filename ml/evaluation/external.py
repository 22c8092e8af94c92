"""Frozen models on another population: how they do, and what recalibration would give."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy.special import expit

from ml import logistic
from ml.evaluation.metrics import at_threshold, net_benefit
from ml.evaluation.predictions import Predictions
from ml.evaluation.stage import evaluate, named
from ml.fitted import Key, Model
from ml.people import People
from ml.replicates import Replicates
from ml.roc import ratio

FOLDS = 5


def predictions_of(model: Model, people: People, is_absent: np.ndarray) -> Predictions:
    """At the frozen threshold alone."""
    own, places = people.only(model.variables), list(map(people.variables.index, model.variables))
    own = replace(own, values=model.assuming_typical(own.values, is_absent[:, places]))
    found = Predictions.of(model, own)
    return replace(found, cuts={"g_mean": found.cuts["g_mean"]})


def as_rows(found: dict[str, np.ndarray], people: People, replicates: Replicates) -> pl.DataFrame:
    is_share = np.array([name not in ("net_benefit", "observed_to_expected") for name in found])
    limits = replicates.interval(np.array(list(found.values())), people, is_share)
    return pl.DataFrame({"metric": list(found), **limits}).fill_nan(None)


def averages(
    probability: np.ndarray, people: People, replicates: Replicates
) -> dict[str, np.ndarray]:
    columns = np.c_[np.ones(len(people)), people.outcome, probability]
    everyone, observed, expected = replicates.sums(people, columns)
    return {
        "prevalence": ratio(observed, everyone),
        "mean_probability": ratio(expected, everyone),
        "observed_to_expected": ratio(observed, expected),
    }


def line_for(method: str, margin: np.ndarray, people: People) -> list[float]:
    if method == "none":
        return [0.0, 1.0]
    if method == "intercept":
        return [logistic.shift(margin, people.outcome, people.weight), 1.0]
    return logistic.line(margin, people.outcome, people.weight)


def recalibration(found: Predictions, people: People, replicates: Replicates) -> pl.DataFrame:
    """Each line is judged on PSUs that it was not fitted to. The threshold's probability stays."""
    margin, cut = logistic.logit(found.probability), found.cuts["g_mean"].probability
    fold, frames = np.unique(people.psu, return_inverse=True)[1] % FOLDS, []
    for method in ("none", "intercept", "line") if fold.any() else ("none",):
        probability = np.empty(len(people))
        for is_held_out in (fold == number for number in np.unique(fold)):
            intercept, slope = line_for(method, margin[~is_held_out], people.take(~is_held_out))
            probability[is_held_out] = expit(intercept + slope * margin[is_held_out])
        errors = np.c_[(probability - people.outcome) ** 2, np.ones(len(people))]
        measured = averages(probability, people, replicates)
        measured |= at_threshold(probability >= cut, people, replicates)
        measured["brier"] = ratio(*replicates.sums(people, errors))
        measured["net_benefit"] = net_benefit(probability, np.array([cut]), people, replicates)[0]
        intercept, slope = line_for(method, margin, people)
        rows = as_rows(measured, people, replicates)
        frames.append(rows.with_columns(method=pl.lit(method), intercept=intercept, slope=slope))
    return pl.concat(frames)


def validate(
    models: dict[Key, Model],
    people: People,
    is_absent: np.ndarray,
    groups: pl.DataFrame,
    replicates: Replicates,
    with_framingham: bool,
) -> dict[str, pl.DataFrame]:
    """The first model is the one in question, and the others are for comparison."""
    found = {key: predictions_of(model, people, is_absent) for key, model in models.items()}
    main = next(iter(found))
    tables = evaluate(found, people, groups, replicates, [main], with_framingham)
    means = [
        named(
            as_rows(averages(own.probability, people, replicates), people, replicates), key
        ).with_columns(threshold_rule=pl.lit("none"), **people.head_counts)
        for key, own in found.items()
    ]
    tables["metrics"] = pl.concat([tables["metrics"], *means], how="diagonal_relaxed")
    design = {key: getattr(people, key) for key in ("outcome", "weight", "psu")}
    design |= {"participant_id": people.ids.tolist(), "stratum": replicates.strata[people.psu]}
    scores = tables["predictions"].filter(model=main[0], variant=main[1])
    tables["predictions"] = scores.join(
        pl.DataFrame(design), "participant_id", maintain_order="left"
    )
    tables["recalibration"] = named(recalibration(found[main], people, replicates), main)
    return {name: rows.drop("threshold", strict=False) for name, rows in tables.items()}
