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


@njit(nogil=True, cache=True, error_model="numpy", fastmath={"reassoc"})
def packed_slopes(
    against: np.ndarray, outcome: np.ndarray, weight: np.ndarray
) -> tuple[np.ndarray, float]:
    """Each row's gradient and curvature as the halves of one integer, and what 1 stands for.

    One addition then adds both. `against` is the odds against the outcome.
    """
    fitted, one, size = np.empty_like(against), np.float32(1), np.float32(1e-6)
    for i in range(len(outcome)):
        fitted[i] = one / (one + against[i])
        size += weight[i] * abs(outcome[i] - fitted[i])
    # No curvature exceeds its gradient, so no sum of either outgrows its 32 bits.
    slopes, scale = np.empty(len(outcome), np.int64), np.float32(2**30) / size
    for i in range(len(outcome)):
        gradient = np.int32(np.rint(scale * weight[i] * (outcome[i] - fitted[i])))
        curvature = np.int32(np.rint(scale * weight[i] * fitted[i] * (one - fitted[i])))
        slopes[i] = (np.int64(gradient) << 32) + curvature
    return slopes, 1 / float(scale)


@njit(nogil=True, cache=True)
def flag_sums(column: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """`bin_sums` for a yes/no column, in a form that compiles to vector instructions."""
    total = yes = 0
    for i in range(len(column)):
        total += slopes[i]
        yes += slopes[i] & -np.int64(column[i])
    return np.array([total - yes, yes])


@njit(nogil=True, cache=True)
def bin_sums(column: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    # Four tallies in turn, so that an addition need not wait for the one before it.
    tallies = np.zeros((4, BINS), np.int64)
    whole = len(column) // 4 * 4
    for i in range(0, whole, 4):
        for k in range(4):
            row = np.uint64(i + k)  # unsigned, which spares the check for a negative index
            tallies[k, column[row]] += slopes[row]
    for i in range(whole, len(column)):
        tallies[0, column[i]] += slopes[i]
    return tallies[0] + tallies[1] + tallies[2] + tallies[3]


@njit(nogil=True, cache=True)
def best_split(sums: np.ndarray, unit: float) -> tuple[float, int, float, float]:
    """The gain, the last bin on the left, and the Newton step on each side."""
    gradients, curvatures = (sums >> 32) * unit, (sums & 0xFFFFFFFF) * unit
    all_g, all_h = gradients.sum(), curvatures.sum() + 2
    handicap = np.log(max(1, int(np.count_nonzero(sums)) - 1))  # for having more cuts to try
    best, g, h = (0.0, 0, 0.0, 0.0), 0.0, 1.0  # the added curvature keeps a pure side finite
    for cut in range(len(sums) - 1):
        g, h = g + gradients[cut], h + curvatures[cut]
        gain = g**2 / h + (all_g - g) ** 2 / (all_h - h) - all_g**2 / all_h - handicap
        if gain > best[0] and min(h, all_h - h) > MIN_CURVATURE:
            best = gain, cut, g / h, (all_g - g) / (all_h - h)
    return best


@njit(nogil=True, cache=True)
def boost(
    columns: np.ndarray,
    is_flag: np.ndarray,
    against: np.ndarray,
    outcome: np.ndarray,
    weight: np.ndarray,
) -> np.ndarray:
    """Each column's effect on the log odds in each bin.

    A column's gain is recomputed only when its old gain leads. All are searched again before
    stopping, because a variable can start to matter once others are allowed for.
    """
    width, rows = columns.shape
    effects, cuts, steps = np.zeros((width, BINS)), np.zeros(width, np.int64), np.zeros((width, 2))
    gains = np.full(width, np.inf)
    for _ in range(MAX_SPLITS):
        slopes, unit = packed_slopes(against, outcome, weight)
        is_fresh, j = np.zeros(width, np.bool_), np.argmax(gains)
        while not is_fresh[j]:
            sums = flag_sums(columns[j], slopes) if is_flag[j] else bin_sums(columns[j], slopes)
            gains[j], cuts[j], steps[j, 0], steps[j, 1] = best_split(sums, unit)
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
        to_left, to_right = np.float32(np.exp(-left)), np.float32(np.exp(-right))
        column, last = columns[j], np.uint8(cut)
        for i in range(rows):
            against[i] *= to_left if column[i] <= last else to_right
    return effects


def stump_shap(
    columns: np.ndarray,
    outcome: np.ndarray,
    weight: np.ndarray,
    unseen: np.ndarray,
    unseen_weight: np.ndarray,
) -> np.ndarray:
    """Shaped (unseen rows, columns). In an additive model, SHAP is the effect less its mean."""
    against = np.full(len(outcome), weight.sum() / (weight @ outcome) - 1, np.float32)
    in_single = outcome.astype(np.float32), weight.astype(np.float32)
    effects = boost(columns, columns.max(axis=1) < 2, against, *in_single)
    found = effects.take(unseen + BINS * np.arange(len(effects))[:, None]).T
    return found - unseen_weight @ found / unseen_weight.sum()
