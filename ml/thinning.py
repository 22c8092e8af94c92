"""Fitting on fewer non-cases, where they hold little information.

Every case is used, and every non-case at high risk. The others are sampled in proportion to their
odds and weighted up, as in local case-control sampling (Fithian and Hastie 2014). At eight
non-cases per case, an estimate's variance grows by at most an eighth.
"""

from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from ml.balancing import Rows

EVEN_SAMPLE = 4000  # nobody's chance is lower than in a simple sample of so many


def chances(risk: np.ndarray, outcome: np.ndarray, controls_per_case: int | None) -> np.ndarray:
    """That each person is used."""
    risk = risk.clip(1e-4, 1 - 1e-4)
    chance = np.minimum(1, (controls_per_case or np.inf) * risk / (1 - risk))
    return np.where(outcome == 1, 1, chance.clip(min(1, EVEN_SAMPLE / len(risk))))


def stands_for(rows: Rows, controls_per_case: int | None, seed: int) -> np.ndarray:
    """How many rows each stands for in a sample, or 0. A small cohort is used whole."""
    if controls_per_case is None or len(rows.outcome) < 2 * EVEN_SAMPLE:
        return np.ones(len(rows.outcome))
    rough = LogisticRegression(C=0.1, tol=1e-3).fit(rows.values, rows.outcome)
    risk = rough.predict_proba(rows.values)[:, 1].astype(float)
    chance, order = chances(risk, rows.outcome, controls_per_case), np.argsort(risk, kind="stable")
    # Drawn at even steps along the risk, so that each level of it gets its due.
    reach = np.cumsum(np.r_[np.random.default_rng(seed).random(), chance[order]])
    is_drawn = np.diff(np.floor(reach))[np.argsort(order)] > 0
    return (is_drawn | (chance == 1)) / chance


def thinned(rows: Rows, factors: np.ndarray) -> Rows:
    """The rows that stand for others, with each class's total weight as it was."""
    sample = replace(rows, weight=rows.weight * factors)
    return sample.take(sample.weight > 0).with_totals(np.bincount(rows.outcome, rows.weight))
