"""The support vector machine: on a sample of centres by default, or exactly as the authors'."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid, StratifiedKFold, cross_val_predict
from sklearn.svm import SVC

from ml import logistic
from ml.balancing import Rows
from ml.scorers.kernel import Kernel, similarity

CANDIDATES = [
    {"centers": 160, "width": width, "C": cost}
    for width, cost in ((0.1, 0.1), (0.03, 1.0), (0.1, 0.01), (0.4, 0.1), (0.4, 1.0))
]
AUTHORS_GRID = list(
    ParameterGrid(
        {
            "C": np.logspace(-2, 2, 20).tolist(),
            "kernel": ["rbf", "sigmoid"],
            "gamma": ["scale", "auto", 0.1, 1, 10],
        }
    )
)


def squared_hinge(features: np.ndarray, rows: Rows, cost: float) -> np.ndarray:
    """The primal solution by finite Newton steps (Keerthi and DeCoste 2005). Intercept last."""
    root = np.sqrt(rows.weight / rows.weight.mean()).astype(np.float32)
    design = np.column_stack([features, np.ones_like(root)]) * root[:, None]
    target = (2 * rows.outcome - 1).astype(np.float32) * root
    penalty = np.diag(np.r_[np.full(features.shape[1], 0.5 / cost), 1e-6])
    inside = np.ones(len(root), bool)
    gram, moment = (design.T @ design).astype(float), (design.T @ target).astype(float)
    for _ in range(20):
        solution = np.linalg.solve(gram + penalty, moment)
        now_inside = (design @ solution.astype(np.float32)) * target < root**2
        if np.mean(now_inside != inside) < 1e-3 or not now_inside.any():
            break
        # Only the rows that crossed the margin change the system.
        for sign, crossed in ((1, now_inside & ~inside), (-1, inside & ~now_inside)):
            part = design[crossed]
            gram += sign * (part.T @ part)
            moment += sign * (part.T @ target[crossed])
        inside = now_inside
    return solution


def with_sigmoid(machine: Kernel, margins: np.ndarray, rows: Rows) -> Kernel:
    shift, slope = logistic.fit(margins, rows.outcome, rows.weight, ridge=1e-2)
    intercept = float(shift + slope * machine.intercept)
    return Kernel(
        machine.centers, slope * machine.coefficients, intercept, machine.gamma, machine.kernel
    )


def fit_on_centers(parameters: dict[str, Any], rows: Rows, seed: int) -> Kernel:
    """Nystroem's approximation. Its cost grows with the rows, not with their square."""
    count = min(parameters["centers"], len(rows.outcome))
    centers = rows.values[
        np.random.default_rng(seed).choice(len(rows.outcome), count, replace=False)
    ]
    gamma = parameters["width"] / max(float(rows.values.var(axis=0).sum()), 1e-6)
    exact = centers.astype(float)
    strengths, axes = np.linalg.eigh(similarity(exact, exact, gamma))
    kept = strengths > 1e-6 * strengths[-1]  # weaker directions are lost in single precision
    whitening = axes[:, kept] / np.sqrt(strengths[kept])
    features = similarity(rows.values, centers, gamma) @ whitening.astype(np.float32)
    solution = squared_hinge(features, rows, parameters["C"])
    machine = Kernel(centers, whitening @ solution[:-1], float(solution[-1]), gamma, "rbf")
    return with_sigmoid(machine, features @ solution[:-1] + solution[-1], rows)


def exact_machine(parameters: dict[str, Any], rows: Rows) -> tuple[SVC, Kernel]:
    width = rows.values.shape[1]
    named = {"scale": 1 / (width * float(rows.values.var())), "auto": 1 / width}
    gamma = float(named.get(parameters["gamma"], parameters["gamma"]))
    model = SVC(**parameters | {"gamma": gamma}).fit(rows.values, rows.outcome, rows.weight)
    centers, intercept = rows.values[model.support_], float(model.intercept_[0])
    return model, Kernel(centers, model.dual_coef_[0], intercept, gamma, parameters["kernel"])


def fit_exactly(parameters: dict[str, Any], rows: Rows, seed: int) -> Kernel:
    model, machine = exact_machine(parameters, rows)
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    weights = {"sample_weight": rows.weight}
    margins = cross_val_predict(
        model, rows.values, rows.outcome, cv=folds, method="decision_function", params=weights
    )
    return with_sigmoid(machine, margins, rows)


def fit(parameters: dict[str, Any], rows: Rows, seed: int) -> Kernel:
    return (fit_on_centers if "centers" in parameters else fit_exactly)(parameters, rows, seed)


def sweep(
    points: Sequence[dict[str, Any]], rows: Rows, seed: int, values: np.ndarray
) -> list[np.ndarray]:
    """Ranks by the margin, as scikit-learn's AUC scorer does. Platt's sigmoid costs five fits."""
    return [exact_machine(point, rows)[1].margins(values) for point in points]
