"""The part of the survey weights that bears on an odds ratio.

Full weights cost a third or more of the information. A logistic model of the sample differs from
the population's only by the ratio E[weight | x, case] / E[weight | x, non-case] (Pfeffermann and
Sverchkov 1999). Where that ratio depends on x, weighting the cases by it removes the bias.
"""

import numpy as np
from scipy import stats
from sklearn.linear_model import PoissonRegressor

from ml.selection.terms import Terms

LEVEL = 0.05


def relative(columns: np.ndarray, weight: np.ndarray) -> PoissonRegressor:
    return PoissonRegressor(alpha=10 / len(weight), max_iter=500).fit(columns, weight)


def informative_part(terms: Terms, survey_weight: np.ndarray) -> np.ndarray:
    """One weight per person. All are 1 unless the ratio clearly depends on some variable."""
    weight, found = survey_weight / survey_weight.mean(), np.ones(len(survey_weight))
    if np.ptp(weight) < 1e-9:
        return found
    lines = terms.values[:, terms.is_line]
    with_outcome = np.c_[lines, terms.outcome]
    unexplained = weight / relative(with_outcome, weight).predict(with_outcome)
    classes = [(lines[terms.outcome == k], unexplained[terms.outcome == k]) for k in (0, 1)]

    def slopes(columns: np.ndarray, ratio: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of the ratio on each column alone, and their robust variances."""
        centered, error = columns - columns.mean(axis=0), ratio / ratio.mean() - 1
        spread = (centered**2).sum(axis=0) + 1e-6
        noise = np.maximum(error**2 @ centered**2, error.var() * spread)
        return error @ centered / spread, noise / spread**2

    (of_others, first), (of_cases, second) = (slopes(*group) for group in classes)
    matters = stats.chi2.sf((of_cases - of_others) ** 2 / (first + second + 1e-12), 1) < (
        LEVEL / lines.shape[1]
    )
    if matters.any():
        others, cases = (relative(columns[:, matters], ratio) for columns, ratio in classes)
        columns = classes[1][0][:, matters]
        ratio = cases.predict(columns) / others.predict(columns)
        found[terms.outcome == 1] = ratio * ratio.sum() / (ratio @ ratio)
    return found
