"""A forecast of an exhaustive run's trials and grids, from timing a few of their units."""

import time
from dataclasses import replace
from typing import Any

import numpy as np

from flows.pipeline.cohort import Cohort
from flows.pipeline.workers import cores, duration
from flows.study.settings import Study
from ml.balancing import Rows
from ml.parallel import Runner, Work, random_stream
from ml.people import People
from ml.preparation import Preparation
from ml.selection.stage import trials_for
from ml.selection.trial import hits
from ml.settings import BUDGETS
from ml.training.folds import make_fold
from ml.training.registry import FAMILIES
from ml.training.tuning import group_aucs

ROWS = 4000  # with fewer, a fit's fixed costs would be scaled up too
GROUPS = 6  # of each grid
BUDGET = BUDGETS["exhaustive"]


def seconds(shared: tuple[Work, Any], item: Any) -> np.ndarray:
    work, given = shared
    started = time.thread_time()
    work(given, item)
    return np.array(time.thread_time() - started)


def sample(outcome: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """About ROWS rows, with the cases' share kept."""
    order = np.lexsort([rng.random(len(outcome)), outcome])
    return order[np.linspace(0, len(order) - 1, min(ROWS, len(order)), dtype=int)]


def trial_seconds(cohort: Cohort, everyone: People, run: Runner) -> float:
    study = cohort.study
    few = everyone.take(sample(everyone.outcome, random_stream(study.seed, "forecast")))
    few = replace(few, values=Preparation.fit(few.values, few.copies).filled(few.values))
    trials = trials_for(few, study.selection, study.balancing, BUDGET, study.seed)
    # The quickest, because a worker's first trial also loads or compiles its code.
    trial = np.min(run("timed trials", seconds, (hits, trials), range(4)))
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
        units = [(name, groups[i], 1) for i in rng.choice(len(groups), GROUPS, replace=False)]
        label = f"timed {'balanced' if is_balanced else 'plain'} fits"
        unit = np.mean(run(label, seconds, (group_aucs, small), units))
        total += float(unit) * len(groups) * growth ** (2 if name == "svm" else 1)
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
