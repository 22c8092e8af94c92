"""The random forest: grown on binned values by default, or by scikit-learn as the authors'."""

from typing import Any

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
