"""The training stage: tuned, calibrated models with frozen thresholds, from training people."""

import json
from collections.abc import Sequence

import numpy as np
import polars as pl

from ml import logistic, roc
from ml.parallel import Runner, serial
from ml.people import People
from ml.scorers.model import Model, Scorer, to_bytes
from ml.settings import BUDGETS, Balancing, Effort
from ml.training.folds import ALL, make_folds
from ml.training.tuning import tune

# A model that ranks no better than chance gets nearly the prevalence, in the order of its scores.
MIN_SLOPE = 1e-3


def calibration(out_of_fold: np.ndarray, people: People) -> list[float]:
    margin = logistic.logit(out_of_fold)
    intercept, slope = logistic.fit(margin, people.outcome, people.weight, ridge=1e-3)
    if slope < MIN_SLOPE:
        slope, nothing = MIN_SLOPE, np.empty((len(people), 0))
        (intercept,) = logistic.fit(nothing, people.outcome, people.weight, offset=slope * margin)
    return [float(intercept), float(slope)]


def mean_fold_auc(out_of_fold: np.ndarray, people: People) -> float:
    masks = [people.fold == number for number in people.folds]
    return float(np.mean([roc.auc(out_of_fold[mask], people.take(mask)) for mask in masks]))


def train(
    people: People,
    names: Sequence[str],
    balance: Balancing | None,
    effort: Effort,
    seed: int,
    run: Runner = serial,
    *,
    calibrate: bool = True,
    ensemble: bool = False,
    all_controls: bool = False,
) -> dict[str, pl.DataFrame]:
    """The `tuning` and `models` rows for some models on one set of variables."""
    controls_per_case = None if all_controls else BUDGETS[effort].controls_per_case
    folds = make_folds(people, balance, controls_per_case, seed)
    tuned = tune(people, folds, names, effort, run)
    seen = np.array([np.nanmin(people.values, axis=0), np.nanmax(people.values, axis=0)])

    def row(
        name: str, scorers: list[Scorer], out_of_fold: np.ndarray, parameters: object
    ) -> dict[str, object]:
        line = calibration(out_of_fold, people) if calibrate else [0.0, 1.0]
        threshold = roc.Roc.of(out_of_fold, people).best_threshold()
        model = Model(
            list(people.variables), folds[ALL].preparation, scorers, [], line, threshold, seen
        )
        return {
            "model": name,
            "parameters": json.dumps(parameters),
            "cv_auc": mean_fold_auc(out_of_fold, people),
            "arrays": to_bytes(model),
        }

    models = [row(n, [t.scorer], t.out_of_fold, t.candidates[t.best]) for n, t in tuned.items()]
    if ensemble and len(names) > 1:
        mean = np.mean([t.out_of_fold for t in tuned.values()], axis=0)
        models.append(row("ensemble", [t.scorer for t in tuned.values()], mean, {"mean_of": names}))
    tuning = [
        {
            "model": name,
            "parameters": json.dumps(parameters),
            "folds": len(aucs),
            "cv_auc": float(np.mean(aucs)),
            "is_best": i == t.best,
        }
        for name, t in tuned.items()
        for i, (parameters, aucs) in enumerate(zip(t.candidates, t.fold_aucs, strict=True))
    ]
    return {"tuning": pl.DataFrame(tuning), "models": pl.DataFrame(models)}
