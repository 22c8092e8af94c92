"""Every metric of one model, in the sample and in each replicate."""

import numpy as np
import polars as pl
from scipy.special import expit

from ml import logistic
from ml.evaluation.predictions import Predictions
from ml.people import People
from ml.replicates import Replicates
from ml.roc import Roc, ratio

UNBOUNDED = ("calibration_intercept", "calibration_slope", "net_benefit")  # the rest are shares
FLAT = 0.01  # log odds that spread less have no calibration slope


def at_threshold(
    is_flagged: np.ndarray, people: People, replicates: Replicates
) -> dict[str, np.ndarray]:
    groups = 2 * people.outcome + is_flagged
    true_negative, false_positive, false_negative, true_positive = replicates.totals(
        people, groups, 4
    )
    sensitivity = ratio(true_positive, true_positive + false_negative)
    specificity = ratio(true_negative, true_negative + false_positive)
    return {
        "g_mean": np.sqrt(sensitivity * specificity),
        "sensitivity": sensitivity,
        "specificity": specificity,
        "ppv": ratio(true_positive, true_positive + false_positive),
        "npv": ratio(true_negative, true_negative + false_negative),
    }


def net_benefit(
    probability: np.ndarray, cuts: np.ndarray, people: People, replicates: Replicates
) -> np.ndarray:
    """True positives less weighted false positives, per person (Vickers and Elkin 2006)."""
    groups = 2 * np.searchsorted(cuts, probability, side="right") + people.outcome
    totals = replicates.totals(people, groups, 2 * len(cuts) + 2)
    controls, cases = (np.cumsum(totals[kind::2][::-1], axis=0)[::-1] for kind in (0, 1))
    odds = (cuts / (1 - cuts))[:, None]
    return ratio(cases[1:] - odds * controls[1:], cases[0] + controls[0])


def calibration(
    probability: np.ndarray, people: People, replicates: Replicates
) -> dict[str, np.ndarray]:
    """Calibration in the large, and the slope.

    A replicate takes one Newton step from the sample's fit. That needs only PSU totals, and
    differs from a refit by far less than the interval's width.
    """
    margin, outcome = logistic.logit(probability), people.outcome
    shift = logistic.shift(margin, outcome, people.weight)
    fitted = expit(shift + margin)
    residual, information = replicates.sums(people, np.c_[outcome - fitted, fitted * (1 - fitted)])

    centered = margin - margin.mean()
    level, slope = logistic.line(centered, outcome, people.weight)
    slope = slope if centered.std() > FLAT else np.nan
    fitted = expit(level + slope * centered)
    error, variance = outcome - fitted, fitted * (1 - fitted)
    parts = np.c_[error, error * centered, variance, variance * centered, variance * centered**2]
    g0, g1, h00, h01, h11 = replicates.sums(people, parts)
    return {
        "calibration_intercept": shift + ratio(residual, information),
        "calibration_slope": slope + ratio(h00 * g1 - h01 * g0, h00 * h11 - h01**2),
    }


def metrics(
    predictions: Predictions, people: People, replicates: Replicates, curve: Roc | None = None
) -> pl.DataFrame:
    curve = curve or Roc.of(predictions.score, people, replicates)
    errors = np.c_[(predictions.probability - people.outcome) ** 2, np.ones(len(people))]
    overall = {
        "auc": curve.auc(),
        "pr_auc": curve.average_precision(),
        "brier": ratio(*replicates.sums(people, errors)),
        **calibration(predictions.probability, people, replicates),
    }
    rows: list[dict[str, object]] = [{"metric": name, "threshold_rule": "none"} for name in overall]
    replicated = list(overall.values())
    for rule, cut in predictions.cuts.items():
        found = at_threshold(cut.is_flagged, people, replicates)
        at = np.array([cut.probability])
        found["net_benefit"] = net_benefit(cut.is_flagged * 1.0, at, people, replicates)[0]
        about = {"threshold": cut.score, "threshold_probability": cut.probability}
        rows += [{"metric": name, "threshold_rule": rule, **about} for name in found]
        replicated += found.values()
    is_share = np.array([row["metric"] not in UNBOUNDED for row in rows])
    limits = replicates.interval(np.array(replicated), people, is_share, predictions.widening)
    return pl.DataFrame(rows).with_columns(**limits).fill_nan(None)
