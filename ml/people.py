"""The rows that every stage works on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl


def fitting_weight(copies: np.ndarray, share: float) -> np.ndarray:
    """With a share of 0 everyone counts once, and with 1 as often as they were copied."""
    return 1 - share + share * copies / copies.mean()


@dataclass(frozen=True)
class People:
    """One row per person or, under the paper's protocol, per copy.

    `copies` is how many rows of the duplicated cohort a row stands for, and may weight the
    fitting. `weight` is how many people it stands for, and weights every estimate.
    """

    variables: tuple[str, ...]
    values: np.ndarray  # NaN where missing
    ids: np.ndarray
    outcome: np.ndarray
    weight: np.ndarray
    copies: np.ndarray
    fold: np.ndarray
    psu: np.ndarray  # a row of the design's PSU list
    categorical: tuple[str, ...] = ()  # the variables whose values have no order

    @classmethod
    def from_frames(
        cls, design: pl.DataFrame, values: pl.DataFrame, categorical: Sequence[str]
    ) -> People:
        return cls(
            tuple(values.columns),
            values.cast(pl.Float64).to_numpy(order="c"),
            design["participant_id"].to_numpy(),
            design["outcome"].to_numpy().astype(np.int8),
            design["weight"].to_numpy().astype(float),
            design["copies"].to_numpy().astype(np.int64),
            design["fold"].fill_null(0).to_numpy().astype(np.int64),
            design["psu"].to_numpy().astype(np.int64),
            tuple(categorical),
        )

    def __len__(self) -> int:
        return len(self.outcome)

    def take(self, rows: np.ndarray) -> People:
        arrays = {
            k: value[rows] for k, value in vars(self).items() if isinstance(value, np.ndarray)
        }
        return replace(self, **arrays)

    def only(self, variables: Sequence[str]) -> People:
        columns = [self.variables.index(name) for name in variables]
        return replace(self, variables=tuple(variables), values=self.values[:, columns])

    def with_test_fold(self) -> People:
        """Test people have no fold, and become one more."""
        return replace(self, fold=np.where(self.fold == 0, self.fold.max() + 1, self.fold))

    def column(self, variable: str) -> np.ndarray:
        return self.values[:, self.variables.index(variable)]

    def fitting_weight(self, share: float) -> np.ndarray:
        return fitting_weight(self.copies, share)

    @property
    def categorical_columns(self) -> list[int]:
        return [j for j, name in enumerate(self.variables) if name in self.categorical]

    @property
    def ranges(self) -> dict[str, list[float]]:
        """Each variable's lowest and highest value. NaN if nobody has one."""
        limits = np.c_[np.fmin.reduce(self.values), np.fmax.reduce(self.values)]
        return dict(zip(self.variables, limits.tolist(), strict=True))

    @property
    def head_counts(self) -> dict[str, int]:
        """Copies of a person count once."""
        return {"people": len(set(self.ids)), "cases": len(set(self.ids[self.outcome == 1]))}

    @property
    def folds(self) -> list[int]:
        return np.unique(self.fold).tolist()
