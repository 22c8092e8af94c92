"""One Boruta trial: do the variables matter more than shuffled copies of themselves?"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from ml.balancing import Rows
from ml.boosters import RANDOM_FOREST, grow
from ml.parallel import library_seed, random_stream
from ml.selection.stumps import stump_shap
from ml.settings import Budget, Selection

FITTED_SHARE = 0.8
CONTROLS_PER_CASE = 6


@dataclass(frozen=True)
class Trials:
    rows: Rows
    columns: np.ndarray  # (variables, rows): bins for the stumps, or values for the forest
    psu: np.ndarray  # numbered from 0
    settings: Selection
    budget: Budget
    seed: int


def resample(trials: Trials, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows to fit, their weights, and the rows that the fit does not see."""
    rows = trials.rows
    if trials.settings.on_balanced_rows:
        is_fitted = rng.random(len(rows.outcome)) < FITTED_SHARE
        return np.flatnonzero(is_fitted), rows.weight[is_fitted], np.flatnonzero(~is_fitted)
    # Without replacement: a bootstrap's repeats would halve the information in each trial.
    is_fitted = (rng.random(trials.psu.max() + 1) < FITTED_SHARE).take(trials.psu)
    cases, controls = (np.flatnonzero(is_fitted & (rows.outcome == k)) for k in (1, 0))
    sides = [rows.weight.take(cases), rows.weight.take(controls)]
    if trials.budget.controls_per_case and len(controls) > CONTROLS_PER_CASE * len(cases):
        chance = sides[1] * (CONTROLS_PER_CASE * len(cases) / sides[1].sum())
        drawn = np.flatnonzero(rng.random(len(controls)) < chance)
        controls, sides[1] = controls[drawn], chance[drawn].clip(min=1)
    # In units of independent people, so that a split's gain reads as a chi-square.
    weight = np.concatenate([side * side.sum() / max(side @ side, 1) for side in sides])
    return np.concatenate([cases, controls]), weight, np.flatnonzero(~is_fitted)


@njit(nogil=True, cache=True)
def gathered(
    columns: np.ndarray, rows: np.ndarray, shuffle: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    width, count = len(columns), len(rows)
    both = np.empty((2 * width, count), columns.dtype)
    for j in range(width):
        column, own, shadow = columns[j], both[j], both[width + j]
        order = shuffle[starts[j] : starts[j] + count]
        for i in range(count):
            own[i] = column[rows[i]]
        for i in range(count):
            shadow[i] = own[order[i]]
    return both


def with_shadows(columns: np.ndarray, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Those rows of each column, then of its shadow.

    There is one shuffle of the rows, which each shadow enters at a different place.
    """
    shuffle = np.tile(rng.permutation(len(rows)).astype(np.uint32), 2)
    starts = rng.integers(len(rows), size=len(columns))
    return gathered(columns, rows.astype(np.uint32), shuffle, starts)


def forest_shap(
    columns: np.ndarray,
    outcome: np.ndarray,
    weight: np.ndarray,
    unseen: np.ndarray,
    budget: Budget,
    seed: int,
) -> np.ndarray:
    settings = RANDOM_FOREST | {
        "num_iterations": budget.boruta_trees,
        "max_depth": budget.boruta_depth,
        "num_leaves": 2**budget.boruta_depth,
        "min_data_in_leaf": 5,
        "bagging_fraction": 0.632,
        "feature_fraction_bynode": len(columns) ** -0.5,
    }
    forest = grow(settings, Rows(columns.T, outcome, weight), seed)
    return np.asarray(forest.predict(unseen.T, pred_contrib=True, num_threads=1))[:, :-1]


def hits(trials: Trials, number: int) -> np.ndarray:
    """Whether each variable's mean |SHAP| on unseen people beats that of every shadow."""
    rng, width = random_stream(trials.seed, "boruta", number), len(trials.columns)
    fitted, weight, unseen = resample(trials, rng)
    outcome = trials.rows.outcome[fitted]
    if not (0 < outcome.sum() < len(outcome) and len(unseen)):
        return np.zeros(width, bool)
    unseen = rng.choice(
        unseen, min(len(unseen), trials.budget.boruta_explained or len(unseen)), replace=False
    )
    columns, new = (with_shadows(trials.columns, rows, rng) for rows in (fitted, unseen))
    if trials.settings.learner == "boosted":
        shap = stump_shap(columns, outcome, weight, new, trials.rows.weight[unseen])
    else:
        shap = forest_shap(columns, outcome, weight, new, trials.budget, library_seed(rng))
    importance = trials.rows.weight[unseen] @ np.abs(shap)
    return importance[:width] > importance[width:].max() + 1e-12
