"""A whole fitted model, from people's variables to a calibrated probability."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator

from ml.estimators import score_of
from ml.logistic import logit
from ml.prepare import Preparation

Key = tuple[str, str]  # model and variant
RECOMMENDED = "recommended"  # the name of the model that blends all others, with learned shares


@dataclass(frozen=True)
class Reference:
    """Weighted rows that stand for the training population, and the order of each one's path."""

    rows: np.ndarray
    weight: np.ndarray
    orders: np.ndarray
    base_value: float
    error: float


@dataclass(frozen=True)
class Member:
    name: str
    classifier: BaseEstimator
    share: float = 1.0
    reference: Reference | None = None  # once it has been explained


@dataclass(frozen=True)
class Model:
    variables: list[str]
    preparation: Preparation
    members: list[Member]  # the score is their mean, weighted by their shares
    calibration: list[float]  # intercept and slope, on the logit of the score
    threshold: float
    # The lowest and highest value among the training people, also of variables left unused.
    training_range: dict[str, list[float]]

    def score(self, values: np.ndarray) -> np.ndarray:
        prepared = self.preparation.transform(values)
        return np.sum([m.share * score_of(m.classifier, prepared) for m in self.members], axis=0)

    def probability(self, score: np.ndarray | float) -> np.ndarray:
        return expit(self.calibration[0] + self.calibration[1] * logit(np.asarray(score)))

    def assuming_typical(self, values: np.ndarray, is_absent: np.ndarray) -> np.ndarray:
        """A variable that a whole file lacks says nothing about a person, as a blank may."""
        return np.where(is_absent & np.isnan(values), self.preparation.fill_, values)

    def is_unseen(self, variable: str, values: np.ndarray) -> np.ndarray:
        """Beyond the training people's range, or in a category that none of them was in."""
        (lowest, highest), seen = self.training_range[variable], self.preparation
        found = (values < lowest) | (values > highest)
        if variable in self.variables and (j := self.variables.index(variable)) in seen.categorical:
            found |= ~np.isin(values, seen.level_[seen.level_of_ == j]) & ~np.isnan(values)
        return found

    @property
    def references(self) -> list[Reference]:
        return [member.reference for member in self.members if member.reference]

    @property
    def base_value(self) -> float:
        pairs = zip(self.members, self.references, strict=True)
        return sum(member.share * reference.base_value for member, reference in pairs)

    @property
    def baseline(self) -> float:
        """The probability at the population's mean score."""
        return float(self.probability(self.base_value))

    @property
    def shap_error(self) -> float:
        pairs = zip(self.members, self.references, strict=True)
        return float(
            np.linalg.norm([member.share * reference.error for member, reference in pairs])
        )
