"""A logistic model with a restricted cubic spline for each measurement."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

KNOTS = 4
TERMS = KNOTS - 1


def basis(values: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Harrell's basis, shaped (people, variables, terms). NaN knots leave a variable linear."""
    terms = np.zeros((*values.shape, TERMS))
    terms[:, :, 0] = values
    for j in np.flatnonzero(~np.isnan(knots[:, 0])):
        t, over = knots[j], np.maximum(values[:, j, None] - knots[j], 0)
        cubes = over * over * over
        tail = cubes[:, -2:-1] * (t[-1] - t[:-2]) - cubes[:, -1:] * (t[-2] - t[:-2])
        terms[:, j, 1:] = (cubes[:, :-2] - tail / (t[-1] - t[-2])) / (t[-1] - t[0]) ** 2
    return terms


@dataclass(frozen=True)
class Additive:
    knots: np.ndarray
    coefficients: np.ndarray  # (variables, terms)
    intercept: float

    def effects(self, values: np.ndarray) -> np.ndarray:
        return np.einsum("pvt,vt->pv", basis(values, self.knots), self.coefficients)

    def score(self, values: np.ndarray) -> np.ndarray:
        return expit(self.effects(values).sum(axis=1) + self.intercept)

    def along(self, values: np.ndarray, starts: np.ndarray, orders: np.ndarray) -> np.ndarray:
        theirs = self.effects(starts)
        steps = self.effects(values).T[orders] - np.take_along_axis(theirs, orders, 1)[:, :, None]
        moved = np.pad(steps.cumsum(axis=1), ((0, 0), (1, 0), (0, 0)))
        return expit(moved + theirs.sum(axis=1)[:, None, None] + self.intercept)
