"""LightGBM as every stage uses it: seeded, silent and on one thread."""

from typing import TYPE_CHECKING, Any

from ml.balancing import Rows

if TYPE_CHECKING:
    import lightgbm

RANDOM_FOREST = {
    "boosting": "rf",
    "objective": "regression",  # squared error on 0 and 1 is the Gini criterion
    "max_bin": 63,
}


def grow(parameters: dict[str, Any], rows: Rows, seed: int) -> "lightgbm.Booster":
    import lightgbm

    fixed = {
        "seed": seed,
        "num_threads": 1,
        "force_col_wise": True,
        "verbosity": -1,
        "bagging_freq": 1,  # without which bagging_fraction is ignored
    }
    data = lightgbm.Dataset(rows.values, rows.outcome, weight=rows.weight)
    return lightgbm.train(parameters | fixed, data, keep_training_booster=True)
