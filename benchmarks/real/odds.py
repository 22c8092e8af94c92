"""Whether odds ratios' intervals hold the population's values, with a fifth missing at random."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
import statsmodels.api as sm
from scipy import optimize, stats
from scipy.special import expit

from benchmarks.measure import show
from benchmarks.real.coverage import DESIGNS, percent
from benchmarks.real.plasmode import filled
from benchmarks.real.surveys import Population
from ml.people import People
from ml.selection.stage import collinearity_of
from ml.selection.vif import drop_collinear
from ml.survey.odds import odds_ratios

WIDTH, INCOMPLETE, MISSING = 16, 8, 0.2
MOST_LEVELS = 6
Key = tuple[str, float | None]  # variable and level


def population_of(real: People, seed: int) -> tuple[Population, dict[str, str], dict[str, float]]:
    """Real variables that pass VIF, without their own gaps, and their kinds and references."""
    rng = np.random.default_rng(seed)
    real = replace(real, values=np.column_stack([filled(column) for column in real.values.T]))
    passed = drop_collinear(collinearity_of(real), list(range(len(real.variables))), 4, [], None)[0]
    people = real.only([real.variables[j] for j in rng.permutation(passed)[:WIDTH]])
    kinds, references = {}, {}
    for name, column in zip(people.variables, people.values.T, strict=True):
        count = len(np.unique(column))
        kinds[name] = (
            "binary" if count == 2 else "ordinal" if count <= MOST_LEVELS else "continuous"
        )
        kinds[name] = "categorical" if name in people.categorical else kinds[name]
        references[name] = float(stats.mode(column).mode)
    sizes = rng.normal(0, 0.25, WIDTH)
    return (
        Population.with_margin(people, stats.zscore(people.values).clip(-4, 4) @ sizes),
        kinds,
        references,
    )


def census_values(
    census: People, kinds: dict[str, str], references: dict[str, float]
) -> dict[Key, float]:
    """Each log odds ratio per unit or for a level, from statsmodels on the whole population."""
    found: dict[Key, float] = {}
    for by_level in (("ordinal", "categorical"), ("categorical",)):  # the second has the last word
        columns: dict[Key, np.ndarray] = {}
        for name, column in zip(census.variables, census.values.T, strict=True):
            levels = set(column) - {references[name]} if kinds[name] in by_level else None
            columns |= (
                {(name, v): 1.0 * (column == v) for v in levels}
                if levels
                else {(name, None): column}
            )
        design, weight = np.column_stack([*columns.values(), np.ones(len(census))]), census.weight
        model = sm.GLM(
            census.outcome, design, sm.families.Binomial(), var_weights=weight / weight.mean()
        )
        found |= dict(zip(columns, model.fit().params, strict=False))
    return found


def with_gaps(people: People, rng: np.random.Generator) -> People:
    """Whether a value is missing depends on the outcome and on a complete variable, together."""
    values = people.values.copy()
    for j in range(INCOMPLETE):
        cause = stats.zscore(stats.rankdata(people.values[:, INCOMPLETE + j]))
        margin = 0.5 * people.outcome + np.nan_to_num(cause) * (0.5 + 0.5 * people.outcome)
        shift = optimize.brentq(lambda a, m=margin: expit(m + a).mean() - MISSING, -9, 9)
        values[rng.random(len(people)) < expit(margin + shift), j] = np.nan
    return replace(people, values=values)


def draws(real: People, job: tuple[int, range]) -> pl.DataFrame:
    """The surveys of one population."""
    psus, seeds = job
    population, kinds, references = population_of(real, seeds.start)
    truth, found = census_values(population.census(), kinds, references), []
    for seed in seeds:
        rng = np.random.default_rng([seed, psus])
        whole, strata = population.sample(psus, DESIGNS[psus], rng)
        gappy = with_gaps(whole, rng)
        ways = {"imputed": (gappy, True), "complete cases": (gappy, False), "whole": (whole, True)}
        for way, (people, impute) in ways.items():
            rows = odds_ratios(people, strata, kinds, references, impute, seed)["odds_ratios"]
            if "ci_low" in rows.columns:
                true = pl.Series([truth.get(key) for key in rows["variable", "level"].iter_rows()])
                has_gaps = pl.col("variable").is_in(whole.variables[:INCOMPLETE])
                rows = rows.with_columns(true=(true * rows["per_units"]).exp(), has_gaps=has_gaps)
                found.append(rows.with_columns(seed=seed, psus=psus, way=pl.lit(way)))
    return pl.concat(found).with_columns(holds=pl.col("true").is_between("ci_low", "ci_high"))


def report(pool: Executor, real: People, seeds: range) -> None:
    jobs = [(psus, seeds[k::4]) for psus in DESIGNS for k in range(4)]
    found = pl.concat(pool.map(partial(draws, real), jobs))

    def coverage(rows: pl.DataFrame) -> str:
        by_survey = rows.group_by("seed").agg(pl.mean("holds"))["holds"].drop_nulls()
        return percent(by_survey) if len(by_survey) > len(seeds) / 2 else "mostly left out"

    show(
        f"Coverage of odds ratios' 95% intervals in {len(seeds)} surveys (Monte Carlo error)",
        ["PSUs", "Imputed", "… of variables with gaps", "Complete cases", "No gaps", "Given"],
        (
            [
                str(rows["psus"][0]),
                coverage(imputed := rows.filter(way="imputed")),
                coverage(imputed.filter("has_gaps")),
                coverage(rows.filter(way="complete cases")),
                coverage(rows.filter(way="whole")),
                f"{imputed['holds'].count() / len(imputed):.0%}",
            ]
            for rows in found.partition_by("psus")
        ),
    )
