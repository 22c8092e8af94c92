"""Nested cross-validation: everyone is predicted once, by a procedure that never saw them."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy import stats
from sklearn.base import clone

from ml.evaluation.predictions import Cut, Predictions
from ml.fitted import Model
from ml.parallel import Runner, serial
from ml.people import People
from ml.procedure import Procedure

FEWEST_FOLDS = 3  # one is held out, and the procedure needs two of its own


def verdicts(models: dict[str, Model], people: People, fold: int) -> pl.DataFrame:
    """One row per model that was fitted without this fold, with what it says of everyone."""
    found = {name: Predictions.of(model, people) for name, model in models.items()}
    return pl.DataFrame(
        {
            "model": list(found),
            "fold": fold,
            "score": np.array([p.score for p in found.values()]),
            "probability": np.array([p.probability for p in found.values()]),
            "threshold": [p.cuts["g_mean"].score for p in found.values()],
            "threshold_probability": [p.cuts["g_mean"].probability for p in found.values()],
        }
    )


def without(
    fold: int, procedure: Procedure, people: People, wanted: Sequence[str], run: Runner = serial
) -> pl.DataFrame:
    """The verdicts of the whole procedure, fitted anew without this fold."""
    models = clone(procedure).fit(people.take(people.fold != fold), run).models_
    return verdicts({name: models[name] for name in wanted}, people, fold)


def out_of_sample(rows: pl.DataFrame, people: People) -> Predictions:
    """From one model's verdicts in every fold, each person's own.

    A fold with many cases leaves few to train on and so gets low scores, which would bias a pooled
    AUC downwards. So a score becomes its percentile among what the same model gives everyone.
    """
    rows = rows.sort("fold")
    fold = np.searchsorted(rows["fold"].to_numpy(), people.fold)
    own, score = (fold, np.arange(len(people))), rows["score"].to_numpy()
    percentiles = stats.rankdata(score, axis=1) / len(people)
    is_flagged = score[own] >= rows["threshold"].to_numpy()[fold]
    typical = np.average(rows["threshold_probability"].to_numpy()[fold], weights=people.weight)
    return Predictions(
        percentiles[own],
        rows["probability"].to_numpy()[own],
        {"g_mean": Cut(is_flagged, None, float(typical))},
        percentiles,
    )
