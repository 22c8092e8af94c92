"""The rows that a model is fitted on: balanced as in the paper, or as they are.

A row is a person with a weight, and never a copy, which would be its own nearest neighbour.
"""

from dataclasses import dataclass

import numpy as np
from imblearn.over_sampling import SMOTE
from imblearn.under_sampling import RandomUnderSampler

from ml.prepare import Preparation
from ml.settings import Balancing

NEIGHBOURS = 5
# SMOTE takes no weights. As a column this small they choose no neighbour, but are interpolated.
WEIGHT_AS_COLUMN = 1e-9


@dataclass(frozen=True)
class Rows:
    values: np.ndarray  # prepared
    outcome: np.ndarray
    weight: np.ndarray

    def take(self, rows: np.ndarray) -> Rows:
        return Rows(self.values[rows], self.outcome[rows], self.weight[rows])

    def undersampled(self, label: int, count: int, seed: int) -> Rows:
        count = min(count, int(np.sum(self.outcome == label)))
        sampler = RandomUnderSampler(sampling_strategy={label: count}, random_state=seed)
        sampler.fit_resample(self.weight[:, None], self.outcome)
        return self.take(np.sort(sampler.sample_indices_))

    def with_totals(self, totals: np.ndarray) -> Rows:
        """Reweighted so that each class has its total."""
        factors = totals / np.bincount(self.outcome, self.weight)
        return Rows(self.values, self.outcome, self.weight * factors[self.outcome])


def as_people_have_them(made: np.ndarray, real: np.ndarray, preparation: Preparation) -> np.ndarray:
    """Moves each value to the nearest one that occurs, so a category stays one category.

    Otherwise a tree learns that "0.4 hypertensive" or "aged 66.3" marks a case.
    """
    moved = np.empty_like(made)
    for k, column in enumerate(real.T):
        seen = np.unique(column)
        moved[:, k] = seen[np.searchsorted((seen[1:] + seen[:-1]) / 2, made[:, k])]
    is_missing = np.zeros((len(made), len(preparation.fill_)), bool)
    is_missing[:, preparation.flagged_] = moved[:, preparation.is_flag]
    blank = preparation.transform(np.full((1, len(preparation.fill_)), np.nan))
    return np.where(is_missing[:, preparation.owners_], blank, moved)


def balanced(rows: Rows, preparation: Preparation, settings: Balancing, seed: int) -> Rows:
    """Undersamples the larger class, then fills the smaller up to it by SMOTE (Chawla 2002)."""
    sizes = np.bincount(rows.outcome)
    few = int(sizes.min())
    target = 2 * few if settings.target == "two_to_one" else len(rows.outcome) // 2
    kept = rows.undersampled(int(sizes.argmax()), target, seed)
    if few > 1:
        smote = SMOTE(k_neighbors=min(NEIGHBOURS, few - 1), random_state=seed)
        both, outcome = smote.fit_resample(
            np.c_[kept.values, kept.weight * WEIGHT_AS_COLUMN], kept.outcome
        )
        made = both[len(kept.outcome) :, :-1].astype(np.float32)
        if settings.keep_codes:
            made = as_people_have_them(made, rows.values, preparation)
        kept = Rows(np.vstack([kept.values, made]), outcome, both[:, -1] / WEIGHT_AS_COLUMN)
    return kept.with_totals(np.full(2, len(kept.outcome) / 2))
