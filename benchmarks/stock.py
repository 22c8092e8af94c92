"""The best stock-library way that we found for each heavy stage, on the product's own cohort.

Each gets the product's small models and short lists of candidates. So what is left of the
difference comes from doing the same work faster.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import shap
from boruta import BorutaPy
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import Pipeline
from imblearn.under_sampling import RandomUnderSampler
from lightgbm import LGBMClassifier
from scipy import stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.impute import SimpleImputer
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import HalvingGridSearchCV, PredefinedSplit, cross_val_predict
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from woodelf import WoodelfExplainer

from ml.people import People
from ml.selection.trial import CONTROLS_PER_CASE
from ml.training import mlp
from ml.training.registry import FAMILIES


def boruta(people: People, seed: int) -> list[str]:
    """BorutaPy on LightGBM. It ranks by gain on the fitted rows: no SHAP, PSUs or weights."""
    values = SimpleImputer(strategy="median").fit_transform(people.values)
    sampler = RandomUnderSampler(sampling_strategy=1 / CONTROLS_PER_CASE, random_state=seed)
    model = LGBMClassifier(
        num_leaves=3,
        learning_rate=0.5,
        min_split_gain=10,
        max_bin=31,
        importance_type="gain",
        n_jobs=1,
        verbosity=-1,
    )
    search = BorutaPy(model, n_estimators=60, random_state=seed).fit(
        *sampler.fit_resample(values, people.outcome)
    )
    return [
        name for name, is_kept in zip(people.variables, search.support_, strict=True) if is_kept
    ]


def estimator(name: str, point: dict[str, Any], people: People) -> Any:
    if name == "mlp":
        batch = 4 * int(people.copies @ people.outcome) // mlp.BATCHES
        schedule = {
            "batch_size": batch,
            "max_iter": mlp.STEPS // mlp.BATCHES,
            "learning_rate_init": 0.015,
        }
        return MLPClassifier(**point | schedule | {"alpha": point["alpha"] * batch})
    if name == "svm":
        kernel = Nystroem(
            n_components=point["centers"], gamma=point["width"] / len(people.variables)
        )
        return Pipeline([("kernel", kernel), ("svm", LinearSVC(C=point["C"]))])
    if name == "random_forest":
        shape = {
            "max_depth": point["max_depth"],
            "max_leaf_nodes": point["leaves"],
            "min_samples_leaf": 10,
        }
        return RandomForestClassifier(
            point["trees"],
            max_samples=point["rows_per_tree"],
            max_features=point["variables_per_split"],
            **shape,
        )
    return LGBMClassifier(**point, n_jobs=1, verbosity=-1)


def tune(name: str, people: People) -> Callable[[np.ndarray], np.ndarray]:
    """Successive halving on duplicated rows, then the out-of-fold scores for a threshold."""
    rows = people.take(np.repeat(np.arange(len(people)), people.copies))
    models = [estimator(name, point, people) for point in FAMILIES[name].candidates]
    steps = [
        SimpleImputer(strategy="median"),
        StandardScaler(),
        RandomUnderSampler(sampling_strategy=0.5),
        SMOTE(),
        models[0],
    ]
    pipeline = Pipeline(list(zip(["fill", "scale", "under", "smote", "model"], steps, strict=True)))
    folds, method = (
        PredefinedSplit(rows.fold),
        "decision_function" if name == "svm" else "predict_proba",
    )
    search = HalvingGridSearchCV(
        pipeline, {"model": models}, cv=folds, scoring="roc_auc", return_train_score=False
    )
    best = search.fit(rows.values, rows.outcome).best_estimator_
    cross_val_predict(best, rows.values, rows.outcome, cv=folds, method=method)
    return lambda values: getattr(best, method)(values).reshape(len(values), -1)[:, -1]


def explainers(
    name: str, score: Callable[[np.ndarray], np.ndarray], library_model: Any, background: np.ndarray
) -> dict[str, Callable[[np.ndarray], np.ndarray]]:
    """Each stock way to explain this model's output against the background rows."""
    masker = shap.maskers.Independent(background, max_samples=len(background))

    def permutation(values: np.ndarray) -> np.ndarray:
        explainer = shap.PermutationExplainer(lambda x: score(x.astype(np.float32)), masker)
        return explainer(values, max_evals=2 * values.shape[1] + 1, silent=True).values

    def tree(values: np.ndarray) -> np.ndarray:
        output = "probability" if name == "lightgbm" else "raw"
        found = shap.TreeExplainer(library_model, masker, model_output=output).shap_values(
            values, check_additivity=False
        )
        return found.reshape(*values.shape, -1)[:, :, -1]

    def woodelf(values: np.ndarray) -> np.ndarray:
        columns = [f"x{j}" for j in range(values.shape[1])]
        explainer = WoodelfExplainer(library_model, pd.DataFrame(background, columns=columns))
        return np.asarray(
            explainer.shap_values(pd.DataFrame(values, columns=columns), verbose=False)
        )

    ways = {"random_forest": [tree, woodelf], "lightgbm": [tree, permutation]}.get(
        name, [permutation]
    )
    return {way.__name__: way for way in ways}


def auc_interval(people: People, score: np.ndarray, resamples: int) -> Any:
    """One metric only, and resampling people, since SciPy knows nothing of PSUs."""

    def auc(outcome: np.ndarray, score: np.ndarray, weight: np.ndarray) -> float:
        return roc_auc_score(outcome, score, sample_weight=weight)

    return stats.bootstrap(
        (people.outcome, score, people.weight),
        auc,
        paired=True,
        n_resamples=resamples,
        method="percentile",
    )
