"""Table 1 by exposure: how its groups differ, without imputation."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from ml import weighted
from ml.people import People
from ml.records import Row
from ml.survey import design
from ml.survey.regression import covariance_of_total, f_test


def means_differ(
    people: People, strata: np.ndarray, values: np.ndarray, groups: np.ndarray
) -> float:
    """The p-value of a design-based one-way analysis of variance."""
    shares = (groups[:, None] == np.unique(groups)) * people.weight[:, None]
    shares /= shares.sum(axis=0)
    means = values @ shares
    influence = shares * (values[:, None] - means)
    covariance = covariance_of_total(np.diff(influence), people, strata)
    return f_test(np.diff(means), covariance, design.degrees(people, strata))["p_value"]


def test(
    people: People, strata: np.ndarray, values: np.ndarray, groups: np.ndarray, kind: str
) -> Row:
    known = ~np.isnan(values)
    measured, numbers = people.take(known), np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(numbers[known], minlength=numbers.max() + 1)
    if np.ptp(values[known]) == 0:
        return {"note": "no test: it does not vary"}
    if sizes.min() < design.FEWEST_DEGREES:
        return {"note": f"no test: under {design.FEWEST_DEGREES} people in a group"}
    if (degrees := design.degrees(measured, strata)) < max(design.FEWEST_DEGREES, len(sizes)):
        return {"note": f"no test: the PSUs give too few degrees of freedom ({degrees})"}
    if kind == "continuous":
        p_value = means_differ(measured, strata, values[known], groups[known])
        return {"test": "design-based F test", "p_value": p_value}
    name, p_value = design.p_value(replace(people, outcome=numbers), strata, values, "categorical")
    return {"test": name, "p_value": float(p_value)}


def cells(values: np.ndarray, weight: np.ndarray, kind: str, levels: list[float]) -> Iterator[Row]:
    if not len(values):
        return
    if kind == "continuous":
        mean, spread = map(float, weighted.moments(values, weight))
        yield {"people": len(values), "estimate": mean, "std_dev": spread}
    for level in {"continuous": [], "binary": [1.0]}.get(kind, levels):
        yield {
            "level": None if kind == "binary" else level,
            "people": int((values == level).sum()),
            "estimate": float(np.average(values == level, weights=weight)),
        }


def characteristics(
    people: People, strata: np.ndarray, kinds: dict[str, str], exposure: str, groups: np.ndarray
) -> pl.DataFrame:
    """Of each variable and of the outcome, for everyone and for each group."""
    columns = {name: people.column(name) for name in kinds} | {"outcome": 1.0 * people.outcome}
    members = {None: np.ones(len(people), bool)} | {
        k: groups == k for k in np.unique(groups).tolist()
    }
    rows = []
    for name, values in columns.items():
        kind, known = kinds.get(name, "binary"), ~np.isnan(values)
        if not known.any() or (name == exposure and kind != "continuous"):
            continue
        about: Row = {"variable": name, "missing": int((~known).sum())}
        about |= {} if name == exposure else test(people, strata, values, groups, kind)
        levels = np.unique(values[known]).tolist()
        for group, is_member in members.items():
            own = cells(values[known & is_member], people.weight[known & is_member], kind, levels)
            rows += [about | {"exposure_level": group} | cell for cell in own]
    return pl.DataFrame(rows, infer_schema_length=None).fill_nan(None)
