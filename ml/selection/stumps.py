"""Boosted stumps on values that are binned once for all trials.

LightGBM fits the same model many times slower here: it bins each trial's rows afresh, and
searches every column for every split.
"""

import numpy as np
from numba import njit

from ml import weighted

BINS = 32
MAX_SPLITS = 100
LEARNING_RATE = 0.8
MIN_CURVATURE = 3  # on each side of a split: a handful of cases
# A split must clear this chi-square, about z = 3. Without it, shadows with many values collect
# more SHAP from chance splits than a rare yes/no variable can from a real effect.
MIN_GAIN = 9.0


def binned(values: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Shaped (variables, rows)."""
    return np.array([weighted.bins(column, weight, BINS) for column in values.T.copy()], np.uint8)


@njit(nogil=True, cache=True)
def best_split(column: np.ndarray, slopes: np.ndarray) -> tuple[float, int, float, float]:
    """The gain, the last bin on the left, and the Newton step on each side.

    `slopes` holds each row's gradient and curvature as one complex number, to add both at once.
    """
    # Four tallies in turn, so that an addition need not wait for the one before it.
    tallies = np.zeros(4 * BINS, np.complex64)
    whole = len(column) // 4 * 4
    for i in range(0, whole, 4):
        for k in range(4):
            row = np.uint64(i + k)  # unsigned, which spares the check for a negative index
            tallies[np.uint64(4 * column[row] + k)] += slopes[row]
    for i in range(whole, len(column)):
        tallies[4 * column[i]] += slopes[i]
    sums = tallies[0::4] + tallies[1::4] + tallies[2::4] + tallies[3::4]
    all_g, all_h = sums.real.sum(), sums.imag.sum() + 2
    handicap = np.log(max(1, int(np.count_nonzero(sums)) - 1))  # for having more cuts to try
    best, g, h = (0.0, 0, 0.0, 0.0), 0.0, 1.0  # the added curvature keeps a pure side finite
    for cut in range(BINS - 1):
        g, h = g + sums[cut].real, h + sums[cut].imag
        gain = g**2 / h + (all_g - g) ** 2 / (all_h - h) - all_g**2 / all_h - handicap
        if gain > best[0] and min(h, all_h - h) > MIN_CURVATURE:
            best = gain, cut, g / h, (all_g - g) / (all_h - h)
    return best


@njit(nogil=True, cache=True, error_model="numpy")
def boost(columns: np.ndarray, outcome: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Each column's effect on the log odds in each bin.

    A column's gain is recomputed only when its old gain leads. All are searched again before
    stopping, because a variable can start to matter once others are allowed for.
    """
    width, rows = columns.shape
    effects, cuts, steps = np.zeros((width, BINS)), np.zeros(width, np.int64), np.zeros((width, 2))
    odds = np.full(rows, (weight * outcome).sum() / (weight * (1 - outcome)).sum())
    slopes, gains = np.empty(rows, np.complex64), np.full(width, np.inf)
    parts = slopes.view(np.float32)
    for _ in range(MAX_SPLITS):
        for i in range(rows):
            fitted = odds[i] / (1 + odds[i])
            parts[2 * i] = weight[i] * (outcome[i] - fitted)
            parts[2 * i + 1] = weight[i] * fitted * (1 - fitted)
        is_fresh, j = np.zeros(width, np.bool_), np.argmax(gains)
        while not is_fresh[j]:
            gains[j], cuts[j], steps[j, 0], steps[j, 1] = best_split(columns[j], slopes)
            is_fresh[j] = True
            if gains.max() < MIN_GAIN:
                gains[~is_fresh] = np.inf
            j = np.argmax(gains)
        if gains[j] < MIN_GAIN:
            break
        (left, right), cut = steps[j], cuts[j]
        # A Newton step overshoots on a small, nearly pure side.
        left, right = LEARNING_RATE * max(-3, min(left, 3)), LEARNING_RATE * max(-3, min(right, 3))
        effects[j, : cut + 1] += left
        effects[j, cut + 1 :] += right
        to_left, to_right, column = np.exp(left), np.exp(right), columns[j]
        for i in range(rows):
            odds[i] *= to_left if column[i] <= cut else to_right
    return effects


def stump_shap(
    columns: np.ndarray,
    outcome: np.ndarray,
    weight: np.ndarray,
    unseen: np.ndarray,
    unseen_weight: np.ndarray,
) -> np.ndarray:
    """Shaped (unseen rows, columns). In an additive model, SHAP is the effect less its mean."""
    effects = np.take_along_axis(boost(columns, outcome * 1.0, weight), unseen, axis=1).T
    return effects - np.average(effects, axis=0, weights=unseen_weight)
