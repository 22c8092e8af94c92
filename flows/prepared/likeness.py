"""How alike a table's rows are. That, and no column's name, is what shows a repeated person."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
import polars as pl

from flows.prepared.kinds import MAX_CATEGORIES

SAMPLE = 2_000  # rows or pairs of rows
NEIGHBOURS = 30


class Likeness(IntEnum):
    NONE = 0
    SOME = 1  # in the outcome, or in two other columns
    STRONG = 2  # in half of the columns


@dataclass(frozen=True)
class Rows:
    """A table's columns, with the outcome last."""

    columns: pl.DataFrame

    @cached_property
    def ranks(self) -> np.ndarray:
        """Each cell's place in its column, from 0 to 1, and NaN for a blank."""
        return np.column_stack([(c.rank() / max(c.count(), 1)).to_numpy() for c in self.columns])

    @cached_property
    def is_text(self) -> np.ndarray:
        return np.array([column.dtype == pl.String for column in self.columns])

    @cached_property
    def is_measured(self) -> np.ndarray:
        return ~self.is_text & np.array([c.n_unique() > MAX_CATEGORIES for c in self.columns])

    @cached_property
    def copies(self) -> np.ndarray:
        """For each row, the first that is the same in every column, unless chance explains that."""
        count, cells = len(self.ranks), np.nan_to_num(self.ranks)
        _, first, group = np.unique(cells, axis=0, return_index=True, return_inverse=True)
        is_repeat = first[group] != np.arange(count)
        if not is_repeat.any():
            return np.arange(count)
        matches = np.full(count, float(count))  # expected for each row, were columns independent
        for column in cells.T:
            _, value, sizes = np.unique(column, return_inverse=True, return_counts=True)
            matches *= np.where(column > 0, sizes[value] / count, 1)
        is_rare = matches < 0.05
        if (is_repeat & is_rare).sum() < max(0.02 * count, 10 * matches[is_rare].sum()):
            is_rare = matches * count < 0.01
        return np.where(is_rare, first[group], np.arange(count))

    def distances(self, these: np.ndarray, those: np.ndarray) -> np.ma.MaskedArray:
        apart = np.abs(self.ranks[these] - self.ranks[those])
        return np.ma.masked_invalid(np.where(self.is_text, np.sign(apart), apart))

    def within(self, key: pl.Series) -> Likeness:
        """How much more alike rows that share a key are than rows taken at random."""
        rng, groups = np.random.default_rng(0), key.rank("dense").fill_null(0).to_numpy()
        rows = rng.permutation(np.flatnonzero((groups > 0) & (self.copies == np.arange(len(key)))))
        rows = rows[np.argsort(groups[rows], kind="stable")]
        pairs = rng.permutation(np.flatnonzero(np.diff(groups[rows]) == 0))[:SAMPLE]
        if not len(pairs):
            return Likeness.NONE
        shared = self.distances(rows[pairs], rows[pairs + 1])
        chance = self.distances(*rng.choice(rows, (2, SAMPLE)))
        usual, saved = chance.mean(axis=0), chance.mean(axis=0) - shared.mean(axis=0)
        errors = (saved * np.sqrt(shared.count(axis=0)) / chance.std(axis=0)).filled(0)
        is_other = (np.array(self.columns.columns) != key.name) & (usual > 0).filled(False)
        is_alike = is_other & (saved > 0.75 * usual).filled(False)
        if (is_alike & (errors > 2.5)).sum() >= max(3, is_other.sum() / 2):
            return Likeness.STRONG
        is_clear = is_alike & (errors > 4)
        return Likeness.SOME if is_clear[-1] or is_clear.sum() >= 2 else Likeness.NONE

    def neighbours(self, rows: np.ndarray, among: np.ndarray, count: int) -> tuple[np.ndarray, ...]:
        """The distances to the nearest rows, by the measurements if any, and those rows."""
        from scipy.spatial import KDTree

        used = self.is_measured if self.is_measured.any() else ~self.is_measured
        points = np.nan_to_num(self.ranks[:, used], nan=0.5)
        distances, found = KDTree(points[among]).query(points[rows], list(range(1, count + 1)))
        return distances, among[found]

    def has_twins(self, clusters: np.ndarray) -> bool:
        """Whether many rows have a near copy in another cluster, which tells their outcome."""
        known, width = np.flatnonzero(~np.isnan(self.ranks[:, -1])), self.is_measured.sum()
        if width < 3 or len(known) <= 2 * NEIGHBOURS:
            return False
        rows = np.random.default_rng(0).permutation(known)[: SAMPLE // 4]
        distances, found = self.neighbours(rows, known, NEIGHBOURS)
        # Among unrelated rows, one in fifty has a neighbour this much nearer than its thirtieth.
        near = min(0.3, (0.02 / NEIGHBOURS) ** (1 / width)) * distances[:, -1:]
        is_twin = (distances < near) & (clusters[found] != clusters[rows, None])
        differs = self.ranks[found, -1] != self.ranks[rows, -1, None]
        has_twin = is_twin.any(axis=1)
        by_twin = differs[has_twin, is_twin[has_twin].argmax(axis=1)].sum()
        by_others = differs[has_twin, NEIGHBOURS // 2 :].sum() / (NEIGHBOURS // 2)
        return bool(has_twin.mean() > 0.1 and by_others - 2 * by_twin > 3 * np.sqrt(by_others))
