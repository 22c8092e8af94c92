"""Importance, direction and dependence, from people's SHAP values."""

import numpy as np
import polars as pl

from ml import weighted
from ml.people import People
from ml.roc import ratio


def mean_absolute(shap: np.ndarray, people: People) -> np.ndarray:
    return np.average(np.abs(shap), axis=0, weights=people.weight)


def directions(shap: np.ndarray, people: People) -> np.ndarray:
    """Each variable's weighted correlation with its SHAP value.

    A gap counts as the mean, so a variable that matters only by being missing has no direction.
    NaN for categories, which have no order, and for a variable that the model ignores.
    """
    found = np.full(len(people.variables), np.nan)
    for j, (name, column) in enumerate(zip(people.variables, people.values.T, strict=True)):
        if name in people.categorical or not (known := ~np.isnan(column)).any():
            continue
        mean = np.average(column[known], weights=people.weight[known])
        pair = np.array([shap[:, j], np.where(known, column, mean)])
        if np.ptp(pair, axis=1).min() > 1e-9:
            covariance = np.cov(pair, aweights=people.weight)
            found[j] = covariance[0, 1] / np.sqrt(covariance.diagonal().prod())
    return found.clip(-1, 1)


def importance(
    variables: tuple[str, ...], sizes: np.ndarray, directions: np.ndarray
) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "variable": variables,
            "mean_abs_shap": sizes,
            "share": ratio(sizes, sizes.sum()),
            "rank": 1 + np.argsort(np.argsort(-sizes, kind="stable")),
            "direction": directions,
        }
    ).fill_nan(None)


def shape(shap: np.ndarray, values: np.ndarray, weight: np.ndarray, parts: int) -> pl.DataFrame:
    """A variable's mean SHAP value in parts of its range, and among those who lack it."""
    known = ~np.isnan(values)
    part = np.full(len(values), parts)
    part[known] = weighted.bins(values[known], weight[known], parts)
    rows = pl.DataFrame({"part": part, "value": values, "shap": shap, "weight": weight})
    share = pl.col("weight") / pl.col("weight").sum()
    return (
        rows.group_by("part")
        .agg(
            value=(pl.col("value") * share).sum().round(9),
            people=pl.len(),
            mean_shap=(pl.col("shap") * share).sum().round(12),
        )
        .sort("part")
        .drop("part")
        .fill_nan(None)
    )


def dependence(
    shap: np.ndarray, values: np.ndarray, by: np.ndarray, weight: np.ndarray
) -> pl.DataFrame:
    """One variable's mean SHAP value by its tenths, within each level of another."""
    known = ~np.isnan(values) & ~np.isnan(by)
    if not known.any():
        return pl.DataFrame()
    shap, values, by, weight = (array[known] for array in (shap, values, by, weight))
    levels = weighted.bins(by, weight, 6)
    centers = np.bincount(levels, weight * by) / np.bincount(levels, weight)
    cells = levels * 10 + weighted.bins(values, weight, 10)
    present, cells = np.unique(cells, return_inverse=True)
    mass = np.bincount(cells, weight)
    return pl.DataFrame(
        {
            "by_level": centers[present // 10].round(6),
            "value": np.bincount(cells, weight * values) / mass,
            "people": np.bincount(cells),
            "mean_shap": np.bincount(cells, weight * shap) / mass,
        }
    )
