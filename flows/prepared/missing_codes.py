"""Finding numbers that look like codes for no answer, such as a BMI of 999."""

import numpy as np
import polars as pl

from flows.prepared.kinds import MAX_CATEGORIES

# 7, 8 and 9; 77, 88 and 97 to 99; and so on. Also 99.9, 555, 666 and their kin.
CODES = {float(digit * n) for digit in "789" for n in range(1, 10)}
CODES |= {float("9" * n + end) for n in range(1, 9) for end in "78"}
CODES |= {float("9" * n + end) for n in range(2, 9) for end in (".9", ".99")}
CODES |= {float(digit * n) for digit in "56" for n in range(3, 10)}
A_PILE = 3  # rows with one value


def beyond_the_rest(values: np.ndarray, counts: np.ndarray, is_code: np.ndarray) -> list[float]:
    """Codes above all other values, and after a gap. A 99 that follows 97 and 98 is a value."""
    top = int(np.flatnonzero(~is_code).max(initial=0))
    for i in range(top + 1, len(values)):
        gap, spread = values[i] - values[i - 1], values[i - 1] - values[0]
        step = np.median(np.diff(values[max(i - 6, 0) : i])) if i > 1 else 1
        is_pile = counts[i:].sum() >= A_PILE and (values[i] > 9 or not (values % 1).any())
        if gap >= 2 * step and (gap >= spread or is_pile):
            return values[i:].tolist()
    return []


def piled_up(values: np.ndarray, counts: np.ndarray, is_code: np.ndarray) -> list[float]:
    """Codes among the values, as 999 is among triglycerides, but far commoner than those near."""
    found = []
    for i in np.flatnonzero(is_code & (np.abs(values) > 9)).tolist():
        near = counts[max(i - 5, 0) : i + 6][~is_code[max(i - 5, 0) : i + 6]]
        if counts[i] >= 10 * near.max(initial=1):
            found.append(float(values[i]))
    return found


def far_piles(values: np.ndarray, counts: np.ndarray) -> list[float]:
    """Whatever its digits, a repeated last value with more room before it than the rest take up."""
    for i in range(max(len(values) - 3, 2), len(values)):
        room = (values[i] - values[i - 1]) / (values[i - 1] - values[0])
        if counts[i:].min() >= A_PILE and room > (1 if i > MAX_CATEGORIES else 10):
            return values[i:].tolist()
    return []


def below_the_rest(values: np.ndarray, counts: np.ndarray, is_code: np.ndarray) -> list[float]:
    """Negative codes. A scale that runs from -2 to 2 has none, and nor has a change in weight."""
    is_negative = values < 0
    negative, is_rare = values[is_negative], counts[is_negative].sum() < 0.1 * counts.sum()
    is_mirrored = np.isin(-negative, values) & (values[-1] <= 3)
    is_lone = np.isin(negative, [-1, -2, -3]) & (~is_mirrored | (is_rare and len(values) <= 3))
    if (is_lone | is_code[is_negative]).all() and negative.tolist() != [-3, -2, -1]:
        return negative.tolist()
    turned = -values[::-1], counts[::-1]
    found = beyond_the_rest(*turned, (is_code & is_negative)[::-1]) + far_piles(*turned)
    return [-value for value in found if value > 0]


def has_impossible_zeros(given: np.ndarray) -> bool:
    """As a blood pressure can have: 0 is over four standard deviations out, and nothing is near."""
    positive = given[given > 0]
    is_sometimes = A_PILE <= (given == 0).sum() < len(given) / 5  # more, and 0 means none
    if not is_sometimes or given.min() < 0 or len(np.unique(positive)) <= MAX_CATEGORIES:
        return False
    low, middle, high = np.quantile(positive, [0.16, 0.5, 0.84])
    deviation = (high - low) / 2
    return bool(middle > 4 * deviation and positive.min() > max(deviation, middle / 5))


def suspects(column: pl.Series) -> list[float]:
    given = column.drop_nulls().to_numpy()
    values, counts = np.unique(given, return_counts=True)
    if len(values) < 2:
        return []
    # Rounded, because 999.9 in single precision is written as 999.90002.
    is_code = np.isin(np.abs(values).round(3), list(CODES))
    found = beyond_the_rest(values, counts, is_code & (values > 0)) + far_piles(values, counts)
    found += below_the_rest(values, counts, is_code) + piled_up(values, counts, is_code)
    return sorted({*found, *[0.0] * has_impossible_zeros(given)})
