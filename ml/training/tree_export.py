"""LightGBM's and scikit-learn's trees, in our own plain form."""

import re
from collections.abc import Iterable
from typing import Any

import lightgbm
import numpy as np

from ml.scorers.trees import Trees

Nodes = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # variable, threshold, children, leaf
FIELD = re.compile(r"^(split_feature|threshold|left_child|right_child|leaf_value)=(.*)$", re.M)


def joined(trees: Iterable[Nodes], is_boosted: bool) -> Trees:
    variable, threshold, children, leaf = zip(*trees, strict=True)
    sizes = [len(nodes) for nodes in leaf]
    roots = np.cumsum([0, *sizes[:-1]])
    # The highest single-precision number at or below each cut sends every value the same way.
    exact = np.concatenate(threshold).clip(-1e38, 1e38)
    cuts = exact.astype(np.float32)
    return Trees(
        roots.astype(np.int32),
        np.concatenate(variable).astype(np.int32),
        np.where(cuts > exact, np.nextafter(cuts, np.float32(-np.inf)), cuts),
        (np.vstack(children) + np.repeat(roots, sizes)[:, None]).astype(np.int32),
        np.concatenate(leaf) / (1 if is_boosted else len(roots)),
        is_boosted,
    )


def lightgbm_nodes(text: str) -> Nodes:
    field = {name: np.array(numbers.split(), float) for name, numbers in FIELD.findall(text)}
    splits, leaves = len(field["threshold"]), len(field["leaf_value"])
    variable, threshold, leaf = np.zeros((3, splits + leaves))
    variable[:splits], threshold[:splits] = field["split_feature"], field["threshold"]
    leaf[splits:] = field["leaf_value"]
    children = np.arange(splits + leaves).repeat(2).reshape(-1, 2)
    given = np.array([field["left_child"], field["right_child"]], int).T
    children[:splits] = np.where(given < 0, splits + ~given, given)  # leaves count down from -1
    return variable, threshold, children, leaf


def from_lightgbm(model: lightgbm.Booster, is_boosted: bool) -> Trees:
    blocks = model.model_to_string().partition("end of trees")[0].split("\nTree=")[1:]
    return joined(map(lightgbm_nodes, blocks), is_boosted)


def from_scikit_learn(forest: Any) -> Trees:
    def nodes(tree: Any) -> Nodes:
        children = np.c_[tree.children_left, tree.children_right]
        children = np.where(children < 0, np.arange(len(children))[:, None], children)
        return tree.feature.clip(0), tree.threshold, children, tree.value[:, 0, -1]

    return joined((nodes(estimator.tree_) for estimator in forest.estimators_), is_boosted=False)
