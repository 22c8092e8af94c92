"""Multiple imputation by chained equations, with predictive mean matching.

A gap takes the value of a donor who has the same outcome and a like prediction, so every variable
keeps its type. The prediction uses the other variables, the outcome, the weight and the PSU.
"""

from collections.abc import Iterator

import numpy as np
from scipy import linalg
from scipy.spatial import KDTree

from ml.people import People
from ml.replicates import FEWEST_DEGREES

CHAINS, IMPUTATIONS_EACH = 2, 10
BURN_IN, BETWEEN = 5, 2  # rounds of all the variables
DONORS = 5
DIMENSIONS = 3  # of a category's predictions, in which donors are sought
LEAF_SIZE = 64  # of the search tree, which is built for many donors and asked about few gaps


def encoded(values: np.ndarray, is_categorical: bool) -> np.ndarray:
    """A complete variable as standardised columns, one in each row."""
    columns = values == np.unique(values)[1:, None] if is_categorical else values[None]
    spread = columns.std(axis=1, keepdims=True)
    return (columns - columns.mean(axis=1, keepdims=True)) / np.where(spread > 0, spread, 1)


def psu_effects(residual: np.ndarray, psu: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    """What the others in a person's PSU add to the prediction, shrunk as a random intercept."""
    residual = residual * is_known
    totals, counts = np.bincount(psu, residual), np.bincount(psu, is_known)
    squares, pairs = residual @ residual, counts @ (counts - 1)
    if not pairs or not squares:
        return np.zeros(len(psu))
    likeness = np.clip((totals @ totals - squares) / pairs / (squares / counts.sum()), 0, 0.99)
    others = counts[psu] - is_known
    return (totals[psu] - residual) * likeness / (1 + (others - 1) * likeness)


class Chain:
    """Its regressions all come from one matrix of cross-products, which is kept up to date."""

    def __init__(self, people: People, rng: np.random.Generator) -> None:
        self.people, self.rng = people, rng
        self.is_missing = np.isnan(people.values.T)
        self.values = people.values.T.copy()
        for row, gaps in zip(self.values, self.is_missing, strict=True):
            row[gaps] = rng.choice(row[~gaps], gaps.sum())
        blocks = [
            encoded(row, name in people.categorical)
            for name, row in zip(people.variables, self.values, strict=True)
        ]
        weight = people.weight / people.weight.mean()
        fixed = [np.ones(len(people)), people.outcome, weight, weight * people.outcome]
        self.columns = np.vstack([*blocks, fixed])
        self.owners = np.repeat(np.arange(len(blocks) + 1), [*map(len, blocks), len(fixed)])
        self.products = self.columns @ self.columns.T

    def predictions(self, variable: int) -> np.ndarray:
        """For those who lack it, from a draw of the coefficients; for donors, from their fit."""
        gaps, own = self.is_missing[variable], self.owners == variable
        lacking = self.columns[:, gaps]
        products = self.products - lacking @ lacking.T
        root = linalg.cholesky(products[np.ix_(~own, ~own)] + 0.01 * np.eye((~own).sum()))
        slopes = np.zeros((len(own), own.sum()))
        slopes[~own] = linalg.cho_solve((root, False), products[np.ix_(~own, own)])
        predicted = slopes.T @ self.columns
        residuals = self.columns[own] - predicted
        noise = self.rng.normal(size=slopes[~own].shape) * residuals[:, ~gaps].std(axis=1)
        predicted[:, gaps] += linalg.solve_triangular(root, noise).T @ lacking[~own]
        predicted += [psu_effects(row, self.people.psu, ~gaps) for row in residuals]
        axes = np.linalg.eigh(np.atleast_2d(np.cov(predicted))).eigenvectors[:, -DIMENSIONS:]
        return predicted.T @ axes

    def draw(self, variable: int) -> None:
        gaps, own, rng = self.is_missing[variable], self.owners == variable, self.rng
        points = self.predictions(variable)
        points += rng.normal(scale=1e-6, size=points.shape)  # so that ties share the donors out
        for outcome in (0, 1):
            is_alike = self.people.outcome == outcome
            takers = np.flatnonzero(gaps & is_alike)
            donors = np.flatnonzero(~gaps & is_alike if (~gaps & is_alike).any() else ~gaps)
            if not len(takers):
                continue
            tree = KDTree(points[donors], LEAF_SIZE, balanced_tree=False, compact_nodes=False)
            nearest = tree.query(points[takers], range(1, min(DONORS, len(donors)) + 1))[1]
            chosen = donors[
                nearest[range(len(takers)), rng.integers(nearest.shape[1], size=len(takers))]
            ]
            self.values[variable, takers] = self.values[variable, chosen]
            self.columns[np.ix_(own, takers)] = self.columns[np.ix_(own, chosen)]
        self.products[:, own] = self.columns @ self.columns[own].T
        self.products[own] = self.products[:, own].T

    def redraw_all(self, times: int) -> None:
        incomplete = np.flatnonzero(self.is_missing.any(axis=1))
        for variable in np.tile(incomplete, times):
            self.draw(variable)


def completed(people: People, count: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """So many copies of `people.values` without gaps. Each variable must have some values."""
    chain = Chain(people, rng)
    for number in range(count):
        chain.redraw_all(BETWEEN if number else BURN_IN)
        yield chain.values.T.copy()


def unusable(people: People) -> dict[str, str]:
    """The variables that could only be imputed from a corner of the design, with the reason."""
    psus = len(np.unique(people.psu))
    found = {}
    for name, values in zip(people.variables, people.values.T, strict=True):
        measured = people.take(~np.isnan(values))
        count = len(np.unique(measured.psu))
        if count <= min(FEWEST_DEGREES, psus / 2):
            units = "people" if psus == len(people) else "PSUs"
            found[name] = f"left out: measured in only {count} of {psus:,} {units}"
        elif len(set(measured.outcome)) < 2:
            found[name] = "left out: measured only in cases, or only in non-cases"
    return found
