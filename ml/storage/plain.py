"""Classifiers that are nothing but a few arrays, so that no library's version matters to them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ml.estimators import both_classes
from ml.trees import Trees, booster_of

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


class Forest:
    def __init__(self, trees: Trees, width: int) -> None:
        self.booster_ = booster_of(trees, width)

    def predict_proba(self, values: np.ndarray) -> np.ndarray:
        return both_classes(np.clip(self.booster_.predict(values, num_threads=1), 0, 1))
