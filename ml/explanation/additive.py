"""An additive model written out, in the variables' own units."""

import numpy as np
import polars as pl

from ml import weighted
from ml.fitted import Model
from ml.logistic import logit
from ml.people import People
from ml.prepare import MOST_CODES

PERCENTILES = np.array([1, 5, 10, 25, 50, 75, 90, 95, 99])


def coefficients(model: Model, training: People) -> pl.DataFrame:
    """The log odds of a typical person, then what each other value of each variable adds.

    The fitted coefficients are of transformed columns and bends, and would be no use on paper.
    """
    typical = model.preparation.fill_
    intercept = float(logit(model.probability(model.score(typical[None])))[0])
    found = [pl.DataFrame({"variable": [None], "value": [np.nan], "log_odds": [intercept]})]
    for j, name in enumerate(model.variables):
        column = training.column(name)
        known = ~np.isnan(column)
        values = np.unique(column[known])
        if len(values) > MOST_CODES and name not in training.categorical:
            values = weighted.quantiles(column[known], training.weight[known], PERCENTILES / 100)
        values = np.r_[np.unique(values), [] if known.all() else np.nan]
        people = np.tile(typical, (len(values), 1))
        people[:, j] = values
        added = logit(model.probability(model.score(people))) - intercept
        found.append(pl.DataFrame({"variable": name, "value": values, "log_odds": added}))
    return pl.concat(found, how="vertical_relaxed").fill_nan(None)
