"""A radial kernel machine's scores along whole paths.

The kernel is a product over the columns. So each step multiplies by one factor, where asking the
model would take every distance and exponential again.
"""

from collections.abc import Callable

import numpy as np
from numba import njit
from scipy.special import expit

from ml.kernels import Kernel


@njit(nogil=True, cache=True, fastmath=True)
def walk(
    people: np.ndarray, starts: np.ndarray, turns: np.ndarray, coefficients: np.ndarray
) -> np.ndarray:
    """`people` and `starts` hold factors, shaped (rows, columns, centres)."""
    width, centres = starts.shape[1:]
    margins = np.empty((len(starts), turns.max() + 1, len(people)))
    left, taken = np.empty((width + 1, centres)), np.empty(centres)
    for k in range(len(starts)):
        order = np.argsort(turns[k])
        left[width] = coefficients  # what the columns that have yet to change contribute
        for place in range(width - 1, -1, -1):
            for c in range(centres):
                left[place, c] = left[place + 1, c] * starts[k, order[place], c]
        margins[k, 0] = left[0].sum()
        for i in range(len(people)):
            taken[:] = 1
            for place in range(width):
                own, rest, total = people[i, order[place]], left[place + 1], 0.0
                for c in range(centres):
                    taken[c] *= own[c]
                    total += taken[c] * rest[c]
                margins[k, turns[k, order[place]], i] = total
    return margins


def factors(kernel: Kernel, rows: np.ndarray) -> np.ndarray:
    """Worked out once for each value that a column has."""
    found = np.empty((*rows.shape, len(kernel.centers)))
    for j, (column, centres) in enumerate(zip(rows.T, kernel.centers.T, strict=True)):
        values, places = np.unique(column.astype(float), return_inverse=True)
        found[:, j] = np.exp(-kernel.gamma * (values[:, None] - centres) ** 2)[places]
    return found


def along_kernel(kernel: Kernel, people: np.ndarray) -> Callable[..., np.ndarray]:
    own, coefficients = factors(kernel, people), kernel.coefficients.astype(float)
    return lambda starts, turns: expit(
        walk(own, factors(kernel, starts), turns, coefficients) + kernel.intercept
    )
