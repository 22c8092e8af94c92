"""One Boruta trial: do the variables matter more than shuffled copies of themselves?"""

from dataclasses import dataclass

import numpy as np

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
    is_fitted = (rng.random(trials.psu.max() + 1) < FITTED_SHARE)[trials.psu]
    cases, controls = (np.flatnonzero(is_fitted & (rows.outcome == k)) for k in (1, 0))
    sides = [rows.weight[cases], rows.weight[controls]]
    if trials.budget.controls_per_case and len(controls) > CONTROLS_PER_CASE * len(cases):
        chance = sides[1] * (CONTROLS_PER_CASE * len(cases) / sides[1].sum())
        drawn = np.flatnonzero(rng.random(len(controls)) < chance)
        controls, sides[1] = controls[drawn], chance[drawn].clip(min=1)
    # In units of independent people, so that a split's gain reads as a chi-square.
    weight = np.concatenate([side * side.sum() / max(side @ side, 1) for side in sides])
    return np.r_[cases, controls], weight, np.flatnonzero(~is_fitted)


def with_shadows(columns: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One shuffle of the rows, which each shadow enters at a different place."""
    count = columns.shape[1]
    shuffled = columns.take(rng.permutation(count), axis=1)
    both = np.vstack([columns, shuffled])
    for shadow, column, start in zip(
        both[len(columns) :], shuffled, rng.integers(count, size=len(columns)), strict=True
    ):
        shadow[: count - start], shadow[count - start :] = column[start:], column[:start]
    return both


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
    columns, new = (
        with_shadows(trials.columns.take(rows, axis=1), rng) for rows in (fitted, unseen)
    )
    if trials.settings.learner == "boosted":
        shap = stump_shap(columns, outcome, weight, new, trials.rows.weight[unseen])
    else:
        shap = forest_shap(columns, outcome, weight, new, trials.budget, library_seed(rng))
    importance = trials.rows.weight[unseen] @ np.abs(shap)
    return importance[:width] > importance[width:].max() + 1e-12
