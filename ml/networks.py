"""A network, or a line on splines, as plain arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from ml.estimators import both_classes, parts_of
from ml.prepare import Splines

ACTIVATIONS = {"relu": lambda units: np.maximum(units, 0), "tanh": np.tanh, "logistic": expit}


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
class OnSplines:
    splines: Splines
    line: Network

    def predict_proba(self, values: np.ndarray) -> np.ndarray:
        return self.line.predict_proba(self.splines.transform(values))


def network_of(fitted: Any) -> Network | OnSplines | None:
    match parts_of(fitted):
        case ["Network"] | ["OnSplines"]:
            return fitted
        case ["MLPClassifier"]:
            return Network(fitted.coefs_, fitted.intercepts_, fitted.activation)
        case ["Splines", "LogisticRegression"]:
            return OnSplines(
                fitted[0], Network([fitted[1].coef_.T], [fitted[1].intercept_], "relu")
            )
    return None
