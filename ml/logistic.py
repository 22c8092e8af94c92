"""The weighted logistic line by which a score is calibrated, and its calibration is judged."""

import gc

import numpy as np
from scipy import special
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM

EDGE = 1e-6


def logit(probability: np.ndarray) -> np.ndarray:
    return special.logit(np.clip(probability, EDGE, 1 - EDGE))


def fit(
    design: np.ndarray, outcome: np.ndarray, weight: np.ndarray, offset: np.ndarray | None = None
) -> list[float]:
    model = GLM(outcome, design, Binomial(), offset, var_weights=weight / weight.mean())
    with np.errstate(all="ignore"):
        found = model.fit(maxiter=25).params.tolist()
    gc.collect(1)  # the fit leaves copies of everyone's rows in reference cycles
    return found


def line(margin: np.ndarray, outcome: np.ndarray, weight: np.ndarray) -> list[float]:
    """The intercept and the slope."""
    return fit(np.c_[np.ones(len(margin)), margin], outcome, weight)


def shift(margin: np.ndarray, outcome: np.ndarray, weight: np.ndarray) -> float:
    """The intercept at a slope of one."""
    return fit(np.ones((len(margin), 1)), outcome, weight, margin)[0]
