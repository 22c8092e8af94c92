"""The multi-layer perceptron: a short schedule by default, or scikit-learn's as the authors'."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.model_selection import ParameterGrid

from ml.balancing import Rows
from ml.logistic import logit
from ml.scorers.network import ACTIVATIONS, Network

STEPS, BATCHES, LEARNING_RATE = 216, 18, 0.025
CANDIDATES = [
    {"hidden_layer_sizes": [20, 20], "activation": activation, "alpha": alpha}
    for activation, alpha in (("relu", 0.015), ("tanh", 0.005), ("relu", 0.05))
]
AUTHORS_GRID = list(
    ParameterGrid(
        {
            "solver": ["adam", "sgd"],
            "hidden_layer_sizes": [[n] * 2 for n in (20, 40, 60)]
            + [[n] * 3 for n in (20, 40, 60, 80, 100)],
            "activation": ["logistic", "tanh", "relu"],
            "alpha": [0.0001, 0.0003, 0.0006, 0.0009],
            "early_stopping": [True],
            "n_iter_no_change": [100],
            "max_iter": [6500],
        }
    )
)


def gradients(
    layers: list[np.ndarray],
    activation: str,
    inputs: np.ndarray,
    outcome: np.ndarray,
    weight: np.ndarray,
) -> list[np.ndarray]:
    """Of the weighted log loss. `layers` alternates weights and biases; people are columns."""
    units = [inputs]
    for i in range(0, len(layers) - 2, 2):
        units.append(ACTIVATIONS[activation](layers[i].T @ units[-1] + layers[i + 1][:, None]))
    error = (expit(layers[-2].T @ units[-1] + layers[-1]) - outcome) * weight
    found: list[np.ndarray] = []
    for depth in reversed(range(len(units))):
        found = [units[depth] @ error.T, error.sum(axis=1), *found]
        if depth:
            slope = units[depth] > 0 if activation == "relu" else 1 - units[depth] ** 2
            error = np.dot(layers[2 * depth], error) * slope
    return found


def fit_briefly(parameters: dict[str, Any], rows: Rows, seed: int) -> Network:
    """Adam for a fixed number of large steps, at a rate that falls to zero.

    scikit-learn's Adam has no such decay. Without it, the last step's noise shifts the outputs
    of each fit differently, and a calibration from the folds no longer suits the final model.
    """
    rng, activation = np.random.default_rng(seed), parameters["activation"]
    sizes = [rows.values.shape[1], *parameters["hidden_layer_sizes"], 1]
    prevalence = np.average(rows.outcome, weights=rows.weight)
    layers = []
    for before, after in pairwise(sizes):
        layers += [rng.normal(0, (before + after) ** -0.5, (before, after)), np.zeros(after)]
    layers[-1] += logit(prevalence)
    layers = [layer.astype(np.float32) for layer in layers]
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))

    weight = rows.weight * BATCHES / rows.weight.sum()
    batches = [
        [
            np.ascontiguousarray(array[part].T, np.float32)
            for array in (rows.values, rows.outcome, weight)
        ]
        for part in np.array_split(rng.permutation(len(weight)), BATCHES)
    ]
    penalty = float(parameters["alpha"] * 4 * prevalence * (1 - prevalence))  # as the loss shrinks
    for step in range(1, STEPS + 1):
        rate = LEARNING_RATE * (1 - step / (STEPS + 1)) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for i, gradient in enumerate(gradients(layers, activation, *batches[step % BATCHES])):
            if i % 2 == 0:
                gradient += penalty * layers[i]
            means[i] += 0.1 * (gradient - means[i])
            squares[i] += 0.01 * (gradient**2 - squares[i])
            layers[i] -= rate * means[i] / (np.sqrt(squares[i]) + 1e-8)
    # Weights that decayed to nearly nothing would make every later product a slow denormal.
    layers = [np.where(np.abs(layer) < 1e-8, 0, layer) for layer in layers]
    return Network(layers[0::2], layers[1::2], activation)


def fit(parameters: dict[str, Any], rows: Rows, seed: int) -> Network:
    if "solver" not in parameters:
        return fit_briefly(parameters, rows, seed)
    from sklearn.neural_network import MLPClassifier

    weight = (rows.weight / rows.weight.mean()).astype(rows.values.dtype)
    model = MLPClassifier(**parameters, random_state=seed).fit(rows.values, rows.outcome, weight)
    return Network(model.coefs_, model.intercepts_, model.activation)
