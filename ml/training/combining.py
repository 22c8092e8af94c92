"""What is learned from out-of-fold scores: the models' shares, and the calibration."""

import numpy as np
from sklearn.linear_model import Ridge

from ml import logistic
from ml.people import People

# With few cases this keeps the shares nearly equal. With many, the better models take over.
RIDGE = 20
LEAST_SHARE = 0.03  # a smaller one is not worth its time in scoring
# A model that ranks no better than chance gets nearly the prevalence, in the order of its scores.
MIN_SLOPE = 1e-3


def shares(out_of_fold: np.ndarray, outcome: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """One per column, adding up to 1: a super learner (van der Laan et al. 2007).

    Weighting the squared errors by the binomial variance makes them stand for the log loss.
    """
    risk = out_of_fold.mean(axis=1).clip(0.005, 0.995)
    stack = Ridge(RIDGE, positive=True).fit(out_of_fold, outcome, weight / (risk * (1 - risk)))
    found = np.where(stack.coef_ > LEAST_SHARE * stack.coef_.sum(), stack.coef_, 0)
    return found / found.sum() if found.any() else np.full(len(found), 1 / len(found))


def calibration(out_of_fold: np.ndarray, people: People) -> list[float]:
    """The intercept and slope on the score's logit, for the weighted population."""
    margin = logistic.logit(out_of_fold)
    intercept, slope = logistic.line(margin, people.outcome, people.weight)
    if slope > MIN_SLOPE and margin.std() > 1e-3:
        return [intercept, slope]
    return [logistic.shift(MIN_SLOPE * margin, people.outcome, people.weight), MIN_SLOPE]
