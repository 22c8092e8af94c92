"""SHAP values as weighted means of steps along paths, for any scorer."""

import numpy as np

from ml.explanation.forest import forest_shap
from ml.scorers.model import Reference, Scorer
from ml.scorers.trees import Trees

BATCH = 256  # people; their working arrays stay in the processor's cache


def is_exact(scorer: Scorer) -> bool:
    return isinstance(scorer, Trees) and not scorer.is_boosted


def steps(scorer: Scorer, values: np.ndarray, starts: np.ndarray, orders: np.ndarray) -> np.ndarray:
    """Each variable's step from each start, shaped (starts, variables, people).

    Every order is also walked backwards. The pair is exact for two-way interactions.
    """
    total = np.zeros((len(starts), values.shape[1], len(values)))
    for order in (orders, np.ascontiguousarray(orders[:, ::-1])):
        taken = np.diff(scorer.along(values, starts, order), axis=1)
        total[np.arange(len(starts))[:, None], order] += taken / 2
    return total


def shap_values(scorer: Scorer, reference: Reference, values: np.ndarray) -> np.ndarray:
    """One row per person. Each adds up to the person's score less the base value."""
    if isinstance(scorer, Trees) and is_exact(scorer):
        return forest_shap(scorer, values, reference.rows, reference.weight)
    batches = (values[i : i + BATCH] for i in range(0, len(values), BATCH))
    return np.vstack(
        [
            np.tensordot(
                reference.weight, steps(scorer, batch, reference.rows, reference.orders), 1
            ).T
            for batch in batches
        ]
    )
