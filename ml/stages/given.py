"""What later stages are given: the trained models, and people with their design."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ml.fitted import Key, Model
from ml.people import People
from ml.replicates import Replicates
from ml.roc import Roc
from ml.storage.archive import from_bytes


@dataclass(frozen=True)
class Trained:
    rows: pl.DataFrame  # model, variant and arrays
    threshold_from: People | None = None  # the paper's test set

    def models(self) -> dict[Key, Model]:
        models = {(name, variant): from_bytes(data) for name, variant, data in self.rows.rows()}
        if (people := self.threshold_from) is not None:
            for key, model in models.items():
                curve = Roc.of(model.score(people.only(model.variables).values), people)
                models[key] = replace(model, threshold=curve.best_threshold())
        return models


@dataclass(frozen=True)
class Tested:
    """People on whom models are judged."""

    people: People
    strata: np.ndarray
    groups: pl.DataFrame
    count: int  # of replicates
    seed: int
    is_by_row: bool
    with_framingham: bool

    def replicates(self) -> Replicates:
        return Replicates.draw(self.strata, self.people, self.count, self.seed, self.is_by_row)
