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

    def after_first_layer(self, units: np.ndarray) -> np.ndarray:
        """`units` has one column per person, which suits such narrow layers better than rows."""
        for weight, bias in zip(self.weights[1:], self.biases[1:], strict=True):
            units = weight.T @ ACTIVATIONS[self.activation](units)
            units += bias[:, None]
        return expit(units[0].astype(float))

    def score(self, values: np.ndarray) -> np.ndarray:
        return self.after_first_layer(self.weights[0].T @ values.T + self.biases[0][:, None])

    def along(self, values: np.ndarray, starts: np.ndarray, orders: np.ndarray) -> np.ndarray:
        """Mixes the first layer's weights once per path, and never builds the mixed rows."""
        people, width = values.shape
        first, inputs = self.weights[0].T, np.vstack([values.T, np.ones(people, np.float32)])
        layer = np.empty((len(first), width + 1, width + 1), np.float32)  # unit, step, input
        outputs = np.empty((len(starts), width + 1, people))
        for k, (start, order) in enumerate(zip(starts, orders, strict=True)):
            is_taken = np.argsort(order) < np.arange(width + 1)[:, None]
            np.multiply(first[:, None, :], is_taken, out=layer[:, :, :-1])
            layer[:, :, -1] = first @ (start * ~is_taken).T + self.biases[0][:, None]
            units = (layer.reshape(-1, width + 1) @ inputs).reshape(len(first), -1)
            outputs[k] = self.after_first_layer(units).reshape(-1, people)
        return outputs
