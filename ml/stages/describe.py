"""Prevalence, Table 1 and every predictor's odds ratio."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ml.parallel import Runner
from ml.people import People
from ml.records import Tables, stack
from ml.survey import characteristics, odds, prevalence


@dataclass(frozen=True)
class Description:
    eligible: People
    in_table_1: People
    with_excluded: People  # whose outcome says whether they were excluded
    strata: np.ndarray
    groups: pl.DataFrame
    ages: np.ndarray
    standard: dict[int, int]  # the people in each age band
    standard_name: str
    kinds: dict[str, str]  # of the variables that are shown
    adjusted: list[str]  # those that get an odds ratio
    references: dict[str, float]
    impute: bool
    is_by_row: bool
    seed: int


def describe(given: Description, run: Runner) -> Tables:
    people, strata, kinds = given.eligible, given.strata, given.kinds
    tables = prevalence.prevalence(
        people, strata, given.groups, given.ages, given.standard, given.standard_name
    )
    tables["characteristics"] = characteristics.characteristics(
        given.in_table_1, strata, kinds, given.is_by_row
    )
    tables["exclusions"] = characteristics.exclusions(given.with_excluded, kinds)
    if not (adjusted := {name: kinds[name] for name in given.adjusted}):
        return tables
    ratios = odds.odds_ratios(
        people, strata, adjusted, given.references, given.impute, given.seed, run
    )
    return stack([ratios, tables])
