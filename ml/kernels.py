"""A kernel machine as plain arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.metrics.pairwise import rbf_kernel, sigmoid_kernel

from ml.estimators import both_classes, parts_of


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


def kernel_of(fitted: Any) -> Kernel | None:
    """Our SVM, with its normalisation, its machine and its sigmoid multiplied out."""
    if isinstance(fitted, Kernel):
        return fitted if fitted.kernel == "rbf" else None
    if parts_of(fitted) != ["GroupNystroem", "LinearSVC", "PlattScaled"]:
        return None
    features, machine = fitted.estimator_[0].map_, fitted.estimator_[1]
    slope, level = fitted.sigmoid_.coef_.item(), fitted.sigmoid_.intercept_.item()
    return Kernel(
        features.components_,
        slope * machine.coef_[0] @ features.normalization_,
        slope * machine.intercept_.item() + level,
        features.gamma,
        "rbf",
    )
