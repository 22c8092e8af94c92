"""Variance inflation factors, from the diagonal of the inverse correlation matrix."""

from collections.abc import Sequence

import numpy as np

# Keeps an exact duplicate invertible. It then scores about 1e11, far above any limit.
RIDGE = 1e-12


def correlation(values: np.ndarray, weight: np.ndarray) -> np.ndarray:
    covariance = np.atleast_2d(np.cov(values.T, aweights=weight))
    spread = np.sqrt(np.diag(covariance))
    return covariance / np.outer(spread, spread)


def inflation(correlations: np.ndarray) -> np.ndarray:
    return np.diag(np.linalg.inv(correlations + RIDGE * np.eye(len(correlations))))


def drop_collinear(
    values: np.ndarray, weight: np.ndarray, variables: Sequence[str], limit: float
) -> tuple[list[str], dict[str, float]]:
    """Drops the worst until all are under the limit. Returns the rest, and each one's last VIF."""
    correlations, left = correlation(values, weight), list(range(len(variables)))
    last: dict[str, float] = {}
    while True:
        factors = inflation(correlations[np.ix_(left, left)])
        last |= {variables[j]: float(factor) for j, factor in zip(left, factors, strict=True)}
        if factors.max() < limit:
            return [variables[j] for j in left], last
        # Of two that tie, the one listed first stays.
        left.pop(np.flatnonzero(factors >= factors.max() * (1 - 1e-6))[-1])
