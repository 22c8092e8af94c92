"""The explanation stage: SHAP values of test people, and what they add up to."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from ml.explanation import summaries
from ml.explanation.values import of_scores
from ml.fitted import RECOMMENDED, Model
from ml.parallel import Runner, random_stream, serial
from ml.people import People

DISCUSSED = ("age", "drinking_frequency")  # the dependence that the paper discusses
AVERAGE = "average"


def sample(test: People, count: int | None, seed: int) -> People:
    """A simple random sample of test people, each once and with the weight of all their rows."""
    _, first, person = np.unique(test.ids, return_index=True, return_inverse=True)
    people = replace(test.take(first), weight=np.bincount(person, test.weight))
    return people.take(np.sort(random_stream(seed, "explained").permutation(len(people))[:count]))


def pair_for(table: pl.DataFrame, people: People) -> tuple[str, str] | None:
    """The paper's pair, or else the two most important variables that have an order."""
    ordered = [name for name in people.variables if name not in people.categorical]
    ranked = [name for name in table.sort("rank")["variable"] if name in ordered]
    if DISCUSSED[0] in ranked and DISCUSSED[1] in ordered:
        return DISCUSSED
    return (ranked[0], ranked[1]) if len(ranked) > 1 else None


def shapes(shap: np.ndarray, people: People) -> pl.DataFrame:
    """By tenths of each measurement, or by category."""
    return pl.concat(
        summaries.shape(
            shap[:, j], values, people.weight, len(people) if name in people.categorical else 10
        ).with_columns(variable=pl.lit(name))
        for j, (name, values) in enumerate(zip(people.variables, people.values.T, strict=True))
    )


def explain(
    models: dict[str, Model],
    averaged: Sequence[str],
    people: People,
    run: Runner = serial,
) -> dict[str, pl.DataFrame]:
    """SHAP tables for the models of one procedure, and for the average of some of them."""
    variables = tuple(next(iter(models.values())).variables)
    own = people.only(variables)
    shap = of_scores(models, own.values, run)
    sizes = {name: summaries.mean_absolute(v, people) for name, v in shap.items()}
    signs = {name: summaries.directions(found, own) for name, found in shap.items()}
    keys = (
        pl.DataFrame({"participant_id": people.ids.tolist()})
        .join(pl.DataFrame({"variable": variables}), how="cross", maintain_order="left_right")
        .with_columns(value=pl.Series(own.values.ravel(), nan_to_null=True))
    )
    by_person = {name: keys.with_columns(shap_value=found.ravel()) for name, found in shap.items()}
    if averaged:
        for found in (shap, sizes, signs):
            stacked = np.ma.masked_invalid([found[name] for name in averaged])
            found[AVERAGE] = stacked.mean(axis=0).filled(np.nan)

    importance = {name: summaries.importance(variables, sizes[name], signs[name]) for name in sizes}
    tables = {"importance": importance, "shap_values": by_person}
    if RECOMMENDED in shap:
        tables["factor_shapes"] = {RECOMMENDED: shapes(shap[RECOMMENDED], own)}
    if pair := pair_for(importance.get(RECOMMENDED, [*importance.values()][-1]), people):
        tables["dependence"] = {
            name: summaries.dependence(
                found[:, variables.index(pair[0])],
                people.column(pair[0]),
                people.column(pair[1]),
                people.weight,
            ).with_columns(variable=pl.lit(pair[0]), by_variable=pl.lit(pair[1]))
            for name, found in shap.items()
        }
    return {
        table: pl.concat(rows.with_columns(model=pl.lit(name)) for name, rows in by_model.items())
        for table, by_model in tables.items()
    }
