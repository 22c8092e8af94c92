"""The best stock-library ways that we found to do what the product does with code of its own."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import shap
from scipy import stats
from sklearn.metrics import roc_auc_score
from woodelf import WoodelfExplainer

from ml.estimators import score_of
from ml.people import People


def explainers(
    name: str, classifier: Any, background: np.ndarray
) -> dict[str, Callable[[np.ndarray], np.ndarray]]:
    """Each stock way to explain this model's output, by prepared column, against these rows."""
    masker = shap.maskers.Independent(background, max_samples=len(background))

    def permutation(values: np.ndarray) -> np.ndarray:
        explainer = shap.PermutationExplainer(
            lambda rows: score_of(classifier, rows.astype(np.float32)), masker
        )
        return explainer(values, max_evals=2 * values.shape[1] + 1, silent=True).values

    def tree(values: np.ndarray) -> np.ndarray:
        output = "probability" if name == "lightgbm" else "raw"
        found = shap.TreeExplainer(classifier, masker, model_output=output).shap_values(
            values, check_additivity=False
        )
        return found.reshape(*values.shape, -1)[:, :, -1]

    def woodelf(values: np.ndarray) -> np.ndarray:
        columns = [f"x{j}" for j in range(values.shape[1])]
        explainer = WoodelfExplainer(classifier, pd.DataFrame(background, columns=columns))
        found = explainer.shap_values(pd.DataFrame(values, columns=columns), verbose=False)
        return -np.asarray(found)  # it explains the first class

    ways = {"random_forest": [tree, woodelf], "lightgbm": [tree]}.get(name, [permutation])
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
