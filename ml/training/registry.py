"""The kinds of model. A new one is a module with `fit` and `CANDIDATES`, and an entry here."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ml.balancing import Rows
from ml.scorers.model import Scorer
from ml.settings import Effort
from ml.training import boosting, forest, mlp, splines, svm

Parameters = dict[str, Any]
Sweep = Callable[[Sequence[Parameters], Rows, int, np.ndarray], list[np.ndarray]]


@dataclass(frozen=True)
class Family:
    fit: Callable[[Parameters, Rows, int], Scorer]
    candidates: Sequence[Parameters]  # the usual winner first
    authors_grid: Sequence[Parameters] = ()
    # A short cut through that grid. `sweep` ranks people for several points of equal `kin` at
    # once, and makes no probabilities.
    sweep: Sweep | None = None
    kin: Callable[[Parameters], Hashable] = repr

    def search(self, effort: Effort) -> list[Parameters]:
        if effort == "quick":
            return [self.candidates[0]]
        return [*self.candidates, *(self.authors_grid if effort == "exhaustive" else ())]

    def groups(self) -> list[list[Parameters]]:
        """The exhaustive search, in groups of points that are tried together."""
        kindred: dict[Hashable, list[Parameters]] = {}
        for point in self.authors_grid:
            kindred.setdefault(self.kin(point), []).append(point)
        return [*([point] for point in self.candidates), *kindred.values()]

    def rankings(
        self, group: Sequence[Parameters], rows: Rows, seed: int, values: np.ndarray
    ) -> list[np.ndarray]:
        if self.sweep and group[0] not in self.candidates:
            return self.sweep(group, rows, seed, values)
        return [self.fit(point, rows, seed).score(values) for point in group]


FAMILIES = {
    "mlp": Family(mlp.fit, mlp.CANDIDATES, mlp.AUTHORS_GRID),
    "svm": Family(svm.fit, svm.CANDIDATES, svm.AUTHORS_GRID, svm.sweep),
    "random_forest": Family(
        forest.fit, forest.CANDIDATES, forest.AUTHORS_GRID, forest.sweep, forest.kin
    ),
    "lightgbm": Family(
        boosting.fit, boosting.CANDIDATES, boosting.AUTHORS_GRID, boosting.sweep, boosting.kin
    ),
    "logistic": Family(splines.fit, splines.CANDIDATES),
    "age_sex": Family(splines.fit, [{"ridge": 1.0}]),
}
