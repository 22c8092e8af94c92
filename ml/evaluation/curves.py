"""ROC, calibration and decision curves, with pointwise bands."""

import numpy as np
import polars as pl

from ml import weighted
from ml.evaluation.metrics import net_benefit
from ml.evaluation.predictions import Predictions
from ml.people import People
from ml.replicates import Replicates
from ml.roc import Roc, ratio

FALSE_POSITIVE_RATES = np.linspace(0, 1, 51) ** 1.5  # denser where the curve bends
CALIBRATION_GROUPS = 10


def sensitivities(curve: Roc) -> np.ndarray:
    """At each of FALSE_POSITIVE_RATES. Across tied scores the curve is a slope, as its area is."""
    rates = np.ascontiguousarray(curve.false_positive_rate.T)
    corners = np.array([np.searchsorted(row, FALSE_POSITIVE_RATES + 1e-12) for row in rates]).T
    heights = np.pad(curve.sensitivity, ((1, 1), (0, 0)), constant_values=(0, 1))
    last, following = (np.take_along_axis(heights, corners + step, axis=0) for step in (0, 1))
    ends, widths = (
        np.take_along_axis(rows, corners.clip(max=len(rows) - 1), axis=0)
        for rows in (curve.false_positive_rate, ratio(curve.controls_at, curve.controls))
    )
    to_go = (ends - FALSE_POSITIVE_RATES[:, None]) / np.maximum(widths, 1e-300)
    return last + (following - last) * (1 - to_go.clip(0, 1))


def expected_and_observed(
    probability: np.ndarray, people: People, replicates: Replicates
) -> tuple[np.ndarray, np.ndarray]:
    groups = weighted.bins(probability, people.weight, CALIBRATION_GROUPS)
    size, cases, expected = (
        replicates.totals(people, groups, groups.max() + 1, values)
        for values in (1.0, people.outcome, probability)
    )
    return expected[:, 0] / size[:, 0], ratio(cases, size)


def curves(
    predictions: Predictions, people: People, replicates: Replicates, curve: Roc
) -> pl.DataFrame:
    prevalence = np.average(people.outcome, weights=people.weight)
    cuts = np.linspace(0, min(0.95, max(0.2, 4 * prevalence)), 41)[1:]
    probability, certain = predictions.probability, np.ones(len(people))
    points = {
        "roc": (FALSE_POSITIVE_RATES, sensitivities(curve)),
        "calibration": expected_and_observed(probability, people, replicates),
        "net_benefit": (cuts, net_benefit(probability, cuts, people, replicates)),
        "net_benefit_of_all": (cuts, net_benefit(certain, cuts, people, replicates)),
    }
    return pl.concat(
        pl.DataFrame({"curve": name, "x": x}).with_columns(
            **replicates.interval(y, people, name in ("roc", "calibration"), predictions.widening)
        )
        for name, (x, y) in points.items()
    ).fill_nan(None)
