"""A forecast of an exhaustive run's trials and grids, from timing a few of their units."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from flows.pipeline.cohort import Cohort
from flows.pipeline.workers import cores, duration
from flows.study.settings import Study
from ml.balancing import Rows
from ml.parallel import Runner, random_stream
from ml.people import People
from ml.preparation import median_filled
from ml.selection.stage import trials_for
from ml.selection.trial import Trials, hits
from ml.settings import BUDGETS
from ml.training.folds import Fold, make_fold
from ml.training.registry import FAMILIES
from ml.training.tuning import GroupFit, group_aucs

ROWS = 4000  # with fewer, a fit's fixed costs would be scaled up too
FEWEST = 20  # of each class
GROUPS, SVM_GROUPS = 6, 40  # of each grid; the SVM's are quick at this size, and far more uneven
BUDGET = BUDGETS["exhaustive"]


def timed(work: Callable[..., object], *arguments: object) -> np.ndarray:
    started = time.thread_time()
    work(*arguments)
    return np.array(time.thread_time() - started)


# Each first does a little of the same, so that a new worker's imports and compiling do not count.
def timed_trial(trials: Trials, number: int) -> np.ndarray:
    hits(replace(trials, budget=BUDGETS["quick"]), number)
    return timed(hits, trials, number)


def timed_group(shared: tuple[dict[int, Fold], dict[int, People]], unit: GroupFit) -> np.ndarray:
    name, _, number = unit
    group_aucs(shared, (name, FAMILIES[name].search("quick"), number))
    return timed(group_aucs, shared, unit)


def sample(outcome: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """About ROWS rows, with the cases' share kept unless that leaves too few to fit."""
    sides = [rng.permutation(np.flatnonzero(outcome == k)) for k in (0, 1)]
    return np.concatenate(
        [side[: max(round(ROWS * len(side) / len(outcome)), FEWEST)] for side in sides]
    )


def trial_seconds(cohort: Cohort, everyone: People, run: Runner) -> float:
    study = cohort.study
    few = everyone.take(sample(everyone.outcome, random_stream(study.seed, "forecast")))
    few = replace(few, values=median_filled(few.values, few.copies))
    trials = trials_for(few, study.selection, study.balancing, BUDGET, study.seed)
    trial = np.mean(run("timed trials", timed_trial, trials, range(2)))
    return float(trial) * BUDGET.boruta_trials * len(everyone) / len(few)


def grid_seconds(cohort: Cohort, everyone: People, is_balanced: bool, run: Runner) -> float:
    """For one variant. Cost grows with the rows, and for the exact SVM with their square."""
    study, rng = cohort.study, random_stream(cohort.study.seed, "forecast")
    fold = make_fold(everyone, 1, study.balancing if is_balanced else None, None, study.seed)
    held_out = everyone.take(everyone.fold == 1)
    fitted, scored = sample(fold.rows.outcome, rng), sample(held_out.outcome, rng)
    rows = Rows(*(array[fitted] for array in vars(fold.rows).values()))
    small = (
        {1: replace(fold, rows=rows, held_out=fold.held_out[scored])},
        {1: held_out.take(scored)},
    )
    growth, total = len(fold.rows.outcome) / len(fitted), 0.0
    for name in study.models:
        groups = FAMILIES[name].groups()
        count, power = (SVM_GROUPS, 2) if name == "svm" else (GROUPS, 1)
        units = [(name, groups[i], 1) for i in rng.choice(len(groups), count, replace=False)]
        label = f"timed {'balanced' if is_balanced else 'plain'} fits"
        unit = np.mean(run(label, timed_group, small, units))
        total += float(unit) * len(groups) * growth**power
    return total * study.split.folds


def cpu_seconds(cohort: Cohort, run: Runner) -> float:
    study = cohort.study
    everyone = cohort.training.only([v for v in study.candidates if v not in cohort.unavailable])
    everyone = everyone.take(everyone.copies > 0)
    kinds = ["balanced" in variant for variant in study.variants]
    return trial_seconds(cohort, everyone, run) + sum(
        kinds.count(kind) * grid_seconds(cohort, everyone, kind, run) for kind in set(kinds)
    )


def message(study: Study, cpu: float) -> str:
    count = min(study.workers or cores(), cores())
    here = f"{duration(cpu / count)} on {count} core{'s' * (count > 1)}"
    return (
        f"From the start, exhaustive effort needs roughly {duration(cpu)} of CPU time: "
        f"{'shared among the Dask workers' if study.dask_scheduler else here}. "
        "If it is stopped, the same command resumes it."
    )
