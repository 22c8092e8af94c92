"""Survey-weighted logistic regression, and pooling it over imputations."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special, stats
from sklearn.linear_model import LogisticRegression

from ml.people import People

# It stops an estimate that has no finite value. Its pull on the others is undone.
RIDGE = 1e-8
UNBOUNDED = 1e3  # a variance that only the ridge holds
CASES_PER_TERM = 10  # with fewer, the fit follows single people and its residuals are too small


@dataclass(frozen=True)
class Fit:
    """Each has one value per term, or one row and column."""

    estimate: np.ndarray
    covariance: np.ndarray
    is_unbounded: np.ndarray  # by separation, or because other terms determine it
    psus: np.ndarray  # how many equal PSUs its information amounts to

    def of(self, terms: range) -> Fit:
        k = list(terms)
        return Fit(
            self.estimate[k], self.covariance[np.ix_(k, k)], self.is_unbounded[k], self.psus[k]
        )

    def combined(self, contrasts: np.ndarray) -> Fit:
        """Of the sums of its terms that the rows give."""
        is_used = contrasts != 0
        return Fit(
            contrasts @ self.estimate,
            contrasts @ self.covariance @ contrasts.T,
            is_used @ self.is_unbounded,
            np.where(is_used, self.psus, np.inf).min(axis=1),
        )


def by_group(groups: np.ndarray, count: int, values: np.ndarray) -> np.ndarray:
    """The totals of the rows of `values`."""
    cells = groups, np.arange(len(groups))
    return sparse.csr_array((np.ones(len(groups)), cells), (count, len(groups))) @ values


def covariance_of_total(influence: np.ndarray, people: People, strata: np.ndarray) -> np.ndarray:
    """Between PSUs within strata. A stratum's only PSU is compared with zero, the grand mean."""
    totals, sizes = by_group(people.psu, len(strata), influence), np.bincount(strata)[strata, None]
    means = by_group(strata, strata.max() + 1, totals)[strata] / sizes
    deviations = totals - np.where(sizes > 1, means, 0)
    return (sizes / (sizes - 1).clip(1) * deviations).T @ deviations


def is_crowded(people: People, terms: int) -> bool:
    return bool(np.bincount(people.outcome).min() < CASES_PER_TERM * terms)


def inverses(design: np.ndarray, information: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the information, in the directions that the data hold and in those left to the ridge."""
    sizes, axes = np.linalg.eigh((design.T * information) @ design)
    is_held = sizes > 1 / UNBOUNDED
    held, free = axes[:, is_held], axes[:, ~is_held]
    return held / sizes[is_held] @ held.T, free / (sizes[~is_held].clip(0) + RIDGE) @ free.T


class Regression:
    """Each fit starts from the last, which for another imputation is close."""

    def __init__(self, people: People, strata: np.ndarray, corrects_leverage: bool = False) -> None:
        self.people, self.strata, self.corrects_leverage = people, strata, corrects_leverage
        self.model = LogisticRegression(
            C=1 / RIDGE, solver="newton-cholesky", fit_intercept=False, tol=1e-11, warm_start=True
        )

    def fit(self, terms: np.ndarray) -> Fit:
        """With Taylor linearisation's variance. The terms should be of about unit size."""
        people, design = self.people, np.c_[terms, np.ones(len(terms))]
        weight = people.weight / people.weight.mean()
        estimate = self.model.fit(design, people.outcome, weight).coef_[0]
        risk = special.expit(design @ estimate)
        held = inverses(design, weight * risk * (1 - risk))[0]
        estimate = estimate + held @ (weight * (people.outcome - risk) @ design)
        risk = special.expit(design @ estimate)
        information = weight * risk * (1 - risk)
        inverse = np.add(*inverses(design, information))
        is_unbounded = inverse.diagonal() > UNBOUNDED
        self.model.warm_start = not is_unbounded.any()  # from so far out, Newton's step is wild
        reach = design @ inverse
        residual = people.outcome - risk
        if self.corrects_leverage:
            leverage = information * (reach * design).sum(axis=1)
            residual /= 1 - leverage.clip(max=0.9)  # MacKinnon and White's (1985) HC3
        influence = reach * (weight * residual)[:, None]
        parts = by_group(people.psu, len(self.strata), reach**2 * (weight * information)[:, None])
        return Fit(
            estimate[:-1],
            covariance_of_total(influence, people, self.strata)[:-1, :-1],
            is_unbounded[:-1],
            (parts.sum(axis=0) ** 2 / ((parts**2).sum(axis=0) + 1e-300))[:-1],
        )


def reduced_degrees(degrees: float, ratio: np.ndarray, count: int, terms: int = 1) -> np.ndarray:
    """Barnard and Rubin's (1999), in the form that R's mitools gives them.

    `ratio` is the variance between the `count` imputations over that within them.
    """
    lost = 1 - 1 / (1 + (1 + 1 / count) * ratio)
    observed = degrees * (degrees + 1) / (degrees + 3) / (1 + ratio)
    return 1 / (lost**2 / (terms * (count - 1)) + 1 / observed)


def f_test(estimate: np.ndarray, covariance: np.ndarray, degrees: float) -> dict[str, float]:
    statistic = float(estimate @ np.linalg.pinv(covariance, hermitian=True) @ estimate) / len(
        estimate
    )
    return {
        "f_statistic": statistic,
        "terms": len(estimate),
        "degrees_of_freedom": float(degrees),
        "p_value": float(stats.f.sf(statistic, len(estimate), degrees)),
    }


def wald_test(fits: list[Fit], degrees: float) -> dict[str, float]:
    """That all the terms are zero. Over imputations, it is Li, Raghunathan and Rubin's (1991)."""
    estimates, count = np.array([fit.estimate for fit in fits]), len(fits)
    within, terms = np.mean([fit.covariance for fit in fits], axis=0), estimates.shape[1]
    if count == 1:
        return f_test(estimates[0], within, degrees)
    between = np.atleast_2d(np.cov(estimates.T))
    ratio = np.trace(between @ np.linalg.pinv(within, hermitian=True)) / terms
    degrees = float(reduced_degrees(degrees, ratio, count, terms))
    return f_test(estimates.mean(axis=0), (1 + (1 + 1 / count) * ratio) * within, degrees)


def pooled(fits: list[Fit], degrees: float) -> dict[str, np.ndarray]:
    """Rubin's rules, term by term. One fit keeps its own degrees of freedom."""
    estimates, count = np.array([fit.estimate for fit in fits]), len(fits)
    estimate = estimates.mean(axis=0)
    variance = np.mean([fit.covariance.diagonal() for fit in fits], axis=0).clip(0)
    own_degrees = np.full(len(estimate), float(degrees))
    if count > 1:
        between = estimates.var(axis=0, ddof=1)
        own_degrees = reduced_degrees(degrees, between / variance.clip(1e-100), count)
        variance = variance + (1 + 1 / count) * between
    error, t = np.sqrt(variance), stats.t(own_degrees)
    return {
        "estimate": estimate,
        "std_error": error,
        "degrees_of_freedom": own_degrees,
        "low": estimate - t.ppf(0.975) * error,
        "high": estimate + t.ppf(0.975) * error,
        "p_value": 2 * t.sf(np.abs(estimate) / error.clip(1e-300)),
    }
