"""Fitting so that no part of a model rests on a few people, and it can be passed on."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics import pairwise_distances

from ml import trees
from ml.trees import Tree, Trees

FEWEST_PEOPLE = 10


def group_size(people: int) -> int:
    """Smaller in a tiny cohort, whose model is then not fit to be passed on."""
    return int(np.clip(people // FEWEST_PEOPLE, 1, FEWEST_PEOPLE))


def inner_limits(column: np.ndarray, depth: int) -> tuple[float, float]:
    """The values that `depth` people reach or pass, at either end."""
    low, high = np.sort(column)[[depth - 1, -depth]]
    return float(low), float(high)


class GroupNystroem(TransformerMixin, BaseEstimator):
    """Each centre is the mean of a group of similar people, where Nystroem's is one person.

    Nobody is in two groups, so no difference between centres singles anyone out.
    """

    def __init__(self, n_components: int = 100, gamma: float = 0.01, random_state: int = 0) -> None:
        self.n_components = n_components
        self.gamma = gamma
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: object = None) -> Self:
        size = group_size(len(X))
        count = min(self.n_components, len(X) // size)
        seeds = np.random.default_rng(self.random_state).choice(len(X), count, replace=False)
        centres, taken = [], np.zeros(len(X))
        for distance in pairwise_distances(X[seeds], X):
            members = np.argpartition(distance + taken, size - 1)[:size]
            taken[members] = np.inf
            centres.append(X[members].mean(axis=0))
        self.map_ = Nystroem(gamma=self.gamma, n_components=count, random_state=0).fit(centres)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return self.map_.transform(X)


def without_small_branches(fields: dict[str, np.ndarray]) -> Tree:
    """A branch with too few people is removed, and they follow the others."""
    tree = trees.from_lightgbm(fields)
    if not len(tree.splits) or fields["leaf_count"].min() >= FEWEST_PEOPLE:
        return tree
    counts = np.r_[fields["internal_count"], fields["leaf_count"][::-1]]
    values = np.r_[fields["internal_value"], tree.leaves[::-1]]
    splits: list[list[float]] = []
    leaves: list[float] = []

    def copy(node: int) -> int:
        children = [*map(int, tree.splits[node, 2:])] if node >= 0 else []
        kept = [child for child in children if counts[child] >= FEWEST_PEOPLE]
        if not kept:
            leaves.append(values[node])
            return -len(leaves)
        if len(kept) == 1:
            return copy(kept[0])
        place = len(splits)
        splits.append(tree.splits[node, :2].tolist())
        splits[place] += map(copy, kept)
        return place

    copy(0)
    return Tree(np.reshape(splits, (-1, 4)), np.array(leaves))


def pruned(classifier: BaseEstimator) -> BaseEstimator:
    """LightGBM estimates a leaf's size before it splits, so `min_child_samples` is no promise."""
    if text := trees.plain_text(classifier):
        kept = Trees(list(map(without_small_branches, trees.fields_of(text))), is_log_odds=True)
        classifier.booster_.model_from_string(trees.as_text(kept, classifier.n_features_in_))
    return classifier
