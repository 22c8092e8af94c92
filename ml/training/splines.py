"""The baseline that an epidemiologist would fit: logistic regression with splines."""

from typing import Any

import numpy as np

from ml import logistic, weighted
from ml.balancing import Rows
from ml.scorers.additive import KNOTS, TERMS, Additive, basis

KNOT_QUANTILES = np.array([0.05, 0.35, 0.65, 0.95])  # Harrell's, for four knots
CANDIDATES = [{"ridge": ridge} for ridge in (10.0, 1.0, 100.0)]


def fit(parameters: dict[str, Any], rows: Rows, seed: int) -> Additive:
    knots = np.full((rows.values.shape[1], KNOTS), np.nan)
    for j, column in enumerate(rows.values.T):
        places = weighted.quantiles(column, rows.weight, KNOT_QUANTILES)
        if len(set(places)) == KNOTS:
            knots[j] = places
    terms = basis(rows.values, knots).reshape(len(rows.outcome), -1)
    used = terms.any(axis=0)
    solution = logistic.fit(terms[:, used], rows.outcome, rows.weight, parameters["ridge"])
    coefficients = np.zeros(terms.shape[1])
    coefficients[used] = solution[1:]
    return Additive(knots, coefficients.reshape(-1, TERMS), float(solution[0]))
