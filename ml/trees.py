"""Decision trees as plain arrays, read from either library and handed back to LightGBM."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from lightgbm import Booster
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier

SPLIT = ("split_feature", "threshold", "left_child", "right_child")
FIELD = re.compile(
    rf"^({'|'.join(SPLIT)}|(?:leaf|internal)_(?:value|count))=(.*)$", flags=re.MULTILINE
)


class Tree(NamedTuple):
    splits: np.ndarray  # a row of SPLIT for each. A child below zero is the leaf ~child
    leaves: np.ndarray


class Trees(NamedTuple):
    """The score is the sum of their leaves, or the logistic function of that."""

    trees: list[Tree]
    is_log_odds: bool


def from_nodes(
    children: np.ndarray, column: np.ndarray, threshold: np.ndarray, value: np.ndarray
) -> Tree:
    """From one list of splits and leaves, in which a leaf has no later child."""
    is_leaf = children[:, 0] <= np.arange(len(children))
    place = np.where(is_leaf, -is_leaf.cumsum(dtype=int), np.cumsum(~is_leaf) - 1)
    return Tree(np.c_[column, threshold, place[children]][~is_leaf], value[is_leaf])


def from_scikit_learn(tree: Any, share: float) -> Tree:
    children = np.c_[tree.children_left, tree.children_right]
    return from_nodes(children, tree.feature, tree.threshold, share * tree.value[:, 0, 1])


def fields_of(text: str) -> Iterator[dict[str, np.ndarray]]:
    """Of each tree in LightGBM's model text."""
    for block in text.partition("end of trees")[0].split("\nTree=")[1:]:
        yield {name: np.array(numbers.split(), float) for name, numbers in FIELD.findall(block)}


def from_lightgbm(fields: dict[str, np.ndarray]) -> Tree:
    return Tree(np.column_stack([fields[name] for name in SPLIT]), fields["leaf_value"])


def plain_text(classifier: BaseEstimator) -> str | None:
    """LightGBM's model text, if that is a plain sum over numeric splits."""
    text = classifier.booster_.model_to_string() if hasattr(classifier, "booster_") else ""
    is_sum = re.search(r"^objective=(binary sigmoid:1|regression)$", text, re.M)
    is_special = re.search(r"^(average_output|is_linear=1|num_cat=[1-9])", text, re.M)
    return text if is_sum and not is_special else None


def trees_of(classifier: BaseEstimator) -> Trees | None:
    if isinstance(classifier, RandomForestClassifier):
        trees = classifier.estimators_
        return Trees([from_scikit_learn(tree.tree_, 1 / len(trees)) for tree in trees], False)
    if text := plain_text(classifier):
        return Trees(list(map(from_lightgbm, fields_of(text))), "objective=binary" in text)
    return None


def require_sound(tree: Tree, width: int) -> None:
    """LightGBM and our own walk follow the numbers unchecked, so they must make a tree."""
    column, _, *children = tree.splits.T
    count = len(column)
    nodes = np.r_[-count - 1 : 0, 1:count] if count else []
    is_sound = (
        len(tree.leaves) == count + 1
        and np.isin(column, range(width)).all()
        and np.array_equal(np.sort(children, axis=None), nodes)
        and all(((side < 0) | (side > np.arange(count))).all() for side in children)
    )
    if not is_sound:
        raise ValueError("one of its trees is malformed")


def as_text(trees: Trees, width: int) -> str:
    """LightGBM's model text, without its counts of people and their columns' extremes."""
    header = {
        "num_class": 1,
        "label_index": 0,
        "max_feature_idx": width - 1,
        "objective": "binary sigmoid:1" if trees.is_log_odds else "regression",
        "feature_names": " ".join(f"Column_{j}" for j in range(width)),
        "feature_infos": " ".join(["none"] * width),
    }
    blocks = ["tree\n" + "".join(f"{key}={value}\n" for key, value in header.items())]
    for number, (splits, leaves) in enumerate(trees.trees):
        fields = dict(zip(SPLIT, splits.T.astype(int), strict=True))
        fields |= {"threshold": splits[:, 1], "leaf_value": leaves}
        lines = (f"{key}={' '.join(map(repr, v.tolist()))}\n" for key, v in fields.items())
        blocks.append(f"Tree={number}\nnum_leaves={len(leaves)}\nnum_cat=0\n{''.join(lines)}\n")
    return "\n".join([*blocks, "end of trees\n"])


def booster_of(trees: Trees, width: int) -> Booster:
    for tree in trees.trees:
        require_sound(tree, width)
    return Booster(model_str=as_text(trees, width))
