"""Adjusted odds ratios, to set beside each SHAP direction."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from ml import weighted
from ml.people import People
from ml.prepare import typical
from ml.survey import design


def overlaps(values: np.ndarray, outcome: np.ndarray) -> bool:
    """Without overlap between cases and non-cases, the odds ratio is zero or infinite."""
    cases, others = values[outcome == 1], values[outcome == 0]
    return bool(cases.max() > others.min() and cases.min() < others.max())


def terms_of(
    people: People, name: str, kind: str, reference: float | None
) -> Iterator[tuple[float | None, float, np.ndarray]]:
    """Each term's level, its step in the variable's units, and its column, with gaps filled."""
    column = people.column(name)
    fill = typical(column, people.weight, kind == "categorical")
    column = np.where(np.isnan(column), fill, column)
    if kind != "categorical":
        mean, spread = weighted.moments(column, people.weight)
        step = float(spread) if kind == "continuous" and spread else 1.0
        yield None, step, (column - mean) / step
        return
    levels = np.unique(column).tolist()
    levels.remove(reference if reference in levels else fill)
    yield from ((level, 1.0, 1.0 * (column == level)) for level in levels)


def odds_ratios(
    people: People, strata: np.ndarray, kinds: dict[str, str], references: dict[str, float]
) -> pl.DataFrame:
    """A category is set against its variable's reference, or else against the most common."""
    terms = [
        (name, *term)
        for name, kind in kinds.items()
        for term in terms_of(people, name, kind, references.get(name))
        if overlaps(term[-1], people.outcome)
    ]
    if not terms:
        return pl.DataFrame()
    names, levels, steps, columns = zip(*terms, strict=True)
    if (fit := design.logistic_regression(people, strata, columns)).is_empty():
        return fit
    return fit.select(
        variable=pl.Series(names),
        level=pl.Series(levels, dtype=pl.Float64),
        per_units=pl.Series(steps),
        odds_ratio=pl.col("estimate").exp(),
        ci_low=pl.col("conf_low").exp(),
        ci_high=pl.col("conf_high").exp(),
        std_error="std_err",
        p_value="p_value",
    ).fill_nan(None)
