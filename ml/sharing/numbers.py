"""A model as names and numbers that JSON can hold, and back. Only what scoring needs is kept."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from ml.fitted import Member, Model, Reference
from ml.forests import Forest
from ml.kernels import Kernel, kernel_of
from ml.networks import Network, OnSplines, network_of
from ml.prepare import Preparation, Splines
from ml.storage.archive import require_unchanged
from ml.trees import Tree, Trees, trees_of

Numbers = dict[str, Any]
OF_PREPARATION: dict[str, type] = dict.fromkeys(
    ["fill", "level", "limits", "center", "scale"], float
)
OF_PREPARATION |= dict.fromkeys(["numeric", "level_of", "flagged", "owners"], int)
OF_SPLINES = {"bent": int, "knots": np.float32, "mix": np.float32}


def learned(step: BaseEstimator, names: dict[str, Any]) -> Numbers:
    return {name: getattr(step, f"{name}_") for name in names}


def restored(step: Any, numbers: Numbers, types: dict[str, Any]) -> Any:
    for name, kind in types.items():
        setattr(step, f"{name}_", np.array(numbers[name], kind))
    return step


def of_classifier(fitted: Any) -> Numbers | None:
    """None for any other kind, which may hold people's rows, as an exact SVM does."""
    if trees := trees_of(fitted):
        return {"kind": "trees", **trees._asdict()}
    if kernel := kernel_of(fitted):
        return {"kind": "kernel", **vars(kernel)}
    if isinstance(network := network_of(fitted), OnSplines):
        return {"kind": "splines", **vars(network.line), **learned(network.splines, OF_SPLINES)}
    return {"kind": "network", **vars(network)} if network else None


def to_classifier(numbers: Numbers, width: int) -> Any:
    if numbers["kind"] == "trees":
        trees = [
            Tree(np.array(splits, float).reshape(-1, 4), np.array(leaves, float).reshape(-1))
            for splits, leaves in numbers["trees"]
        ]
        return Forest(Trees(trees, bool(numbers["is_log_odds"])), width)
    if numbers["kind"] == "kernel":
        centers, coefficients = (np.array(numbers[k], float) for k in ("centers", "coefficients"))
        return Kernel(centers, coefficients, numbers["intercept"], numbers["gamma"], "rbf")
    weights, biases = ([np.array(a, float) for a in numbers[k]] for k in ("weights", "biases"))
    if numbers["kind"] == "network":
        return Network(weights, biases, numbers["activation"])
    return OnSplines(restored(Splines(), numbers, OF_SPLINES), Network(weights, biases, "relu"))


def to_numbers(model: Model) -> Numbers:
    """Its arrays are still NumPy's."""
    preparation = model.preparation
    return vars(model) | {
        "preparation": learned(preparation, OF_PREPARATION)
        | {"categorical": preparation.categorical, "skews": preparation.skews_},
        "members": [
            vars(member)
            | {"classifier": of_classifier(member.classifier), "reference": vars(paths)}
            for member, paths in zip(model.members, model.references, strict=True)
        ],
    }


def to_member(numbers: Numbers, width: int, variables: int) -> Member:
    given = numbers["reference"]
    weight = np.array(given["weight"], float).reshape(-1)
    reference = Reference(
        np.array(given["rows"], np.float32).reshape(len(weight), width),
        weight,
        np.array(given["orders"], int).reshape(len(weight), variables),
        float(given["base_value"]),
        float(given["error"]),
    )
    classifier = to_classifier(numbers["classifier"], width)
    return Member(str(numbers["name"]), classifier, float(numbers["share"]), reference)


def require_sound(model: Model) -> None:
    shares, typical = np.array([m.share for m in model.members]), model.preparation.fill_[None]
    faults = {
        "calibration": not np.isfinite(model.calibration).all(),
        "shares": (shares < 0).any() or not np.isclose(shares.sum(), 1),
        "threshold": not 0 <= model.threshold <= 1,
        "variables": not set(model.variables) <= set(model.training_range),
        "preparation": not np.isfinite(model.preparation.transform(typical)).all(),
    }
    if found := [part for part, is_faulty in faults.items() if is_faulty]:
        raise ValueError(f"its {found[0]} cannot be right")


def from_numbers(numbers: Numbers) -> Model:
    """Raises one of `archive.UNREADABLE` unless the parts fit together."""
    given, variables = numbers["preparation"], list(map(str, numbers["variables"]))
    preparation = restored(Preparation(given["categorical"]), given, OF_PREPARATION)
    preparation.skews_ = {int(column): shape for column, shape in given["skews"].items()}
    if not (preparation.scale_ > 0).all():
        raise ValueError("its scales cannot be right")
    width = preparation.transform(np.zeros((1, len(variables)))).shape[1]
    if len(preparation.owners_) != width or set(preparation.owners_) != set(range(len(variables))):
        raise ValueError("its columns do not match its variables")
    intercept, slope = map(float, numbers["calibration"])
    model = Model(
        variables,
        preparation,
        [to_member(member, width, len(variables)) for member in numbers["members"]],
        [intercept, slope],
        float(numbers["threshold"]),
        {name: [float(a), float(b)] for name, (a, b) in numbers["training_range"].items()},
    )
    require_sound(model)
    require_unchanged(model)
    return model
