"""What a model says of people whom it has not seen."""

from dataclasses import dataclass, field, replace

import numpy as np

from ml.fitted import Model
from ml.people import People


@dataclass(frozen=True)
class Cut:
    is_flagged: np.ndarray
    score: float | None  # None where each fold has its own
    probability: float


def widening(by_fold: np.ndarray) -> float:
    """The factor on a cross-validated standard error for the dependence between the folds.

    Each person is scored by one fold's model and helps to fit the others, so the usual error is
    too small (Bates, Hastie and Tibshirani 2024). The part of a score that is learned noise enters
    the variance twice, as in a second-order U-statistic. That part is estimated by the jackknife,
    from how far the folds' models disagree about the same people.
    """
    folds = len(by_fold)
    if folds < 2 or not (total := by_fold.var(axis=1).mean()):
        return 1.0
    noise = (folds - 1) * by_fold.var(axis=0, ddof=1).mean()
    return float(np.sqrt(1 + min(1, noise / total)))


@dataclass(frozen=True)
class Predictions:
    score: np.ndarray
    probability: np.ndarray
    cuts: dict[str, Cut]  # by threshold rule
    # In cross-validation, a row of everyone's scores from each fold's model.
    by_fold: np.ndarray = field(default_factory=lambda: np.zeros((1, 1)))

    @classmethod
    def of(cls, model: Model, people: People) -> Predictions:
        score = model.score(people.only(model.variables).values)
        cuts = {
            rule: Cut(score >= cut, cut, float(model.probability(np.array(cut))))
            for rule, cut in (("g_mean", model.threshold), ("half", 0.5))
        }
        return cls(score, model.probability(score), cuts)

    def take(self, rows: np.ndarray) -> Predictions:
        cuts = {rule: replace(c, is_flagged=c.is_flagged[rows]) for rule, c in self.cuts.items()}
        return replace(self, score=self.score[rows], probability=self.probability[rows], cuts=cuts)

    @property
    def widening(self) -> float:
        return widening(self.by_fold)
