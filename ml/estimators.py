"""Fitting any scikit-learn classifier with weights, and giving a margin a probability."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.utils import resample
from sklearn.utils.validation import has_fit_parameter

from ml.balancing import Rows
from ml.trees import trees_of

WORTH_READING = 2000  # people, from whom it pays to read a classifier's trees and walk them here


def fit_weighted(model: BaseEstimator, rows: Rows, seed: int = 0) -> BaseEstimator:
    """One that takes no weights is given rows drawn in proportion to them."""
    prefix, last = "", model
    if isinstance(model, Pipeline):
        prefix, last = f"{model.steps[-1][0]}__", model[-1]
    if has_fit_parameter(last, "sample_weight"):
        weight = rows.weight.astype(rows.values.dtype)
        return model.fit(rows.values, rows.outcome, **{f"{prefix}sample_weight": weight})
    if np.ptp(rows.weight) > 0:
        everyone = np.arange(len(rows.weight))
        rows = rows.take(resample(everyone, sample_weight=rows.weight, random_state=seed))
    return model.fit(rows.values, rows.outcome)


def score_of(classifier: BaseEstimator, prepared: np.ndarray) -> np.ndarray:
    """Each person's probability of being a case, before calibration."""
    is_many = len(prepared) >= WORTH_READING and prepared.dtype == np.float32
    if is_many and (trees := trees_of(classifier)):
        from ml import leaves  # numba takes a second to load

        if leaves.are_small(trees):
            return leaves.scores(trees, prepared)
    return classifier.predict_proba(prepared.astype(float))[:, 1]


def both_classes(score: np.ndarray) -> np.ndarray:
    return np.c_[1 - score, score]


def parts_of(fitted: BaseEstimator) -> list[str]:
    """The names of the classes that a person's values pass through."""
    if isinstance(fitted, Pipeline):
        return [name for step in fitted.named_steps.values() for name in parts_of(step)]
    inner = parts_of(fitted.estimator_) if isinstance(fitted, PlattScaled) else []
    return [*inner, type(fitted).__name__]


class PlattScaled(ClassifierMixin, BaseEstimator):
    """Platt's sigmoid on the margins of the fitted rows.

    CalibratedClassifierCV would fit the machine five more times, although the procedure goes on
    to recalibrate every model out of fold.
    """

    def __init__(self, estimator: BaseEstimator) -> None:
        self.estimator = estimator

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        weight = np.ones(len(y)) if sample_weight is None else sample_weight
        self.estimator_ = fit_weighted(clone(self.estimator), Rows(X.astype(float), y, weight))
        self.sigmoid_ = LogisticRegression(C=100).fit(self.margins(X), y, weight)
        self.classes_ = self.sigmoid_.classes_
        return self

    def margins(self, X: np.ndarray) -> np.ndarray:
        # In double precision, because a kernel's large coefficients of opposite sign cancel.
        return self.estimator_.decision_function(X.astype(float))[:, None]

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.sigmoid_.predict_proba(self.margins(X))

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.sigmoid_.predict(self.margins(X))
