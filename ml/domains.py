"""The groups by which prevalence and performance are broken down."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from ml import weighted

AGE_CUTS = (40, 50, 60, 70)
INCOME = ["Q1 (lowest)", "Q2", "Q3", "Q4 (highest)"]


def labelled(values: np.ndarray, cuts: np.ndarray | Sequence[int], labels: list[str]) -> pl.Series:
    names = pl.Series(labels).gather(np.digitize(values, cuts).clip(max=len(labels) - 1))
    return names.scatter(np.flatnonzero(np.isnan(values)), None)


def age_bands(cuts: Sequence[int]) -> list[str]:
    between = (f"{first}-{last - 1}" for first, last in pairwise(cuts))
    return [f"under {cuts[0]}", *between, f"{cuts[-1]} and over"]


def domains(
    values: pl.DataFrame,
    survey_year: pl.Series,
    weight: np.ndarray,
    age_cuts: Sequence[int] = AGE_CUTS,
    income_variable: str = "monthly_income",
) -> pl.DataFrame:
    """One text column for each grouping that the data has. Null where the group is unknown."""
    groups = {"year": survey_year.cast(pl.String)}
    if "is_female" in values.columns:
        groups["sex"] = labelled(values["is_female"].to_numpy(), [1], ["male", "female"])
    if "age" in values.columns:
        groups["age_band"] = labelled(values["age"].to_numpy(), age_cuts, age_bands(age_cuts))
    if income_variable in values.columns and weight[values[income_variable].is_not_null()].any():
        income = values[income_variable].to_numpy()
        known = ~np.isnan(income)
        cuts = weighted.quantiles(income[known], weight[known], np.array([0.25, 0.5, 0.75]))
        groups["income"] = labelled(income, cuts, INCOME)
    return pl.DataFrame(groups)


def levels_of(groups: pl.Series) -> list[str]:
    present = groups.drop_nulls().unique().to_list()
    return sorted(present, key=lambda level: (not level.startswith("under "), level))
