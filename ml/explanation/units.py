"""Scores along whole paths, for models made of units to which each column gives its own part.

A radial kernel is a product of such parts, and a neuron's input a sum. So a step changes one part,
where asking the model would work out every unit again.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numba import njit
from scipy.special import expit

from ml.kernels import Kernel, kernel_of
from ml.networks import Network, OnSplines, network_of

CACHED_BYTES = 2**21  # of people's parts, which then stay in the processor's cache for all paths


@dataclass(frozen=True)
class Units:
    """The log odds are `intercept + weights @ units`. A sum below zero counts as zero."""

    parts: Callable[[np.ndarray], np.ndarray]  # of rows, shaped (rows, columns, units)
    is_product: bool
    first: np.ndarray  # each unit before any part
    weights: np.ndarray
    intercept: float


@njit(nogil=True, cache=True, fastmath=True)
def walk(
    people: np.ndarray,
    starts: np.ndarray,
    turns: np.ndarray,
    is_product: bool,
    first: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """`people` and `starts` hold parts."""
    width, count = starts.shape[1:]
    margins = np.empty((len(starts), turns.max() + 1, len(people)))
    left, taken = np.empty((width + 1, count)), np.empty(count)
    for k in range(len(starts)):
        order = np.argsort(turns[k])
        left[width] = first  # with the parts of the columns that have yet to change
        for place in range(width - 1, -1, -1):
            part = starts[k, order[place]]
            for u in range(count):
                left[place, u] = (
                    left[place + 1, u] * part[u] if is_product else left[place + 1, u] + part[u]
                )
        margins[k, 0] = (np.maximum(left[0], 0) * weights).sum()
        for i in range(len(people)):
            taken[:] = 1 if is_product else 0
            for place in range(width):
                j, total = order[place], 0.0
                if is_product:
                    for u in range(count):
                        taken[u] *= people[i, j, u]
                        total += taken[u] * left[place + 1, u] * weights[u]
                else:
                    for u in range(count):
                        taken[u] += people[i, j, u]
                        total += max(taken[u] + left[place + 1, u], 0.0) * weights[u]
                margins[k, turns[k, j], i] = total
    return margins


def factors(kernel: Kernel, rows: np.ndarray) -> np.ndarray:
    """Worked out once for each value that a column has."""
    found = np.empty((*rows.shape, len(kernel.centers)))
    for j, (column, centres) in enumerate(zip(rows.T, kernel.centers.T, strict=True)):
        values, places = np.unique(column.astype(float), return_inverse=True)
        found[:, j] = np.exp(-kernel.gamma * (values[:, None] - centres) ** 2)[places]
    return found


def curves(model: OnSplines, rows: np.ndarray) -> np.ndarray:
    """Each column's term, and its negative: of the two units, the one above zero counts."""
    columns = np.arange(rows.shape[1])
    coefficients = model.line.weights[0] * (model.splines.owners(columns)[:, None] == columns)
    return (model.splines.transform(rows.astype(float)) @ coefficients)[:, :, None] * [1, -1]


def units_of(classifier: Any) -> Units | None:
    if kernel := kernel_of(classifier):
        ones, weights = np.ones(len(kernel.centers)), kernel.coefficients.astype(float)
        return Units(partial(factors, kernel), True, ones, weights, kernel.intercept)
    match network_of(classifier):
        case OnSplines(line=line) as model:
            sides = np.array([1.0, -1.0])
            return Units(partial(curves, model), False, sides * line.biases[0].item(), sides, 0)
        case Network([inner, outer], [first, last], "relu"):
            first, weights = first.astype(float), outer[:, 0].astype(float)
            slopes = np.ascontiguousarray(inner, float)
            return Units(lambda rows: rows[:, :, None] * slopes, False, first, weights, last.item())
    return None


def along_units(units: Units, people: np.ndarray) -> Callable[..., np.ndarray]:
    own = units.parts(people)
    groups = np.array_split(own, min(len(own), 1 + own.nbytes // CACHED_BYTES))

    def scores(starts: np.ndarray, turns: np.ndarray) -> np.ndarray:
        paths = units.parts(starts), turns, units.is_product, units.first, units.weights
        return expit(np.dstack([walk(group, *paths) for group in groups]) + units.intercept)

    return scores
