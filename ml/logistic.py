"""Weighted logistic regression, for calibration and the baselines."""

import numpy as np
from scipy import special

EDGE = 1e-6


def logit(probability: np.ndarray) -> np.ndarray:
    return special.logit(np.clip(probability, EDGE, 1 - EDGE))


def fit(
    terms: np.ndarray,
    outcome: np.ndarray,
    weight: np.ndarray,
    ridge: float = 1e-8,
    offset: np.ndarray | float = 0.0,
) -> np.ndarray:
    """The intercept, then one coefficient per column, by Newton's method with step halving."""
    design = np.column_stack([np.ones(len(outcome)), terms])
    weight = weight / weight.mean()
    penalty = np.r_[1e-10, np.full(design.shape[1] - 1, ridge)]

    def loss(coefficients: np.ndarray) -> float:
        margin = design @ coefficients + offset
        return weight @ (np.logaddexp(0, margin) - outcome * margin) + penalty @ coefficients**2 / 2

    coefficients = np.zeros(design.shape[1])
    coefficients[0] = logit(np.average(outcome, weights=weight)) - np.mean(offset)
    current = loss(coefficients)
    for _ in range(50):
        fitted = special.expit(design @ coefficients + offset)
        rooted = design * np.sqrt(weight * fitted * (1 - fitted))[:, None]
        gradient = design.T @ (weight * (outcome - fitted)) - penalty * coefficients
        step = np.linalg.lstsq(rooted.T @ rooted + np.diag(penalty), gradient)[0]
        if gradient @ step < 1e-9:
            return coefficients + step
        while (lower := loss(coefficients + step)) > current and np.abs(step).max() > 1e-10:
            step /= 2
        coefficients, current = coefficients + step, lower
    return coefficients
