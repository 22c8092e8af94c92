"""The weighted logistic line by which a score is calibrated, and its calibration is judged."""

import gc

import numpy as np
from scipy import optimize, special

EDGE = 1e-6


def logit(probability: np.ndarray) -> np.ndarray:
    return special.logit(np.clip(probability, EDGE, 1 - EDGE))


def line(margin: np.ndarray, outcome: np.ndarray, weight: np.ndarray) -> list[float]:
    """The intercept and the slope."""
    from statsmodels.genmod.families import Binomial  # slow to load, and not needed to score
    from statsmodels.genmod.generalized_linear_model import GLM

    design = np.c_[np.ones(len(margin)), margin]
    model = GLM(outcome, design, Binomial(), var_weights=weight / weight.mean())
    with np.errstate(all="ignore"):
        found = model.fit(maxiter=25).params.tolist()
    gc.collect(1)  # the fit leaves copies of everyone's rows in reference cycles
    return found


def shift(margin: np.ndarray, outcome: np.ndarray, weight: np.ndarray) -> float:
    """The intercept at a slope of one. With it, the mean probability is the prevalence."""
    share = weight / weight.sum()
    level = logit(share @ outcome)

    def excess(intercept: float) -> float:
        return share @ special.expit(intercept + margin) - special.expit(level)

    return optimize.brentq(excess, level - margin.max() - 1, level - margin.min() + 1)
