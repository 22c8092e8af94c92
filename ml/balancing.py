"""The rows that a model is fitted on: balanced as in the paper, or as they are.

Copies of a person are merged into one weighted row, which gives the same loss from fewer rows.
"""

from dataclasses import dataclass

import numpy as np

from ml.people import People
from ml.preparation import Preparation
from ml.settings import Balancing

NEIGHBOURS = 5


@dataclass(frozen=True)
class Rows:
    values: np.ndarray  # prepared
    outcome: np.ndarray
    weight: np.ndarray


def keep_copies(copies: np.ndarray, total: int, rng: np.random.Generator) -> np.ndarray:
    """How many of each person's copies survive when `total` rows are drawn without replacement."""
    owners = np.repeat(np.arange(len(copies)), copies)
    kept = rng.choice(owners, min(total, len(owners)), replace=False, shuffle=False)
    return np.bincount(kept, minlength=len(copies))


def smote(
    cases: People, preparation: Preparation, count: int, keep_codes: bool, rng: np.random.Generator
) -> np.ndarray:
    """New cases between a case and one of its nearest neighbours (Chawla et al. 2002)."""
    from sklearn.neighbors import NearestNeighbors

    reach = min(NEIGHBOURS, len(cases) - 1)
    values = preparation.filled(cases.values)
    if count <= 0 or reach < 1:
        return values[:0]
    search = NearestNeighbors(n_neighbors=reach, algorithm="brute").fit(preparation.apply(values))
    neighbours = search.kneighbors(return_distance=False)
    first = rng.choice(len(cases), count, p=cases.copies / cases.copies.sum())
    second = neighbours[first, rng.integers(reach, size=count)]
    made = values[first] + rng.random((count, 1)) * (values[second] - values[first])
    # Otherwise a tree learns that "0.4 hypertensive" or "aged 66.3" marks a case.
    is_whole = keep_codes & (values == values.round()).all(axis=0)
    return np.where(is_whole, made.round(), made)


def balanced(
    people: People, preparation: Preparation, settings: Balancing, rng: np.random.Generator
) -> Rows:
    """Undersamples the larger class, then fills the smaller one up to it with SMOTE."""
    rare = int(people.copies @ people.outcome <= people.copies.sum() / 2)
    few = people.take((people.outcome == rare) & (people.copies > 0))
    many = people.take(people.outcome != rare)
    few_rows = int(few.copies.sum())
    target = 2 * few_rows if settings.target == "two_to_one" else int(people.copies.sum()) // 2
    kept = keep_copies(many.copies, target, rng)
    made = smote(few, preparation, int(kept.sum()) - few_rows, settings.keep_codes, rng)
    return Rows(
        preparation.apply(np.vstack([many.values[kept > 0], few.values, made])),
        np.repeat([1 - rare, rare], [int(np.count_nonzero(kept)), len(few) + len(made)]),
        np.concatenate([kept[kept > 0], few.copies, np.ones(len(made))]),
    )


def unbalanced(
    people: People,
    preparation: Preparation,
    controls_per_case: int | None,
    rng: np.random.Generator,
) -> Rows:
    """The classes in their true proportion.

    Beyond a few per case, controls add little but time. So a sample of them stands in for
    all, with weights raised to keep the prevalence.
    """
    weight, is_control = people.copies.astype(float), people.outcome == 0
    cases = int(np.count_nonzero(weight[~is_control]))
    if controls_per_case and np.count_nonzero(weight[is_control]) > controls_per_case * cases:
        kept = keep_copies(people.copies[is_control], controls_per_case * cases, rng)
        weight[is_control] = kept * weight[is_control].sum() / kept.sum()
    rows = weight > 0
    return Rows(preparation.apply(people.values[rows]), people.outcome[rows], weight[rows])
