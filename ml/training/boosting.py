"""LightGBM's gradient-boosted trees."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid

from ml.balancing import Rows
from ml.boosters import grow
from ml.scorers.trees import Trees
from ml.training.tree_export import from_lightgbm

CANDIDATES = [
    {
        "num_iterations": trees,
        "num_leaves": leaves,
        "learning_rate": 0.1,
        "min_data_in_leaf": 40,
        "feature_fraction": 0.5,
        "extra_trees": True,  # random cuts, which smooth the fitted steps
        "max_bin": 63,
    }
    for trees, leaves in ((110, 4), (40, 4), (90, 10))
]
AUTHORS_GRID = list(
    ParameterGrid(
        {
            "num_iterations": [250],
            "boosting": ["gbdt", "dart"],
            "max_depth": [8, 9],
            "min_data_in_leaf": [10, 20, 40, 60, 80, 100],
            "num_leaves": [120, 170, 250, 300, 350, 400],
            "learning_rate": [0.1, 0.05],
            "bagging_fraction": [0.6, 0.8],
        }
    )
)


def fit(parameters: dict[str, Any], rows: Rows, seed: int) -> Trees:
    return from_lightgbm(grow({"objective": "binary"} | parameters, rows, seed), is_boosted=True)


def kin(point: dict[str, Any]) -> Hashable:
    return tuple(value for name, value in point.items() if name != "num_leaves")


def sweep(
    points: Sequence[dict[str, Any]], rows: Rows, seed: int, values: np.ndarray
) -> list[np.ndarray]:
    """A limit on the leaves changes nothing until some tree would exceed it."""
    limits = [point["num_leaves"] for point in points]
    freest = fit(points[int(np.argmax(limits))], rows, seed)
    most_nodes = np.diff([*freest.roots, len(freest.leaf)]).max()
    score = freest.score(values)
    return [
        score if 2 * limit - 1 >= most_nodes else fit(point, rows, seed).score(values)
        for point, limit in zip(points, limits, strict=True)
    ]
