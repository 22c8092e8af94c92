"""Prevalence overall and by group, crude and age-standardised."""

import numpy as np
import polars as pl

from ml.domains import levels_of
from ml.people import People
from ml.records import record
from ml.survey import design
from ml.survey.design import Standard

ENDINGS = {"estimate": "", "std_error": "_std_error", "ci_low": "_low", "ci_high": "_high"}


def numbered(groups: pl.Series) -> np.ndarray:
    numbers = {level: i for i, level in enumerate(levels_of(groups))}
    return groups.replace_strict(numbers, default=-1, return_dtype=pl.Int64).to_numpy()


def by_domain(
    people: People, strata: np.ndarray, domain: pl.Series, standards: dict[str, Standard]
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
    for name, standard in standards.items() if domain.name != "age_band" else ():
        # A group with nobody in some age band cannot be standardised.
        needed = standard.sizes.keys()
        complete = [g for g in range(len(levels)) if needed <= set(standard.bands[groups == g])]
        if complete:
            found = design.prevalence(
                people, strata, np.where(np.isin(groups, complete), groups, -1), standard
            )
            found = found.rename({key: name + ending for key, ending in ENDINGS.items()})
            rows = rows.join(found, "group", "left", maintain_order="left")
    obstacles = [design.obstacle(people.take(groups == g), strata) for g in range(len(levels))]
    rows = rows.with_columns(note="no interval: " + pl.Series(obstacles, dtype=pl.String))
    return rows.drop("group").with_columns(
        pl.col("estimate").fill_null(0),
        pl.when(pl.col("note").is_null()).then(pl.col("^.*(std_error|_low|_high)$")),
    )


def prevalence(
    people: People,
    strata: np.ndarray,
    domains: pl.DataFrame,
    ages: np.ndarray,
    published: dict[int, int],
    published_name: str = "kdca_2005",
) -> dict[str, pl.DataFrame]:
    """Standardised to these people's own ages, and to a published population's.

    That gives the size of each band by its youngest age. Bands that nobody is in are left out.
    """
    standards = {}
    if "age_band" in domains.columns and domains["age_band"].count():
        bands = numbered(domains["age_band"])
        sizes = np.bincount(bands[bands >= 0], people.weight[bands >= 0])
        standards["standardised"] = Standard(bands, dict(enumerate(sizes.tolist())))
    first_ages = np.array([-1, *published])[
        np.digitize(np.nan_to_num(ages, nan=-1), list(published))
    ]
    if used := {age: float(size) for age, size in published.items() if age in first_ages}:
        standards[published_name] = Standard(first_ages, used)
    columns = [pl.repeat("all", len(people), eager=True).alias("all"), *domains]
    frames = [by_domain(people, strata, column, standards) for column in columns if column.count()]
    return {
        "prevalence": pl.concat(frames, how="diagonal").fill_nan(None),
        "steps": record("prevalence", standard_bands=list(used), all_bands=list(published)),
    }
