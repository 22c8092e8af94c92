"""How another population differs from the training people, variable by variable."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from ml import weighted
from ml.fitted import Model
from ml.people import People
from ml.replicates import Replicates
from ml.roc import ratio


def measures(name: str, *sides: People) -> Iterator[tuple[float | None, list[np.ndarray]]]:
    """The variable on each side or, for a category, an indicator of each level."""
    columns = [side.column(name) for side in sides]
    if name not in sides[0].categorical:
        yield None, columns
        return
    both = np.concatenate(columns)
    for level in np.unique(both[~np.isnan(both)]):
        yield level, [np.where(np.isnan(column), np.nan, column == level) for column in columns]


def moments(column: np.ndarray, weight: np.ndarray) -> tuple[float, float]:
    known = ~np.isnan(column)
    mean, spread = weighted.moments(column[known], weight[known]) if known.any() else [np.nan] * 2
    return float(mean), float(spread)


def shift(model: Model, training: People, people: People, replicates: Replicates) -> pl.DataFrame:
    rows = []
    for name in model.variables:
        is_unseen = model.is_unseen(name, people.column(name))
        for level, (old, new) in measures(name, training, people):
            before, spread_before = moments(old, training.weight)
            after, spread_after = moments(new, people.weight)
            spread = np.hypot(spread_before, spread_after) / 2**0.5
            mean = ratio(*replicates.sums(people, np.c_[np.nan_to_num(new), ~np.isnan(new)]))
            limits = replicates.interval(mean, people, bool(np.isin(new[new == new], [0, 1]).all()))
            rows.append(
                {"variable": name, "level": level, "training_mean": before}
                | {key: value.item() for key, value in limits.items()}
                | {
                    "standardised_difference": (after - before) / spread if spread > 1e-9 else None,
                    "training_missing_share": np.average(np.isnan(old), weights=training.weight),
                    "missing_share": np.average(np.isnan(new), weights=people.weight),
                    "outside_range_share": np.average(is_unseen, weights=people.weight),
                }
            )
    return pl.DataFrame(rows, infer_schema_length=None).fill_nan(None)
