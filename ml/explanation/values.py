"""Whole models' SHAP values, over the people's own variables."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from sklearn.base import BaseEstimator

from ml.explanation.paths import shap_values
from ml.explanation.reference import enough, references_for
from ml.fitted import Member, Model, Reference
from ml.parallel import Runner, random_stream, serial
from ml.people import People
from ml.settings import Budget

if TYPE_CHECKING:
    import shap

CHUNK = 1024  # people in one unit of work
Population = tuple[dict[str, BaseEstimator], np.ndarray, np.ndarray, np.ndarray, Budget, int]


def references_of(shared: Population, name: str) -> list[Reference]:
    classifiers, owners, prepared, weight, budget, seed = shared
    rng = random_stream(seed, "reference", name)
    return references_for(classifiers[name], owners, prepared, weight, budget, rng)


def with_references(
    models: dict[str, Model], training: People, budget: Budget, seed: int, run: Runner = serial
) -> dict[str, Model]:
    """The models of one procedure, made ready to explain. A member of several is walked once."""
    classifiers = {m.name: m.classifier for model in models.values() for m in model.members}
    first, names = next(iter(models.values())), list(classifiers)
    prepared = first.preparation.transform(training.only(first.variables).values)
    shared = classifiers, first.preparation.owners_, prepared, training.weight, budget, seed
    found = dict(zip(names, run("SHAP backgrounds", references_of, shared, names), strict=True))

    def ready(member: Member) -> Member:
        return replace(
            member, reference=enough(found[member.name], member.classifier, member.share)
        )

    return {name: replace(m, members=list(map(ready, m.members))) for name, m in models.items()}


def chunk_of(shared: tuple[dict[str, Model], np.ndarray], item: tuple[str, int]) -> np.ndarray:
    (models, values), (name, first) = shared, item
    model, owners = models[name], models[name].preparation.owners_
    people = model.preparation.transform(values[first : first + CHUNK])
    pairs = zip(model.members, model.references, strict=True)
    return np.sum(
        [m.share * shap_values(m.classifier, owners, r, people) for m, r in pairs], axis=0
    )


def of_scores(
    models: dict[str, Model], values: np.ndarray, run: Runner = serial
) -> dict[str, np.ndarray]:
    """Of each model's score, for people with these values of its variables."""
    starts = range(0, len(values), CHUNK)
    items = [(name, first) for name in models for first in starts]
    chunks = iter(run("SHAP values", chunk_of, (models, values), items))
    return {name: np.vstack([next(chunks) for _ in starts]) for name in models}


def contributions(model: Model, values: np.ndarray, run: Runner = serial) -> np.ndarray:
    """Rescaled from the score, so that they lead from the baseline to each probability."""
    found, score = of_scores({"": model}, values, run)[""], model.score(values)
    moved, gained = score - model.base_value, model.probability(score) - model.baseline
    return found * (gained / np.where(moved == 0, 1, moved))[:, None]


def of_probability(model: Model, values: np.ndarray) -> shap.Explanation:
    import shap

    baseline = np.full(len(values), model.baseline)
    return shap.Explanation(
        contributions(model, values), baseline, values, feature_names=model.variables
    )
