"""Finding what a straight line misses: steps, U-shapes, missingness and interactions.

Giving every variable all such terms would drown a weak linear effect in their noise. So they are
screened by score tests, and a variable gets only those that pass.
"""

import numpy as np
from scipy import stats

from ml.selection.terms import Terms

STEP_QUANTILES = [0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.985]
# The chance that a noise variable gets a shape, or a partner, by Bonferroni's bound.
FALSE_SHAPE, FALSE_PRODUCT = 0.015, 0.0125
CLEAR = -np.log(0.003)  # the evidence for a line that the tests adjust for
ROUNDS = 3


def shapes_of(terms: Terms) -> tuple[np.ndarray, np.ndarray]:
    """Every candidate's column, and its variable."""
    found = []
    for column, owner, is_line in zip(terms.values.T, terms.owners, terms.is_line, strict=True):
        if not is_line:
            found.append((column, owner))
        elif len(np.unique(column)) > 2:
            cuts = np.unique(np.quantile(column, STEP_QUANTILES, method="lower"))
            found.append((column**2, owner))
            found += [(column > cut, owner) for cut in cuts[cuts < column.max()]]
    values = np.array([column for column, _ in found], np.float32).reshape(-1, len(terms.outcome))
    return values.T, np.array([owner for _, owner in found], int)


class ScoreTests:
    """Of further terms, against a model that has been fitted."""

    def __init__(self, model: Terms) -> None:
        everyone = np.ones((len(model.outcome), 1), np.float32)
        self.adjusted_for = np.hstack([everyone, model.values])
        prevalence = np.average(model.outcome, weights=model.weight)
        risk = model.risk() if model.values.size else prevalence
        variance, error = risk * (1 - risk), model.outcome - risk
        # A third of the observed variance keeps a few cases in a rare cell from passing.
        noise = model.weight**2 * (2 * variance + error**2) / 3
        by_person = np.array([model.weight * variance, model.weight * error, noise], np.float32)
        self.information, self.error, self.noise = by_person[:, :, None]

    def of_columns(self, columns: np.ndarray) -> np.ndarray:
        known = self.adjusted_for * self.information
        explained = np.linalg.lstsq(known.T @ self.adjusted_for, known.T @ columns, 1e-5)[0]
        new = columns - self.adjusted_for @ explained
        return ((self.error.T @ new) ** 2 / (self.noise.T @ new**2 + 1e-2))[0]

    def of_products(self, lines: np.ndarray) -> np.ndarray:
        squares = lines**2
        return (lines.T @ (lines * self.error)) ** 2 / (squares.T @ (squares * self.noise) + 1e-2)


def best_of_each(chi_square: np.ndarray, level: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """The candidates that pass, strongest first, with no variable twice."""
    chosen, taken = [], set[int]()
    passing = np.flatnonzero(stats.chi2.sf(chi_square, 1) < level)
    for k in passing[np.argsort(-chi_square[passing])]:
        if taken.isdisjoint(owners[k]):
            chosen.append(k)
            taken.update(owners[k])
    return np.array(chosen, int)


def with_shapes(terms: Terms) -> Terms:
    """The lines of `terms`, and the further terms that pass."""
    lines, (shapes, shaped) = terms.take(terms.is_line), shapes_of(terms)
    width, levels = terms.belongs.shape[1], lines.belongs.sum(axis=0)
    pairs = np.argwhere(np.triu(lines.owners[:, None] != lines.owners))
    # The candidates are the shapes and then the products, each with its one or two variables.
    owners = np.vstack([np.c_[shaped, shaped], lines.owners[pairs]])
    level = np.r_[
        FALSE_SHAPE / np.bincount(shaped)[shaped],
        FALSE_PRODUCT / max(width - 1, 1) / levels[lines.owners[pairs]].prod(axis=1),
    ]
    # A weak line stays out of the tests' model, or it would hide half of a step.
    is_clear, found = (lines.importance() > CLEAR)[lines.owners], lines
    for _ in range(ROUNDS):
        tests = ScoreTests(found.take(np.r_[is_clear, ~found.is_line[len(is_clear) :]]))
        centered = lines.values - np.average(lines.values, 0, tests.information[:, 0])
        chi_square = np.r_[tests.of_columns(shapes), tests.of_products(centered)[*pairs.T]]
        if not len(chosen := best_of_each(chi_square, level, owners)):
            break
        columns = [
            shapes[:, k] if k < len(shaped) else centered[:, pairs[k - len(shaped)]].prod(axis=1)
            for k in chosen
        ]
        belongs = np.eye(width, dtype=bool)[owners[chosen]].any(axis=1)
        found = found.plus(stats.zscore(np.column_stack(columns)), belongs)
    return found
