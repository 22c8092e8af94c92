"""A support vector machine, with Platt's sigmoid folded into its coefficients."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.special import expit

BATCH, PATHS = 2048, 32  # rows scored, and paths prepared, at a time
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


@njit(nogil=True, cache=True, fastmath={"reassoc"})
def rbf_path(
    own: np.ndarray, theirs: np.ndarray, order: np.ndarray, coefficients: np.ndarray
) -> np.ndarray:
    """The kernel is a product over variables, so a step costs no exponential."""
    people, width, centers = own.shape
    remaining = np.empty((width + 1, centers), np.float32)
    for c in range(centers):
        remaining[width, c] = coefficients[c]
    for step in range(width - 1, -1, -1):
        for c in range(centers):
            remaining[step, c] = remaining[step + 1, c] * theirs[order[step], c]
    margins, taken = np.empty((width + 1, people), np.float32), np.empty(centers, np.float32)
    margins[0] = remaining[0].sum()
    for i in range(people):
        taken[:] = 1
        for step in range(width):
            total, j = np.float32(0), order[step]
            for c in range(centers):
                taken[c] *= own[i, j, c]
                total += taken[c] * remaining[step + 1, c]
            margins[step + 1, i] = total
    return margins


def sigmoid_path(
    own: np.ndarray, theirs: np.ndarray, order: np.ndarray, coefficients: np.ndarray
) -> np.ndarray:
    products = np.tile(theirs.sum(axis=0), (len(own), 1))
    margins = [np.tanh(products) @ coefficients]
    for j in order:
        products += own[:, j] - theirs[j]
        margins.append(np.tanh(products) @ coefficients)
    return np.array(margins)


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
        """Each variable's part of the kernel, shaped (rows, variables, centers)."""
        rows, centers = np.ascontiguousarray(rows)[:, :, None], np.ascontiguousarray(self.centers.T)
        gamma = np.float32(self.gamma)
        if self.kernel == "sigmoid":
            return gamma * rows * centers
        return np.maximum(np.exp(-gamma * (rows - centers) ** 2), FLOOR)

    def along(self, values: np.ndarray, starts: np.ndarray, orders: np.ndarray) -> np.ndarray:
        own, coefficients = self.factors(values), self.coefficients.astype(np.float32)
        walk = rbf_path if self.kernel == "rbf" else sigmoid_path
        margins = [
            walk(own, theirs, order, coefficients)
            for k in range(0, len(starts), PATHS)
            for theirs, order in zip(
                self.factors(starts[k : k + PATHS]), orders[k : k + PATHS], strict=True
            )
        ]
        return expit(np.array(margins, float) + self.intercept)
