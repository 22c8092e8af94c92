"""The kinds of model. A new one is a module with `fit` and `CANDIDATES`, and an entry here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ml.balancing import Rows
from ml.scorers.model import Scorer
from ml.settings import Effort
from ml.training import boosting, forest, mlp, splines, svm

Parameters = dict[str, Any]


@dataclass(frozen=True)
class Family:
    fit: Callable[[Parameters, Rows, int], Scorer]
    candidates: Sequence[Parameters]  # the usual winner first
    authors_grid: Sequence[Parameters] = ()

    def search(self, effort: Effort) -> list[Parameters]:
        if effort == "quick":
            return [self.candidates[0]]
        return [*self.candidates, *(self.authors_grid if effort == "exhaustive" else ())]


FAMILIES = {
    "mlp": Family(mlp.fit, mlp.CANDIDATES, mlp.AUTHORS_GRID),
    "svm": Family(svm.fit, svm.CANDIDATES, svm.AUTHORS_GRID),
    "random_forest": Family(forest.fit, forest.CANDIDATES, forest.AUTHORS_GRID),
    "lightgbm": Family(boosting.fit, boosting.CANDIDATES, boosting.AUTHORS_GRID),
    "logistic": Family(splines.fit, splines.CANDIDATES),
    "age_sex": Family(splines.fit, [{"ridge": 1.0}]),
}
