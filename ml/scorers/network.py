"""A multi-layer perceptron."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.special import expit

BLOCK = 6000  # rows that go through the layers together, and fit the processor's cache
ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "relu": lambda inputs: np.maximum(inputs, 0, out=inputs),
    "tanh": lambda inputs: np.tanh(inputs, out=inputs),
    "logistic": lambda inputs: expit(inputs, out=inputs),
}


@njit(nogil=True, cache=True)
def first_layer_along(
    columns: np.ndarray,
    starts: np.ndarray,
    orders: np.ndarray,
    at_start: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Shaped (units, paths, steps, people)."""
    width, people = columns.shape
    units = np.empty((weights.shape[1], len(starts), width + 1, people), np.float32)
    for unit in range(len(units)):
        for k in range(len(starts)):
            path = units[unit, k]
            path[0] = at_start[k, unit]
            for step in range(width):
                j = orders[k, step]
                weight, start = weights[j, unit], starts[k, j]
                for i in range(people):
                    path[step + 1, i] = path[step, i] + weight * (columns[j, i] - start)
    return units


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
        """A step moves one input, so the first layer is updated and never multiplied out."""
        people, width = values.shape
        columns, first = np.ascontiguousarray(values.T), self.weights[0]
        at_start, count = starts @ first + self.biases[0], -(-BLOCK // ((width + 1) * people))
        outputs = []
        for k in range(0, len(starts), count):
            paths = slice(k, k + count)
            units = first_layer_along(columns, starts[paths], orders[paths], at_start[paths], first)
            outputs.append(self.after_first_layer(units.reshape(len(units), -1)))
        return np.concatenate(outputs).reshape(len(starts), width + 1, people)
