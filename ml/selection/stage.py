"""The selection stage, on training people only."""

from dataclasses import replace

import numpy as np
import polars as pl

from ml import balancing
from ml.balancing import Rows
from ml.errors import InputError
from ml.parallel import Runner, serial
from ml.people import People
from ml.prepare import Preparation, preparation_for
from ml.selection.boruta import boruta
from ml.selection.shapes import with_shapes
from ml.selection.terms import Terms
from ml.selection.trial import LogisticTrials, TreeTrials, Trials
from ml.selection.vif import Collinearity, drop_collinear
from ml.selection.weights import informative_part
from ml.settings import BUDGETS, Recipe, Selection

KEPT_ANYWAY = "Boruta confirmed no variable, so all that passed VIF are kept"
FORCED = "listed in selection.always"


def rows_for(people: People, settings: Selection, recipe: Recipe) -> tuple[Rows, Preparation]:
    preparation = preparation_for(people, recipe.fitting)
    rows = Rows(preparation.transform(people.values), people.outcome, np.ones(len(people)))
    if recipe.fitting.survey_weights is None:
        weight = informative_part(Terms.of(rows, preparation), people.weight)
    else:
        weight = people.fitting_weight(recipe.fitting.survey_weights)
    rows = replace(rows, weight=weight).take(weight > 0)
    if settings.on_balanced_rows and recipe.balancing:
        rows = balancing.balanced(rows, preparation, recipe.balancing, recipe.seed)
    return rows, preparation


def trials_for(people: People, settings: Selection, recipe: Recipe) -> Trials:
    (rows, preparation), budget = rows_for(people, settings, recipe), BUDGETS[recipe.effort]
    if settings.learner == "logistic":
        return LogisticTrials.of(Terms.of(rows, preparation), budget)
    belongs = preparation.owners_[:, None] == np.arange(len(people.variables))
    return TreeTrials(rows, belongs, settings.learner, budget)


def collinearity_of(people: People) -> Collinearity:
    """Of the values in their own units, weighted, with one level of each category left out."""
    plain = Preparation(people.categorical_columns, reduce_skew=False, flag_missing=False)
    columns = plain.fit(people.values, sample_weight=people.weight).transform(people.values)
    references = len(plain.numeric_) + np.unique(plain.level_of_, return_index=True)[1]
    return Collinearity(
        np.delete(columns.astype(float), references, axis=1),
        np.delete(plain.owners_, references),
        people.weight,
    )


def by_vif(people: People, settings: Selection, recipe: Recipe) -> dict[str, dict[str, object]]:
    names, misfit = people.variables, None
    if settings.vif_drops == "least_useful":
        terms = with_shapes(Terms.of(*rows_for(people, settings, recipe)))

        def misfit(variables: list[int]) -> float:
            return terms.only(variables).aic()

    forced = [j for j, name in enumerate(names) if name in settings.always]
    everything = list(range(len(names)))
    left, factors, reasons = drop_collinear(
        collinearity_of(people), everything, settings.max_vif, forced, misfit
    )
    return {
        names[j]: {
            "vif": factors[j],
            "dropped_by": None if j in left else "vif",
            "detail": f"collinear with {', '.join(names[k] for k in reasons[j])}"
            if reasons.get(j)
            else None,
        }
        for j in everything
    }


def by_boruta(
    people: People, settings: Selection, recipe: Recipe, run: Runner
) -> dict[str, dict[str, object]]:
    trials, names = trials_for(people, settings, recipe), people.variables
    limit = BUDGETS[recipe.effort].boruta_trials
    verdicts = boruta(trials, len(names), settings.alpha, limit, recipe.seed, run)
    is_any_confirmed = verdicts["is_kept"].any()

    def row(name: str, verdict: dict[str, object]) -> dict[str, object]:
        if verdict["is_kept"]:
            return verdict
        if name in settings.always or not is_any_confirmed:
            detail = FORCED if name in settings.always else KEPT_ANYWAY
            return verdict | {"is_kept": True, "detail": detail}
        return verdict | {"dropped_by": "boruta"}

    return {n: row(n, verdict) for n, verdict in zip(names, verdicts.to_dicts(), strict=True)}


def select(
    people: People,
    unavailable: dict[str, str],
    settings: Selection,
    recipe: Recipe,
    run: Runner = serial,
) -> pl.DataFrame:
    """One row per variable. `unavailable` gives the reason for each that some year lacks."""
    reasons = {name: "constant" for name, (low, high) in people.ranges.items() if not low < high}
    reasons |= unavailable
    if lacking := [name for name in settings.always if name in reasons]:
        raise InputError(
            f"selection.always lists {lacking[0]}, which is {reasons[lacking[0]]}. Remove it there."
        )
    usable = [name for name in people.variables if name not in reasons]
    if not usable:
        raise InputError("Every predictor is constant or absent from some year.")
    screened = by_vif(people.only(usable), settings, recipe)
    passed = [name for name in usable if not screened[name]["dropped_by"]]
    tested = by_boruta(people.only(passed), settings, recipe, run)
    rows = [
        {"variable": name, "is_kept": False}
        | screened.get(name, {"dropped_by": "availability", "detail": reasons.get(name)})
        | tested.get(name, {})
        for name in people.variables
    ]
    texts = {"dropped_by": pl.String, "detail": pl.String}
    return pl.DataFrame(rows, schema_overrides=texts, infer_schema_length=None)


def facts(rows: pl.DataFrame, settings: Selection) -> dict[str, object]:
    """What `select` did to give these rows."""
    return settings.model_dump() | {
        "candidates": len(rows),
        "unavailable": len(rows.filter(dropped_by="availability")),
        "collinear": len(rows.filter(dropped_by="vif")),
        "trials": rows["trials"].max(),
        "confirmed": len(rows.filter("is_kept", pl.col("detail").is_null())),
        "kept": rows["is_kept"].sum(),
    }
