"""Prepare, weight, tune, fit, combine, calibrate and set thresholds, from training people only."""

import json
from collections.abc import Sequence
from typing import Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator

from ml import roc
from ml.fitted import Member, Model
from ml.models import CLASSIFIERS, Parameters
from ml.parallel import Runner, serial
from ml.people import People
from ml.settings import Recipe
from ml.training import combining
from ml.training.folds import ALL, make_fold
from ml.training.tuning import tune
from ml.training.weighting import share_of_weights

RECOMMENDED = "recommended"  # all the procedure's models, with learned shares
ENSEMBLE = "ensemble"  # the plain mean of its classifiers


def as_json(parameters: Parameters) -> str:
    return json.dumps({name.split("__")[-1]: v for name, v in parameters.items()}, default=repr)


def mean_fold_auc(out_of_fold: np.ndarray, people: People) -> float:
    masks = [people.fold == number for number in people.folds]
    return float(np.mean([roc.auc(out_of_fold[mask], people.take(mask)) for mask in masks]))


class Procedure(BaseEstimator):
    """The named models on one set of variables, and the combinations of them that are asked for.

    After `fit`, `models_` has each by name, `summary_` their parameters and cross-validated AUCs,
    and `tuning_` every candidate tried. `predict_proba` is that of the last.
    """

    def __init__(
        self,
        names: Sequence[str],
        recipe: Recipe,
        combinations: Sequence[str] = (RECOMMENDED,),
        calibrate: bool = True,
    ) -> None:
        self.names = names
        self.recipe = recipe
        self.combinations = combinations
        self.calibrate = calibrate

    def fit(self, people: People, run: Runner = serial) -> Self:
        recipe = self.recipe
        folds = {number: make_fold(people, number, recipe) for number in [ALL, *people.folds]}
        self.share_of_weights_ = share_of_weights(people, folds, recipe)
        folds = {n: fold.ready(self.share_of_weights_, recipe) for n, fold in folds.items()}
        self.preparation_ = folds[ALL].preparation
        self.tuned_ = tune(people, folds, self.names, recipe.effort, run)

        self.models_: dict[str, Model] = {}
        summary = []
        for name in [*self.names, *self.combinations]:
            shares = self.shares(name, people)
            score = np.sum([s * self.tuned_[m].out_of_fold for m, s in shares.items()], axis=0)
            self.models_[name] = self.finished(shares, score, people)
            parameters = as_json(self.parameters(name, shares))
            summary.append((name, parameters, mean_fold_auc(score, people)))
        self.summary_ = pl.DataFrame(summary, ["model", "parameters", "cv_auc"], orient="row")
        return self

    def shares(self, name: str, people: People) -> dict[str, float]:
        if name == RECOMMENDED:
            scores = np.column_stack([tuned.out_of_fold for tuned in self.tuned_.values()])
            weight = people.fitting_weight(self.share_of_weights_)
            found = combining.shares(scores, people.outcome, weight).tolist()
            return {m: share for m, share in zip(self.tuned_, found, strict=True) if share}
        members = [m for m in self.names if m in CLASSIFIERS] if name == ENSEMBLE else [name]
        return dict.fromkeys(members, 1 / len(members))

    def parameters(self, name: str, shares: dict[str, float]) -> Parameters:
        tuned = self.tuned_.get(name)
        own = tuned.candidates[tuned.best] if tuned else {m: round(s, 3) for m, s in shares.items()}
        return own | {"survey_weights": self.share_of_weights_}

    def finished(self, shares: dict[str, float], out_of_fold: np.ndarray, people: People) -> Model:
        return Model(
            list(people.variables),
            self.preparation_,
            [Member(name, self.tuned_[name].classifier, share) for name, share in shares.items()],
            combining.calibration(out_of_fold, people) if self.calibrate else [0.0, 1.0],
            roc.Roc.of(out_of_fold, people).best_threshold(),
            people.ranges,
        )

    @property
    def tuning_(self) -> pl.DataFrame:
        rows = [
            (name, as_json(parameters), len(aucs), float(np.mean(aucs)), i == t.best)
            for name, t in self.tuned_.items()
            for i, (parameters, aucs) in enumerate(zip(t.candidates, t.fold_aucs, strict=True))
        ]
        return pl.DataFrame(
            rows, ["model", "parameters", "folds", "cv_auc", "is_best"], orient="row"
        )

    def predict_proba(self, people: People) -> np.ndarray:
        *_, model = self.models_.values()
        probability = model.probability(model.score(people.only(model.variables).values))
        return np.c_[1 - probability, probability]
