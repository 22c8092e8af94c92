"""Plain trees as a classifier."""

import numpy as np

from ml.estimators import both_classes
from ml.trees import Trees, booster_of


class Forest:
    def __init__(self, trees: Trees, width: int) -> None:
        self.booster_ = booster_of(trees, width)

    def predict_proba(self, values: np.ndarray) -> np.ndarray:
        return both_classes(np.clip(self.booster_.predict(values, num_threads=1), 0, 1))
