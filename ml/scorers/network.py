"""A multi-layer perceptron."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "relu": lambda inputs: np.maximum(inputs, 0, out=inputs),
    "tanh": lambda inputs: np.tanh(inputs, out=inputs),
    "logistic": lambda inputs: expit(inputs, out=inputs),
}


@dataclass(frozen=True)
class Network:
    weights: list[np.ndarray]
    biases: list[np.ndarray]
    activation: str

    def score(self, values: np.ndarray) -> np.ndarray:
        for layer, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            values = (ACTIVATIONS[self.activation](values) if layer else values) @ weight
            values += bias
        return expit(values[:, 0].astype(float))

    def along(self, values: np.ndarray, starts: np.ndarray, orders: np.ndarray) -> np.ndarray:
        people, width = values.shape
        outputs = np.empty((len(starts), width + 1, people))
        for k, (start, order) in enumerate(zip(starts, orders, strict=True)):
            is_taken = np.argsort(order) < np.arange(width + 1)[:, None, None]
            outputs[k] = self.score(np.where(is_taken, values, start).reshape(-1, width)).reshape(-1, people)
        return outputs
