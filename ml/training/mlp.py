"""The multi-layer perceptron."""

import warnings
from typing import Any

from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import ParameterGrid
from sklearn.neural_network import MLPClassifier

from ml.balancing import Rows
from ml.scorers.network import Network

# A fixed number of epochs is part of a candidate, not a failure to converge.
warnings.filterwarnings("ignore", "Stochastic Optimizer", ConvergenceWarning)

STEPS = 216  # of gradient descent, whatever the number of rows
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


def short_schedule(rows: Rows, alpha: float) -> dict[str, Any]:
    """Large batches for a fixed number of steps, with `alpha` as a penalty on the mean loss."""
    batches = 18
    batch = -(-len(rows.outcome) // batches)
    prevalence = rows.weight @ rows.outcome / rows.weight.sum()
    return {
        "batch_size": batch,
        "max_iter": STEPS // batches,
        "n_iter_no_change": STEPS,
        "learning_rate_init": 0.015,
        # scikit-learn divides alpha by the batch's weight. The loss shrinks with the prevalence.
        "alpha": alpha * batch * 4 * prevalence * (1 - prevalence),
    }


def fit(parameters: dict[str, Any], rows: Rows, seed: int) -> Network:
    schedule = {} if "max_iter" in parameters else short_schedule(rows, parameters["alpha"])
    model = MLPClassifier(**parameters | schedule, random_state=seed)
    weight = (rows.weight / rows.weight.mean()).astype(rows.values.dtype)
    model.fit(rows.values, rows.outcome, sample_weight=weight)
    return Network(model.coefs_, model.intercepts_, model.activation)
