"""The models. A new classifier is one entry of CLASSIFIERS."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lightgbm import LGBMClassifier
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC

from ml import authors_grids
from ml.anonymity import FEWEST_PEOPLE, GroupNystroem
from ml.balancing import Rows
from ml.estimators import PlattScaled, fit_weighted
from ml.prepare import Splines
from ml.settings import Effort

Parameters = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    label: str
    estimator: BaseEstimator  # any scikit-learn classifier with predict_proba
    candidates: Sequence[Parameters] = ({},)  # for set_params, the usual winner first
    authors_grid: Sequence[Parameters] = ()
    parts: Sequence[type] = ()  # classes inside the fitted estimator that loading must allow

    def search(self, effort: Effort) -> list[Parameters]:
        if effort == "quick":
            return [self.candidates[0]]
        return [*self.candidates, *(self.authors_grid if effort == "exhaustive" else ())]

    def fit(self, parameters: Parameters, rows: Rows, seed: int) -> BaseEstimator:
        model = clone(self.estimator).set_params(**clone(parameters, safe=False))
        seeds = [name for name in model.get_params() if name.endswith("random_state")]
        return fit_weighted(model.set_params(**dict.fromkeys(seeds, seed)), rows, seed)


CLASSIFIERS = {
    "mlp": Entry(
        "MLP",
        MLPClassifier(),
        [
            {"solver": "lbfgs", "hidden_layer_sizes": [32], "alpha": alpha, "max_iter": 60}
            for alpha in (55, 25, 120, 8)
        ],
        authors_grids.MLP,
    ),
    "svm": Entry(
        "SVM",
        PlattScaled(
            Pipeline(
                [
                    ("kernel", GroupNystroem(n_components=128)),
                    ("machine", LinearSVC(class_weight="balanced", dual=False, tol=0.01)),
                ]
            )
        ),
        [
            {"estimator__kernel__gamma": gamma, "estimator__machine__C": cost}
            for gamma, cost in ((0.004, 0.3), (0.004, 0.03), (0.03, 0.1))
        ],
        authors_grids.SVM,
    ),
    "random_forest": Entry(
        "Random forest",
        RandomForestClassifier(),
        [
            {
                "criterion": "log_loss",
                "max_samples": rows,
                "max_leaf_nodes": leaves,
                "min_samples_leaf": FEWEST_PEOPLE,
                "max_features": share,
            }
            for rows, leaves, share in (
                (2500, 64, 0.17),
                (1000, 16, 0.1),
                (2500, 32, 0.35),
                (150, 8, 0.2),
            )
        ],
        authors_grids.RANDOM_FOREST,
    ),
    "lightgbm": Entry(
        "LightGBM",
        LGBMClassifier(subsample_freq=1, n_jobs=1, force_col_wise=True, verbosity=-1),
        [
            {
                "n_estimators": trees,
                "num_leaves": leaves,
                "learning_rate": rate,
                "reg_lambda": ridge,
                "colsample_bytree": share,
                "extra_trees": True,  # random cuts, which smooth the fitted steps
                "max_bin": 63,
            }
            for trees, leaves, rate, ridge, share in (
                (400, 14, 0.05, 20, 0.6),
                (250, 12, 0.06, 100, 0.4),
                (120, 6, 0.05, 5, 1.0),
            )
        ],
        authors_grids.LIGHTGBM,
    ),
}

SPLINE_LOGISTIC = Pipeline([("splines", Splines()), ("fit", LogisticRegression(max_iter=500))])
RIDGES: list[Parameters] = [{"C": cost} for cost in (0.03, 0.005, 0.2)]
# Not liblinear, whose one random stream is shared by all threads.
LASSO: Parameters = {"C": 0.2, "l1_ratio": 1, "solver": "saga", "tol": 0.003, "max_iter": 100}
BASELINES = {
    "logistic": Entry(
        "Spline logistic",
        SPLINE_LOGISTIC,
        [
            {f"fit__{name}": value for name, value in penalty.items()}
            for penalty in (*RIDGES, LASSO)
        ],
    ),
    "age_sex": Entry("Age and sex", SPLINE_LOGISTIC, [{"fit__C": 1.0}]),
}


def entries() -> dict[str, Entry]:
    return CLASSIFIERS | BASELINES
