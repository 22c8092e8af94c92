"""Cross-validation folds, each prepared and balanced once, from its own training rows only."""

from dataclasses import dataclass

import numpy as np

from ml import balancing
from ml.balancing import Rows
from ml.parallel import library_seed, random_stream
from ml.people import People
from ml.preparation import Preparation
from ml.settings import Balancing

ALL = 0  # the "fold" that holds nobody out, for the final fit


@dataclass(frozen=True)
class Fold:
    preparation: Preparation
    rows: Rows
    held_out: np.ndarray  # prepared values
    seed: int


def make_fold(
    people: People, number: int, balance: Balancing | None, controls_per_case: int | None, seed: int
) -> Fold:
    rng, is_held_out = random_stream(seed, "fold", number), people.fold == number
    fitted = people.take(~is_held_out)
    preparation = Preparation.fit(fitted.values, fitted.copies)
    if balance:
        rows = balancing.balanced(fitted, preparation, balance, rng)
    else:
        rows = balancing.unbalanced(fitted, preparation, controls_per_case, rng)
    return Fold(preparation, rows, preparation.apply(people.values[is_held_out]), library_seed(rng))


def make_folds(
    people: People, balance: Balancing | None, controls_per_case: int | None, seed: int
) -> dict[int, Fold]:
    return {n: make_fold(people, n, balance, controls_per_case, seed) for n in [ALL, *people.folds]}
