"""One Boruta trial: do the variables matter more than shuffled copies of themselves?"""

from dataclasses import dataclass

import lightgbm
import numpy as np

from ml.balancing import Rows, keep_copies
from ml.parallel import library_seed, random_stream
from ml.settings import Budget, Selection

FITTED_SHARE = 0.8
CONTROLS_PER_CASE = 6
# A boosted split must clear this chi-square, about z = 3. Without it, shadows with many values
# collect more SHAP from chance splits than a rare yes/no variable can from a real effect.
MIN_GAIN = 10.0


@dataclass(frozen=True)
class Trials:
    rows: Rows
    psu: np.ndarray  # numbered from 0
    settings: Selection
    budget: Budget
    seed: int


def resample(trials: Trials, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Each row's weight in the fit, and the rows that the fit does not see."""
    rows = trials.rows
    if trials.settings.on_balanced_rows:
        is_fitted = rng.random(len(rows.outcome)) < FITTED_SHARE
        return rows.weight * is_fitted, np.flatnonzero(~is_fitted)
    # Without replacement: a bootstrap's repeats would halve the information in each trial.
    is_fitted = (rng.random(trials.psu.max() + 1) < FITTED_SHARE)[trials.psu]
    weight, is_case = rows.weight * is_fitted, rows.outcome == 1
    wanted = CONTROLS_PER_CASE * np.count_nonzero(weight[is_case])
    if trials.budget.controls_per_case and np.count_nonzero(weight[~is_case]) > wanted:
        weight[~is_case] = keep_copies(weight[~is_case].astype(int), wanted, rng)
    # In units of independent people, so that a split's gain reads as a chi-square.
    for members in (is_case, ~is_case):
        weight[members] *= weight[members].sum() / max(weight[members] @ weight[members], 1)
    return weight, np.flatnonzero(~is_fitted)


def learner(trials: Trials, width: int) -> dict[str, object]:
    budget = trials.budget
    if trials.settings.learner == "boosted":
        return {
            "num_iterations": 60,
            "learning_rate": 0.5,
            "num_leaves": 3,
            "min_gain_to_split": MIN_GAIN,
        }
    return {
        "boosting": "rf",
        "num_iterations": budget.boruta_trees,
        "max_depth": budget.boruta_depth,
        "num_leaves": 2**budget.boruta_depth,
        "bagging_fraction": 0.632,
        "bagging_freq": 1,
        "feature_fraction_bynode": width**-0.5,
    }


def hits(trials: Trials, number: int) -> np.ndarray:
    """Whether each variable's mean |SHAP| on unseen people beats that of every shadow."""
    rng, rows = random_stream(trials.seed, "boruta", number), trials.rows
    width = rows.values.shape[1]
    weight, unseen = resample(trials, rng)
    fitted = np.flatnonzero(weight)
    if len(np.unique(rows.outcome[fitted])) < 2 or not len(unseen):
        return np.zeros(width, bool)
    unseen = rng.permutation(unseen)[: trials.budget.boruta_explained]
    values = rows.values[np.r_[fitted, unseen]]
    values = np.hstack([values, rng.permuted(values, axis=0)])
    common = {
        "objective": "binary",
        "max_bin": 31,
        "min_data_in_leaf": 10,
        "seed": library_seed(rng),
    }
    common |= {
        "bin_construct_sample_cnt": 4000,
        "num_threads": 1,
        "force_col_wise": True,
        "verbosity": -1,
    }
    data = lightgbm.Dataset(values[: len(fitted)], rows.outcome[fitted], weight=weight[fitted])
    model = lightgbm.train(common | learner(trials, 2 * width), data)
    shap = np.asarray(model.predict(values[len(fitted) :], pred_contrib=True, num_threads=1))
    importance = rows.weight[unseen] @ np.abs(shap[:, :-1])
    return importance[:width] > importance[width:].max()
