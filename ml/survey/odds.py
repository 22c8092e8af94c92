"""Adjusted odds ratios. One that is left out, or has no interval, says why."""

from dataclasses import replace

import numpy as np
import polars as pl

from ml.parallel import Runner, random_stream, serial
from ml.people import People
from ml.records import record
from ml.survey import design
from ml.survey.imputation import CHAINS, IMPUTATIONS_EACH, completed, unusable
from ml.survey.regression import Fit, Regression, is_crowded, pooled
from ml.survey.terms import FEWEST_OF_EACH, Models, Term, models_for, scarcer_class

FEWEST_PSUS = 4  # that a term's information amounts to
SEPARATED = "no finite estimate: it separates cases from non-cases, or other variables determine it"
FEW_CASES = f"no interval: under {FEWEST_OF_EACH} cases or non-cases in one of the groups"
CONCENTRATED = "no interval: it rests on too few independent observations"
CONSTANT = "left out: it does not vary among these people"
NO_MODEL = "no model: fewer cases or non-cases than terms"


def regressions_for(people: People, strata: np.ndarray, models: Models) -> list[Regression]:
    return [Regression(people, strata, is_crowded(people, len(terms))) for terms in models]


def fits_of(people: People, regressions: list[Regression], models: Models) -> list[Fit]:
    return [
        regression.fit(np.column_stack([term.column(people) for term in terms]))
        for regression, terms in zip(regressions, models, strict=True)
    ]


def chain_of_fits(shared: tuple[People, np.ndarray, Models, int], number: int) -> list[list[Fit]]:
    people, strata, models, seed = shared
    regressions, rng = (
        regressions_for(people, strata, models),
        random_stream(seed, "mi", number),
    )
    return [
        fits_of(replace(people, values=values), regressions, models)
        for values in completed(people, IMPUTATIONS_EACH, rng)
    ]


def is_sparse(term: Term, people: People, kind: str) -> bool:
    values = people.column(term.variable)
    groups = (0, 1) if kind == "binary" else (term.level, term.reference)
    rows = [~np.isnan(values)] if groups[0] is None else [values == group for group in groups]
    return min(scarcer_class(people, some) for some in rows) < FEWEST_OF_EACH


def note_on(fits: list[Fit], term: int, is_sparse: bool, degrees: int) -> str | None:
    """Why a term has no estimate or no interval, if it has none."""
    if any(fit.is_unbounded[term] for fit in fits):
        return SEPARATED
    if is_sparse:
        return FEW_CASES
    if degrees < design.FEWEST_DEGREES:
        return f"no interval: {design.too_few(degrees)}"
    return CONCENTRATED if np.mean([fit.psus[term] for fit in fits]) < FEWEST_PSUS else None


def table(
    terms: list[Term], fits: list[Fit], people: People, kinds: dict[str, str], degrees: int
) -> pl.DataFrame:
    notes = [
        note_on(fits, k, is_sparse(term, people, kinds[term.variable]), degrees)
        for k, term in enumerate(terms)
    ]
    rows = pl.DataFrame(terms, schema_overrides={"level": pl.Float64, "reference": pl.Float64})
    rows = rows.with_columns(
        **pooled(fits, max(degrees, 1)),
        note=pl.Series(notes, dtype=pl.String),
    )
    is_sound = pl.col("note").is_null()
    return rows.select(
        "variable",
        "level",
        "reference",
        "per_units",
        "note",
        pl.when(is_sound).then(pl.col("std_error", "degrees_of_freedom", "p_value")),
        odds_ratio=pl.when(pl.col("note").ne_missing(SEPARATED)).then(pl.col("estimate").exp()),
        ci_low=pl.when(is_sound).then(pl.col("low").exp()),
        ci_high=pl.when(is_sound).then(pl.col("high").exp()),
    )


def odds_ratios(
    people: People,
    strata: np.ndarray,
    kinds: dict[str, str],
    references: dict[str, float],
    impute: bool = True,
    seed: int = 0,
    run: Runner = serial,
) -> dict[str, pl.DataFrame]:
    """Of the variables in `kinds`, each adjusted for all the others."""
    left_out = unusable(people.only(list(kinds)))
    people = people.only([name for name in kinds if name not in left_out])
    required = list(people.variables)
    is_complete = ~np.isnan(people.values).any(axis=1)
    if not impute:
        people = people.take(is_complete)
    if len(people):
        left_out |= {name: CONSTANT for name, (low, high) in people.ranges.items() if low == high}
    kinds = {name: kind for name, kind in kinds.items() if name not in left_out}
    people, cases = people.only(list(kinds)), np.bincount(people.outcome, minlength=2).min()
    models = models_for(people, kinds, references) if cases and kinds else []
    if not models or cases <= len(models[0]):
        left_out, models = left_out | dict.fromkeys(kinds, NO_MODEL), []

    is_imputed, degrees = impute and not is_complete.all(), design.degrees(people, strata)
    if is_imputed and models:
        chains = run("imputations", chain_of_fits, (people, strata, models, seed), range(CHAINS))
        fits = [fit for chain in chains for fit in chain]
    else:
        fits = [fits_of(people, regressions_for(people, strata, models), models)]
    tables = [
        table(terms, [fit[k] for fit in fits], people, kinds, degrees)
        for k, terms in enumerate(models)
    ]
    reasons = pl.DataFrame(list(left_out.items()), {"variable": str, "note": str}, orient="row")
    rows = pl.concat([*tables, reasons], how="diagonal")
    steps = record(
        "odds ratios",
        variables=list(kinds) if models else [],
        required=required,
        people=len(people),
        cases=int(people.outcome.sum()),
        incomplete=int((~is_complete).sum()),
        imputations=len(fits) if is_imputed and models else 0,
        degrees=degrees,
        corrects_leverage=any(is_crowded(people, len(terms)) for terms in models),
        main_corrects_leverage=bool(models) and is_crowded(people, len(models[0])),
        has_trends=len(models) > 1,
    )
    # Each further model repeats terms of the first.
    keys = pl.selectors.by_name("variable", "level", require_all=False)
    return {"odds_ratios": rows.unique(keys, keep="first", maintain_order=True), "steps": steps}
