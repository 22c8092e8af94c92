"""ROC, calibration and decision curves, with pointwise bands."""

import numpy as np
import polars as pl

from ml import weighted
from ml.evaluation.metrics import Predictions, net_benefit
from ml.people import People
from ml.replicates import Replicates, interval
from ml.roc import Roc, ratio

FALSE_POSITIVE_RATES = np.linspace(0, 1, 51) ** 1.5  # denser where the curve bends
CALIBRATION_GROUPS = 10


def points(name: str, x: np.ndarray, replicated: np.ndarray) -> pl.DataFrame:
    return pl.DataFrame({"curve": name, "x": x, **interval(replicated)}).fill_nan(None)


def roc_points(curve: Roc) -> pl.DataFrame:
    rates = np.ascontiguousarray(curve.false_positive_rate.T)
    corners = np.array([np.searchsorted(row, FALSE_POSITIVE_RATES + 1e-12) for row in rates]).T
    heights = np.pad(curve.sensitivity, ((1, 0), (0, 0)))
    return points("roc", FALSE_POSITIVE_RATES, np.take_along_axis(heights, corners, axis=0))


def calibration_points(
    probability: np.ndarray, people: People, replicates: Replicates
) -> pl.DataFrame:
    groups = weighted.bins(probability, people.weight, CALIBRATION_GROUPS)
    size, cases, expected = (
        replicates.totals(people, groups, groups.max() + 1, values)
        for values in (1.0, people.outcome, probability)
    )
    return points("calibration", expected[:, 0] / size[:, 0], ratio(cases, size))


def curves(
    predictions: Predictions, people: People, replicates: Replicates, curve: Roc
) -> pl.DataFrame:
    prevalence = np.average(people.outcome, weights=people.weight)
    cuts = np.linspace(0, min(0.95, max(0.2, 4 * prevalence)), 41)[1:]
    return pl.concat(
        [
            roc_points(curve),
            calibration_points(predictions.probability, people, replicates),
            points(
                "net_benefit", cuts, net_benefit(predictions.probability, cuts, people, replicates)
            ),
            points(
                "net_benefit_of_all",
                cuts,
                net_benefit(np.ones(len(people)), cuts, people, replicates),
            ),
        ]
    )
