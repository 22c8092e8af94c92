"""SHAP values against a few background rows, for any classifier.

A path starts at a background row and takes on a person's values one variable at a time. A SHAP
value is a weighted mean of the steps that the variable makes in the score.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.base import BaseEstimator

from ml.estimators import score_of
from ml.explanation.units import along_units, units_of
from ml.fitted import Reference
from ml.leaves import along_trees
from ml.trees import trees_of

Predict = Callable[[np.ndarray], np.ndarray]
ROWS_AT_ONCE = 8192  # they stay in the processor's cache


def by_predicting(
    predict: Predict, people: np.ndarray, starts: np.ndarray, turns: np.ndarray
) -> np.ndarray:
    """The scores on each path, shaped (paths, steps, people). A column changes at its turn."""
    rows = np.repeat(starts[:, None], len(people), axis=1)
    scores = np.empty((len(starts), turns.max() + 1, len(people)))
    scores[:, 0] = predict(starts)[:, None]
    for step in range(1, scores.shape[1]):
        path, column = np.nonzero(turns == step)
        rows[path, :, column] = taken = people.T[column]
        differs = taken != starts[path, column][:, None]
        has_moved = np.logical_or.reduceat(differs, np.searchsorted(path, range(len(starts))))
        scores[:, step] = scores[:, step - 1]
        if has_moved.any():
            scores[:, step][has_moved] = predict(rows[has_moved])
    return scores


class Paths:
    """`owners` gives each prepared column's variable. A variable's columns change together."""

    def __init__(self, classifier: BaseEstimator, owners: np.ndarray) -> None:
        self.owners, self.width = owners, owners.max() + 1
        self.classifier = classifier

    def walker(self, people: np.ndarray) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
        """The quickest way that gives what `by_predicting` does."""
        if trees := trees_of(self.classifier):
            return partial(along_trees, trees, people)
        if units := units_of(self.classifier):
            return along_units(units, people)
        return partial(by_predicting, partial(score_of, self.classifier), people)

    def steps(self, people: np.ndarray, starts: np.ndarray, orders: np.ndarray) -> np.ndarray:
        """Each variable's step from each start, shaped (starts, variables, people).

        Every order is also walked backwards. The pair is exact for two-way interactions.
        """
        found, count = [], -(-ROWS_AT_ONCE // (2 * len(people)))
        walk = self.walker(people)
        for first in range(0, len(starts), count):
            some = slice(first, first + count)
            places = np.argsort(np.vstack([orders[some], orders[some, ::-1]]), axis=1)
            turns = np.ascontiguousarray(places[:, self.owners] + 1, np.int32)
            scores = walk(np.tile(starts[some], (2, 1)), turns)
            taken = np.take_along_axis(np.diff(scores, axis=1), places[:, :, None], axis=1)
            found.append(np.mean(np.split(taken, 2), axis=0))
        return np.concatenate(found)


def shap_values(
    classifier: BaseEstimator, owners: np.ndarray, reference: Reference, people: np.ndarray
) -> np.ndarray:
    """One row per person. Each adds up to the person's score less the base value."""
    steps = Paths(classifier, owners).steps(people, reference.rows, reference.orders)
    return np.tensordot(reference.weight, steps, 1).T
