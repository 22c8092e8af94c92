"""A support vector machine, with Platt's sigmoid folded into its coefficients."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

BATCH = 2048
# Products of many small factors would otherwise pass through denormals, which are very slow.
FLOOR = np.float32(1e-15)


def similarity(
    values: np.ndarray, centers: np.ndarray, gamma: float, kernel: str = "rbf"
) -> np.ndarray:
    products = values @ (np.float32(gamma) * centers.T)
    if kernel == "sigmoid":
        return np.tanh(products, out=products)
    products *= 2
    products -= np.float32(gamma) * (values**2).sum(axis=1)[:, None]
    products -= np.float32(gamma) * (centers**2).sum(axis=1)
    return np.exp(np.maximum(products, np.log(FLOOR), out=products), out=products)


@dataclass(frozen=True)
class Kernel:
    centers: np.ndarray
    coefficients: np.ndarray
    intercept: float
    gamma: float
    kernel: str

    def margins(self, values: np.ndarray) -> np.ndarray:
        # In double precision: large coefficients of opposite sign cancel.
        centers = self.centers.astype(float)
        sums = [
            similarity(values[i : i + BATCH].astype(float), centers, self.gamma, self.kernel)
            @ self.coefficients
            for i in range(0, len(values), BATCH)
        ]
        return np.concatenate(sums) + self.intercept

    def score(self, values: np.ndarray) -> np.ndarray:
        return expit(self.margins(values))

    def factors(self, rows: np.ndarray) -> np.ndarray:
        """Each variable's part of the kernel, shaped (variables, rows, centers)."""
        rows, centers, gamma = (
            rows.T[:, :, None],
            self.centers.T[:, None, :],
            np.float32(self.gamma),
        )
        if self.kernel == "sigmoid":
            return gamma * rows * centers
        return np.maximum(np.exp(-gamma * (rows - centers) ** 2), FLOOR)

    def along(self, values: np.ndarray, starts: np.ndarray, orders: np.ndarray) -> np.ndarray:
        """The RBF kernel is a product over variables, so a step costs no exponential."""
        people, width = values.shape
        own = np.ascontiguousarray(self.factors(values))
        margins = np.empty((len(starts), width + 1, people))
        coefficients = self.coefficients.astype(np.float32)
        combine = np.multiply if self.kernel == "rbf" else np.add
        for k, (start, order) in enumerate(zip(starts, orders, strict=True)):
            theirs = self.factors(start[None])[order[::-1], 0]
            neutral = np.full_like(theirs[:1], combine.identity)
            remaining = combine.accumulate(np.vstack([neutral, theirs]))[::-1]
            taken = np.repeat(neutral, people, axis=0)
            for step in range(width + 1):
                if step:
                    combine(taken, own[order[step - 1]], out=taken)
                if self.kernel == "rbf":
                    margins[k, step] = taken @ (remaining[step] * coefficients)
                else:
                    margins[k, step] = np.tanh(taken + remaining[step]) @ coefficients
        return expit(margins + self.intercept)
