"""Whole models' SHAP values, as `shap.Explanation`s over the people's own variables."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ml.explanation.paths import shap_values
from ml.explanation.reference import reference_for
from ml.fitted import Member, Model, Reference
from ml.parallel import Runner, random_stream, serial
from ml.people import People
from ml.settings import Budget

if TYPE_CHECKING:
    import shap

CHUNK = 1024  # people in one unit of work
# The models of one procedure share their preparation and members, so each member is done once.
Shared = tuple[dict[str, Member], np.ndarray, np.ndarray]  # the members, owners and prepared rows


def shared_by(models: dict[str, Model], values: np.ndarray) -> Shared:
    preparation = next(iter(models.values())).preparation
    members = {member.name: member for model in models.values() for member in model.members}
    return members, preparation.owners_, preparation.transform(values)


def reference_of(shared: tuple[Shared, np.ndarray, Budget, int], name: str) -> Reference:
    (members, owners, prepared), weight, budget, seed = shared
    rng = random_stream(seed, "reference", name)
    return reference_for(members[name].classifier, owners, prepared, weight, budget, rng)


def with_references(
    models: dict[str, Model], training: People, budget: Budget, seed: int, run: Runner = serial
) -> dict[str, Model]:
    """The models, made ready to explain."""
    shared = shared_by(models, training.only(next(iter(models.values())).variables).values)
    names = list(shared[0])
    found = run("SHAP backgrounds", reference_of, (shared, training.weight, budget, seed), names)
    references = dict(zip(names, found, strict=True))
    return {
        name: replace(
            model, members=[replace(m, reference=references[m.name]) for m in model.members]
        )
        for name, model in models.items()
    }


def chunk_of(shared: Shared, item: tuple[str, int]) -> np.ndarray:
    (members, owners, prepared), (name, first) = shared, item
    member = members[name]
    assert member.reference, "with_references comes first"
    return shap_values(member.classifier, owners, member.reference, prepared[first : first + CHUNK])


def explanations(
    models: dict[str, Model], values: np.ndarray, run: Runner = serial
) -> dict[str, "shap.Explanation"]:
    """Of each model's score, for people with these values of its variables."""
    import shap

    shared, starts = shared_by(models, values), range(0, len(values), CHUNK)
    items = [(name, first) for first in starts for name in shared[0]]
    chunks = dict(zip(items, run("SHAP values", chunk_of, shared, items), strict=True))
    by_member = {name: np.vstack([chunks[name, first] for first in starts]) for name in shared[0]}
    return {
        name: shap.Explanation(
            np.sum([member.share * by_member[member.name] for member in model.members], axis=0),
            np.full(len(values), model.base_value),
            values,
            feature_names=model.variables,
        )
        for name, model in models.items()
    }
