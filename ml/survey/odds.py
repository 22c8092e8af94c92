"""Adjusted odds ratios, to set beside each SHAP direction."""

import numpy as np
import polars as pl

from ml.people import People
from ml.preparation import Preparation
from ml.survey import design


def overlaps(values: np.ndarray, outcome: np.ndarray) -> bool:
    """Without overlap between cases and non-cases, the odds ratio is zero or infinite."""
    cases, others = values[outcome == 1], values[outcome == 0]
    return bool(cases.max() > others.min() and cases.min() < others.max())


def odds_ratios(people: People, strata: np.ndarray, kinds: dict[str, str]) -> pl.DataFrame:
    """Gaps are filled as for the models, so both describe the same people."""
    people = people.only(list(kinds))
    preparation = Preparation.fit(people.values, people.weight)
    units = np.where([kind == "continuous" for kind in kinds.values()], preparation.scale, 1)
    terms = ((preparation.filled(people.values) - preparation.center) / units).T
    usable = [j for j, term in enumerate(terms) if overlaps(term, people.outcome)]
    fit = (
        design.logistic_regression(people, strata, list(terms[usable]))
        if usable
        else pl.DataFrame()
    )
    if fit.is_empty():
        return fit
    return fit.select(
        variable=pl.Series([people.variables[j] for j in usable]),
        per_units=pl.Series(units[usable]),
        odds_ratio=pl.col("estimate").exp(),
        ci_low=pl.col("conf_low").exp(),
        ci_high=pl.col("conf_high").exp(),
        std_error="std_err",
        p_value="p_value",
    ).fill_nan(None)
