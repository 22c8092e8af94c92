"""Classifiers that are nothing but a few arrays, so that no library's version matters to them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from sklearn.metrics.pairwise import rbf_kernel, sigmoid_kernel

from ml.trees import Trees, booster_of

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
        pair, gamma = (values.astype(float), self.centers.astype(float)), self.gamma
        near = rbf_kernel(*pair, gamma) if self.kernel == "rbf" else sigmoid_kernel(*pair, gamma, 0)
        return both_classes(expit(near @ self.coefficients + self.intercept))


class Forest:
    def __init__(self, trees: Trees, width: int) -> None:
        self.booster_ = booster_of(trees, width)

    def predict_proba(self, values: np.ndarray) -> np.ndarray:
        return both_classes(np.clip(self.booster_.predict(values, num_threads=1), 0, 1))
