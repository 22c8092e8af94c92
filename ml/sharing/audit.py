"""Checking a model against its training people, before it is passed on."""

import numpy as np

from ml.anonymity import FEWEST_PEOPLE
from ml.fitted import Model
from ml.people import People
from ml.trees import Trees, booster_of, trees_of


def smallest_leaf(trees: Trees, prepared: np.ndarray) -> int:
    reached = booster_of(trees, prepared.shape[1]).predict(prepared, pred_leaf=True)
    return min(
        int(np.bincount(leaves, minlength=len(tree.leaves)).min())
        for tree, leaves in zip(
            trees.trees, np.reshape(reached, (len(prepared), -1)).T, strict=True
        )
    )


def obstacle(model: Model, training: People) -> str | None:
    """Why some part of it would rest on too few people, and what to do."""
    people, preparation = training.only(model.variables), model.preparation
    scarcer = int(np.bincount(people.outcome, minlength=2).min())
    if min(scarcer, len(people) / 10) < FEWEST_PEOPLE:
        return (
            f"it needs {10 * FEWEST_PEOPLE} training people, with {FEWEST_PEOPLE} cases and as "
            "many non-cases."
        )
    if preparation.limits_ is None:
        return (
            "it keeps single people's extremes, as it was trained by an earlier version or with "
            "`fitting.reduce_skew: false`. Run the study again."
        )
    known = np.count_nonzero(~np.isnan(people.values), axis=0)
    if scarce := [
        name for name, n in zip(model.variables, known, strict=True) if n < 2 * FEWEST_PEOPLE
    ]:
        return f"hardly anyone has a value for {', '.join(scarce)}. List that in `drop_predictors`."
    prepared = preparation.transform(people.values)
    for member in model.members:
        trees = trees_of(member.classifier)
        if trees and (smallest := smallest_leaf(trees, prepared)) < FEWEST_PEOPLE:
            return f"a leaf of its {member.name} holds {smallest} people. Choose another --model."
    return None
