"""The weighted ROC curve, its area and its best threshold, under one or many sets of weights."""

from dataclasses import dataclass

import numpy as np

from ml.people import People
from ml.replicates import Replicates


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """NaN, without a warning, where a replicate has nobody in the denominator."""
    return numerator / np.where(denominator == 0, np.nan, denominator)


@dataclass(frozen=True)
class Roc:
    """The curve's corners, from the highest score down: one row for each score of a case.

    The curve moves up only at a case, so the controls between two cases collapse into one
    sum. Each further set of weights then costs a pass over the cases, not a sort of everyone.
    """

    scores: np.ndarray
    cases_at: np.ndarray
    controls_at: np.ndarray
    cases_flagged: np.ndarray  # at or above each score
    controls_flagged: np.ndarray
    controls: np.ndarray

    @classmethod
    def of(cls, score: np.ndarray, people: People, replicates: Replicates | None = None) -> Roc:
        descending = np.unique(-score[people.outcome == 1])
        count, position = len(descending), np.searchsorted(descending, -score)
        is_tied = descending[position.clip(max=count - 1)] == -score
        # Three blocks of groups: cases, controls tied with a case, and controls in between.
        groups = position + count * np.where(people.outcome == 1, 0, np.where(is_tied, 1, 2))
        if replicates:
            totals = replicates.totals(people, groups, 3 * count + 1)
        else:
            totals = np.bincount(groups, people.weight, 3 * count + 1)[:, None]
        cases, tied, between = totals[:count], totals[count : 2 * count], totals[2 * count :]
        flagged = np.cumsum(tied + between[:-1], axis=0)
        return cls(
            -descending, cases, tied, np.cumsum(cases, axis=0), flagged, flagged[-1] + between[-1]
        )

    @property
    def sensitivity(self) -> np.ndarray:
        return ratio(self.cases_flagged, self.cases_flagged[-1])

    @property
    def false_positive_rate(self) -> np.ndarray:
        return ratio(self.controls_flagged, self.controls)

    def auc(self) -> np.ndarray:
        beaten = self.controls - self.controls_flagged + self.controls_at / 2
        return ratio((self.cases_at * beaten).sum(axis=0), self.cases_flagged[-1] * self.controls)

    def average_precision(self) -> np.ndarray:
        flagged = self.cases_flagged + self.controls_flagged
        precision = self.cases_flagged / np.where(flagged > 0, flagged, 1)
        return ratio((self.cases_at * precision).sum(axis=0), self.cases_flagged[-1])

    def best_threshold(self) -> float:
        """The cut with the highest G-mean. People at or above it are flagged."""
        product = self.sensitivity[:, 0] * (1 - self.false_positive_rate[:, 0])
        return float(self.scores[np.argmax(product)])


def auc(score: np.ndarray, people: People) -> float:
    return float(Roc.of(score, people).auc()[0])
