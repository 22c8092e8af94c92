"""The explanation stage."""

from dataclasses import replace

import numpy as np
import polars as pl

from ml.explanation import summaries
from ml.explanation.paths import shap_values
from ml.explanation.reference import reference_for
from ml.parallel import Runner, random_stream, serial
from ml.people import People
from ml.replicates import Replicates
from ml.scorers.model import Model, from_bytes, to_bytes
from ml.settings import Budget

CHUNK = 1088  # people in one unit of work
DISCUSSED = ("age", "drinking_frequency")  # the dependence that the paper discusses


def stored_reference(shared: tuple[dict[str, Model], People, Budget, int], name: str) -> np.ndarray:
    models, training, budget, seed = shared
    model = models[name]
    values = model.preparation.apply(training.only(model.variables).values)
    rng = random_stream(seed, "reference", name)
    reference = reference_for(model.scorers[0], values, training.weight, budget, rng)
    return np.frombuffer(to_bytes(reference), np.uint8)


def with_references(
    models: dict[str, Model], training: People, budget: Budget, seed: int, run: Runner = serial
) -> dict[str, Model]:
    """The models of one variant, made ready to explain. An ensemble reuses its members' paths."""
    members = [name for name, model in models.items() if len(model.scorers) == 1]
    stored = run("SHAP backgrounds", stored_reference, (models, training, budget, seed), members)
    found = {name: from_bytes(data.tobytes()) for name, data in zip(members, stored, strict=True)}
    return {
        name: replace(model, references=[found[name]] if name in found else list(found.values()))
        for name, model in models.items()
    }


def contributions(model: Model, values: np.ndarray) -> np.ndarray:
    prepared = model.preparation.apply(values)
    parts = zip(model.scorers, model.references, strict=True)
    return np.mean(
        [shap_values(scorer, reference, prepared) for scorer, reference in parts], axis=0
    )


def chunk_of(shared: tuple[dict[str, Model], np.ndarray], item: tuple[str, int]) -> np.ndarray:
    (models, values), (name, first) = shared, item
    return contributions(models[name], values[first : first + CHUNK])


def sample(test: People, count: int | None, seed: int) -> People:
    """A simple random sample of test people, each once and with the weight of all their rows."""
    _, first, person = np.unique(test.ids, return_index=True, return_inverse=True)
    people = replace(test.take(first), weight=np.bincount(person, test.weight))
    return people.take(np.sort(random_stream(seed, "explained").permutation(len(people))[:count]))


def pair_for(table: pl.DataFrame, people: People) -> tuple[str, str] | None:
    """The paper's pair, or else the two most important variables."""
    ranked = table.sort("rank")["variable"].to_list()
    if DISCUSSED[0] in ranked and DISCUSSED[1] in people.variables:
        return DISCUSSED
    return (ranked[0], ranked[1]) if len(ranked) > 1 else None


def explain(
    models: dict[str, Model], people: People, replicates: Replicates, run: Runner = serial
) -> dict[str, pl.DataFrame]:
    """SHAP tables for the models of one variant, which share their variables."""
    first_model = next(iter(models.values()))
    variables, starts = tuple(first_model.variables), range(0, len(people), CHUNK)
    values = people.only(variables).values
    members = [name for name, model in models.items() if len(model.scorers) == 1]
    chunks = iter(
        run("SHAP values", chunk_of, (models, values), [(n, i) for n in members for i in starts])
    )
    shap = {name: np.vstack([next(chunks) for _ in starts]) for name in members}
    mean_shap = np.mean(list(shap.values()), axis=0)
    shap |= {name: mean_shap for name in models if name not in members}

    filled = first_model.preparation.filled(values)
    sizes = {
        name: summaries.mean_absolute(found, people, replicates) for name, found in shap.items()
    }
    signs = {
        name: summaries.direction(found, filled, people.weight) for name, found in shap.items()
    }
    sizes["average"] = np.mean([sizes[name] for name in members], axis=0)
    signs["average"] = (
        np.ma.masked_invalid([signs[name] for name in members]).mean(axis=0).filled(np.nan)
    )
    importance = {name: summaries.importance(variables, sizes[name], signs[name]) for name in sizes}

    keys = (
        pl.DataFrame({"participant_id": people.ids.tolist()})
        .join(pl.DataFrame({"variable": variables}), how="cross", maintain_order="left_right")
        .with_columns(value=pl.Series(values.ravel(), nan_to_null=True))
    )
    tables = {
        "importance": importance,
        "shap_values": {
            name: keys.with_columns(shap_value=found.ravel()) for name, found in shap.items()
        },
    }
    if pair := pair_for(importance["average"], people):
        tables["dependence"] = {
            name: summaries.dependence(
                found[:, variables.index(pair[0])],
                people.column(pair[0]),
                people.column(pair[1]),
                people.weight,
            ).with_columns(variable=pl.lit(pair[0]), by_variable=pl.lit(pair[1]))
            for name, found in (shap | {"average": mean_shap}).items()
        }
    return {
        table: pl.concat(rows.with_columns(model=pl.lit(name)) for name, rows in by_model.items())
        for table, by_model in tables.items()
    }
