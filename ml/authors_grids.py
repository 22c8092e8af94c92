"""The hyperparameters that the paper's authors searched, which exhaustive effort adds to ours."""

import numpy as np
from sklearn.model_selection import ParameterGrid
from sklearn.svm import SVC

MLP = list(
    ParameterGrid(
        {
            "solver": ["adam", "sgd"],
            "hidden_layer_sizes": [[n] * 2 for n in (20, 40, 60)]
            + [[n] * 3 for n in (20, 40, 60, 80, 100)],
            "activation": ["logistic", "tanh", "relu"],
            "alpha": [0.0001, 0.0003, 0.0006, 0.0009],
            "early_stopping": [True],
            "n_iter_no_change": [100],
            "max_iter": [6500],
        }
    )
)
# The exact machine, in place of our approximation.
SVM = [
    {"estimator": SVC(**point)}
    for point in ParameterGrid(
        {
            "C": np.logspace(-2, 2, 20).tolist(),
            "kernel": ["rbf", "sigmoid"],
            "gamma": ["scale", "auto", 0.1, 1, 10],
        }
    )
]
RANDOM_FOREST = list(
    ParameterGrid(
        {
            "n_estimators": [100, 200, 400, 700, 1000],
            "max_depth": [4, 6, 8, 10, 12],
            "min_samples_split": [5, 10, 30, 50, 70, 100],
            "min_samples_leaf": [5, 10, 30, 50, 70, 100],
        }
    )
)
LIGHTGBM = list(
    ParameterGrid(
        {
            "n_estimators": [250],
            "boosting_type": ["gbdt", "dart"],
            "max_depth": [8, 9],
            "min_child_samples": [10, 20, 40, 60, 80, 100],
            "num_leaves": [120, 170, 250, 300, 350, 400],
            "learning_rate": [0.1, 0.05],
            "subsample": [0.6, 0.8],
        }
    )
)
