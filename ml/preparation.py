"""Filling gaps and scaling, as learned from training people."""

from dataclasses import dataclass

import numpy as np

from ml import weighted


def medians(values: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Of each column's known values. For a yes/no variable, that is the mode."""
    found = np.zeros(values.shape[1])
    for j, column in enumerate(np.ascontiguousarray(values.T)):
        known = ~np.isnan(column) & (weight > 0)
        if known.any():
            found[j] = weighted.quantiles(column[known], weight[known], 0.5)
    return found


def median_filled(values: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), medians(values, weight), values)


@dataclass(frozen=True)
class Preparation:
    fill: np.ndarray
    center: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, weight: np.ndarray) -> "Preparation":
        """Medians for the gaps, and z-scores for all but yes/no variables."""
        fill = medians(values, weight)
        filled = np.where(np.isnan(values), fill, values)
        mean, spread = weighted.moments(filled, weight)
        as_is = ((filled == 0) | (filled == 1)).all(axis=0)
        is_constant = np.ptp(filled[weight > 0], axis=0) == 0
        return cls(fill, np.where(as_is, 0, mean), np.where(as_is | is_constant, 1, spread))

    def filled(self, values: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(values), self.fill, values)

    def apply(self, values: np.ndarray) -> np.ndarray:
        return ((self.filled(values) - self.center) / self.scale).astype(np.float32, order="C")
