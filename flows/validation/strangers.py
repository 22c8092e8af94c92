"""Making sure that those who validate a model are not the people of its own run."""

from dataclasses import replace

import numpy as np

from flows.scoring.stored import BMI_PARTS
from flows.text import first_few
from flows.validation.sample import Sample
from ml.errors import InputError
from ml.evaluation import overlap
from ml.fitted import Model
from ml.people import People


def recognised(sample: Sample, known: People, model: Model) -> np.ndarray:
    """The places of those who have a known person's values, or their ID with like values."""
    shared = [name for name in model.variables if name not in sample.lacking(model.variables)]
    if set(BMI_PARTS) <= set(shared):  # worked out again, it has other decimals
        shared = [name for name in shared if name != "bmi"]
    old, new = (np.c_[side.only(shared).values, side.outcome] for side in (known, sample.people))
    rows = {name: row for row, own in enumerate(known.ids) for name in (own, own.partition("-")[2])}
    pairs = np.array(
        [(rows[name], row) for row, name in enumerate(sample.ids) if name in rows], int
    )
    first, second = pairs.reshape(-1, 2).T
    if overlap.by_ids(old[first, :-1], new[second, :-1]):
        return second
    return np.flatnonzero(overlap.by_values(old, new))


def checked(sample: Sample, training: People, test: People, model: Model) -> Sample:
    """Refuses the training people, and notes the run's own test people."""
    if len(places := recognised(sample, training, model)):
        rows = f" Among them are rows {first_few(sample.rows[places])}." if len(sample.rows) else ""
        raise InputError(
            f"The model was trained on at least {len(places):,} of the {len(sample.people):,} "
            f"people in {sample.about['source']}, going by their IDs or values, so they cannot "
            f"validate it.{rows} Remove all who have split = 'train' in cohort.participants."
        )
    if count := len(recognised(sample, test, model)):
        note = f"At least {count:,} of them are the run's own test people, and so are not external."
        return replace(sample, notes=[*sample.notes, note])
    return sample
