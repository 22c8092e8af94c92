"""The whole procedure again, without one fold."""

from collections.abc import Sequence

import polars as pl

from ml.parallel import Runner, within
from ml.people import People
from ml.procedure import Procedure
from ml.records import Tables
from ml.resampling import outer_folds

Repeated = tuple[Procedure, People, list[str]]  # with everyone, and the models that are wanted


def outer_fold(number: int, repeated: Sequence[Repeated], run: Runner) -> Tables:
    found = [
        outer_folds.without(number, procedure, people, wanted, within(wanted[0], run))
        for procedure, people, wanted in repeated
    ]
    return {"verdicts": pl.concat(found)}
