"""Migrating model format 1, an npz file of plain arrays, to a model with the same scores."""

import io
import json
from dataclasses import dataclass
from typing import Any

import numpy as np
from lightgbm import Booster
from scipy.special import expit
from sklearn.metrics.pairwise import rbf_kernel, sigmoid_kernel

from ml.explanation.reference import enough, references_for
from ml.fitted import Member, Model, Reference
from ml.prepare import Preparation
from ml.settings import BUDGETS

ACTIVATIONS = {"relu": lambda units: np.maximum(units, 0), "tanh": np.tanh, "logistic": expit}


def both_classes(score: np.ndarray) -> np.ndarray:
    return np.c_[1 - score, score]


@dataclass(frozen=True)
class Network:
    weights: list[np.ndarray]
    biases: list[np.ndarray]
    activation: str

    def predict_proba(self, values: np.ndarray) -> np.ndarray:
        units = self.weights[0].T @ values.T + self.biases[0][:, None]
        for weight, bias in zip(self.weights[1:], self.biases[1:], strict=True):
            units = weight.T @ ACTIVATIONS[self.activation](units) + bias[:, None]
        return both_classes(expit(units[0].astype(float)))


@dataclass(frozen=True)
class Kernel:
    centers: np.ndarray
    coefficients: np.ndarray
    intercept: float
    gamma: float
    kernel: str

    def predict_proba(self, values: np.ndarray) -> np.ndarray:
        pair, gamma = (values.astype(float), self.centers.astype(float)), np.float32(self.gamma)
        near = rbf_kernel(*pair, gamma) if self.kernel == "rbf" else sigmoid_kernel(*pair, gamma, 0)
        return both_classes(expit(near @ self.coefficients + self.intercept))


@dataclass(frozen=True)
class Additive:
    knots: np.ndarray  # four for each variable, or NaN for a straight line
    coefficients: np.ndarray  # of its line and two bends
    intercept: float

    def predict_proba(self, values: np.ndarray) -> np.ndarray:
        margin = values @ self.coefficients[:, 0] + self.intercept
        for j in np.flatnonzero(~np.isnan(self.knots[:, 0])):
            t, cubes = self.knots[j], np.maximum(values[:, j, None] - self.knots[j], 0) ** 3
            tail = cubes[:, 2:3] * (t[3] - t[:2]) - cubes[:, 3:] * (t[2] - t[:2])
            bends = (cubes[:, :2] - tail / (t[3] - t[2])) / (t[3] - t[0]) ** 2
            margin += bends @ self.coefficients[j, 1:]
        return both_classes(expit(margin))


class Trees:
    """One list of nodes, in which a leaf is its own child, rewritten as LightGBM's model text."""

    def __init__(
        self, width: int, roots: np.ndarray, is_boosted: bool, **nodes: np.ndarray
    ) -> None:
        header = {
            "num_class": 1,
            "label_index": 0,
            "max_feature_idx": width - 1,
            "objective": "binary sigmoid:1" if is_boosted else "regression",
            "feature_names": " ".join(f"x{j}" for j in range(width)),
            "feature_infos": " ".join(["none"] * width),
        }
        blocks = ["tree\n" + "".join(f"{key}={value}\n" for key, value in header.items())]
        for number, own in enumerate(np.split(np.arange(len(nodes["leaf"])), roots[1:])):
            is_leaf = nodes["children"][own, 0] == own
            splits, leaves = own[~is_leaf], own[is_leaf]
            place = np.where(is_leaf, -np.cumsum(is_leaf), np.cumsum(~is_leaf) - 1)
            left, right = place[nodes["children"][splits] - own[0]].T
            fields = {
                "num_leaves": np.array([len(leaves)]),
                "num_cat": np.array([0]),
                "split_feature": nodes["variable"][splits],
                "threshold": nodes["threshold"][splits],
                "left_child": left,
                "right_child": right,
                "leaf_value": nodes["leaf"][leaves],
            }
            lines = (f"{key}={' '.join(map(repr, v.tolist()))}\n" for key, v in fields.items())
            blocks.append(f"Tree={number}\n{''.join(lines)}\n")
        self.booster_ = Booster(model_str="\n".join([*blocks, "end of trees\n"]))

    def predict_proba(self, values: np.ndarray) -> np.ndarray:
        return both_classes(np.clip(self.booster_.predict(values, num_threads=1), 0, 1))


def unpacked(data: bytes) -> dict[str, Any]:
    """The stored parts as dictionaries, each with its class's name under `part`."""

    def rebuild(value: Any) -> Any:
        if isinstance(value, dict) and "array" in value:
            return arrays[value["array"]]
        if isinstance(value, dict):
            return {"part": value["part"]} | {k: rebuild(v) for k, v in value["fields"].items()}
        return [rebuild(item) for item in value] if isinstance(value, list) else value

    with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
        return rebuild(json.loads(arrays["outline"].item())["outline"])


def migrated(data: bytes) -> Model:
    stored, members = unpacked(data), []
    width, scaling = len(stored["variables"]), stored["preparation"]
    preparation = Preparation(reduce_skew=False, flag_missing=False).fit(np.zeros((1, width)))
    preparation.fill_, preparation.center_, preparation.scale_ = (
        scaling[key] for key in ("fill", "center", "scale")
    )
    for number, (scorer, paths) in enumerate(
        zip(stored["scorers"], stored["references"], strict=True)
    ):
        part = scorer.pop("part")
        kinds = {"Network": Network, "Kernel": Kernel, "Additive": Additive}
        classifier = Trees(width, **scorer) if part == "Trees" else kinds[part](**scorer)
        reference = Reference(**{key: value for key, value in paths.items() if key != "part"})
        if not reference.orders.size:  # a forest kept its whole pool of rows, and no paths
            rows, weight, rng = reference.rows, reference.weight, np.random.default_rng(0)
            budget = BUDGETS["standard"]
            reference = enough(
                references_for(classifier, np.arange(width), rows, weight, budget, rng)
            )
        members.append(Member(str(number), classifier, 1 / len(stored["scorers"]), reference))
    variables, calibration = stored["variables"], stored["calibration"]
    ranges = dict(zip(variables, stored["training_range"].T.tolist(), strict=True))
    return Model(variables, preparation, members, calibration, stored["threshold"], ranges)
