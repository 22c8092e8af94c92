"""The authors' recipe in stock libraries, timed on sampled units and extrapolated."""

from typing import Any

import numpy as np
import shap
from imblearn.over_sampling import SMOTE
from imblearn.under_sampling import RandomUnderSampler
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.neural_network import MLPClassifier
from statsmodels.stats.outliers_influence import variance_inflation_factor

from benchmarks.measure import Cost, timed
from flows.pipeline.cohort import Cohort
from ml.models import CLASSIFIERS
from ml.prepare import preparation_for

POINTS = 4  # of each grid
TREES, EXPLAINED, RESAMPLES = 40, 100, 50  # of 1,000, of a fifth of the rows, and of 1,000
MODELS = {
    "mlp": MLPClassifier,
    "svm": lambda estimator: clone(estimator).set_params(probability=True),
    "random_forest": RandomForestClassifier,
    "lightgbm": lambda **point: LGBMClassifier(**point, n_jobs=1, verbosity=-1),
}


def balance(values: np.ndarray, outcome: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return SMOTE(random_state=0).fit_resample(
        *RandomUnderSampler(sampling_strategy=0.5, random_state=0).fit_resample(values, outcome)
    )


def one_resample(
    outcome: np.ndarray, score: np.ndarray, rng: np.random.Generator
) -> tuple[float, float]:
    rows = rng.integers(len(outcome), size=len(outcome))
    false_rate, sensitivity, _ = roc_curve(outcome[rows], score[rows])
    return roc_auc_score(outcome[rows], score[rows]), np.sqrt(sensitivity * (1 - false_rate)).max()


def boruta(values: np.ndarray, outcome: np.ndarray, rng: np.random.Generator) -> Cost:
    values, outcome = balance(values, outcome)
    values, is_fitted = (
        np.hstack([values, rng.permuted(values, axis=0)]),
        rng.random(len(outcome)) < 0.8,
    )
    fit, forest = timed(
        RandomForestClassifier(TREES, max_depth=10).fit, values[is_fitted], outcome[is_fitted]
    )
    explain, _ = timed(shap.TreeExplainer(forest).shap_values, values[~is_fitted][:EXPLAINED])
    return (fit + explain * ((~is_fitted).sum() / EXPLAINED)) * (1000 / TREES) * 1000


def recipe(
    cohort: Cohort, passed_vif: list[str], seed: int
) -> tuple[dict[str, Cost], dict[str, float]]:
    """Each stage's extrapolated cost on the `paper` cohort, and each best point's test AUC."""
    rng, training, test = np.random.default_rng(seed), cohort.training, cohort.test

    def prepared(variables: list[str]) -> tuple[np.ndarray, np.ndarray]:
        preparation = preparation_for(training.only(variables), cohort.study.fitting)
        return tuple(
            preparation.transform(side.only(variables).values).astype(float)
            for side in (training, test)
        )

    every, _ = prepared(cohort.study.candidates)
    passes = every.shape[1] - len(passed_vif) + 1
    costs = {"VIF": timed(variance_inflation_factor, every, 0)[0] * every.shape[1] * passes}
    costs["Boruta"] = boruta(prepared(passed_vif)[0], training.outcome, rng)

    values, test_values = prepared(passed_vif[:22] + passed_vif[-1:])  # the paper kept 23
    is_fitted, aucs = training.fold != 1, {}
    rows = balance(values[is_fitted], training.outcome[is_fitted])
    for name, make in MODELS.items():

        def fit_and_score(point: dict[str, Any], make: Any = make) -> tuple[float, Any]:
            model = make(**point).fit(*rows)
            return roc_auc_score(
                training.outcome[~is_fitted], model.predict_proba(values[~is_fitted])[:, 1]
            ), model

        grid = CLASSIFIERS[name].authors_grid
        tried = [
            timed(fit_and_score, grid[i]) for i in rng.choice(len(grid), POINTS, replace=False)
        ]
        costs[f"Tuning, {name}"] = sum((cost for cost, _ in tried), Cost()) * (
            5 * len(grid) / POINTS
        )
        _, model = max((result for _, result in tried), key=lambda result: result[0])
        explainer = shap.KernelExplainer(
            lambda x, model=model: model.predict_proba(x)[:, 1], values[rng.choice(len(values), 10)]
        )
        costs[f"SHAP, {name}"] = timed(explainer.shap_values, test_values[:2], silent=True)[0] * (
            len(test) / 10 / 2
        )
        score = model.predict_proba(test_values)[:, 1]
        aucs[name] = roc_auc_score(test.outcome, score)
    resampling, _ = timed(
        lambda: [one_resample(test.outcome, score, rng) for _ in range(RESAMPLES)]
    )
    costs["Intervals"] = resampling * (1000 / RESAMPLES) * len(MODELS)
    return costs, aucs
