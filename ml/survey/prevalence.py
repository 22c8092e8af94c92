"""Prevalence overall and by group, crude and age-standardised."""

import numpy as np
import polars as pl

from ml.domains import levels_of
from ml.people import People
from ml.survey import design

STANDARDISED = {
    "estimate": "standardised",
    "std_error": "standardised_std_error",
    "ci_low": "standardised_low",
    "ci_high": "standardised_high",
}


def numbered(groups: pl.Series) -> np.ndarray:
    numbers = {level: i for i, level in enumerate(levels_of(groups))}
    return groups.replace_strict(numbers, default=-1, return_dtype=pl.Int64).to_numpy()


def by_domain(
    people: People, strata: np.ndarray, domain: pl.Series, bands: np.ndarray | None
) -> pl.DataFrame:
    groups, levels = numbered(domain), levels_of(domain)
    counts = {
        "people": np.bincount(groups + 1)[1:],
        "cases": np.bincount(groups + 1, people.outcome)[1:].astype(int),
    }
    rows = pl.DataFrame(
        {"domain": domain.name, "level": levels, "group": np.arange(len(levels)), **counts}
    )
    rows = rows.join(
        design.prevalence(people, strata, groups), "group", "left", maintain_order="left"
    )
    if bands is not None and domain.name != "age_band":
        # A group with nobody in some age band cannot be standardised.
        needed = set(bands[bands >= 0])
        complete = [g for g in range(len(levels)) if needed <= set(bands[groups == g])]
        if complete:
            found = design.prevalence(
                people, strata, np.where(np.isin(groups, complete), groups, -1), bands
            )
            rows = rows.join(found.rename(STANDARDISED), "group", "left", maintain_order="left")
    obstacles = [design.obstacle(people.take(groups == g), strata) for g in range(len(levels))]
    rows = rows.with_columns(note="no interval: " + pl.Series(obstacles, dtype=pl.String))
    return rows.drop("group").with_columns(
        pl.col("estimate").fill_null(0),
        pl.when(pl.col("note").is_null()).then(pl.col("^.*(std_error|_low|_high)$")),
    )


def prevalence(people: People, strata: np.ndarray, domains: pl.DataFrame) -> pl.DataFrame:
    has_ages = "age_band" in domains.columns and domains["age_band"].count() > 0
    bands = numbered(domains["age_band"]) if has_ages else None
    columns = [pl.repeat("all", len(people), eager=True).alias("all"), *domains]
    frames = [by_domain(people, strata, column, bands) for column in columns if column.count()]
    return pl.concat(frames, how="diagonal").fill_nan(None)
