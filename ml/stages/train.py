"""One procedure, fitted to the training people."""

import polars as pl
from sklearn.base import clone

from ml.parallel import Runner
from ml.people import People
from ml.procedure import Procedure
from ml.records import Tables, record
from ml.resampling import halves
from ml.storage.archive import to_bytes


def train(name: str, people: People, procedure: Procedure, refits: int, run: Runner) -> Tables:
    """With `refits`, also what each of so many halves would have chosen."""
    fitted = clone(procedure).fit(people, run)
    stored = pl.Series([to_bytes(model) for model in fitted.models_.values()])
    return {
        "tuning": fitted.tuning_,
        "models": fitted.summary_.with_columns(arrays=stored),
        "steps": record(f"train {name}", **fitted.facts(people)),
    } | ({"choices": halves.choices(fitted, people, refits)} if refits else {})
