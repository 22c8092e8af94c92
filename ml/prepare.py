"""From people's variables to the columns that a model reads, as learned from training people."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy import optimize, stats
from sklearn.base import BaseEstimator, TransformerMixin

from ml import weighted
from ml.anonymity import FEWEST_PEOPLE, inner_limits
from ml.people import People
from ml.settings import Fitting

MOST_CODES = 10  # with more distinct values, a variable is a measurement
TAIL = 0.002  # the share at each end of a measurement that is pulled in
POWERS = (-2, 4)  # beyond these, Yeo-Johnson's transform merges distinct values
PEOPLE_FOR_POWER = 3000
KNOT_QUANTILES = [0.05, 0.35, 0.65, 0.95]  # Harrell's, for four knots


def typical(column: np.ndarray, weight: np.ndarray, is_categorical: bool) -> float:
    """The weighted median or, for categories, the mode."""
    known = ~np.isnan(column) & (weight > 0)
    if not known.any():
        return 0.0
    if is_categorical:
        levels, level = np.unique(column[known], return_inverse=True)
        return levels[np.bincount(level, weight[known]).argmax()]
    return float(weighted.quantiles(column[known], weight[known], 0.5))


class Preparation(TransformerMixin, BaseEstimator):
    """Fills gaps, evens out skewed measurements and scales them.

    The columns are the numeric variables, then an indicator for each level of the categorical
    ones, then a flag for each variable that is often missing. `owners_` gives each column's
    variable, so that the columns are shuffled and explained together.

    A value beyond what `fewest_people` reach is pulled in, and a rarer category gets no column.
    """

    limits_: np.ndarray | None = None

    def __init__(
        self,
        categorical: Sequence[int] = (),
        reduce_skew: bool = True,
        flag_missing: bool = True,
        fewest_people: int = 1,
    ) -> None:
        self.categorical = categorical
        self.reduce_skew = reduce_skew
        self.flag_missing = flag_missing
        self.fewest_people = fewest_people

    def fit(
        self, values: np.ndarray, y: object = None, sample_weight: np.ndarray | None = None
    ) -> Self:
        values = np.asfortranarray(values)  # they are read column by column
        weight = np.ones(len(values)) if sample_weight is None else sample_weight
        variables = np.arange(values.shape[1])
        is_categorical = np.isin(variables, self.categorical)
        self.fill_ = np.array([typical(values[:, j], weight, is_categorical[j]) for j in variables])
        filled = self.filled(values)
        self.numeric_ = variables[~is_categorical]
        levels = [
            (j, level)
            for j in self.categorical
            for level, count in zip(*np.unique(filled[:, j], return_counts=True), strict=True)
            if count >= self.fewest_people or level == self.fill_[j]
        ]
        self.level_of_, self.level_ = np.array(levels).reshape(-1, 2).T
        self.level_of_ = self.level_of_.astype(int)
        missing = np.isnan(values).sum(axis=0)
        is_often_missing = np.minimum(missing, len(values) - missing) >= FEWEST_PEOPLE
        self.flagged_ = variables[is_often_missing & self.flag_missing]
        self.owners_ = np.r_[self.numeric_, self.level_of_, self.flagged_]

        if self.fewest_people > 1:
            limits = [inner_limits(filled[:, j], self.fewest_people) for j in self.numeric_]
            self.limits_ = np.reshape(limits, (-1, 2)).T
        numbers = self.limited(filled)
        self.skews_ = {
            k: skew(column)
            for k, column in enumerate(numbers.T)
            if self.reduce_skew and len(np.unique(column)) > MOST_CODES
        }
        numbers = self.evened(numbers)
        mean, spread = weighted.moments(numbers, weight)
        is_yes_no = ((numbers == 0) | (numbers == 1)).all(axis=0)
        is_constant = np.ptp(numbers[weight > 0], axis=0) == 0
        self.center_ = np.where(is_yes_no, 0, mean)
        self.scale_ = np.where(is_yes_no | is_constant, 1, spread)
        return self

    def filled(self, values: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(values), self.fill_, values)

    def limited(self, filled: np.ndarray) -> np.ndarray:
        numbers = filled[:, self.numeric_]
        return numbers if self.limits_ is None else numbers.clip(*self.limits_)

    def evened(self, numbers: np.ndarray) -> np.ndarray:
        numbers = numbers.copy(order="F")
        for k, (low, high, middle, spread, power) in self.skews_.items():
            numbers[:, k] = stats.yeojohnson(
                (numbers[:, k].clip(low, high) - middle) / spread, power
            )
        return numbers

    def transform(self, values: np.ndarray) -> np.ndarray:
        filled = self.filled(values)
        blocks = [
            (self.evened(self.limited(filled)) - self.center_) / self.scale_,
            filled[:, self.level_of_] == self.level_,
            np.isnan(values[:, self.flagged_]),
        ]
        return np.ascontiguousarray(np.hstack(blocks, dtype=np.float32))

    @property
    def is_flag(self) -> np.ndarray:
        return np.arange(len(self.owners_)) >= len(self.numeric_) + len(self.level_)


def preparation_for(people: People, settings: Fitting, fewest_people: int = 1) -> Preparation:
    unfitted = Preparation(
        people.categorical_columns, settings.reduce_skew, settings.flag_missing, fewest_people
    )
    return unfitted.fit(people.values, sample_weight=people.weight)


def best_power(values: np.ndarray) -> float:
    """By maximum likelihood, to two decimals, where `yeojohnson_normmax` insists on eight."""
    stretch = np.mean(np.sign(values) * np.log1p(np.abs(values)))

    def misfit(power: float) -> float:
        return np.log(stats.yeojohnson(values, power).std()) - (power - 1) * stretch

    return optimize.minimize_scalar(misfit, bounds=POWERS, options={"xatol": 0.01}).x


def skew(column: np.ndarray) -> list[float]:
    """The limits, middle, spread and Yeo-Johnson power that make a measurement symmetric."""
    column = np.sort(column)
    low, middle, high = np.quantile(column, [TAIL, 0.5, 1 - TAIL])
    if low == high:
        low, high = column[0], column[-1]
    limited = column.clip(low, high)
    spread = np.ptp(np.quantile(limited, [0.25, 0.75])) or limited.std()
    sample = limited[:: -(-len(column) // PEOPLE_FOR_POWER)]
    power = best_power((sample - middle) / spread)
    return [float(number) for number in (low, high, middle, spread, power)]


class Splines(TransformerMixin, BaseEstimator):
    """Adds two bends to each column that has over two values: Harrell's restricted cubic spline.

    The bends are uncorrelated with the straight line, and have the standard deviation `scale`.
    Under a ridge penalty, a small scale keeps a curve straight until the data say otherwise.
    """

    def __init__(self, scale: float = 0.25) -> None:
        self.scale = scale

    def fit(self, columns: np.ndarray, y: object = None) -> Self:
        distinct = [np.unique(column) for column in columns.T]
        self.bent_ = np.flatnonzero([len(values) > 2 for values in distinct])
        self.knots_ = np.empty((4, len(self.bent_)), np.float32)
        for k, j in enumerate(self.bent_):
            knots = np.quantile(columns[:, j], KNOT_QUANTILES)
            are_apart = np.diff(knots).min() > 0
            self.knots_[:, k] = knots if are_apart else np.quantile(distinct[j], KNOT_QUANTILES)
        basis = np.stack(np.broadcast_arrays(1.0, *self.basis(columns)), axis=2)
        triangle = np.linalg.qr(basis.transpose(1, 0, 2) / len(columns) ** 0.5).R
        # Three values leave room for one bend only, and the other becomes zero.
        is_empty = np.abs(triangle[:, 3, 3]) < 1e-4
        triangle[is_empty, 3, 3] = 1
        bends = np.linalg.pinv(triangle)[:, :, 2:]
        bends[is_empty, :, 1] = 0
        self.mix_ = (self.scale * bends).transpose(2, 1, 0).astype(np.float32, order="C")
        return self

    def basis(self, columns: np.ndarray) -> list[np.ndarray]:
        line, t = columns[:, self.bent_], self.knots_
        cubes = [over * over * over for over in (np.maximum(line - knot, 0) for knot in t)]
        tails = [(cubes[2] * (t[3] - k) - cubes[3] * (t[2] - k)) / (t[3] - t[2]) for k in t[:2]]
        return [line, cubes[0] - tails[0], cubes[1] - tails[1]]

    def transform(self, columns: np.ndarray) -> np.ndarray:
        line, first, second = self.basis(columns)
        bends = [mix[0] + mix[1] * line + mix[2] * first + mix[3] * second for mix in self.mix_]
        return np.hstack([columns, *bends])

    def owners(self, of_columns: np.ndarray) -> np.ndarray:
        return np.r_[of_columns, of_columns[self.bent_], of_columns[self.bent_]]
