"""The random forest: grown on binned values by default, or by scikit-learn as the authors'."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid

from ml.balancing import Rows
from ml.boosters import RANDOM_FOREST, grow
from ml.scorers.trees import Trees
from ml.training.tree_export import from_lightgbm, from_scikit_learn

CANDIDATES = [
    {
        "trees": 100,
        "max_depth": 10,
        "rows_per_tree": rows,
        "variables_per_split": share,
        "leaves": leaves,
    }
    for rows, share, leaves in ((0.12, 0.4, 48), (0.3, 0.5, 64), (0.3, 0.2, 32))
]
AUTHORS_GRID = list(
    ParameterGrid(
        {
            "n_estimators": [100, 200, 400, 700, 1000],
            "max_depth": [4, 6, 8, 10, 12],
            "min_samples_split": [5, 10, 30, 50, 70, 100],
            "min_samples_leaf": [5, 10, 30, 50, 70, 100],
        }
    )
)


def fit(parameters: dict[str, Any], rows: Rows, seed: int) -> Trees:
    if "n_estimators" in parameters:
        from sklearn.ensemble import RandomForestClassifier

        forest = RandomForestClassifier(**parameters, random_state=seed)
        return from_scikit_learn(forest.fit(rows.values, rows.outcome, rows.weight))
    settings = RANDOM_FOREST | {
        "num_iterations": parameters["trees"],
        "max_depth": parameters["max_depth"],
        "num_leaves": parameters["leaves"],
        "min_data_in_leaf": 10,
        "bagging_fraction": parameters["rows_per_tree"],
        "feature_fraction_bynode": parameters["variables_per_split"],
    }
    return from_lightgbm(grow(settings, rows, seed), is_boosted=False)


def kin(point: dict[str, Any]) -> Hashable:
    """A node too small for two leaves is never split, whatever the minimum split."""
    leaf = point["min_samples_leaf"]
    return point["max_depth"], leaf, max(point["min_samples_split"], 2 * leaf)


def sweep(
    points: Sequence[dict[str, Any]], rows: Rows, seed: int, values: np.ndarray
) -> list[np.ndarray]:
    """From one seed, a smaller forest is the first trees of a larger one."""
    counts = [point["n_estimators"] for point in points]
    largest = fit(points[int(np.argmax(counts))], rows, seed)
    scores = {n: replace(largest, roots=largest.roots[:n]).score(values) for n in set(counts)}
    return [scores[n] for n in counts]
