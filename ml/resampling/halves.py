"""Random halves of the training PSUs, for refits.

Estimates from halves vary around their mean as the whole sample's varies around its long-run value
(the delete-half jackknife; Shao and Wu 1989). Unlike a bootstrap sample, a half has no copies,
which selection and trees would take for signal.
"""

import numpy as np
import polars as pl

from ml.parallel import random_stream
from ml.people import People
from ml.procedure import Choice, Procedure
from ml.replicates import FEWEST_DEGREES

FEWEST_OF_EACH = 3  # cases and non-cases, in a half


def halves(people: People, count: int, seed: int) -> list[np.ndarray]:
    """Who is in each. There are none if the PSUs are too few."""
    psus, rng = np.unique(people.psu), random_stream(seed, "halves")
    found: list[np.ndarray] = []
    while len(psus) > FEWEST_DEGREES and len(found) < count:
        rows = np.isin(people.psu, rng.permutation(psus)[: len(psus) // 2])
        fitted = people.outcome[rows & (people.copies > 0)]
        if np.bincount(fitted, minlength=2).min() >= FEWEST_OF_EACH:
            found.append(rows)
    return found


def choices(procedure: Procedure, people: People, count: int) -> pl.DataFrame:
    """The members that each half would have chosen, for a procedure fitted to `people`."""
    rows = [
        (number, *choice)
        for number, half in enumerate(halves(people, count, procedure.recipe.seed))
        for choice in procedure.choices(people, half)
    ]
    return pl.DataFrame(rows, ["refit", *Choice._fields], orient="row")
