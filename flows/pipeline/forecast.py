"""A forecast of an exhaustive run's trials and grids, from timing a few of their units."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl

from flows.pipeline.cohort import Cohort
from flows.pipeline.workers import cores
from flows.study.settings import Study
from flows.text import duration
from ml.models import entries
from ml.parallel import Runner, random_stream
from ml.people import People
from ml.records import Tables
from ml.selection.stage import trials_for
from ml.selection.trial import Trials, hits
from ml.settings import BUDGETS
from ml.training.folds import Fold, make_fold
from ml.training.tuning import Fit, held_out_margins

ROWS = 4000  # with fewer, a fit's fixed costs would be scaled up too
FEWEST = 20  # of each class
POINTS, SVM_POINTS = 6, 40  # of each grid; the SVM's are quick at this size, and far more uneven


def timed(work: Callable[..., object], *arguments: object) -> np.ndarray:
    started = time.thread_time()
    work(*arguments)
    return np.array(time.thread_time() - started)


def timed_trial(shared: tuple[Trials, int, int], number: int) -> np.ndarray:
    import shap  # noqa: F401  (so that a new worker's import does not count)

    return timed(hits, shared, number)


def timed_fit(folds: dict[int, Fold], fit: Fit) -> np.ndarray:
    return timed(held_out_margins, folds, fit)


def sample(outcome: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """About ROWS rows, with the cases' share kept unless that leaves too few to fit."""
    sides = [rng.permutation(np.flatnonzero(outcome == k)) for k in (0, 1)]
    return np.concatenate(
        [side[: max(round(ROWS * len(side) / len(outcome)), FEWEST)] for side in sides]
    )


def trial_seconds(study: Study, everyone: People, run: Runner) -> float:
    few = everyone.take(sample(everyone.outcome, random_stream(study.seed, "forecast")))
    shared = trials_for(few, study.selection, study.recipe(True)), len(few.variables), study.seed
    trial = np.mean(run("timed trials", timed_trial, shared, range(2)))
    return float(trial) * BUDGETS["exhaustive"].boruta_trials * len(everyone) / len(few)


def grid_seconds(study: Study, everyone: People, is_balanced: bool, run: Runner) -> float:
    """For one variant. Cost grows with the rows, and for the exact SVM with their square."""
    rng, recipe = random_stream(study.seed, "forecast"), study.recipe(is_balanced)
    fold = make_fold(everyone, 1, recipe).ready(0, recipe)
    rows = fold.rows.take(sample(fold.rows.outcome, rng))
    small = {1: replace(fold, rows=rows, held_out=fold.held_out[:ROWS])}
    growth, total = len(fold.rows.outcome) / len(rows.outcome), 0.0
    for name in study.models:
        points = entries()[name].search("exhaustive")
        count, power = (SVM_POINTS, 2) if name == "svm" else (POINTS, 1)
        fits = [(name, points[i], 1) for i in rng.permutation(len(points))[:count]]
        label = f"timed {'balanced' if is_balanced else 'plain'} fits"
        total += float(np.mean(run(label, timed_fit, small, fits))) * len(points) * growth**power
    return total * study.split.folds


def cpu_seconds(cohort: Cohort, run: Runner) -> float:
    study = cohort.study
    everyone = cohort.training.only([v for v in study.candidates if v not in cohort.unavailable])
    kinds = ["balanced" in variant for variant in study.variants]
    if "plain" in study.variants and study.evaluation.cross_validate and not study.is_by_row:
        kinds += [False] * study.split.folds  # the outer folds
    return trial_seconds(study, everyone, run) + sum(
        kinds.count(kind) * grid_seconds(study, everyone, kind, run) for kind in set(kinds)
    )


def forecast(cohort: Cohort, run: Runner) -> Tables:
    return {"forecast": pl.DataFrame({"cpu_seconds": [cpu_seconds(cohort, run)]})}


def message(study: Study, cpu: float) -> str:
    count = min(study.workers or cores(), cores())
    here = f"{duration(cpu / count)} on {count} core{'s' if count > 1 else ''}"
    return (
        f"From the start, exhaustive effort needs roughly {duration(cpu)} of CPU time: "
        f"{'shared among the Dask workers' if study.dask_scheduler else here}. "
        "If it is stopped, the same command resumes it."
    )
