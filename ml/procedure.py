"""Prepare, weight, tune, fit, combine, calibrate and set thresholds, from training people only."""

import json
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator

from ml import roc
from ml.estimators import parts_of
from ml.fitted import RECOMMENDED, Member, Model
from ml.models import CLASSIFIERS, Parameters
from ml.parallel import Runner, serial
from ml.people import People
from ml.settings import Recipe
from ml.training import combining, weighting
from ml.training.folds import ALL, make_fold
from ml.training.tuning import tune

ENSEMBLE = "ensemble"  # the plain mean of its classifiers


class Choice(NamedTuple):
    model: str
    candidate: int
    share: float
    share_of_weights: float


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
        self.losses_, everyone = (
            weighting.options(people, folds, recipe),
            np.ones(len(people), bool),
        )
        self.share_of_weights_ = weighting.share_of_weights(self.losses_, people, everyone)
        folds = {n: fold.ready(self.share_of_weights_, recipe) for n, fold in folds.items()}
        self.preparation_ = folds[ALL].preparation
        self.rows_ = np.bincount(folds[ALL].rows.outcome).tolist()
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
            return self.learned_shares(people, np.ones(len(people), bool))
        members = [m for m in self.names if m in CLASSIFIERS] if name == ENSEMBLE else [name]
        return dict.fromkeys(members, 1 / len(members))

    def learned_shares(self, people: People, rows: np.ndarray) -> dict[str, float]:
        scores = np.column_stack([tuned.out_of_fold[rows] for tuned in self.tuned_.values()])
        weight = people.fitting_weight(self.share_of_weights_)[rows]
        found = combining.shares(scores, people.outcome[rows], weight).tolist()
        return {m: share for m, share in zip(self.tuned_, found, strict=True) if share}

    def choices(self, people: People, rows: np.ndarray) -> list[Choice]:
        """The recommended model's make-up, from only some people's out-of-fold predictions."""
        of_weights = weighting.share_of_weights(self.losses_, people, rows)
        return [
            Choice(name, self.tuned_[name].best_among(people, rows), share, of_weights)
            for name, share in self.learned_shares(people, rows).items()
        ]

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

    def facts(self, people: People) -> dict[str, object]:
        """What the fit to these people did."""
        fitted = people.fitting_weight(self.share_of_weights_) > 0
        return {
            "people": np.bincount(people.outcome[fitted]).tolist(),  # non-cases and cases
            "rows": self.rows_,
            "variables": people.variables,
            "with_gaps": int(np.isnan(people.values).any(axis=0).sum()),
            "flagged": len(self.preparation_.flagged_),
            "fewest_people": self.preparation_.fewest_people,
            "transformed": len(self.preparation_.skews_),
            "share_of_weights": self.share_of_weights_,
            "balancing": self.recipe.balancing and self.recipe.balancing.model_dump(),
            "estimators": {name: parts_of(t.classifier) for name, t in self.tuned_.items()},
            "candidates": {name: len(t.candidates) for name, t in self.tuned_.items()},
            "folds": len(people.folds),
            "folds_for_all": self.tuning_["folds"].min(),
            "can_retune": any(
                t.margins is not None and len(t.margins) > 1 for t in self.tuned_.values()
            ),
            "combinations": list(self.combinations),
            "is_calibrated": self.calibrate,
        }

    def predict_proba(self, people: People) -> np.ndarray:
        *_, model = self.models_.values()
        probability = model.probability(model.score(people.only(model.variables).values))
        return np.c_[1 - probability, probability]
