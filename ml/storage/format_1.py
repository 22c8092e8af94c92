"""Migrating model format 1, an npz file of plain arrays, to a model with the same scores."""

import io
import json
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from ml.estimators import both_classes
from ml.explanation.reference import enough, references_for
from ml.fitted import Member, Model, Reference
from ml.forests import Forest
from ml.kernels import Kernel
from ml.networks import Network
from ml.prepare import Preparation
from ml.settings import BUDGETS
from ml.trees import Trees, from_nodes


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


def forest(width: int, roots: np.ndarray, is_boosted: bool, **nodes: np.ndarray) -> Forest:
    """From one list of all trees' nodes, in which a leaf is its own child."""
    trees = [
        from_nodes(
            nodes["children"][own] - own[0],
            *(nodes[key][own] for key in ("variable", "threshold", "leaf")),
        )
        for own in np.split(np.arange(len(nodes["leaf"])), roots[1:])
    ]
    return Forest(Trees(trees, is_boosted), width)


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
        if part == "Kernel":
            scorer["gamma"] = np.float32(scorer["gamma"])  # as it was fitted
        classifier = forest(width, **scorer) if part == "Trees" else kinds[part](**scorer)
        reference = Reference(**{key: value for key, value in paths.items() if key != "part"})
        if not reference.orders.size:  # a forest kept its whole pool of rows, and no paths
            rows, weight, rng = reference.rows, reference.weight, np.random.default_rng(0)
            budget = BUDGETS["standard"]
            reference = enough(
                references_for(classifier, np.arange(width), rows, weight, budget, rng), classifier
            )
        members.append(Member(str(number), classifier, 1 / len(stored["scorers"]), reference))
    variables, calibration = stored["variables"], stored["calibration"]
    ranges = dict(zip(variables, stored["training_range"].T.tolist(), strict=True))
    return Model(variables, preparation, members, calibration, stored["threshold"], ranges)
